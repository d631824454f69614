//! Files as people and editors really save them.

use std::fs;

use regex::Regex;

use crate::support::*;

/// Ways to save a file that do not change what it means.
const WAYS: [fn(&str) -> String; 8] = [
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.trim_end().to_owned(),
    with_trailing_spaces,
    |text| text.replacen("\ntype:", "\n# a comment\n\ntype:", 1),
    |text| text.replace('"', "'"),
    |text| text.replace(": null", ":"),
    with_bare_digests_and_dates,
];

const SETTINGS: &str = "\
---
# House rules
types: null
gates:
  requirements:
    - {variable: count.quotes, operator: \">=\", required: 2}
";

fn with_trailing_spaces(text: &str) -> String {
    let fences_and_headings = Regex::new("(?m)^(---|#.*)$").unwrap();
    fences_and_headings.replace_all(text, "$1  ").into_owned()
}

fn with_bare_digests_and_dates(text: &str) -> String {
    let quoted = Regex::new(r#": "([0-9a-f.-]+)""#).unwrap();
    quoted.replace_all(text, ": $1").into_owned()
}

/// What a rewrite has to keep of the way in which a file was saved.
#[derive(PartialEq, Debug)]
struct Style {
    has_byte_order_mark: bool,
    has_bare_newline: bool,
    ends_in_newline: bool,
    has_comment: bool,
}

impl Style {
    fn of(text: &str) -> Self {
        Self {
            has_byte_order_mark: text.starts_with('\u{feff}'),
            has_bare_newline: text.replace("\r\n", "").contains('\n'),
            ends_in_newline: text.ends_with('\n'),
            has_comment: text.contains("# a comment"),
        }
    }
}

#[test]
fn documents_saved_another_way_publish_byte_for_byte_and_the_state_is_rewritten_in_kind() {
    let kb = Kb::new();
    put(kb.folder.join("agent.py"), AGENT);
    let capture = ["--capture=../agent.py", "--label=1.10", "--identity=paper"];

    for save in WAYS {
        let run = kb.start_with("Notekeeper", &capture);
        let run = run.written_with("memory-report result review", save);
        let candidate = read(run.file("review-candidate.md"));
        let state = save(&read(run.file("run-state.md")));
        put(run.file("run-state.md"), &state);

        run.aas("publish", &[]).ok();

        assert_eq!(read(kb.path(REVIEW)), candidate);
        assert_eq!(
            Style::of(&read(run.file("run-state.md"))),
            Style::of(&state)
        );
        run.aas("verify", &["--strict"]).ok();
    }
}

#[test]
fn settings_saved_another_way_mean_the_same() {
    let run = Kb::new().start().written();
    let settings = run.kb.path("aas.yaml");

    for save in WAYS {
        put(&settings, save(SETTINGS));
        run.aas("prepare", &[]).refused("gate-unmet");
    }

    for empty in ["", "\u{feff}", "# nothing yet\r\n", "---\n", "gates:\n"] {
        put(&settings, empty);
        run.aas("prepare", &[]).ok();
    }

    fs::rename(settings, run.kb.path("aas.yml")).unwrap();
    run.aas("prepare", &[]).exits(2).says("aas.yml");
}

#[test]
fn settings_pasted_with_their_fence_are_refused_for_that() {
    let run = Kb::new().start().written();

    for (pasted, line) in [
        ("```yaml\nseal: git\n```\n", 1),
        ("\n  ~~~\r\n  seal: git\r\n  ~~~", 2),
        ("seal: git\n```\n", 2),
    ] {
        put(run.kb.path("aas.yaml"), pasted);
        let output = run.aas("prepare", &[]);
        output.exits(2).says("Markdown code fence");
        output.says(&format!("aas.yaml:{line}"));
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let run = Kb::new().start().written();
    let text = read(run.file("review-candidate.md"));
    let refuses = |bytes: Vec<u8>, code: &str| {
        put(run.file("review-candidate.md"), bytes);
        run.is_refused(code).says("review-candidate.md");
    };
    let with_line = |line: &str| swap(&text, "analysis-run:", &format!("{line}\nanalysis-run:"));

    let utf_16 = text.encode_utf16().flat_map(u16::to_le_bytes);
    refuses(utf_16.collect(), "encoding");
    refuses([text.as_bytes(), b"caf\xe9"].concat(), "encoding");
    refuses(Vec::new(), "front-matter");
    refuses(with_line("analysis-run: x").into(), "duplicate-key");
    refuses(with_line("title: Verdict: good").into(), "yaml-syntax");

    let conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other";
    refuses(swap(&text, "SLOT", conflict).into(), "merge-conflict");
}

#[test]
fn pins_survive_a_checkout_that_converts_line_endings() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);

    let converting = "--config=core.autocrlf=true";
    git(
        &kb.folder,
        &["clone", "--quiet", converting, "base", "clone"],
    );

    let clone = kb.at("clone");
    clone.aas(&["verify", "--strict"]).ok();
    clone.published();
}
