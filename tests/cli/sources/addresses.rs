//! What `start` says of a repository's address, and a repository that has a new one.

use super::steps::*;
use crate::support::{IDENTITY, Kb, Output, commit, git, put, read};

const NEW: &str = "https://github.com/new-owner/notekeeper";
const REVIEW: &str = "kb/agentic-systems/reviews/notekeeper.md";

fn start(kb: &Kb, system: &str, more: &[&str]) -> Output {
    kb.aas(&[&["start", system, "--json", "--git", arg(&kb.source)], more].concat())
}

fn set_origin(kb: &Kb, url: &str) {
    git(&kb.source, &["remote", "set-url", "origin", url]);
}

#[test]
fn a_private_ssh_alias_gets_a_note() {
    let kb = Kb::new();
    set_origin(&kb, "git@github.com-work:example/notekeeper.git");

    assert_eq!(codes(start(&kb, "A", &[]).ok()), ["source-alias"]);
    assert_eq!(
        codes(start(&kb, "A", &["--identity", IDENTITY]).ok()),
        [""; 0]
    );
}

#[test]
fn a_commit_that_was_not_pushed_gets_a_note() {
    let kb = Kb::new();
    commit(&kb.source);
    git(
        &kb.source,
        &["update-ref", "refs/remotes/origin/main", "HEAD"],
    );
    commit(&kb.source);

    assert_eq!(codes(start(&kb, "A", &[]).ok()), ["source-unpushed"]);
    assert_eq!(codes(start(&kb, "A", &["--rev", "HEAD~2"]).ok()), [""; 0]);
}

#[test]
fn a_second_name_for_a_reviewed_source_gets_a_note() {
    let kb = Kb::new();
    kb.published();
    set_origin(&kb, "https://www.github.com/Example/NoteKeeper.git");

    let other = start(&kb, "Other", &[]);
    assert_eq!(codes(other.ok()), ["source-reviewed"]);
    other.says("--review notekeeper.md");
    assert_eq!(codes(start(&kb, "Notekeeper", &[]).ok()), [""; 0]);
}

#[test]
fn a_repository_that_moved_keeps_its_review() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    let earlier = read(kb.path(REVIEW));
    set_origin(&kb, NEW);
    commit(&kb.source);

    // The refusal names the way on, and the flag must lead to the old review.
    start(&kb, "Notekeeper", &[])
        .refused("incumbent-foreign")
        .says(&format!("--moved-from {IDENTITY}"));
    start(&kb, "Renamed", &["--moved-from", IDENTITY])
        .refused("move-unproved")
        .says("--review notekeeper.md");

    // The move is remembered by every later step.
    let run = kb.run_of(&start(&kb, "Notekeeper", &["--moved-from", IDENTITY]));
    run.aas("inspect", &[]).ok();
    let run = run.written();
    run.aas("publish", &[]).ok();
    run.aas("handoff", &[]).ok().says("Moved from");
    assert!(read(kb.path(REVIEW)).contains(NEW));
    kb.aas(&["verify", "--strict", "--since", "HEAD"]).ok();

    // And it can be undone.
    run.aas("restore", &[]).ok();
    assert_eq!(read(kb.path(REVIEW)), earlier);
    kb.aas(&["verify", "--published", "--since", "HEAD"]).ok();
}

#[test]
fn another_repository_cannot_take_a_review_over() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    let (stranger, _) = library(&kb);
    put(stranger.join("src/agent.py"), "one\ntwo\n");
    commit(&stranger);
    let start =
        |more: &[&str]| kb.aas(&[&["start", "Notekeeper", "--git", arg(&stranger)], more].concat());

    assert!(
        !start(&[])
            .refused("incumbent-foreign")
            .text()
            .contains("--moved-from")
    );
    start(&["--moved-from", IDENTITY]).refused("move-unproved");

    // Nor does it help to write the move into the run state.
    let run = kb.start_with("Stranger", &["--git", arg(&stranger)]);
    let state = read(run.file("run-state.md"));
    let line = format!("**Source moved from:** `{IDENTITY}`\n\n## Outcome");
    put(run.file("run-state.md"), state.replace("## Outcome", &line));
    run.aas("inspect", &["--review", "notekeeper.md"])
        .refused("move-unproved");
}
