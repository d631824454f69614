//! One run, from start to complete or failed.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::*;
use crate::{command, execute, together};

#[test]
fn publishing_writes_the_exact_bytes_and_commits_nothing() {
    let kb = Kb::new();
    let run = kb.start().written();
    let candidate = read(run.file("review-candidate.md"));

    // Preparing writes nothing.
    let before = tree(&kb.root);
    run.aas("prepare", &[]).ok();
    assert_eq!(tree(&kb.root), before);

    assert_eq!(
        run.aas("publish", &["--json"]).ok().json()["generated_path"],
        REVIEW
    );
    assert_eq!(read(kb.path(REVIEW)), candidate);
    assert_eq!(read(run.retained()), read(run.file("result.md")));
    assert!(!run.file("review-candidate.md").exists());

    let untracked = git(&kb.root, &["ls-files", "--others", "--exclude-standard"]);
    assert_eq!(untracked.lines().count(), 2);
    run.aas("verify", &["--complete", "--strict"]).ok();
    run.aas("handoff", &[]).ok().says(REVIEW).says(IDENTITY);
}

#[test]
fn complete_and_failed_are_final() {
    let kb = Kb::new();
    let failed = kb.start().written();
    let complete = kb.published();

    // A reason is needed, and is kept whatever it holds.
    failed.aas("handoff", &[]).refused("run-incomplete");
    failed.aas("fail", &["--reason", " "]).exits(2);
    failed
        .aas("fail", &["--reason", "no: 1:20\n## Outcome"])
        .ok();
    assert_eq!(failed.status()["failure"], "no: 1:20\n## Outcome");
    failed.is_refused("run-ended");

    // No command changes a complete run.
    let before = tree(&kb.root);
    complete.aas("publish", &[]).ok().says("already complete");
    for (verb, argument) in [
        ("fail", "--reason=x"),
        ("inspect", "--json"),
        ("freeze", "--git=../source"),
        ("pin", "result"),
        ("draft", "review"),
    ] {
        complete.aas(verb, &[argument]).refused("run-ended");
    }
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn a_source_is_frozen_once() {
    let kb = Kb::new();
    let run = kb.start_with("Notekeeper", &[]);
    run.is_refused("source-not-frozen");
    run.aas("inspect", &[]).refused("source-not-frozen");

    // The same source again changes nothing, and another commit is refused.
    run.aas("freeze", &["--git=../source"]).ok();
    let before = tree(&kb.root);
    run.aas("freeze", &["--git=../source"]).ok();
    commit(&kb.source);
    run.aas("freeze", &["--git=../source"])
        .refused("source-already-frozen");
    assert_eq!(tree(&kb.root), before);

    run.written().aas("publish", &[]).ok();
}

#[test]
fn a_capture_is_held_to_its_digest() {
    let kb = Kb::new();
    put(kb.folder.join("agent.py"), AGENT);
    let capture = [
        "--capture=../agent.py",
        "--label=1.10",
        "--identity=doi:10.1/x",
    ];
    let run = kb.start_with("Notekeeper", &capture).written();

    put(kb.folder.join("agent.py"), AGENT.replace('\n', "\r\n"));
    run.is_refused("capture-changed").says("line endings");

    // An intact copy will do, wherever it is.
    put(kb.folder.join("copy"), AGENT);
    kb.aas(&["source", "bind", "doi:10.1/x", "../copy"]).ok();
    run.aas("publish", &[]).ok();
}

#[test]
fn a_result_without_a_review_takes_three_commands() {
    let kb = Kb::new();
    for (disposition, source) in [("blocked", &[][..]), ("out-of-scope", &["--git=../source"])] {
        let run = kb.start_with("Notekeeper", source);
        run.aas(
            "draft",
            &[
                "result",
                "--disposition",
                disposition,
                "--reason",
                "OBJ-7\n```\n## `x.py:3` {{TODO",
            ],
        )
        .ok();
        put(run.file("memory-report.md"), "Not integrated.");
        run.aas("pin", &["result"]).exits(1);
        assert_eq!(
            run.aas("publish", &["--json"]).ok().json()["published"],
            false
        );
        assert_eq!(run.status()["disposition"], disposition);
        run.aas("verify", &["--complete"]).ok();
    }
    assert!(kb.public().is_empty());
}

#[test]
fn a_refused_start_creates_nothing() {
    let kb = Kb::new();
    let before = tree(&kb.root);

    // A source that is not there is refused.
    for arguments in [
        &["X", "--git=../nowhere"][..],
        &["X", "--git=../source/src"],
        &["X", "--git=../source", "--rev=nowhere"],
    ] {
        kb.aas(&[&["start"], arguments].concat())
            .refused("source-invalid");
    }

    // A bad name or flag is a usage error.
    for arguments in [
        &["?!"][..],
        &[" "],
        &["X", "--slug=../up"],
        &["X", "--date=2026-02-30"],
        &["X", "--rev=HEAD"],
    ] {
        let started = kb.aas(&[&["start", "--json"], arguments].concat());
        assert_eq!(started.exits(2).codes(), ["usage"]);
    }

    kb.aas(&["start", &"x".repeat(71)]).refused("name-too-long");
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn an_id_is_never_reused_and_the_hundredth_is_refused() {
    let kb = Kb::new();
    git(&kb.root, &["worktree", "add", "--quiet", "../linked"]);
    kb.at("linked").start();
    assert!(kb.start().id.ends_with("-02"));

    // A retained result counts too.
    put(
        kb.path(
            "kb/reports/retained/agentic-system-analysis/AAS-2026-03-14-notekeeper-98/result.md",
        ),
        "",
    );
    assert!(kb.start().id.ends_with("-99"));
    kb.aas(&["start", "Notekeeper", "--date=2026-03-14"])
        .refused("limit-exceeded");
}

#[test]
fn an_invalid_run_state_names_its_key() {
    let run = Kb::new().start();
    let valid = read(run.file("run-state.md"));

    for (old, new, code) in [
        ("run-status: running", "run-status: paused", "schema"),
        (
            "run-status: running",
            "run-status: complete",
            "run-state-invalid",
        ),
        ("failure: null", "failure: early", "run-state-invalid"),
        ("failure: null", "phase: 3\nfailure: null", "schema"),
        ("  path: /", "  path: ", "run-state-invalid"),
        ("  revision: \"", "  revision: \"0", "run-state-invalid"),
        ("run-id: AAS-2026", "run-id: AAS-2025", "identity-mismatch"),
        ("`absent`", "`unknown`", "run-state-invalid"),
        ("## Outcome", "## Ending", "section"),
    ] {
        put(run.file("run-state.md"), swap(&valid, old, new));
        run.aas("verify", &[]).refused(code).says("run-state.md:");
    }

    run.kb.aas(&["status"]).ok().says("unreadable");
}

#[test]
fn flags_supply_what_a_hand_written_state_lacks_but_never_override() {
    let run = Kb::new().start().written();
    run.aas("publish", &["--review=other.md"])
        .refused("flag-conflict");

    run.forget_inspection();
    run.is_refused("destination-unknown");

    // The candidate may have any name that the run does not keep.
    std::fs::rename(run.file("review-candidate.md"), run.file("mine.md")).unwrap();
    let flags = [
        "--generated-destination",
        REVIEW,
        "--expected-incumbent-sha256=absent",
    ];
    for kept in ["result.md", "Incumbent-Review.md", "../mine.md"] {
        run.aas("publish", &[&flags[..], &["--candidate", kept]].concat())
            .refused("candidate-invalid");
    }

    let candidate = format!("--generated-candidate={}", run.file("mine.md").display());
    run.aas("publish", &[&flags[..], &[&candidate]].concat())
        .ok();
    assert!(read(run.file("run-state.md")).contains("**Expected incumbent SHA-256:** `absent`"));
}

#[test]
fn a_run_is_found_from_anywhere_and_nothing_else_is() {
    let kb = Kb::new();
    let run = kb.start();

    execute(&kb.path("kb/reports"), &["verify", &run.id]).ok();
    execute(&run.file(""), &["verify", "run-state.md"]).ok();
    execute(&kb.folder, &["verify", run.file("").to_str().unwrap()]).ok();
    execute(&kb.folder, &["-C", "base", "-C", "kb", "verify"]).ok();

    execute(&kb.source, &["verify"])
        .exits(2)
        .says("[no-knowledge-base]");
    kb.aas(&["verify", "AAS-2026-03-14-other-01"])
        .exits(2)
        .says("[not-found]");
}

#[test]
fn init_only_adds() {
    let kb = Kb::new();
    put(kb.path(".gitignore"), "target\r\nmine");
    put(
        kb.path(".claude/skills/analyse-agentic-system/SKILL.md"),
        "Mine.",
    );

    // It keeps the file's line endings, and leaves a person's skill alone.
    assert_eq!(
        kb.aas(&["init", "--json"]).ok().json()["written"],
        serde_json::json!([".gitignore"])
    );
    assert!(
        read(kb.path(".gitignore")).starts_with("target\r\nmine\r\n")
            && read(kb.path(".gitignore")).ends_with("/kb/reports/state/\r\n")
    );

    kb.aas(&["init"]).ok().says("already set up");
}

#[test]
fn of_racing_writers_each_start_wins_and_one_publication() {
    let kb = Kb::new();
    let start = vec!["start", "Notekeeper", "--git=../source", "--json"];
    let starts = together(&kb.root, &vec![start; 4]);
    let runs: Vec<Run> = starts
        .iter()
        .map(|output| kb.run_of(output).written())
        .collect();

    let publishes: Vec<_> = runs.iter().map(|run| vec!["publish", &run.id]).collect();
    let mut outputs = together(&kb.root, &publishes);
    outputs.sort_by_key(|output| output.code);

    outputs[0].ok();
    for loser in &outputs[1..] {
        loser.refused("incumbent-changed");
    }
    assert_eq!(kb.public().len(), 2);
}

#[test]
fn a_writer_that_waits_for_the_lock_says_so() {
    let kb = Kb::new();
    let lock = std::fs::File::open(kb.path(".git")).unwrap();
    lock.lock().unwrap();

    let mut waiting = command(&kb.root, &["start", "X"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().contains("waiting"));

    // A reader does not wait.
    kb.aas(&["status"]).ok().says("no runs");

    drop(lock);
    assert!(waiting.wait().unwrap().success());
}

#[test]
fn the_demo_leaves_a_knowledge_base_that_verifies() {
    let kb = Kb::new();
    execute(&kb.folder, &["demo", "demo"])
        .ok()
        .says("$ aas publish")
        .says("agentic-system-site/index.html")
        .says("[quote-not-found]")
        .says("[claim-wrong]");

    let summary = kb
        .at("demo/base")
        .aas(&["verify", "--strict", "--require-sources", "--json"])
        .ok()
        .json()["summary"]
        .clone();
    assert_eq!(summary["reviews"], 2);
    assert_eq!(summary["runs"], 3);

    execute(&kb.folder, &["demo", "demo"]).refused("already-exists");
    assert_eq!(
        execute(&kb.folder, &["demo", "quiet", "--json"])
            .ok()
            .json()["ok"],
        true
    );
}

#[test]
fn a_path_into_a_backup_does_not_name_the_live_run() {
    let run = Kb::new().start();
    let backup = format!("kb/reports/state/agentic-system-analysis.bak/{}", run.id);

    run.kb.aas(&["fail", &backup, "--reason=x"]).exits(2);
    run.aas("fail", &["--reason=x"]).ok();
}
