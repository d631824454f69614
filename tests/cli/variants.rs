//! Files as people and editors really save them.

use crate::support::*;

const WAYS: [fn(&str) -> String; 8] = [
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.trim_end().to_owned(),
    |text| {
        text.lines()
            .map(|line| {
                format!(
                    "{line}{}\n",
                    if line == "---" || line.starts_with('#') {
                        "  "
                    } else {
                        ""
                    }
                )
            })
            .collect()
    },
    |text| text.replacen("\ntype:", "\n# a comment\n\ntype:", 1),
    |text| text.replace('"', "'"),
    |text| text.replace(": null", ":"),
    |text| {
        regex::Regex::new(r#": "([0-9a-f.-]+)""#)
            .unwrap()
            .replace_all(text, ": $1")
            .into_owned()
    },
];

#[test]
fn documents_saved_another_way_publish_byte_for_byte_and_the_state_is_rewritten_in_kind() {
    let kb = Kb::new();
    put(kb.folder.join("agent.py"), AGENT);
    for save in WAYS {
        let run = kb
            .start_with(
                "Notekeeper",
                &["--capture=../agent.py", "--label=1.10", "--identity=paper"],
            )
            .written_with("memory-report result review", save);
        let (state, candidate) = (
            save(&read(run.file("run-state.md"))),
            read(run.file("review-candidate.md")),
        );
        put(run.file("run-state.md"), &state);
        run.aas("publish", &[]).ok();
        assert_eq!(read(kb.path(REVIEW)), candidate);
        let style = |text: &str| {
            (
                text.starts_with('\u{feff}'),
                text.replace("\r\n", "").contains('\n'),
                text.ends_with('\n'),
                text.contains("# a comment"),
            )
        };
        assert_eq!(style(&read(run.file("run-state.md"))), style(&state));
        run.aas("verify", &["--strict"]).ok();
    }
}

#[test]
fn settings_saved_another_way_mean_the_same() {
    let run = Kb::new().start().written();
    for save in WAYS {
        put(
            run.kb.path("aas.yaml"),
            save(
                "---\n# House rules\ntypes: null\ngates:\n  requirements:\n    - {variable: count.quotes, operator: \">=\", required: 2}\n",
            ),
        );
        run.aas("prepare", &[]).refused("gate-unmet");
    }
    for empty in ["", "\u{feff}", "# nothing yet\r\n", "---\n", "gates:\n"] {
        put(run.kb.path("aas.yaml"), empty);
        run.aas("prepare", &[]).ok();
    }
    std::fs::rename(run.kb.path("aas.yaml"), run.kb.path("aas.yml")).unwrap();
    run.aas("prepare", &[]).exits(2).says("aas.yml");
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let run = Kb::new().start().written();
    let text = read(run.file("review-candidate.md"));
    for (bytes, code) in [
        (
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "encoding",
        ),
        ([text.as_bytes(), b"caf\xe9"].concat(), "encoding"),
        (Vec::new(), "front-matter"),
        (
            swap(&text, "analysis-run:", "analysis-run: x\nanalysis-run:").into(),
            "duplicate-key",
        ),
        (
            swap(
                &text,
                "analysis-run:",
                "title: Verdict: good\nanalysis-run:",
            )
            .into(),
            "yaml-syntax",
        ),
        (
            swap(&text, "SLOT", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other").into(),
            "merge-conflict",
        ),
    ] {
        put(run.file("review-candidate.md"), bytes);
        run.is_refused(code).says("review-candidate.md");
    }
}

#[test]
fn pins_survive_a_checkout_that_converts_line_endings() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    git(
        &kb.folder,
        &[
            "clone",
            "--quiet",
            "--config=core.autocrlf=true",
            "base",
            "clone",
        ],
    );
    kb.at("clone").aas(&["verify", "--strict"]).ok();
    kb.at("clone").published();
}
