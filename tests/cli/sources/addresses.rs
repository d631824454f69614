//! What `start` says of a repository's address, and a repository that has a new one.

use super::steps::*;
use crate::support::{IDENTITY, Kb, Output, Run, commit, edit, git, put, read, swap};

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
    let elsewhere = kb.copy("elsewhere");
    std::fs::remove_dir_all(elsewhere.path("kb/reports/state")).unwrap();
    let unproved = elsewhere.aas(&["verify", "--strict", "--since=HEAD"]);
    unproved
        .ok()
        .says("Not at hand")
        .says("note[incumbent-foreign]");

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

/// The run's result, with `markdown` in it, as `prepare` judges it.
fn prepared_with(run: Run, markdown: &str) -> Output {
    let run = run.written_with("result", |text| swap(text, "SLOT", markdown));
    run.aas("prepare", &["--json"])
}

#[test]
fn an_identity_that_grants_access_is_refused_and_not_shown() {
    let kb = Kb::new();
    let signed = "https://files.example.org/p?Expires=1&Signature=c2lnbmVk";
    let paper = saved(&kb, "paper.md", "It keeps notes.");
    let capture = [
        "start",
        "A",
        "--capture",
        arg(&paper),
        "--label",
        "v1",
        "--identity",
        signed,
    ];

    for output in [start(&kb, "A", &["--identity", signed]), kb.aas(&capture)] {
        output.refused("source-invalid").says("`Signature`");
        assert!(!output.text().contains("c2lnbmVk"));
    }
}

#[test]
fn an_identity_that_grants_access_does_not_verify() {
    let kb = Kb::new();
    kb.published();
    edit(
        kb.path(REVIEW),
        &format!("source-identity: {IDENTITY}"),
        &format!("source-identity: {IDENTITY}?sig=c2lnbmVk"),
    );
    fresh_clone(&kb)
        .aas(&["verify"])
        .exits(1)
        .says("a signature or a token");
}

#[test]
fn a_path_with_brackets_is_an_anchor_in_a_sentence() {
    let kb = Kb::new();
    kb.add_to_source("app/(chat)/[id]/page.tsx", "one\ntwo\n");

    let sentence = r"See app/(chat)/[id]/page.tsx:20 (and app/(chat)/\[id\]/page.tsx:30).";
    let prepared = prepared_with(kb.start(), sentence);
    prepared.refused("cited-lines").says("`20`").says("`30`");
}

#[test]
fn a_permalink_to_what_is_not_frozen_says_how_to_freeze_it() {
    let kb = Kb::new();
    let other = "a".repeat(40);
    for (repository, code) in [(LIBRARY, "cited-repository"), (IDENTITY, "cited-revision")] {
        let link = format!("[It]({repository}/blob/{other}/src/agent.py#L1)");
        prepared_with(kb.start(), &link)
            .refused(code)
            .says("aas source add");
    }
}

#[test]
fn a_link_into_a_paper_or_to_another_version_gets_a_note() {
    let kb = Kb::new();
    let paper = saved(&kb, "paper.md", "It keeps notes.");
    let run = kb.start();
    let flags = [
        "paper",
        "--capture",
        arg(&paper),
        "--label=v2",
        "--identity=arXiv:2303.11366",
    ];
    run.aas("source add", &flags).ok();

    let links = [
        "abs/2303.11366",
        "pdf/2303.11366v2",
        "abs/2303.11366v1",
        "html/2303.11366v2#S3",
    ];
    let links = links.map(|link| format!("[It](https://arxiv.org/{link})"));
    let codes = codes(prepared_with(run, &links.join(" ")).ok());
    assert_eq!(
        codes
            .iter()
            .filter(|code| *code == "link-unchecked")
            .count(),
        2
    );
}
