//! The folder that a site is written to.

use std::fs;

use super::support::*;
use crate::support::{IDENTITY, Kb, REVIEW, append, edit, git, put, read, tree};

#[test]
fn by_default_the_site_is_ignored_by_git() {
    let kb = Kb::new();
    let out = kb.aas(&["site", "--json"]).ok().json()["out"].clone();

    let expected = kb.path("kb/reports/state/agentic-system-site");
    assert_eq!(out, expected.to_str().unwrap());
    assert!(read(expected.join("index.html")).contains("Nothing has been published"));
    assert_eq!(git(&kb.root, &["status", "--porcelain"]), "");
}

#[test]
fn the_same_base_gives_the_same_bytes_wherever_it_is() {
    let kb = sealing_kb();
    kb.published();
    kb.published();
    let site = Site::build(&kb, &[]);

    kb.copy("elsewhere").aas(&["site", "--out=../again"]).ok();
    assert_eq!(tree(&site.0), tree(&kb.folder.join("again")));
}

#[test]
fn stale_pages_and_the_draft_of_a_killed_build_are_removed() {
    let kb = Kb::new();
    kb.published();
    let site = Site::build(&kb, &[]);
    put(site.0.join(".aas-site-draft/reviews/half.html"), "<p");

    fs::remove_file(kb.path(REVIEW)).unwrap();
    Site::build(&kb, &[]);
    for gone in ["reviews", "search", ".aas-site-draft"] {
        assert!(!site.0.join(gone).exists(), "{gone}");
    }
    assert!(
        site.page("index.html")
            .contains("Analyses that no review rests on")
    );
}

#[test]
fn a_file_that_the_site_did_not_make_is_never_touched() {
    let kb = Kb::new();
    kb.published();
    let site = Site::build(&kb, &[]);

    // In an earlier site, and in a folder that never was one.
    put(kb.folder.join("mine/index.html"), "Mine.");
    put(site.0.join("reviews/mine.html"), "Mine.");
    let before = tree(&kb.folder);
    kb.aas(&["site", "--out=../mine"]).refused("already-exists");
    kb.aas(&["site", "--out=../site"])
        .refused("already-exists")
        .says("reviews/mine.html");
    kb.aas(&["site", "--out=../mine/index.html"]).exits(2);
    assert_eq!(tree(&kb.folder), before);

    // A link in place of one of its folders would lead its pages elsewhere.
    fs::remove_dir_all(site.0.join("reviews")).unwrap();
    std::os::unix::fs::symlink("../mine", site.0.join("reviews")).unwrap();
    kb.aas(&["site", "--out=../site"]).refused("already-exists");
}

#[test]
fn the_record_cannot_name_a_file_outside_the_site() {
    let kb = Kb::new();
    let site = Site::build(&kb, &[]);
    put(kb.folder.join("mine.txt"), "Mine.");
    append(site.0.join(".aas-site"), "../mine.txt\n");

    Site::build(&kb, &[]);
    assert_eq!(read(kb.folder.join("mine.txt")), "Mine.");
}

#[test]
fn a_base_with_an_error_leaves_the_earlier_site_as_it_was() {
    let kb = Kb::new();
    let run = kb.published();
    let site = Site::build(&kb, &[]);
    let before = tree(&site.0);

    // A false quote shows only once the pages are being written.
    edit(kb.path(REVIEW), "turn.summary", "turn.details");
    let given = format!("--source={IDENTITY}=../source");
    kb.aas(&["site", "--out=../site", &given])
        .refused("quote-not-found");
    kb.aas(&["site", "--out=../new", &given])
        .refused("quote-not-found");

    // A broken pin shows before.
    append(run.retained(), "More.\n");
    kb.aas(&["site", "--out=../site"]).exits(1);

    assert_eq!(tree(&site.0), before);
    assert!(!kb.folder.join("new").exists());
}

#[test]
fn without_a_desktop_open_still_builds_the_site() {
    let kb = Kb::new();
    let mut command = crate::command(&kb.root, &["site", "--open"]);
    let output = crate::support::Output::of(command.env("PATH", kb.folder.join("no-programs")));
    output.ok().says("cannot start").says("index.html");
}
