//! Steps that these tests share.

use std::path::{Path, PathBuf};

use crate::support::{Kb, Output, Run, commit, git, put, read};

pub const PAPER: &str = "https://example.org/paper";
pub const LIBRARY: &str = "https://github.com/example/library";

pub fn arg(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Saves a file beside the knowledge base.
pub fn saved(kb: &Kb, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = kb.folder.join(name);
    put(&path, content);
    path
}

pub fn capture_flags(file: &Path) -> [&str; 6] {
    ["--capture", arg(file), "--label", "v1", "--identity", PAPER]
}

/// `aas start` on a capture.
pub fn start_on(kb: &Kb, file: &Path, more: &[&str]) -> Output {
    kb.aas(
        &[
            &["start", "Paper", "--json"],
            &capture_flags(file)[..],
            more,
        ]
        .concat(),
    )
}

pub fn add_paper(run: &Run, name: &str, file: &Path) -> Output {
    run.aas("source add", &[&[name], &capture_flags(file)[..]].concat())
}

/// The text that a successful `start` froze.
pub fn frozen_text(started: &Output) -> String {
    read(started.ok().json()["source"]["path"].as_str().unwrap())
}

pub fn codes(output: &Output) -> Vec<String> {
    let json = output.json();
    let findings = json["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["code"].as_str().unwrap().to_owned())
        .collect()
}

/// A second repository, and its commit.
pub fn library(kb: &Kb) -> (PathBuf, String) {
    let path = kb.folder.join("library");
    git(&kb.folder, &["init", "--quiet", "--template=", "library"]);
    git(&path, &["remote", "add", "origin", LIBRARY]);
    put(path.join("store.py"), "TAU_HOURS = 24\n");

    let commit = commit(&path);
    (path, commit)
}

/// Commits the knowledge base, and clones it.
pub fn fresh_clone(kb: &Kb) -> Kb {
    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    kb.at("clone")
}

/// How many quotes a `verify --json` checked, and how many it skipped.
pub fn quote_counts(verified: &Output) -> [u64; 2] {
    let summary = &verified.json()["summary"];
    ["quotes_checked", "quotes_skipped"].map(|key| summary[key].as_u64().unwrap())
}
