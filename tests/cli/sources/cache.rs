//! The clone of a URL keeps what was frozen. The URL is mapped to a local folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::steps::arg;
use crate::support::{IDENTITY, Kb, Output, git, put};

fn start(kb: &Kb, more: &[&str]) -> Output {
    let arguments = [&["start", "Notekeeper", "--json", "--git", IDENTITY], more].concat();
    let mut command = crate::command(&kb.root, &arguments);
    command
        .env("GIT_CONFIG_COUNT", "1")
        .env(
            "GIT_CONFIG_KEY_0",
            format!("url.file://{}.insteadOf", arg(&kb.source)),
        )
        .env("GIT_CONFIG_VALUE_0", IDENTITY);
    Output::of(&mut command)
}

fn frozen(started: &Output, key: &str) -> String {
    started.ok().json()["source"][key]
        .as_str()
        .unwrap()
        .to_owned()
}

fn rewrite_history(kb: &Kb) {
    git(
        &kb.source,
        &["commit", "--quiet", "--amend", "--message=rewritten"],
    );
}

/// Replaces an object that a small fetch has left loose.
fn spoil(clone: &Path, object: &str) {
    let path = clone.join("objects").join(&object[..2]).join(&object[2..]);
    fs::remove_file(&path).unwrap();
    put(path, "spoilt");
}

#[test]
fn any_ref_of_the_remote_can_be_frozen() {
    let kb = Kb::new();
    let propose = |message: &str| {
        let commit = git(&kb.source, &["commit-tree", "-m", message, "HEAD^{tree}"]);
        git(&kb.source, &["update-ref", "refs/pull/7/head", &commit]);
        commit
    };

    let first = propose("first");
    assert_eq!(
        frozen(&start(&kb, &["--rev", "refs/pull/7/head"]), "revision"),
        first
    );

    // It is fetched anew each time, and `refs/` may be left out.
    let second = propose("second");
    assert_eq!(
        frozen(&start(&kb, &["--rev", "pull/7/head"]), "revision"),
        second
    );

    git(&kb.source, &["update-ref", "-d", "refs/pull/7/head"]);
    start(&kb, &["--rev", "refs/pull/7/head"]).refused("source-invalid");
}

#[test]
fn a_frozen_commit_outlives_its_branch_a_collection_and_a_damaged_clone() {
    let kb = Kb::new();
    let started = start(&kb, &[]);
    let run = kb.run_of(&started);
    let clone = PathBuf::from(frozen(&started, "path"));

    rewrite_history(&kb);
    start(&kb, &[]).ok();
    git(&clone, &["gc", "--quiet", "--prune=now"]);
    run.aas("verify", &[]).ok();

    put(clone.join("HEAD"), "");
    start(&kb, &[]).ok().says("set the old one aside");
    run.aas("source show", &["src/agent.py"]).ok();
    assert!(clone.with_extension("damaged-1").join("objects").is_dir());
}

#[test]
fn a_damaged_file_is_noticed_though_the_fetch_succeeds() {
    let kb = Kb::new();
    let clone = PathBuf::from(frozen(&start(&kb, &[]), "path"));
    kb.add_to_source("new.txt", "fresh\n");
    start(&kb, &[]).ok();

    spoil(&clone, &git(&kb.source, &["rev-parse", "HEAD:new.txt"]));
    let run = kb.run_of(&start(&kb, &[]));
    run.aas("source show", &["new.txt"]).ok().says("fresh");
}

#[test]
fn a_frozen_commit_that_cannot_be_saved_is_named() {
    let kb = Kb::new();
    let clone = PathBuf::from(frozen(&start(&kb, &[]), "path"));
    let lost = kb.add_to_source("new.txt", "fresh\n");
    start(&kb, &[]).ok();

    rewrite_history(&kb);
    spoil(&clone, &lost);
    start(&kb, &[])
        .ok()
        .says(&format!("{lost} could not be saved"));
}

#[test]
fn a_remote_that_is_out_of_reach_costs_no_clone() {
    let kb = Kb::new();
    let started = start(&kb, &[]);
    let clone = PathBuf::from(frozen(&started, "path"));

    fs::remove_dir_all(&kb.source).unwrap();
    start(&kb, &[]).exits(2).says("git-failed");
    assert!(!clone.with_extension("damaged-1").exists());
    kb.run_of(&started).aas("verify", &[]).ok();
}

#[test]
fn a_misspelt_revision_costs_no_clone_however_odd_its_history() {
    let kb = Kb::new();
    let odd = kb.folder.join("odd");
    let head = git(&kb.source, &["cat-file", "commit", "HEAD"]);
    put(&odd, head.replace("+0000", "+051800"));
    let write = ["hash-object", "-w", "--literally", "-t", "commit"];
    let commit = git(&kb.source, &[&write[..], &[arg(&odd)]].concat());
    git(&kb.source, &["branch", "odd", &commit]);

    let clone = PathBuf::from(frozen(&start(&kb, &[]), "path"));
    start(&kb, &["--rev", "mian"]).refused("source-invalid");
    assert!(!clone.with_extension("damaged-1").exists());
}
