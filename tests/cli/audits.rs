//! A second reader's verdicts: asked, bound, published, verified and carried.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::auditing::{LIE, stamp, wrong};
use crate::support::{AGENT, Kb, REVIEW, Run, append, commit, edit, git, put, read, swap};

fn audit_file(run: &Run, name: &str) -> PathBuf {
    run.retained().with_file_name("audits").join(name)
}

/// A committed publication with a lie that its reader has found and its author has disputed.
fn disputed() -> Run {
    let run = Kb::with_limits(LIE);
    run.audit("ada", &[]);

    let lie = run.passage("erased");
    let dispute = [
        lie["id"].as_str().unwrap(),
        "--reason=The caller clears them.",
    ];
    run.aas("audit dispute", &dispute).ok();
    run.aas("publish", &[]).ok();
    commit(&run.kb.root);
    run
}

#[test]
fn a_packet_gives_a_row_the_names_of_its_columns() {
    let run = Kb::with_limits("| store | kept for |\n|-|-|\n| notes | ever |\n\nAfter the table.");

    let mut markdown = String::new();
    loop {
        markdown += &run.aas("audit next", &["--by=ada"]).ok().stdout;
        let packet = run.packet("ada", &[]);
        if packet.is_empty() {
            break;
        }
        run.record("ada", &run.careful(&packet), &[]).ok();
    }

    assert!(markdown.contains("notes | ever") && markdown.contains("After the table."));
    assert_eq!(markdown.matches("columns `store | kept for`").count(), 1);
}

#[test]
fn a_control_comes_before_its_original_even_as_part_of_a_record() {
    let run = Kb::with_limits("The last limit is that of OBJ-7.");
    let record = "## Shared records\n\nOBJ-7 keeps 60 notes at most (`src/limits.py:6`).";
    run.reword("## Shared records", record);

    let real = run.shown()["passages"].to_string();
    let mut seen = String::new();
    let mut controls = 0;
    let small = ["--by=ada", "--max-bytes=4500"];

    while let markdown = run.aas("audit next", &small).ok().stdout.clone()
        && !markdown.is_empty()
    {
        let packet = run.packet("ada", &small[1..]);
        assert!(markdown.len() <= 4500 && packet.len() > 1 || packet.len() == 1);
        seen += &markdown;

        for control in packet
            .iter()
            .filter(|it| !real.contains(it["id"].as_str().unwrap()))
        {
            let text = control["text"].as_str().unwrap();
            let cited = &text[text.rfind('(').unwrap()..];
            let is_original = |line: &&str| line.ends_with(cited) && line[..4] == text[..4];
            let versions: HashSet<&str> = seen.lines().filter(is_original).collect();
            assert_eq!(versions, HashSet::from([text]));
            controls += 1;
        }
        run.record("ada", &run.careful(&packet), &[]).ok();
    }

    let reader = &run.shown()["readers"][0];
    assert!(controls >= 3);
    assert_eq!([&reader["controls"], &reader["caught"]], [controls; 2]);
}

#[test]
fn a_control_has_the_id_that_it_would_have_as_a_passage() {
    let run = Kb::with_limits("");
    let real = run.shown()["passages"].to_string();
    let mut controls = run.packet("ada", &[]);
    run.record("ada", &run.careful(&controls), &[]).ok();
    controls.retain(|it| !real.contains(it["id"].as_str().unwrap()));
    assert!(controls.len() >= 3);

    let texts = Vec::from_iter(controls.iter().map(|it| it["text"].as_str().unwrap()));
    run.reword(
        "The limit `max_notes_b`",
        &format!("{}\n\nThe limit `max_notes_b`", texts.join("\n\n")),
    );
    for (control, text) in controls.iter().zip(texts) {
        assert_eq!(run.passage(text)["id"], control["id"]);
    }

    // Now that the author has written them, they are judged like any other.
    run.audit("ada", &[]);
    assert_eq!(run.shown()["summary"]["unjudged"], 0);
}

#[test]
fn a_reader_that_fails_keeps_only_its_wrong_verdicts_and_may_begin_again() {
    let run = Kb::with_limits(LIE);
    let first = run.packet("ada", &[]);
    assert_eq!(run.shown()["readers"][0]["controls"], Json::Null);

    // Nobody gets round the controls by answering what was not asked.
    let all = run.shown()["passages"].as_array().unwrap().clone();
    let stamps = Vec::from_iter(all.iter().map(stamp));
    run.record("ada", &stamps, &[]).refused("verdict-invalid");

    let lie = run.passage("erased");
    run.record("ada", &[wrong(&lie)], &[]).ok();
    let rest = first.iter().filter(|it| it["id"] != lie["id"]);
    run.record("ada", &Vec::from_iter(rest.map(stamp)), &[])
        .refused("controls-missed");

    // The answer to a control is final.
    run.record("ada", &run.careful(&first), &[])
        .refused("controls-missed");
    let summary = run.shown()["summary"].clone();
    assert_eq!([&summary["wrong"], &summary["supported"]], [1, 0]);

    assert_ne!(run.audit("ada", &[])[0], first);
    run.reword("erased after each turn", "kept");
    run.aas("publish", &[]).ok();
    assert!(read(audit_file(&run, "ada.json")).contains("\"restarts\": 1"));
}

#[test]
fn a_verdict_only_gets_worse_but_for_a_retraction() {
    let run = Kb::with_limits(LIE);
    run.audit("ada", &[]);
    let lie = run.passage("erased");
    run.record("ada", &[stamp(&lie)], &[])
        .refused("verdict-invalid");

    let doubt = json!({"passage": lie["id"], "verdict": "unshown", "reason": "Unsure."});
    run.record("ada", &[doubt], &[]).ok();
    run.record("ada", &[stamp(&lie)], &[])
        .refused("verdict-invalid");

    let gate =
        "gates:\n  requirements:\n    - {variable: count.unshown, operator: '=', required: 0}\n";
    append(run.kb.path("aas.yaml"), gate);
    run.is_refused("gate-unmet");

    edit(run.kb.path("aas.yaml"), gate, "");
    run.aas("publish", &[]).ok();
    let verdict = &run.passage("erased")["verdicts"][0];
    assert_eq!(verdict["retracted"], "erased after each turn");
}

#[test]
fn a_wrong_follows_its_words_until_the_new_passage_is_judged() {
    let run = Kb::with_limits(&format!("{LIE}\n\nNo log is erased after each turn."));
    run.record("ada", &[wrong(&run.passage("Every note"))], &[])
        .ok();

    for (old, new) in [
        ("agent.py:2`).", "agent.py:3`)."),
        ("Every note is", "All are"),
    ] {
        run.reword(old, new);
        run.is_refused("claim-wrong");
        assert_eq!(run.passage("No log")["state"], "unjudged");
    }
    assert!(
        run.status()["next"]
            .as_str()
            .unwrap()
            .contains("audit show")
    );

    // Another reader finds the new passage right, and that is the end of it.
    run.audit_leniently("bob", "unshown");
    run.reword("All are", "They are");
    run.aas("publish", &[]).ok();
    assert!(!audit_file(&run, "ada.json").exists());
}

#[test]
fn a_verdict_is_bound_to_the_lines_of_the_records_that_it_names() {
    let run = Kb::with_limits("It is as OBJ-7 says.");
    let record = "## Shared records\n\nOBJ-7 is a limit (`src/limits.py:6`).";
    run.reword("## Shared records", record);
    run.audit("ada", &[]);

    run.reword("is a limit", "is one limit");
    assert_eq!(run.passage("as OBJ-7 says")["state"], "supported");
    run.reword(
        "one limit (`src/limits.py:6`)",
        "one limit (`src/limits.py:5`)",
    );
    assert_eq!(run.passage("as OBJ-7 says")["state"], "unjudged");

    // Nor does an answer hold for lines that changed while the reader was at work.
    let packet = run.packet("ada", &[]);
    assert_eq!(packet.len(), 2);
    run.reword(
        "one limit (`src/limits.py:5`)",
        "one limit (`src/limits.py:4`)",
    );
    run.record("ada", &run.careful(&packet), &[])
        .refused("verdict-invalid");
}

#[test]
fn an_answer_is_read_as_a_model_writes_it_or_refused_at_its_place() {
    let run = Kb::with_limits(LIE);
    let id = run.passage("erased")["id"].to_string();
    let record = |text: &str| {
        put(run.kb.folder.join("v.txt"), text.replace("ID", &id));
        run.aas("audit record", &["../v.txt", "--by=ada"])
    };

    let entry = r#"{"passage": ID, "verdict": "wrong", "words": "**erased**\nafter", "at": ["`src/agent.py:2`"], "reason": "No \ud83d\ude00\/"}"#;
    for (text, place) in [
        (
            format!("Here:\n```json\n[{entry},\n{entry}]\n```"),
            "v.txt:4",
        ),
        (format!("```\n[{entry}]\n```\n```\n[]\n```"), "several"),
        (format!("{{\"verdicts\": [{entry}]}}"), "not a list"),
        (
            format!("[{}]", swap(entry, "\"at\"", "\"lines\"")),
            "`lines`",
        ),
        (format!("[{}]", swap(entry, "py:2", "py:2-4")), "3 lines"),
        (format!("[{entry}"), "v.txt:1"),
        (String::new(), "not a list"),
    ] {
        record(&text).refused("verdict-invalid").says(place);
        assert_eq!(run.shown()["readers"], json!([]));
    }

    record(&format!(
        "\u{feff}Done.\r\n```json\r\n[\r\n\t{entry}\r\n]\r\n```\r\nBye."
    ))
    .ok();
    assert_eq!(run.passage("erased")["verdicts"][0]["reason"], "No 😀/");
}

#[test]
fn a_clone_adds_an_audit_and_cannot_change_one() {
    let clone = Kb::with_limits(LIE).published_and_cloned();
    let kb = &clone.kb;
    let lie = [wrong(&clone.passage("erased"))];

    assert!(
        clone
            .aas("audit next", &["--by=Ada"])
            .stdout
            .contains("Only a seal")
    );
    assert_eq!(git(&kb.root, &["status", "--porcelain"]), "");
    for by in ["Ada", "Ada", "ada"] {
        clone.record(by, &lie, &["--finish"]).ok();
    }
    assert!(read(audit_file(&clone, "ada-2.json")).contains("\"seal_only\": true"));
    assert!(!audit_file(&clone, "ada-3.json").exists());

    kb.aas(&["verify", "--since=HEAD"])
        .ok()
        .says("aas revise notekeeper.md");
    kb.aas(&["verify", "--since=HEAD~1"]).refused("claim-wrong");
    kb.aas(&["changes", "--since=HEAD"])
        .ok()
        .says("1 review audited");
    kb.aas(&["list"]).ok().says("1 wrong");
    assert_eq!(
        kb.aas(&["attest", REVIEW]).ok().json()["predicate"]["audit"]["wrong"],
        1
    );

    commit(&kb.root);
    fs::remove_file(audit_file(&clone, "ada.json")).unwrap();
    kb.aas(&["verify", "--since=HEAD"])
        .refused("history-rewritten");
}

#[test]
fn verify_holds_an_audit_to_its_publication() {
    let run = disputed();
    let file = audit_file(&run, "ada.json");
    let sound = read(&file);

    for (old, new) in [
        ("\"version\": 1", "\"version\": 2"),
        ("\"caught\": ", "\"caught\": 9"),
        ("\"passage\": \"result-", "\"passage\": \"result-0"),
        ("erased after", "kept after"),
        ("src/agent.py:2", "src/agent.py:1"),
        ("src/agent.py:2", "src/agent.py:9"),
        ("\"reason\": \"It appends.\",", ""),
        ("It appends.", &format!("ghp_{}", "Zq8".repeat(12))),
        ("{", "<<<<<<< HEAD"),
    ] {
        put(&file, swap(&sound, old, new));
        run.kb
            .aas(&["verify"])
            .refused("audit-invalid")
            .says("ada.json");
    }
    run.aas("verify", &[]).refused("audit-invalid");

    put(&file, sound);
    run.aas("handoff", &[])
        .ok()
        .says("1 disputed")
        .says("planted errors");
    run.kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn a_moved_source_keeps_only_the_verdicts_that_cite_unchanged_lines() {
    let kb = disputed().kb;
    kb.add_to_source("src/agent.py", format!("import ask\n{AGENT}"));
    edit(kb.source.join("src/limits.py"), "= 60", "= 61");
    commit(&kb.source);

    let run = kb.revise(&["--latest"]).looked_over();
    let kept = run.passage("max_notes_b");
    assert_eq!(kept["verdicts"][0]["at"], json!(["src/agent.py:4"]));
    assert_eq!(run.passage("max_notes_g")["state"], "unjudged");
    assert_eq!(run.passage("erased")["dispute"], "The caller clears them.");

    // Its reader keeps its count, and is asked only for the rest.
    let unjudged = run.shown()["summary"]["unjudged"].clone();
    assert!(unjudged.as_u64().unwrap() > 1);
    assert_eq!(run.audit("ada", &[]).concat().len(), unjudged);

    run.aas("publish", &[]).ok();
    kb.aas(&["verify", "--strict", "--since=HEAD"]).ok();
}

#[test]
fn a_required_audit_is_the_next_step_and_a_pull_request_cannot_waive_it() {
    let run = Kb::with_limits("");
    run.kb.aas(&["init", "--audit"]).ok();
    commit(&run.kb.root);
    run.is_refused("audit-required");
    assert!(
        run.status()["next"]
            .as_str()
            .unwrap()
            .contains("audit next")
    );

    edit(
        run.kb.path("aas.yaml"),
        "audit: required",
        "audit: optional",
    );
    run.aas("publish", &[]).ok();
    let since = ["verify", "--since=HEAD"];
    run.kb.aas(&since).refused("audit-required");

    run.audit("ada", &[]);
    run.kb.aas(&since).ok();
}

#[test]
fn again_brings_the_audit_back_and_a_purge_takes_it() {
    let run = Kb::with_limits("");
    run.audit("ada", &[]);
    run.aas("publish", &[]).ok();
    run.audit("bob", &[]);
    let public = run.kb.public();

    for lost in ["kb", audit_file(&run, "bob.json").to_str().unwrap()] {
        git(&run.kb.root, &["clean", "-fdq", "--", lost]);
        assert_ne!(run.kb.public(), public);
        run.aas("publish", &["--again"]).ok();
        assert_eq!(run.kb.public(), public);
    }

    run.kb
        .aas(&["withdraw", REVIEW, "--purge", "--reason=x"])
        .ok();
    assert!(!audit_file(&run, "").exists());
}

#[test]
fn renumber_carries_even_a_verdict_on_a_passage_that_names_the_run() {
    let run = Kb::with_limits("The run is SLOT.");
    run.reword("is SLOT", &format!("is {}", run.id));
    run.audit("ada", &[]);
    let summary = run.shown()["summary"].clone();

    put(run.retained(), "A colleague's.\n");
    commit(&run.kb.root);
    let renumbered = run.kb.run_of(&run.aas("renumber", &["--json"]));
    assert_eq!(renumbered.shown()["summary"], summary);
}

#[test]
fn a_passage_that_stands_twice_is_no_original_of_a_control() {
    let twin = |(n, name)| {
        format!("The limit `max_notes_{name}` is {n}0, as set (`src/limits.py:{n}`).\n\n")
    };
    let run = Kb::with_limits(&String::from_iter((1..).zip('b'..='f').map(twin)));
    let real = run.shown()["passages"].to_string();

    let mut controls = run.packet("ada", &[]);
    controls.retain(|it| !real.contains(it["id"].as_str().unwrap()));
    let texts = Vec::from_iter(controls.iter().map(|it| it["text"].as_str().unwrap()));
    assert!(texts.iter().any(|text| text.contains("limits.py:6")));
    assert!(
        texts
            .iter()
            .all(|text| !text.contains("limits.py") || text.contains("py:6"))
    );
}
