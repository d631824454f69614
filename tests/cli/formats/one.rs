//! What format 1 stored still opens. `tests/format-1/README.md` describes the fixture.

use super::{assess_and_publish, column, json, stored};
use crate::support::*;

const INTERRUPTED: &str = "AAS-2026-03-14-notekeeper-03";
const READY: &str = "AAS-2026-03-14-ready-01";
const CLAIMED: &str = "AAS-2026-12-25-b-01";

#[test]
fn every_reader_opens_it_and_changes_nothing() {
    let kb = stored("format-1");
    let before = tree(&kb.folder);

    // Each run has the status that it had.
    let status = json(&kb, "status");
    let run = |name: &str| {
        let id = format!("AAS-2026-03-14-{name}");
        let runs = status["runs"].as_array().unwrap();
        runs.iter().find(|run| run["run_id"] == *id).unwrap()
    };
    assert_eq!(run("closed-01")["status"], "complete");
    assert_eq!(run("dropped-01")["status"], "failed");
    assert_eq!(run("notekeeper-01")["superseded"], true);
    assert_eq!(run("notekeeper-03")["interrupted"], true);
    assert_eq!(run("ready-01")["status"], "running");

    // The capture's review verifies, and the whole base names the interrupted publication.
    json(&kb, "verify AAS-2026-03-14-paper-01 --strict");
    json(&kb, "attest paper.md");
    kb.aas(&["verify"])
        .exits(3)
        .says("[publication-interrupted]");

    // The batch and the workspace records are whole.
    json(&kb, "batch verify march");
    let units = &json(&kb, "batch show march")["snapshot"]["units"];
    assert_eq!(column(units, "status"), ["failed", "running", "pending"]);

    let workspaces = &json(&kb, "workspace list")["records"];
    assert_eq!(column(workspaces, "status"), ["closed", "ready"]);

    let leases = &json(&kb, "workspace lease list")["records"];
    assert_eq!(column(leases, "status"), ["released", "held", "held"]);
    json(&kb, "workspace reconcile");

    assert_eq!(tree(&kb.folder), before);
}

#[test]
fn the_work_in_it_is_finished() {
    let kb = stored("format-1");
    let one = kb.at("base-one");

    // The three running runs publish.
    kb.aas(&["publish", INTERRUPTED]).ok();
    assess_and_publish(&kb, READY);
    assess_and_publish(&one, CLAIMED);
    commit(&kb.root);
    commit(&one.root);

    // The batch goes on, under the method that it was created with.
    json(&kb, "batch sync march");
    assert_eq!(json(&kb, "batch claim march --agent=two")["unit_id"], "c");
    json(&kb, "batch retry march a");
    let units = &json(&kb, "batch show march")["snapshot"]["units"];
    assert_eq!(column(units, "status"), ["pending", "passed", "running"]);

    // The workspace is merged and closed.
    json(&kb, "workspace hook set WH-000001 authorized");
    json(&kb, "workspace checkpoint one");
    git(&kb.root, &["merge", "--quiet", "--no-edit", "aas/one"]);
    json(&kb, "workspace close one");

    assert_eq!(json(&kb, "verify --strict")["summary"]["reviews"], 4);
}

#[test]
fn its_interrupted_publication_can_be_undone_and_its_settings_hold() {
    let kb = stored("format-1");

    kb.aas(&["restore", INTERRUPTED]).ok();
    assert_eq!(git(&kb.root, &["diff", "--name-only"]), "");

    edit(kb.path("aas.yaml"), "required: 1", "required: 2");
    kb.aas(&["publish", READY]).refused("gate-unmet");
}
