//! What an analyst uses between start and publish.

use crate::support::*;

#[test]
fn drafts_are_tied_to_the_run_and_only_their_placeholders_stand_in_the_way() {
    let run = Kb::new().start();
    run.aas("draft", &["result"])
        .refused("document-missing")
        .says("memory-report");
    for (name, file) in DOCUMENTS {
        assert_eq!(run.status()["missing"][0], file);
        assert!(
            run.aas("draft", &[name])
                .ok()
                .stdout
                .trim_end()
                .ends_with(file)
        );
        run.aas("draft", &[name]).refused("already-exists");
    }
    let findings = run.aas("publish", &["--json"]).exits(1).json()["findings"]
        .as_array()
        .unwrap()
        .clone();
    let marks: usize = DOCUMENTS
        .iter()
        .map(|(_, file)| read(run.file(file)).matches("{{TODO").count())
        .sum();
    assert_eq!(
        findings
            .iter()
            .filter(|finding| finding["code"] == "placeholder")
            .count(),
        marks
    );
    assert!(
        findings
            .iter()
            .all(|finding| finding["code"] == "placeholder" || finding["code"] == "quote-required"),
        "{findings:?}"
    );
}

#[test]
fn a_template_without_placeholders_still_cannot_be_published_unedited() {
    let run = Kb::new().start().written();
    put(run.kb.path("aas.yaml"), "types: {review: brief.md}");
    put(
        run.kb.path("brief.md"),
        "---\nname: brief\nschema: any.json\n---\n## Template\n```\n---\ndescription: A description that is quite long enough to pass the check\n---\n# Done\n```\n",
    );
    put(run.kb.path("any.json"), "true");
    std::fs::remove_file(run.file("review-candidate.md")).unwrap();
    run.aas("draft", &["review"]).ok();
    assert_eq!(
        run.aas("prepare", &["--json"])
            .refused("placeholder")
            .json()["findings"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn pins_move_only_when_asked_and_a_reports_never_does() {
    let run = Kb::new().start().written();
    let (old, result) = (
        digest(run.file("memory-report.md")),
        read(run.file("result.md")),
    );
    append(run.file("memory-report.md"), "A correction.\n");
    for document in ["result", "review"] {
        run.is_refused("pin-mismatch")
            .says(&format!("aas pin {} {document}", run.id));
        assert_eq!(
            run.status()["next"],
            format!("aas pin {} {document}", run.id)
        );
        run.aas("pin", &[document]).ok();
    }
    assert_eq!(
        read(run.file("result.md")),
        result.replace(&old, &digest(run.file("memory-report.md")))
    );
    run.aas("prepare", &[]).ok();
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
    let run = run.written_with("result", |text| {
        swap(
            text,
            "SLOT",
            "[review](../../../../agentic-systems/reviews/notekeeper.md)",
        )
    });
    std::fs::remove_file(run.file("review-candidate.md")).unwrap();
    run.aas("check", &[])
        .ok()
        .says(&format!("Next: aas draft {} review", run.id));
}

#[test]
fn the_source_is_read_as_frozen() {
    let kb = Kb::new();
    kb.add_to_source("image.png", b"\0notes");
    let run = kb.start();
    kb.add_to_source("src/later.py", LINE);
    assert_eq!(run.aas("source ls", &[]).ok().stdout, "image.png\nsrc/\n");
    assert_eq!(
        run.aas("source ls", &["./src/"]).ok().stdout,
        "src/agent.py\n"
    );
    assert_eq!(
        run.aas("source show", &["src/agent.py:3-99"]).ok().stdout,
        "     3      return ask(notes)\n"
    );
    assert_eq!(
        run.aas("source grep", &["-i", r"^\W*NOTES"]).ok().stdout,
        format!("src/agent.py:2:    {LINE}\n")
    );
    run.aas("source grep", &["("])
        .exits(2)
        .says("not a regular expression");
    run.aas("source show", &["src/later.py"])
        .refused("cited-file");
    run.aas("source show", &["src/agent.py:4"])
        .refused("cited-lines");
}

#[test]
fn a_made_quote_always_passes() {
    let kb = Kb::new();
    kb.add_to_source("odd `file`.md", b"---\r\n> quoted\r\n\r\n```\r\n\t`gone.py:9` RTE-9\r\n<<<<<<< x\r\n[x](gone.md) {{TODO\r\n--- `a` @ `b`\r\n\x1b\r\n\xff");
    let run = kb.start();
    let quote = |lines: &str| run.aas("source quote", &[&format!("odd `file`.md:{lines}")]);
    let blocks: String = ["1", "2-3", "1-7", "4-6", "5", "7"]
        .map(|lines| quote(lines).ok().stdout.clone())
        .concat();
    for lines in ["3", "7-8", "9", "10"] {
        quote(lines).refused("unquotable");
    }
    run.written_with("result", |text| swap(text, "SLOT", &blocks))
        .aas("prepare", &[])
        .ok();
}

#[test]
fn a_moved_source_is_bound_again_and_a_lost_one_does_not_stop_fail() {
    let kb = Kb::new();
    let (run, doomed) = (kb.start().written(), kb.start());
    std::fs::rename(&kb.source, kb.folder.join("moved")).unwrap();
    run.is_refused("source-unreachable").says("aas source bind");
    doomed.aas("fail", &["--reason=gone"]).ok();
    kb.aas(&["source", "bind", IDENTITY, "../moved"]).ok();
    assert_eq!(git(&kb.root, &["status", "--porcelain"]), "");
    run.aas("publish", &[]).ok();
}

#[test]
fn the_skill_and_the_manual_name_only_real_commands_and_flags() {
    let kb = Kb::new();
    let pages = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let skill = kb.path("kb/instructions/analyse-agentic-system/SKILL.md");
    assert!(read(&skill).lines().count() < 500);
    let text: String = pages
        .filter(|path| path.is_file())
        .chain([skill])
        .map(read)
        .chain([include_str!("../../README.md").to_owned()])
        .collect();
    let commands = regex::Regex::new(r"(?m)(?:^\s*(?:[$-] |run: )?|`|\$\()aas ((?:source|batch|workspace(?: lease| hook| composite)?) [a-z]+|[a-z-]+)\b([^`\n|&]*)").unwrap();
    let mut helps = std::collections::BTreeMap::new();
    for found in commands
        .captures_iter(&text)
        .filter(|found| !found[1].starts_with('-') && &found[1] != "preview")
    {
        let help = helps.entry(found[1].to_owned()).or_insert_with(|| {
            kb.aas(&[found[1].split(' ').collect(), vec!["--help"]].concat())
                .ok()
                .stdout
                .clone()
        });
        assert!(
            found[2]
                .split_whitespace()
                .filter(|word| word.starts_with("--"))
                .all(|flag| help.contains(flag.trim_end_matches(')'))),
            "{}",
            &found[0]
        );
    }
    assert!(helps.len() > 25);
    kb.aas(&["explain", "quote-not-fuond"])
        .exits(2)
        .says("did you mean `quote-not-found`?");
    kb.aas(&["completions", "zsh"]).ok().says("publish");
}
