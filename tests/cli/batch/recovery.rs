//! Retrying a unit, and taking one back from an agent that is gone.

use std::fs;

use super::steps::*;
use crate::support::*;
use crate::workspace::steps::add;

fn release(kb: &Kb, unit: &str) -> Output {
    batch(kb, "release", &[unit, "--reason=The agent died."])
}

#[test]
fn a_retry_opens_another_run() {
    let kb = Kb::new();
    create(&kb, &["almanac"]);
    let failed = claim(&kb);

    batch(&kb, "retry", &["almanac"])
        .refused("illegal-transition")
        .says("aas batch release");
    batch(&kb, "retry", &["almanak"])
        .exits(2)
        .says("did you mean `almanac`?");

    failed.aas("fail", &["--reason=stuck"]).ok();
    assert_eq!(synced(&kb), ["failed"]);
    batch(&kb, "retry", &["almanac"]).ok();

    assert_ne!(claim(&kb).id, failed.id);
    assert_eq!(
        snapshot(&kb)["units"][0]["recovery"]["earlier_runs"][0],
        failed.id
    );
}

#[test]
fn an_id_that_a_batch_has_recorded_is_not_used_again() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let first = claim(&kb);
    fs::remove_dir_all(first.file("")).unwrap();

    // Neither a run outside the batch gets it, nor the unit's next.
    let own = kb.run_of(&kb.aas(&["start", "a", "--json"]));
    assert_ne!(own.id, first.id);
    fs::remove_dir_all(own.file("")).unwrap();

    assert_eq!(synced(&kb), ["unknown"]);
    batch(&kb, "retry", &["--all"]).ok();
    assert_ne!(claim(&kb).id, first.id);
}

#[test]
fn release_fails_the_run_wherever_it_is_and_keeps_its_files() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let one = add(&kb, "one");
    let two = add(&kb, "two");
    let run = claim(&one).written();

    git(&kb.root, &["worktree", "move", "../base-one", "../moved"]);
    release(&kb, "a").ok().says("Pending again: `a`");

    let run = run.within(&kb.at("moved"));
    assert_eq!(run.status()["status"], "failed");
    assert!(run.file("result.md").exists());
    batch(&kb, "show", &[]).ok().says("The agent died.");

    // The destination's lease went with the run.
    assert_eq!(try_claim(&two).ok().json()["unit_id"], "a");
}

#[test]
fn release_frees_a_unit_whose_worktree_is_gone() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let one = add(&kb, "one");
    claim(&one);
    fs::remove_dir_all(&one.root).unwrap();

    release(&kb, "a").ok();
    assert_eq!(try_claim(&kb).ok().json()["unit_id"], "a");
}

#[test]
fn a_retry_frees_a_unit_whose_worktree_is_gone() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    let one = add(&kb, "one");
    claim(&one);
    fs::remove_dir_all(&one.root).unwrap();

    assert_eq!(synced(&kb), ["unknown"]);
    batch(&kb, "retry", &["--all"]).ok();
    assert_eq!(try_claim(&kb).ok().json()["unit_id"], "a");
}

#[test]
fn release_never_takes_back_finished_work() {
    let kb = Kb::new();
    create(&kb, &["a", "b"]);
    claim_and_publish(&kb);
    let before = tree(&kb.root);

    // No sync has seen the publication yet.
    release(&kb, "a")
        .refused("illegal-transition")
        .says("is complete");
    release(&kb, "b")
        .refused("illegal-transition")
        .says("nobody holds it");
    batch(&kb, "release", &["a", "--reason= "]).exits(2);
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn a_reason_may_be_any_text_and_a_snapshot_repeats_only_its_start() {
    let kb = Kb::new();
    create(&kb, &["a", "b"]);
    claim(&kb);
    let second = claim(&kb);
    let reason = format!("-9 killed\n{}", "log ".repeat(2000));

    batch(&kb, "release", &["a", "--reason", &reason]).ok();
    second.aas("fail", &["--reason", &reason]).ok();
    synced(&kb);
    assert!(snapshot(&kb).to_string().len() < reason.len());
}
