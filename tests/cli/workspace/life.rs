//! Adding a workspace, working in it, and using its name again.

use std::fs;

use serde_json::Value as Json;

use super::steps::*;
use crate::batch::steps::{claim, create, synced};
use crate::support::*;

#[test]
fn two_agents_take_a_batch_through_two_workspaces_to_merge() {
    let kb = Kb::new();
    create(&kb, &["almanac", "notekeeper"]);
    let runs = ["one", "two"].map(|name| (name, claim(&add(&kb, name)).written()));

    // Nobody else can start on a system that is claimed.
    let (_, first) = &runs[0];
    kb.aas(&["start", "Almanac", "--git=../source"])
        .refused("lease-held")
        .says("agent-one")
        .says(&first.id);

    for (name, run) in &runs {
        let close = format!("close {name}");
        let checkpoint = format!("checkpoint {name}");
        workspace(&kb, &close)
            .refused("workspace-busy")
            .says(&run.id);

        // A publication has to be committed.
        run.aas("publish", &[]).ok();
        workspace(&kb, &checkpoint).refused("workspace-busy");
        workspace(&kb, &close).refused("workspace-busy");

        commit(&run.kb.root);
        let published: Json = run.kb.public().into_keys().collect();
        assert_eq!(
            record(&kb, &checkpoint)["relations"]["artifact_refs"],
            published
        );
    }
    assert_eq!(synced(&kb), ["passed"; 2]);
    workspace(&kb, "reconcile").ok();

    // The operator merges and closes. Closing twice does no harm.
    let report = digest(first.file("memory-report.md"));
    for (name, run) in &runs {
        git(
            &kb.root,
            &["merge", "--quiet", "--no-edit", &format!("aas/{name}")],
        );
        let close = format!("close {name}");
        assert_eq!(record(&kb, &close), record(&kb, &close));
        assert!(!run.kb.root.exists());
    }

    kb.aas(&["verify", "--strict"])
        .ok()
        .says("Checked 2 reviews");
    assert_eq!(synced(&kb), ["passed"; 2]);
    assert_eq!(statuses(&kb, "lease list"), ["released"; 2]);
    assert!(tree(&kb.root).values().any(|kept| *kept == report));
    assert_eq!(git(&kb.root, &["status", "--porcelain"]), "");
}

#[test]
fn nothing_is_active_until_a_workspace_exists() {
    let kb = Kb::new();
    kb.start();
    kb.start();

    assert!(statuses(&kb, "list").is_empty());
    workspace(&kb, "reconcile").ok();
    assert!(!kb.path(".agent").exists());
}

#[test]
fn reconcile_reports_each_drift() {
    let kb = Kb::new();
    fs::remove_dir_all(add(&kb, "gone").root).unwrap();
    git(
        &add(&kb, "detached").root,
        &["switch", "--quiet", "--detach"],
    );

    let rewound = add(&kb, "rewound");
    commit(&rewound.root);
    record(&kb, "checkpoint rewound");
    git(&rewound.root, &["reset", "--quiet", "--hard", "HEAD~1"]);

    workspace(&kb, "reconcile")
        .refused("workspace-drifted")
        .says("WS-gone has lost")
        .says("WS-detached is on no branch")
        .says("WS-rewound has a `HEAD`");
}

#[test]
fn a_checkpoint_records_where_git_has_moved_a_worktree() {
    let kb = Kb::new();
    add(&kb, "one");
    git(&kb.root, &["worktree", "move", "../base-one", "../moved"]);

    workspace(&kb, "reconcile")
        .refused("workspace-drifted")
        .says("has been moved");
    record(&kb, "checkpoint one");
    workspace(&kb, "reconcile").ok();
}

#[test]
fn a_failed_add_stays_inspectable_and_can_be_repeated() {
    let kb = Kb::new();
    put(kb.folder.join("file"), "");
    workspace(&kb, "add one --agent one --path ../file/one").exits(2);
    assert_eq!(statuses(&kb, "list"), ["failed"]);
    workspace(&kb, "lease acquire one --key k")
        .refused("illegal-transition")
        .says("aas workspace add one");

    workspace(&kb, "add one --agent one --path ../source").refused("already-exists");
    assert_eq!(
        record(&kb, "add one --agent one --path ../one")["status"],
        "ready"
    );
    workspace(&kb, "add one --agent one").refused("already-exists");
}

#[test]
fn an_add_that_was_killed_inside_git_is_finished_by_repeating_it() {
    let kb = Kb::new();
    let one = add(&kb, "one");

    as_if_killed_in(&kb, "add");
    fs::remove_file(one.path(".gitattributes")).unwrap();
    git(
        &one.root,
        &["worktree", "lock", "--reason=initializing", "."],
    );
    assert_eq!(statuses(&kb, "list"), ["stale"]);

    add(&kb, "one");
    assert_eq!(git(&one.root, &["status", "--porcelain"]), "");
}

#[test]
fn a_closed_name_is_used_again_and_nothing_of_its_first_use_is_lost() {
    let kb = Kb::new();
    put(kb.path(".git/info/exclude"), "paper.txt\n");

    // Each use freezes another capture at the same path.
    let work_and_close = |text: &str| {
        let one = add(&kb, "one");
        put(one.path("paper.txt"), text);
        let run = one.start_with(
            "Paper",
            &["--capture=paper.txt", "--label=v1", "--identity=paper"],
        );
        run.aas("fail", &["--reason=x"]).ok();
        record(&kb, "close one")
    };
    let first = work_and_close("The first paper.");
    let head = commit(&kb.root);
    let second = work_and_close("The second paper.");

    // The branch was moved forward, and each use has its own record, leases and files.
    assert_eq!(git(&kb.root, &["rev-parse", "aas/one"]), head);
    assert_eq!(
        second["resource_lease_refs"],
        serde_json::json!(["RL-000002"])
    );
    assert_eq!(
        workspace(&kb, "list").ok().json()["records"],
        serde_json::json!([first, second])
    );

    let closed = kb.path(".agent/workspaces/closed");
    assert_eq!(read(closed.join("WS-one/paper.txt")), "The first paper.");
    assert_eq!(read(closed.join("WS-one~2/paper.txt")), "The second paper.");
}

#[test]
fn using_a_name_again_never_drops_its_unmerged_commits() {
    let kb = Kb::new();
    let unmerged = commit(&add(&kb, "one").root);
    record(&kb, "close one");

    workspace(&kb, "add one --agent two")
        .refused("already-exists")
        .says("--base aas/one");
    assert_eq!(statuses(&kb, "list"), ["closed"]);

    let again = record(&kb, "add one --agent two --base aas/one");
    assert_eq!(again["base_commit"], unmerged);
    assert_eq!(again["base_branch"], "main");
}
