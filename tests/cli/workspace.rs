//! One worktree for each agent.

use serde_json::Value as Json;

use crate::batch::{claim, create, synced};
use crate::support::*;
use crate::together;

fn workspace(kb: &Kb, line: &str) -> Output {
    kb.aas(&[vec!["workspace"], line.split(' ').collect(), vec!["--json"]].concat())
}

fn record(kb: &Kb, line: &str) -> Json {
    workspace(kb, line).ok().json()["record"].clone()
}

fn statuses(kb: &Kb, line: &str) -> Vec<Json> {
    workspace(kb, line).ok().json()["records"]
        .as_array()
        .unwrap()
        .iter()
        .map(|record| record["status"].clone())
        .collect()
}

fn add(kb: &Kb, name: &str) -> Kb {
    Kb::at(
        kb,
        record(kb, &format!("add {name} --agent agent-{name}"))["worktree_path"]
            .as_str()
            .unwrap(),
    )
}

/// The walk in `docs/workspaces.md`.
#[test]
fn two_agents_take_a_batch_through_two_workspaces_to_merge() {
    let kb = Kb::new();
    create(&kb, &["almanac", "notekeeper"]);
    let agents = [("one", add(&kb, "one")), ("two", add(&kb, "two"))];
    let runs = agents
        .each_ref()
        .map(|(_, worktree)| claim(worktree).written());
    kb.aas(&["start", "Almanac", "--git=../source"])
        .refused("lease-held")
        .says("agent-one")
        .says(&runs[0].id);
    for ((name, worktree), run) in agents.iter().zip(&runs) {
        workspace(&kb, &format!("close {name}"))
            .refused("workspace-busy")
            .says(&run.id);
        run.aas("publish", &[]).ok();
        workspace(&kb, &format!("checkpoint {name}")).refused("workspace-busy");
        workspace(&kb, &format!("close {name}")).refused("workspace-busy");
        commit(&worktree.root);
        let checkpoint = record(&kb, &format!("checkpoint {name}"));
        assert_eq!(
            checkpoint["relations"]["artifact_refs"],
            worktree.public().into_keys().collect::<Json>()
        );
    }
    assert_eq!(synced(&kb), ["passed"; 2]);
    workspace(&kb, "reconcile").ok();
    let report = digest(runs[0].file("memory-report.md"));
    for (name, worktree) in &agents {
        git(
            &kb.root,
            &["merge", "--quiet", "--no-edit", &format!("aas/{name}")],
        );
        assert_eq!(
            record(&kb, &format!("close {name}")),
            record(&kb, &format!("close {name}"))
        );
        assert!(!worktree.root.exists());
    }
    kb.aas(&["verify", "--strict"])
        .ok()
        .says("Checked 2 reviews");
    assert_eq!(synced(&kb), ["passed"; 2]);
    assert_eq!(statuses(&kb, "lease list"), ["released"; 2]);
    assert!(
        tree(&kb.root).values().any(|kept| *kept == report)
            && git(&kb.root, &["status", "--porcelain"]).is_empty()
    );
}

#[test]
fn nothing_is_active_until_a_workspace_exists() {
    let kb = Kb::new();
    kb.start();
    kb.start();
    assert!(
        statuses(&kb, "list").is_empty()
            && workspace(&kb, "reconcile").code == 0
            && !kb.path(".agent").exists()
    );
}

#[test]
fn a_runs_lease_follows_its_destination_and_ends_with_it() {
    let kb = Kb::new();
    let (one, two) = (add(&kb, "one"), add(&kb, "two"));
    let first = one.start();
    two.aas(&["start", "X", "--git=../source", "--review=NoteKeeper.md"])
        .refused("lease-held");
    first.aas("inspect", &["--review=other.md"]).ok();
    two.start();
    assert_eq!(statuses(&kb, "lease list"), ["released", "held", "held"]);
    edit(first.file("run-state.md"), "running", "failed");
    edit(
        first.file("run-state.md"),
        "failure: null",
        "failure: by hand",
    );
    assert_eq!(
        statuses(&kb, "lease list"),
        ["released", "released", "held"]
    );
    record(&kb, "close one");
    assert!(kb.start_with("Notekeeper", &[]).id.ends_with("-03"));
}

#[test]
fn a_lease_has_one_holder_until_it_expires() {
    let kb = Kb::new();
    ["a", "b", "c"]
        .into_iter()
        .for_each(|name| drop(add(&kb, name)));
    let outputs = together(
        &kb.root,
        &["a", "b", "c"].map(|name| {
            vec![
                "workspace",
                "lease",
                "acquire",
                name,
                "--key=8080",
                "--type=port",
                "--ttl=3600",
            ]
        }),
    );
    assert_eq!(
        outputs
            .iter()
            .filter(|output| output.stderr.contains("[lease-held]"))
            .count(),
        2
    );
    edit(
        kb.path(".agent/workspaces/leases/RL-000001.json"),
        "\"expires_at\": \"2",
        "\"expires_at\": \"1",
    );
    let before = tree(&kb.root);
    assert_eq!(statuses(&kb, "lease list"), ["stale"]);
    workspace(&kb, "reconcile").refused("workspace-drifted");
    assert_eq!(tree(&kb.root), before);
    record(&kb, "lease acquire b --key 8080 --type port");
    workspace(&kb, "reconcile").ok();
    assert_eq!(
        record(&kb, "lease release RL-000002"),
        record(&kb, "lease release RL-000002")
    );
    workspace(&kb, "lease acquire a --key db --external").exits(2);
    workspace(&kb, "lease acquire a --key postgres://me:hunter2@db").refused("credential");
}

#[test]
fn a_hook_moves_legally_within_its_attempts_and_keeps_no_secret() {
    let kb = Kb::new();
    add(&kb, "one");
    put(
        kb.folder.join("output"),
        "seeded 12 rows\nDB_PASSWORD=hunter2\n",
    );
    let policy = record(
        &kb,
        "hook request one --phase setup --command-ref seed --max-attempts 2 --external --decision D-7",
    )["policy"]
        .clone();
    assert_eq!(
        (&policy["authorization"], &policy["decision_id"]),
        (&"user_decision".into(), &"D-7".into())
    );
    let set = |rest: &str| workspace(&kb, &format!("hook set WH-000001 {rest}"));
    set("running").refused("illegal-transition");
    set("authorized").ok();
    for (attempt, ending) in [
        (1, "timed_out"),
        (2, "failed --exit-code 1 --output ../output"),
    ] {
        assert_eq!(set("running").ok().json()["record"]["attempt"], attempt);
        set(ending).ok();
    }
    set("running")
        .refused("illegal-transition")
        .says("attempts");
    set("compensating").ok();
    let evidence = set("compensated").ok().json()["record"]["evidence_refs"][0].clone();
    assert_eq!(
        read(kb.path(evidence.as_str().unwrap())),
        "seeded 12 rows\nDB_PASSWORD=[redacted]\n"
    );
}

#[test]
fn reconcile_reports_each_drift() {
    let kb = Kb::new();
    let [gone, moved, rewound] = ["gone", "moved", "rewound"].map(|name| add(&kb, name));
    commit(&rewound.root);
    record(&kb, "checkpoint rewound");
    std::fs::remove_dir_all(&gone.root).unwrap();
    git(&moved.root, &["switch", "--quiet", "--detach"]);
    git(&rewound.root, &["reset", "--quiet", "--hard", "HEAD~1"]);
    workspace(&kb, "reconcile")
        .refused("workspace-drifted")
        .says("WS-gone has lost")
        .says("WS-moved is on no branch")
        .says("WS-rewound has a `HEAD`");
    put(moved.path("work.md"), "Work.");
    commit(&moved.root);
    workspace(&kb, "close moved")
        .refused("workspace-busy")
        .says("has commits");
    assert_eq!(record(&kb, "close gone")["status"], "closed");
}

#[test]
fn a_failed_add_stays_inspectable_and_can_be_repeated() {
    let kb = Kb::new();
    put(kb.folder.join("file"), "");
    workspace(&kb, "add one --agent one --path ../file/one").exits(2);
    assert_eq!(statuses(&kb, "list"), ["failed"]);
    edit(
        kb.path(".agent/workspaces/identities/WS-one.json"),
        "\"failed\"",
        "\"preparing\"",
    );
    assert_eq!(statuses(&kb, "list"), ["stale"]);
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
fn a_composite_follows_ordered_merges() {
    let kb = Kb::new();
    let other = kb.copy("other");
    let worktrees = [add(&kb, "one"), add(&other, "two")];
    workspace(&kb, "composite create pair --task T-1 --member .=one").exits(2);
    assert_eq!(
        record(
            &kb,
            "composite create pair --task T-1 --member .=one --member ../other=two"
        )["status"],
        "running"
    );
    for (worktree, name) in worktrees.iter().zip(["one", "two"]) {
        commit(&worktree.root);
        record(worktree, &format!("checkpoint {name}"));
    }
    for (repository, branch, status, next) in [
        (&kb, "aas/one", "merge_ready", "base"),
        (&other, "aas/two", "merging", "other"),
    ] {
        let composite = record(&kb, "composite sync pair");
        assert_eq!(
            (
                &composite["status"],
                &composite["recovery"]["next_repository_id"]
            ),
            (&status.into(), &next.into())
        );
        git(&repository.root, &["merge", "--quiet", branch]);
    }
    assert_eq!(record(&kb, "composite sync pair")["status"], "completed");
}

#[test]
fn close_never_forces_its_way_past_work() {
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
    let one = kb.at(
        record(&kb, "add one --agent one --path ../new/../one")["worktree_path"]
            .as_str()
            .unwrap(),
    );
    git(&one.root, &["worktree", "lock", "."]);
    workspace(&kb, "close one")
        .refused("workspace-busy")
        .says("is locked");
    git(&one.root, &["worktree", "unlock", "."]);
    record(&kb, "checkpoint one");
    git(&kb.root, &["worktree", "move", "../one", "../moved"]);
    let moved = kb.at("moved");
    let run = moved.start_with("X", &[]);
    workspace(&kb, "close one")
        .refused("workspace-busy")
        .says("still running");
    edit(run.file("run-state.md"), "failure:", "phase: 1\nfailure:");
    workspace(&kb, "close one")
        .refused("workspace-busy")
        .says("cannot be read");
    std::fs::remove_dir_all(run.file("")).unwrap();
    git(&moved.root, &["submodule", "update", "--quiet", "--init"]);
    append(moved.path("vendor/src/agent.py"), "# unsaved\n");
    workspace(&kb, "close one")
        .refused("workspace-busy")
        .says("vendor");
    commit(&moved.path("vendor"));
    commit(&moved.root);
    workspace(&kb, "close one")
        .refused("workspace-busy")
        .says("submodules");
    git(&moved.root, &["submodule", "deinit", "--quiet", "--all"]);
    record(&kb, "close one");
}

#[test]
fn a_kill_inside_git_is_finished_by_repeating_the_command() {
    let kb = Kb::new();
    let (one, identity) = (
        add(&kb, "one"),
        kb.path(".agent/workspaces/identities/WS-one.json"),
    );
    let killed_in = |status: &str, phase: &str| {
        edit(&identity, "\"ready\"", status);
        edit(
            &identity,
            "\"failure\": null",
            &format!(
                r#""failure": {{"phase": "{phase}", "reason": "", "recoverable": true, "evidence_refs": []}}"#
            ),
        );
        std::fs::remove_file(one.path(".gitattributes")).unwrap();
    };
    killed_in("\"preparing\"", "add");
    git(
        &one.root,
        &["worktree", "lock", "--reason=initializing", "."],
    );
    record(&kb, "add one --agent agent-one");
    assert_eq!(git(&one.root, &["status", "--porcelain"]), "");
    killed_in("\"tearing_down\"", "close");
    std::fs::rename(&one.root, kb.folder.join(".WS-one.closing")).unwrap();
    record(&kb, "close one");
    assert!(
        !kb.folder.join(".WS-one.closing").exists()
            && !git(&kb.root, &["worktree", "list"]).contains("base-one")
    );
}

#[test]
fn a_closed_workspaces_run_still_verifies_and_keeps_its_capture() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let one = add(&kb, "one");
    claim(&one).written().aas("publish", &[]).ok();
    put(one.path("paper.txt"), "A paper.");
    put(kb.path(".git/info/exclude"), "paper.txt\n");
    one.start_with(
        "Paper",
        &["--capture=paper.txt", "--label=v1", "--identity=paper"],
    )
    .aas("fail", &["--reason=x"])
    .ok();
    commit(&one.root);
    record(&kb, "close one");
    assert_eq!(synced(&kb), ["passed"]);
    assert_eq!(
        read(kb.path(".agent/workspaces/closed/WS-one/paper.txt")),
        "A paper."
    );
}
