//! What the first release stored still opens. `tests/format-1/README.md` describes the fixture.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use crate::support::*;

const BATCH: &str = "kb/reports/state/agentic-system-batches/march";
const INTERRUPTED: &str = "AAS-2026-03-14-notekeeper-03";
const READY: &str = "AAS-2026-03-14-ready-01";
const CLAIMED: &str = "AAS-2026-12-25-b-01";

/// Copies one part of the fixture to `target`, for a knowledge base that lies in `folder`.
fn unpack(part: &str, target: &Path, folder: &Path) {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    let part = fixture.join(part);

    for path in tree(&part).keys() {
        let text = read(part.join(path)).replace("@FOLDER@", folder.to_str().unwrap());
        put(target.join(path.replace("dot-", ".")), text);
    }
}

/// The fixture as the released binary left it, with its repositories and its open worktree.
fn stored() -> Kb {
    // The fixture's source is the one that every test has. Its knowledge base takes the place of the usual one.
    let kb = Kb::new();
    fs::remove_dir_all(&kb.root).unwrap();
    unpack("committed", &kb.root, &kb.folder);
    git(&kb.root, &["init", "--quiet", "--initial-branch=main"]);
    commit(&kb.root);
    git(
        &kb.root,
        &["worktree", "add", "-b", "aas/one", "../base-one"],
    );
    unpack("local", &kb.folder, &kb.folder);

    let mut previous = kb.path(BATCH).join("plan.yaml");
    for name in tree(&kb.path(BATCH).join("state")).keys() {
        let snapshot = kb.path(BATCH).join("state").join(name);
        edit(&snapshot, "@PREVIOUS_SHA256@", &digest(&previous));
        previous = snapshot;
    }
    kb
}

/// The value of `key` in each item of a list.
fn column(list: &Json, key: &str) -> Vec<Json> {
    let items = list.as_array().unwrap();
    items.iter().map(|item| item[key].clone()).collect()
}

fn json(kb: &Kb, line: &str) -> Json {
    let arguments: Vec<&str> = line.split(' ').chain(["--json"]).collect();
    kb.aas(&arguments).ok().json()
}

#[test]
fn every_reader_opens_it_and_changes_nothing() {
    let kb = stored();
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
    let kb = stored();
    let one = kb.at("base-one");

    // The three running runs publish.
    kb.aas(&["publish", INTERRUPTED]).ok();
    kb.aas(&["publish", READY]).ok();
    one.aas(&["publish", CLAIMED]).ok();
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
    let kb = stored();

    kb.aas(&["restore", INTERRUPTED]).ok();
    assert_eq!(git(&kb.root, &["diff", "--name-only"]), "");

    edit(kb.path("aas.yaml"), "required: 1", "required: 2");
    kb.aas(&["publish", READY]).refused("gate-unmet");
}
