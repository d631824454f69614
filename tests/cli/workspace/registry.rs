//! Leases, hooks and composites.

use super::steps::*;
use crate::support::*;
use crate::together;

#[test]
fn a_runs_lease_follows_its_destination_and_ends_with_it() {
    let kb = Kb::new();
    let one = add(&kb, "one");
    let two = add(&kb, "two");

    // Letter case makes no other destination.
    let first = one.start();
    two.aas(&["start", "X", "--git=../source", "--review=NoteKeeper.md"])
        .refused("lease-held");

    first.aas("inspect", &["--review=other.md"]).ok();
    two.start();
    assert_eq!(statuses(&kb, "lease list"), ["released", "held", "held"]);

    // Even a run that is ended by hand holds nothing.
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

    // Its number stays used after its workspace is closed.
    record(&kb, "close one");
    assert!(kb.start_with("Notekeeper", &[]).id.ends_with("-03"));
}

#[test]
fn a_lease_has_one_holder_until_it_expires() {
    let kb = Kb::new();
    let requests = ["a", "b", "c"].map(|name| {
        add(&kb, name);
        vec![
            "workspace",
            "lease",
            "acquire",
            name,
            "--key=8080",
            "--type=port",
            "--ttl=3600",
        ]
    });

    let outputs = together(&kb.root, &requests);
    let refused = outputs
        .iter()
        .filter(|output| output.stderr.contains("[lease-held]"));
    assert_eq!(refused.count(), 2);

    // A thousand years too late, it is stale, and looking at it changes nothing.
    let lease = kb.path(".agent/workspaces/leases/RL-000001.json");
    edit(lease, "\"expires_at\": \"2", "\"expires_at\": \"1");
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
}

#[test]
fn a_lease_needs_a_decision_for_an_outside_effect_and_holds_no_credential() {
    let kb = Kb::new();
    add(&kb, "a");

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

    let request = "hook request one --phase setup --command-ref seed --max-attempts 2";
    let hook = record(&kb, &format!("{request} --external --decision D-7"));
    assert_eq!(hook["policy"]["authorization"], "user_decision");
    assert_eq!(hook["policy"]["decision_id"], "D-7");

    let set = |rest: &str| workspace(&kb, &format!("hook set WH-000001 {rest}"));
    set("running").refused("illegal-transition");
    set("authorized").ok();

    // Both attempts go wrong, and there is no third.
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
    let evidence = &set("compensated").ok().json()["record"]["evidence_refs"][0];
    assert_eq!(
        read(kb.path(evidence.as_str().unwrap())),
        "seeded 12 rows\nDB_PASSWORD=[redacted]\n"
    );
}

#[test]
fn a_composite_follows_ordered_merges() {
    let kb = Kb::new();
    let other = kb.copy("other");
    commit(&add(&kb, "one").root);
    commit(&add(&other, "two").root);

    let create = "composite create pair --task T-1 --member .=one";
    workspace(&kb, create).exits(2);
    assert_eq!(
        record(&kb, &format!("{create} --member ../other=two"))["status"],
        "running"
    );

    record(&kb, "checkpoint one");
    record(&other, "checkpoint two");
    for (repository, branch, status, next) in [
        (&kb, "aas/one", "merge_ready", "base"),
        (&other, "aas/two", "merging", "other"),
    ] {
        let composite = record(&kb, "composite sync pair");
        assert_eq!(composite["status"], status);
        assert_eq!(composite["recovery"]["next_repository_id"], next);
        git(&repository.root, &["merge", "--quiet", branch]);
    }
    assert_eq!(record(&kb, "composite sync pair")["status"], "completed");

    // A later workspace of a member's name is no member.
    record(&kb, "close one");
    add(&kb, "one");
    assert_eq!(record(&kb, "composite sync pair")["status"], "completed");
}
