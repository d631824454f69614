//! Closing a workspace loses nothing, and says what goes.

use std::fs;

use serde_json::json;

use super::steps::*;
use crate::batch::steps::{claim_and_publish, create, synced};
use crate::support::*;

/// `close one` is refused with these words, and no file changes.
#[track_caller]
fn assert_refused(kb: &Kb, code: &str, words: &str) {
    let before = tree(&kb.folder);
    let worktrees = git(&kb.root, &["worktree", "list"]);

    workspace(kb, "close one").refused(code).says(words);
    assert_eq!(tree(&kb.folder), before);
    assert_eq!(git(&kb.root, &["worktree", "list"]), worktrees);
}

fn ignore(kb: &Kb, patterns: &str) {
    put(kb.path(".git/info/exclude"), patterns);
}

#[test]
fn a_lock_a_run_or_a_stray_commit_keeps_a_worktree() {
    let kb = Kb::new();
    let one = add_with(&kb, "one", " --path ../new/../one");

    git(&one.root, &["worktree", "lock", "."]);
    assert_refused(&kb, "workspace-busy", "is locked");
    git(&one.root, &["worktree", "unlock", "."]);

    // The worktree is found by its branch when Git has moved it.
    git(&kb.root, &["worktree", "move", "../one", "../moved"]);
    let moved = kb.at("moved");
    let run = moved.start_with("X", &[]);
    assert_refused(&kb, "workspace-busy", "still running");

    edit(run.file("run-state.md"), "failure:", "phase: 1\nfailure:");
    assert_refused(&kb, "workspace-busy", "cannot be read");
    fs::remove_dir_all(run.file("")).unwrap();

    git(&kb.root, &["worktree", "move", "../moved", "../one"]);
    git(&one.root, &["switch", "--quiet", "--detach"]);
    commit(&one.root);
    assert_refused(&kb, "workspace-busy", "has commits");
}

#[test]
fn an_edit_that_git_was_told_to_overlook_keeps_a_worktree() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let kb = Kb::new();
        put(kb.path("local.cfg"), "shared\n");
        commit(&kb.root);
        let one = add(&kb, "one");
        git(&one.root, &["update-index", flag, "local.cfg"]);

        put(one.path("local.cfg"), "mine\n");
        assert_refused(&kb, "workspace-busy", "local.cfg");

        put(one.path("local.cfg"), "shared\n");
        record(&kb, "close one");
    }
}

#[test]
fn a_submodule_keeps_a_worktree() {
    let kb = Kb::new();
    git(
        &kb.root,
        &[
            "submodule",
            "add",
            "--quiet",
            kb.source.to_str().unwrap(),
            "vendor",
        ],
    );
    commit(&kb.root);
    let one = add(&kb, "one");
    git(&one.root, &["submodule", "update", "--quiet", "--init"]);

    append(one.path("vendor/src/agent.py"), "# unsaved\n");
    assert_refused(&kb, "workspace-busy", "vendor");

    commit(&one.path("vendor"));
    commit(&one.root);
    assert_refused(&kb, "workspace-busy", "submodules");

    git(&one.root, &["submodule", "deinit", "--quiet", "--all"]);
    record(&kb, "close one");
}

#[test]
fn any_repository_inside_keeps_a_worktree_although_git_ignores_it() {
    let kb = Kb::new();
    ignore(&kb, "inner/\n");
    let one = add(&kb, "one");

    add_with(&one, "two", " --path inner/two");
    assert_refused(&kb, "workspace-busy", "the workspace WS-two inside it");
    record(&kb, "close two");

    for command in [
        &["worktree", "add", "--detach", "inner/deep/it"][..],
        &["init", "inner/deep/it"],
        &["init", "--bare", "inner/deep/it"],
    ] {
        git(&one.root, command);
        assert_refused(&kb, "workspace-busy", "inside it, at `inner/deep/it`");
        fs::remove_dir_all(one.path("inner")).unwrap();
    }
    record(&kb, "close one");
}

#[test]
fn a_worktree_that_was_moved_by_hand_is_not_cut_off() {
    let kb = Kb::new();
    let moved = kb.at("moved");
    fs::rename(add(&kb, "one").root, &moved.root).unwrap();

    assert_refused(&kb, "workspace-drifted", "git worktree repair");

    git(&moved.root, &["worktree", "repair"]);
    record(&kb, "close one");
    assert!(!moved.root.exists());
}

#[test]
fn a_worktree_that_cannot_be_read_is_left_alone() {
    let kb = Kb::new();
    let one = add(&kb, "one");

    fs::remove_file(one.path(".git")).unwrap();
    assert_refused(&kb, "workspace-drifted", "cannot be read as its worktree");

    git(&kb.root, &["worktree", "prune"]);
    assert_refused(&kb, "workspace-drifted", "cannot be read as its worktree");
}

#[test]
fn a_deleted_worktree_is_closed_once_git_is_told_and_its_successor_is_spared() {
    let kb = Kb::new();
    fs::remove_dir_all(add(&kb, "one").root).unwrap();
    assert_refused(&kb, "workspace-drifted", "git worktree remove");
    git(&kb.root, &["worktree", "remove", "../base-one"]);

    let successor = add_with(&kb, "two", " --path ../base-one");
    workspace(&kb, "close one").ok().says("no runs to save");
    assert_eq!(
        git(&successor.root, &["branch", "--show-current"]),
        "aas/two"
    );
}

#[test]
fn ignored_files_and_unmerged_reviews_are_named() {
    let kb = Kb::new();
    ignore(&kb, "build/\n*.log\n");
    let one = add(&kb, "one");
    one.published();
    commit(&one.root);
    for path in ["build/a/one.o", "build/two.o", "kb/notes.log"] {
        put(one.path(path), "");
    }

    // A dry run says the same as the real one, and changes nothing.
    let before = tree(&kb.folder);
    let rehearsed = workspace(&kb, "close one --dry-run");
    assert_eq!(tree(&kb.folder), before);

    for closed in [rehearsed, workspace(&kb, "close one")] {
        assert_eq!(
            closed.ok().codes(),
            ["review-unmerged", "ignored-files-removed"]
        );
        assert_eq!(
            closed.json()["removed_ignored"],
            json!(["build/", "kb/notes.log"])
        );
        assert_eq!(closed.json()["unmerged_reviews"], json!([REVIEW]));
    }

    // A squash merges the review too.
    git(&kb.root, &["merge", "--quiet", "--squash", "aas/one"]);
    put(kb.path("more.md"), "More.\n");
    commit(&kb.root);
    assert!(workspace(&kb, "close one").ok().codes().is_empty());
}

#[test]
fn runs_keep_their_seals_and_every_capture() {
    let kb = Kb::new();
    ignore(&kb, "*.txt\n");
    put(kb.path("aas.yaml"), "seal: git\n");
    commit(&kb.root);
    create(&kb, &["a"]);
    let one = add(&kb, "one");

    claim_and_publish(&one);
    commit(&one.root);
    let published = one.public();
    assert!(published.keys().any(|path| path.ends_with(".pack")));

    put(one.path("first.txt"), "A paper.");
    put(one.path("further.txt"), "Its appendix.");
    let run = one.start_with(
        "Paper",
        &["--capture=first.txt", "--label=v1", "--identity=paper"],
    );
    run.aas(
        "source add",
        &[
            "appendix",
            "--capture=further.txt",
            "--label=v1",
            "--identity=appendix",
        ],
    )
    .ok();
    run.aas("fail", &["--reason=x"]).ok();

    assert_eq!(
        workspace(&kb, "close one").ok().json()["removed_ignored"],
        json!([])
    );
    let saved = kb.at("base/.agent/workspaces/closed/WS-one");
    assert_eq!(saved.public(), published);
    assert_eq!(read(saved.path("first.txt")), "A paper.");
    assert_eq!(read(saved.path("further.txt")), "Its appendix.");
    assert_eq!(synced(&kb), ["passed"]);
}

#[test]
fn sibling_repositories_close_workspaces_of_one_name_without_colliding() {
    let kb = Kb::new();
    let other = kb.copy("other");
    let half_closed = add(&other, "one");
    add(&kb, "one");

    // The other repository's `close` was killed after renaming its worktree, as format 1 named it.
    as_if_killed_in(&other, "close");
    let doomed = kb.folder.join(".WS-one.closing");
    fs::rename(&half_closed.root, &doomed).unwrap();
    let before = tree(&doomed);

    record(&kb, "close one");
    assert_eq!(tree(&doomed), before);

    record(&other, "close one");
    assert!(!doomed.exists());
    assert!(!git(&other.root, &["worktree", "list"]).contains("other-one"));
}

#[test]
fn a_close_that_fails_after_renaming_is_finished_by_repeating_it() {
    let kb = Kb::new();
    add(&kb, "one");

    // Without `git`, the folder is renamed and then Git's entry cannot be removed.
    let mut close = crate::command(&kb.root, &["workspace", "close", "one"]);
    Output::of(close.env("PATH", "/nonexistent"))
        .exits(2)
        .says("[git-failed]");
    assert_eq!(statuses(&kb, "list"), ["failed"]);
    assert!(
        tree(&kb.folder)
            .keys()
            .any(|path| path.contains(".closing/"))
    );

    assert_eq!(record(&kb, "close one")["status"], "closed");
    assert!(
        !tree(&kb.folder)
            .keys()
            .any(|path| path.contains(".closing/"))
    );
    assert!(!git(&kb.root, &["worktree", "list"]).contains("base-one"));
}
