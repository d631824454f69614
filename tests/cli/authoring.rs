//! What an analyst uses between start and publish.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;

use crate::support::*;

const TYPE_WITHOUT_PLACEHOLDERS: &str = "\
---
name: brief
schema: any.json
---
## Template
```
---
description: A description that is quite long enough to pass the check
---
# Done
```
";

#[test]
fn drafts_are_tied_to_the_run_and_only_their_placeholders_stand_in_the_way() {
    let run = Kb::new().start();
    let too_early = run.aas("draft", &["result"]);
    too_early.refused("document-missing").says("memory-report");

    // Each is drafted once, in the order that `status` gives.
    let mut placeholders = 0;
    for (name, file) in DOCUMENTS {
        assert_eq!(run.status()["missing"][0], file);
        let drafted = run.aas("draft", &[name]);
        assert!(drafted.ok().stdout.trim_end().ends_with(file));
        run.aas("draft", &[name]).refused("already-exists");

        placeholders += read(run.file(file)).matches("{{TODO").count();
    }

    let mut codes = run.aas("publish", &["--json"]).exits(1).codes();
    codes.retain(|code| code != "quote-required");
    assert_eq!(codes, vec!["placeholder"; placeholders]);
}

#[test]
fn a_template_without_placeholders_still_cannot_be_published_unedited() {
    let run = Kb::new().start().written();
    put(run.kb.path("aas.yaml"), "types: {review: brief.md}");
    put(run.kb.path("brief.md"), TYPE_WITHOUT_PLACEHOLDERS);
    put(run.kb.path("any.json"), "true");

    fs::remove_file(run.file("review-candidate.md")).unwrap();
    run.aas("draft", &["review"]).ok();

    let output = run.aas("prepare", &["--json"]);
    assert_eq!(output.exits(1).codes(), ["placeholder"]);
}

#[test]
fn pins_move_only_when_asked_and_a_reports_never_does() {
    let run = Kb::new().start().written();
    let report = run.file("memory-report.md");
    let old_digest = digest(&report);
    let old_result = read(run.file("result.md"));

    // A change to the report leads through the result's pin to the review's.
    append(&report, "A correction.\n");
    for document in ["result", "review"] {
        let command = format!("aas pin {} {document}", run.id);
        run.is_refused("pin-mismatch").says(&command);
        assert_eq!(run.status()["next"], command);
        run.aas("pin", &[document]).ok();
    }

    let repinned = old_result.replace(&old_digest, &digest(&report));
    assert_eq!(read(run.file("result.md")), repinned);
    run.aas("prepare", &[]).ok();

    // A report answers its input, so a changed input needs another report.
    append(run.file("memory-input.md"), "Also this.\n");
    run.aas("pin", &["memory-report"])
        .exits(2)
        .says("new report");
    run.is_refused("pin-mismatch");
}

#[test]
fn check_takes_whatever_is_written_so_far() {
    let run = Kb::new().start();
    run.aas("check", &[]).ok().says("No document");
    run.aas("check", &["result"]).refused("document-missing");

    // The result may link to a review that is still to be written.
    let link = "[review](../../../../agentic-systems/reviews/notekeeper.md)";
    let run = run.written_with("result", |text| swap(text, "SLOT", link));
    fs::remove_file(run.file("review-candidate.md")).unwrap();

    let next = format!("Next: aas draft {} review", run.id);
    run.aas("check", &[]).ok().says(&next);
}

#[test]
fn the_source_is_read_as_frozen() {
    let kb = Kb::new();
    kb.add_to_source("image.png", b"\0notes");
    let run = kb.start();
    kb.add_to_source("src/later.py", LINE);
    let printed = |command, arguments: &[&str]| run.aas(command, arguments).ok().stdout.clone();

    assert_eq!(printed("source ls", &[]), "image.png\nsrc/\n");
    assert_eq!(printed("source ls", &["./src/"]), "src/agent.py\n");

    let last_line = printed("source show", &["src/agent.py:3-99"]);
    assert_eq!(last_line, "     3      return ask(notes)\n");
    run.aas("source show", &["src/later.py"])
        .refused("cited-file");

    let matches = printed("source grep", &["-i", r"^\W*NOTES"]);
    assert_eq!(matches, format!("src/agent.py:2:    {LINE}\n"));
}

#[test]
fn uncommitted_changes_are_not_frozen_and_start_says_so() {
    let kb = Kb::new();
    put(kb.source.join("src/agent.py"), "changed\n");

    let started = kb.aas(&["start", "Notekeeper", "--git=../source", "--json"]);
    assert_eq!(started.ok().codes(), ["source-uncommitted"]);
    kb.run_of(&started)
        .aas("source show", &["src/agent.py"])
        .ok()
        .says(LINE);
}

#[test]
fn a_retained_result_that_no_review_names_is_a_leftover() {
    // This is what a kill leaves just before the commit point.
    let run = Kb::new().start().written();
    put(run.retained(), read(run.file("result.md")));

    let verified = run.kb.aas(&["verify", "--strict", "--json"]);
    verified
        .refused("leftover")
        .says(&format!("aas publish {}", run.id));

    run.aas("publish", &[]).ok();
    run.kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn a_made_quote_always_passes() {
    let lines: [&[u8]; 10] = [
        b"---",
        b"> quoted",
        b"",
        b"```",
        b"\t`gone.py:9` RTE-9",
        b"<<<<<<< x",
        b"[x](gone.md) {{TODO",
        b"--- `a` @ `b`",
        b"\x1b",
        b"\xff",
    ];
    let kb = Kb::new();
    kb.add_to_source("odd `file`.md", lines.join(&b"\r\n"[..]));
    let run = kb.start();
    let quote = |lines: &str| run.aas("source quote", &[&format!("odd `file`.md:{lines}")]);

    for lines in ["3", "7-8", "9", "10"] {
        quote(lines).refused("unquotable");
    }

    // They pass even when pasted with no blank line between them.
    let ranges = ["1", "2-3", "1-7", "4-6", "5", "7"];
    let blocks = ranges
        .map(|lines| quote(lines).ok().stdout.clone())
        .concat();
    let run = run.written_with("result", |text| swap(text, "SLOT", &blocks));
    run.aas("prepare", &[]).ok();
}

#[test]
fn a_moved_source_is_bound_again_and_a_lost_one_does_not_stop_fail() {
    let kb = Kb::new();
    let run = kb.start().written();
    let doomed = kb.start();

    fs::rename(&kb.source, kb.folder.join("moved")).unwrap();
    run.is_refused("source-unreachable").says("aas source bind");
    doomed.aas("fail", &["--reason=gone"]).ok();

    // The binding is this machine's own, so Git does not see it.
    kb.aas(&["source", "bind", IDENTITY, "../moved"]).ok();
    assert_eq!(git(&kb.root, &["status", "--porcelain"]), "");
    run.aas("publish", &[]).ok();
}

/// The README, every page of the manual, and the skill that `init` installed.
fn all_documentation(kb: &Kb) -> String {
    let skill = read(kb.path("kb/instructions/analyse-agentic-system/SKILL.md"));
    assert!(skill.lines().count() < 500);

    let mut text = skill + include_str!("../../README.md");
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "md") {
            text += &read(path);
        }
    }
    text
}

#[test]
fn the_short_help_lists_a_dozen_commands_and_the_long_help_all() {
    let kb = Kb::new();
    let row = Regex::new(r"(?m)^  [a-z-]+  +[A-Z]").unwrap();

    let short = kb.aas(&["-h"]).ok().stdout.clone();
    assert_eq!(row.find_iter(&short).count(), 12, "{short}");
    assert!(short.contains("`aas --help`") && !short.contains("workspace"));
    assert_eq!(kb.aas(&[]).stderr, short);

    for long in ["--help", "help"] {
        assert!(kb.aas(&[long]).ok().stdout.contains("\n  workspace "));
    }
}

#[test]
fn the_skill_and_the_manual_name_only_real_commands_and_flags() {
    let kb = Kb::new();
    let opening = r"(?m)(?:^\s*(?:[$-] |run: )?|`|\$\()aas ";
    let name = r"((?:source|audit|batch|workspace(?: lease| hook| composite)?) [a-z]+|[a-z-]+)\b";
    let command_line = Regex::new(&format!(r"{opening}{name}([^`\n|&]*)")).unwrap();

    let mut helps = BTreeMap::new();
    for found in command_line.captures_iter(&all_documentation(&kb)) {
        let (line, [command, arguments]) = found.extract();
        if command.starts_with('-') || command == "preview" {
            continue;
        }

        let help = helps.entry(command.to_owned()).or_insert_with(|| {
            let words: Vec<&str> = command.split(' ').chain(["--help"]).collect();
            kb.aas(&words).ok().stdout.clone()
        });
        for flag in arguments
            .split_whitespace()
            .filter(|word| word.starts_with("--"))
        {
            let (flag, _value) = flag.split_once(['=', ')']).unwrap_or((flag, ""));
            assert!(help.contains(flag), "{line}");
        }
    }
    assert!(helps.len() > 25);
}

#[test]
fn a_misspelt_code_gets_the_nearest_and_a_shell_its_completions() {
    let kb = Kb::new();
    let misspelt = kb.aas(&["explain", "quote-not-fuond"]);
    misspelt.exits(2).says("did you mean `quote-not-found`?");

    kb.aas(&["completions", "zsh"]).ok().says("publish");
}
