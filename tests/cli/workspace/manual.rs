//! Runs every command of `docs/batches.md` and `docs/workspaces.md` as it is written there.

use super::steps::*;
use crate::batch::steps::{snapshot, synced};
use crate::shell_blocks::Page;
use crate::support::*;

/// The YAML blocks of the page on batches: a plan, and then settings.
fn yaml_blocks() -> Vec<&'static str> {
    let parts = include_str!("../../../docs/batches.md").split("```");
    parts
        .filter_map(|part| part.strip_prefix("yaml\n"))
        .collect()
}

/// The knowledge base `my-kb`, with the page's plan and its sources beside it.
fn as_described() -> Kb {
    let kb = Kb::new().copy("my-kb");
    std::fs::rename(&kb.source, kb.folder.join("notekeeper")).unwrap();
    put(kb.folder.join("wiki.md"), "# WikiAgent\n");
    put(kb.folder.join("plan.yaml"), yaml_blocks()[0]);
    kb
}

#[test]
fn the_page_on_batches_works_as_written() {
    let kb = as_described();
    put(kb.path("aas.yaml"), yaml_blocks()[1]);
    let mut page = Page::read("docs/batches.md");

    page.run("Running one", &kb.root, &[]);
    page.run("An agent has died", &kb.root, &[]);
    assert_eq!(synced(&kb), ["pending", "pending"]);

    page.run("A unit is failed or blocked", &kb.root, &[]);
    page.run("The network or the disk fails", &kb.root, &[]);

    put(kb.path("kb/instructions/more.md"), "# More\n");
    page.run("The method has drifted", &kb.root, &[]);
    assert_eq!(
        snapshot(&kb)["recovery"]["accepted_drift"][0]["agent"],
        "one"
    );

    page.run("The history", &kb.root, &[]);
    assert_eq!(synced(&kb), ["running", "running"]);
    page.assert_all_run();
}

#[test]
fn the_page_on_workspaces_works_as_written() {
    let kb = as_described();
    kb.at("base").copy("other-kb");
    let mut page = Page::read("docs/workspaces.md");

    // The agent writes its documents between the claim and the publication.
    page.run("Two agents, one batch", &kb.root, &[]);
    let claim = &snapshot(&kb)["units"][0]["authorization"];
    let run = Run {
        kb: kb.at("my-kb-one"),
        id: claim["run_id"].as_str().unwrap().to_owned(),
    };
    let run = run.written();

    page.run("Publishing", &run.kb.root, &[("RUN", &run.id)]);
    page.run("Merging", &run.kb.root, &[]);
    assert!(kb.path(REVIEW).exists());

    for heading in ["Closing", "Leases", "Hooks", "Composites"] {
        page.run(heading, &kb.root, &[]);
    }
    assert_eq!(statuses(&kb, "list"), ["closed", "ready", "ready"]);
    assert_eq!(statuses(&kb, "lease list"), ["released", "released"]);
    assert_eq!(
        record(&kb, "composite sync pair")["members"][1]["status"],
        "running"
    );
    page.assert_all_run();
}
