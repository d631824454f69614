//! How a unit's status follows from its run and its publication.

use std::fs;

use super::steps::*;
use crate::support::*;
use crate::workspace::steps::add;

#[test]
fn units_follow_their_runs() {
    let kb = Kb::new();
    create(&kb, &["a", "b", "c", "d", "e"]);

    claim_and_publish(&kb);
    claim(&kb).aas("fail", &["--reason=stuck"]).ok();
    let blocked = claim(&kb);
    blocked
        .aas("draft", &["result", "--disposition=blocked", "--reason=x"])
        .ok();
    blocked.aas("publish", &[]).ok();
    claim(&kb);

    assert_eq!(
        synced(&kb),
        ["passed", "failed", "blocked", "running", "pending"]
    );
    batch(&kb, "show", &[])
        .ok()
        .says("5 units, 1 pending, 1 running, 1 passed, 1 failed, 1 blocked")
        .says("stuck");
}

#[test]
fn a_unit_stays_passed_when_superseded_but_not_when_damaged() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let run = claim_and_publish(&kb);
    assert_eq!(synced(&kb), ["passed"]);

    let later = kb.start_with("a", &["--git=../source"]).written();
    later.aas("publish", &[]).ok();
    let before = tree(&kb.root);
    assert_eq!(synced(&kb), ["passed"]);
    assert_eq!(tree(&kb.root), before);

    // A damaged run may yet be mended, so its unit cannot be retried.
    append(run.retained(), "\n");
    assert_eq!(synced(&kb), ["unknown"]);
    batch(&kb, "retry", &["a"])
        .refused("illegal-transition")
        .says("aas verify");
}

#[test]
fn a_passed_unit_outlives_its_source_its_worktree_and_its_branch() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let one = add(&kb, "one");
    claim_and_publish(&one);
    commit(&one.root);
    assert_eq!(synced(&kb), ["passed"]);

    fs::remove_dir_all(&kb.source).unwrap();
    assert_eq!(synced(&kb), ["passed"]);

    // Only the branch has the publication now.
    git(&kb.root, &["worktree", "remove", "--force", "../base-one"]);
    assert_eq!(synced(&kb), ["passed"]);

    git(&kb.root, &["merge", "--quiet", "aas/one"]);
    git(&kb.root, &["branch", "--delete", "aas/one"]);
    assert_eq!(synced(&kb), ["passed"]);

    // With the run gone, an edit of the review is still noticed, and so is its repair.
    append(
        kb.path("kb/agentic-systems/reviews/a.md"),
        "An afterthought.\n",
    );
    assert_eq!(synced(&kb), ["unknown"]);
    git(&kb.root, &["restore", "."]);
    assert_eq!(synced(&kb), ["passed"]);
}

#[test]
fn a_publication_passes_although_its_worktree_went_before_any_sync() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let one = add(&kb, "one");
    claim_and_publish(&one);
    commit(&one.root);
    fs::remove_dir_all(&one.root).unwrap();

    assert_eq!(synced(&kb), ["passed"]);
}

#[test]
fn a_run_that_is_there_has_to_verify_once() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let run = claim_and_publish(&kb);

    append(run.file("memory-report.md"), "Changed after publication.\n");
    assert_eq!(synced(&kb), ["unknown"]);
}

#[test]
fn a_unit_follows_its_run_through_renumbering() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let run = claim(&kb).written();

    // A colleague's result arrives under the same ID.
    put(run.retained(), "# Another clone's result\n");
    commit(&kb.root);
    let renumbered = kb.run_of(&run.aas("renumber", &["--json"]));

    assert_eq!(synced(&kb), ["running"]);
    let unit = &snapshot(&kb)["units"][0];
    assert_eq!(unit["authorization"]["run_id"], renumbered.id);
    assert_eq!(unit["recovery"]["earlier_runs"][0], run.id);
}

#[test]
fn list_and_show_say_how_far_each_batch_has_come() {
    let kb = Kb::new();
    kb.aas(&["batch", "list"])
        .ok()
        .says("There are no batches.");

    create(&kb, &["a", "b"]);
    kb.aas(&["batch", "create", "april", "--plan=../plan.yaml"])
        .ok();
    let one = add(&kb, "one");
    claim(&one);

    one.aas(&["batch", "list"])
        .ok()
        .says("1 pending, 1 running");
    batch(&kb, "show", &[])
        .ok()
        .says("AGE")
        .says(one.root.to_str().unwrap());
    let ages = &batch(&kb, "show", &["--json"]).ok().json()["claim_age_seconds"];
    assert!(ages["a"].is_u64() && ages["b"].is_null());

    // A broken batch is reported, and hides no other.
    append(kb.path(FOLDER).join("plan.yaml"), " ");
    let listed = kb.aas(&["batch", "list", "--json"]);
    assert_eq!(
        listed.refused("batch-broken").json()["batches"][0]["name"],
        "april"
    );
}
