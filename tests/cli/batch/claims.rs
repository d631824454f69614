//! Who gets which unit, and what happens to a unit that cannot start.

use std::fs;

use super::steps::*;
use crate::support::*;
use crate::{command, together};

/// Claims with `https://example.invalid/` mapped to the test's own folder.
fn claim_from_urls(kb: &Kb, more: &[&str]) -> Output {
    let mut claim = command(
        &kb.root,
        &["batch", "claim", "march", "--agent=one", "--json"],
    );
    claim
        .args(more)
        .env("GIT_CONFIG_COUNT", "1")
        .env(
            "GIT_CONFIG_KEY_0",
            format!("url.{}/.insteadOf", kb.folder.display()),
        )
        .env("GIT_CONFIG_VALUE_0", "https://example.invalid/");
    Output::of(&mut claim)
}

fn remote_unit(id: &str, folder: &str) -> String {
    unit(id, &format!("https://example.invalid/{folder}"))
}

#[test]
fn racing_claimants_never_share_a_unit() {
    let kb = Kb::new();
    create(&kb, &["a", "b", "c"]);

    let claim = vec!["batch", "claim", "march", "--agent=one", "--json"];
    let claims = together(&kb.root, &vec![claim; 6]);

    let unit_of = |claim: &Output| Some(claim.ok().json()["unit_id"].as_str()?.to_owned());
    let mut units: Vec<String> = claims.iter().filter_map(unit_of).collect();
    units.sort();
    assert_eq!(units, ["a", "b", "c"]);
    batch(&kb, "verify", &[]).ok().says("4 snapshots");
}

#[test]
fn a_unit_that_is_being_cloned_or_cannot_start_holds_up_no_other() {
    let kb = Kb::new();
    create(&kb, &["slow", "taken", "free"]);

    // Another claim is cloning the first unit, and a person's review stands in the way of the second.
    let reservation = kb.path(FOLDER).join("claims/slow.lock");
    put(&reservation, "");
    let cloning = fs::File::open(reservation).unwrap();
    cloning.lock().unwrap();
    put(kb.path("kb/agentic-systems/reviews/taken.md"), "# Mine\n");

    let claimed = try_claim(&kb);
    assert_eq!(claimed.ok().json()["unit_id"], "free");
    assert_eq!(claimed.codes(), ["unit-passed-over"]);

    // One snapshot records both the blocked unit and the claim.
    assert_eq!(synced(&kb), ["pending", "blocked", "running"]);
    assert_eq!(snapshot(&kb)["generation"], 2);
    assert_eq!(snapshot(&kb)["collision"]["units"][0], "taken");
}

#[test]
fn an_outage_leaves_its_units_pending() {
    let kb = Kb::new();
    let units = [
        remote_unit("a", "remote"),
        unit("mistyped", "../nowhere"),
        remote_unit("b", "remote"),
        remote_unit("c", "remote"),
        remote_unit("d", "remote"),
    ];
    create_from(&kb, units).ok();

    // The third failed clone stops the claim. Only the unit that is at fault itself is blocked.
    claim_from_urls(&kb, &[])
        .exits(2)
        .says("batch-outage")
        .says("`a`, `b` and `c` pending");
    assert_eq!(
        synced(&kb),
        ["pending", "blocked", "pending", "pending", "pending"]
    );

    // Once the remote is back, the batch goes on by itself.
    git(&kb.folder, &["clone", "--quiet", "source", "remote"]);
    assert_eq!(claim_from_urls(&kb, &[]).ok().json()["unit_id"], "a");
}

#[test]
fn a_clone_that_succeeds_shows_that_there_is_no_outage() {
    let kb = Kb::new();
    put(kb.path("kb/agentic-systems/reviews/taken.md"), "# Mine\n");
    let units = [
        ("a", "gone"),
        ("b", "gone"),
        ("taken", "source"),
        ("c", "gone"),
        ("d", "source"),
    ];
    create_from(&kb, units.map(|(id, folder)| remote_unit(id, folder))).ok();

    assert_eq!(claim_from_urls(&kb, &[]).ok().json()["unit_id"], "d");
    assert_eq!(
        synced(&kb),
        ["blocked", "blocked", "blocked", "blocked", "running"]
    );
}

#[test]
fn keep_going_blocks_what_an_outage_hits_and_all_can_be_retried() {
    let kb = Kb::new();
    let gone = ["a", "b", "c", "d"].map(|id| remote_unit(id, "gone"));
    create_from(&kb, gone.into_iter().chain([unit("e", "../source")])).ok();

    assert_eq!(
        claim_from_urls(&kb, &["--keep-going"]).ok().json()["unit_id"],
        "e"
    );
    assert_eq!(
        synced(&kb),
        ["blocked", "blocked", "blocked", "blocked", "running"]
    );

    let retried = batch(&kb, "retry", &["--all", "--json"]).ok().json();
    assert_eq!(retried["reopened"], serde_json::json!(["a", "b", "c", "d"]));
    assert_eq!(
        synced(&kb),
        ["pending", "pending", "pending", "pending", "running"]
    );

    // With nothing to retry, no snapshot is added.
    batch(&kb, "retry", &["--all"])
        .ok()
        .says("No unit could be retried");
    assert_eq!(snapshot(&kb)["generation"], retried["generation"]);
}

#[test]
fn one_error_of_the_disk_stops_a_claim() {
    let kb = Kb::new();
    create_from(&kb, [remote_unit("a", "source"), unit("b", "../source")]).ok();

    // The clone cache cannot be made, because a file is in its place.
    put(kb.path("kb/reports/state/agentic-system-sources"), "");
    claim_from_urls(&kb, &[])
        .exits(2)
        .says("io-error")
        .says("the disk gave an error");
    assert_eq!(synced(&kb), ["pending", "pending"]);

    claim_from_urls(&kb, &["--keep-going"]).ok();
    assert_eq!(synced(&kb), ["blocked", "running"]);
}

#[test]
fn more_units_can_be_passed_over_than_files_can_be_open() {
    let kb = Kb::new();
    let gone = (0..100).map(|number| unit(&format!("s{number}"), "../gone"));
    create_from(&kb, gone.chain([unit("last", "../source")])).ok();

    let mut limited = isolated("sh");
    limited
        .current_dir(&kb.root)
        .args([
            "-c",
            "ulimit -n 64 && exec \"$0\" batch claim march --agent=one --json",
        ])
        .arg(env!("CARGO_BIN_EXE_aas"));
    assert_eq!(Output::of(&mut limited).ok().json()["unit_id"], "last");
}

#[test]
fn an_agent_is_reminded_of_the_unit_that_it_holds() {
    let kb = Kb::new();
    create(&kb, &["a", "b", "c"]);

    // A run that has ended is held no longer, even before a sync. Nor is another agent's.
    claim(&kb).aas("fail", &["--reason=stuck"]).ok();
    assert!(try_claim(&kb).ok().codes().is_empty());
    assert!(
        batch(&kb, "claim", &["--agent=two", "--json"])
            .ok()
            .codes()
            .is_empty()
    );

    // The reminder comes even when no unit is left.
    let last = try_claim(&kb);
    assert!(last.ok().json()["unit_id"].is_null());
    assert_eq!(last.says("the unit `b`").codes(), ["unit-held"]);
}
