//! `verify --staged`: Git's index in place of the working tree.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::command;
use crate::support::*;

fn staged(kb: &Kb) -> Output {
    kb.aas(&["verify", "--staged", "--strict"])
}

#[test]
fn only_what_is_staged_counts() {
    let kb = Kb::new();
    let run = kb.published();
    staged(&kb).ok().says("Checked 0 reviews and 0 runs");

    // A file that is only intended to be added is in no commit.
    git(&kb.root, &["add", REVIEW]);
    git(&kb.root, &["add", "--intent-to-add", "kb"]);
    staged(&kb).refused("document-missing");

    // Once both are staged, nothing on disk matters.
    git(&kb.root, &["add", "kb"]);
    append(run.retained(), "More.");
    fs::remove_file(kb.path(REVIEW)).unwrap();
    put(kb.path("aas.yaml"), "unknown: key\n");
    staged(&kb).ok().says("Checked 1 review and 0 runs");
    kb.aas(&["verify", "--staged", REVIEW])
        .ok()
        .says("Checked 1 review");

    git(&kb.root, &["add", "aas.yaml"]);
    staged(&kb).exits(2).says("settings-invalid");
}

#[test]
fn a_hook_sees_the_index_that_git_made_for_it() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    let hook = kb.path(".git/hooks/pre-commit");
    put(
        &hook,
        format!(
            "#!/bin/sh\nexec '{}' verify --staged\n",
            env!("CARGO_BIN_EXE_aas")
        ),
    );
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();

    // `commit --all` takes the changed review, but not the result, which is untracked.
    kb.published();
    let mut commit_all = isolated("git");
    commit_all
        .current_dir(&kb.root)
        .args(["commit", "--all", "--message=Half"]);
    Output::of(&mut commit_all).refused("document-missing");

    commit(&kb.root);
}

#[test]
fn a_named_index_is_taken_from_the_top_and_has_to_exist() {
    let kb = Kb::new();
    kb.published();
    git(&kb.root, &["add", "kb"]);
    fs::rename(kb.path(".git/index"), kb.path(".git/other")).unwrap();

    let with_index = |file: &str| {
        Output::of(command(&kb.path("kb"), &["verify", "--staged"]).env("GIT_INDEX_FILE", file))
    };
    with_index(".git/other").ok().says("Checked 1 review");
    with_index(".git/missing")
        .exits(2)
        .says("cannot read the index");
}

#[test]
fn links_and_symlinks_are_those_of_the_index() {
    let kb = Kb::new();
    let run = kb.published();
    append(kb.path(REVIEW), "\n[notes](../../shortcut/a.md)\n");
    symlink("notes", kb.path("kb/shortcut")).unwrap();
    git(&kb.root, &["add", "kb"]);

    // The link's target is on disk, but would not be committed.
    put(kb.path("kb/notes/a.md"), "Notes.\n");
    staged(&kb).refused("link-broken");
    git(&kb.root, &["add", "kb"]);
    staged(&kb).ok();

    // A result may not be a symlink, though the one on disk is a file again.
    let copy = kb.path("kb/copy.md");
    fs::rename(run.retained(), &copy).unwrap();
    symlink("../../../../copy.md", run.retained()).unwrap();
    git(&kb.root, &["add", "kb"]);
    fs::rename(&copy, run.retained()).unwrap();
    staged(&kb).refused("symlink");
}

#[test]
fn a_sparse_index_is_read_whole() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    let clone = kb.at("clone");
    git(
        &clone.root,
        &[
            "sparse-checkout",
            "set",
            "--sparse-index",
            "kb/instructions",
        ],
    );

    assert!(!clone.path(REVIEW).exists());
    staged(&clone).ok().says("Checked 1 review");
}

#[test]
fn the_history_is_compared_with_the_index() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);

    append(kb.path(REVIEW), "More.");
    kb.aas(&["verify", "--staged", "--since=HEAD"]).ok();
    git(&kb.root, &["add", REVIEW]);
    kb.aas(&["verify", "--staged", "--since=HEAD"])
        .refused("history-rewritten");
}

#[test]
fn an_unmerged_index_is_refused() {
    let kb = Kb::new();
    git(&kb.root, &["branch", "other"]);
    for branch in ["other", "main"] {
        git(&kb.root, &["switch", "--quiet", branch]);
        put(kb.path("notes.md"), branch);
        commit(&kb.root);
    }
    Output::of(
        isolated("git")
            .current_dir(&kb.root)
            .args(["merge", "other"]),
    )
    .exits(1);

    staged(&kb).refused("merge-conflict").says("notes.md");
}

#[test]
fn it_needs_git_and_takes_no_run() {
    let kb = Kb::new();
    kb.start()
        .aas("verify", &["--staged"])
        .exits(2)
        .says("verified by itself");

    fs::remove_dir_all(kb.path(".git")).unwrap();
    staged(&kb).exits(2).says("needs a Git repository");
}
