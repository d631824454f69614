//! What format 2 stored still opens. `tests/format-2/README.md` describes the fixture.

use super::{assess_and_publish, column, json};
use crate::support::*;

const READY: &str = "AAS-2026-03-14-ready-01";
const CLAIMED: &str = "AAS-2026-12-31-a-01";

/// The fixture, with the repository of its further source.
fn stored() -> Kb {
    let kb = super::stored("format-2");
    let lab = kb.folder.join("lab");
    git(&lab, &["init", "--quiet", "--initial-branch=main"]);
    git(
        &lab,
        &["remote", "add", "origin", "https://github.com/example/lab"],
    );
    commit(&lab);
    kb
}

#[test]
fn every_reader_opens_it_and_changes_nothing() {
    let kb = stored();
    let before = tree(&kb.folder);

    let status = json(&kb, "status");
    let running = column(&status["runs"], "status");
    assert_eq!(running.len(), 7);
    assert_eq!(running.iter().filter(|it| **it == "running").count(), 1);

    let reviews = &json(&kb, "list")["reviews"];
    assert_eq!(column(reviews, "system"), ["Notekeeper", "Page", "Paper"]);
    json(&kb, "verify --strict --require-sources");
    json(&kb, "attest paper.md");
    json(&kb, "outdated");

    json(&kb, "batch verify march");
    let units = &json(&kb, "batch show march")["snapshot"]["units"];
    assert_eq!(column(units, "status"), ["running", "pending"]);

    let workspaces = &json(&kb, "workspace list")["records"];
    assert_eq!(column(workspaces, "status"), ["ready"]);

    assert_eq!(tree(&kb.folder), before);
}

#[test]
fn a_clone_proves_every_quote_from_the_seals() {
    let kb = stored();
    git(&kb.root, &["clone", "--quiet", ".", "../clone"]);
    let clone = kb.at("clone");

    let summary = &json(&clone, "verify --strict --require-sources")["summary"];
    assert_eq!(summary["sealed"], 3);
    assert_eq!(summary["quotes_checked"], 8);

    // The sealed text outranks what today's extractor makes of the original.
    let original = "--source=https://arxiv.org/abs/2603.00001v1=../paper.pdf";
    json(
        &clone,
        &format!("verify paper.md --require-sources {original}"),
    );

    let site = json(&clone, "site");
    assert_eq!(site["reviews"], 3);
    assert_eq!(site["results"], 4);
}

#[test]
fn the_work_in_it_is_finished() {
    let kb = stored();
    let one = kb.at("base-one");

    assess_and_publish(&kb, READY);
    assess_and_publish(&one, CLAIMED);
    commit(&kb.root);
    commit(&one.root);

    json(&kb, "batch sync march");
    assert_eq!(json(&kb, "batch claim march --agent=two")["unit_id"], "b");
    git(&kb.root, &["merge", "--quiet", "--no-edit", "aas/one"]);
    json(&kb, "workspace close one");

    // Its publications are revised, and its withdrawal becomes a purge.
    for review in ["notekeeper", "paper"] {
        let run = kb.run_of(&kb.aas(&["revise", review, "--json"]));
        let candidate = run.file("review-candidate.md");
        put(&candidate, filled(&read(&candidate)));
        assess_and_publish(&kb, &run.id);
    }
    json(&kb, "withdraw gone.md --purge --reason=Secret.");

    let verified = json(&kb, "verify --since=HEAD --require-sources");
    assert_eq!(verified["summary"]["reviews"], 5);
}
