//! Runs every command of `docs/batches.md` and `docs/workspaces.md` as it is written there.

use std::path::{Path, PathBuf};

use super::steps::*;
use crate::batch::steps::{snapshot, synced};
use crate::support::*;

const BATCHES: &str = include_str!("../../../docs/batches.md");
const WORKSPACES: &str = include_str!("../../../docs/workspaces.md");

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// Runs the blocks in one shell, which stops at the first failure. Returns `$RUN` and its folder.
fn shell(folder: &Path, run: &str, blocks: &[&str]) -> (String, PathBuf) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_aas")).parent().unwrap();
    let script = format!("PATH=\"$0:$PATH\"\n{}echo \"$RUN $PWD\"", blocks.concat());

    let mut bash = isolated("bash");
    bash.current_dir(folder)
        .env("RUN", run)
        .args(["-euo", "pipefail", "-c", &script])
        .arg(binaries);
    let output = Output::of(&mut bash);

    let (run, folder) = output
        .ok()
        .stdout
        .lines()
        .last()
        .unwrap()
        .split_once(' ')
        .unwrap();
    (run.to_owned(), folder.into())
}

/// The knowledge base `my-kb`, with the page's plan and its sources beside it.
fn as_described() -> Kb {
    let kb = Kb::new().copy("my-kb");
    std::fs::rename(&kb.source, kb.folder.join("notekeeper")).unwrap();
    put(kb.folder.join("wiki.md"), "# WikiAgent\n");
    put(kb.folder.join("plan.yaml"), blocks(BATCHES, "yaml")[0]);
    kb
}

#[test]
fn the_page_on_batches_works_as_written() {
    let kb = as_described();
    put(kb.path("aas.yaml"), blocks(BATCHES, "yaml")[1]);

    shell(&kb.root, "", &blocks(BATCHES, "sh"));
    assert_eq!(synced(&kb), ["running", "running"]);
    assert_eq!(snapshot(&kb)["authorization"]["claims_by_agent"]["one"], 3);
}

#[test]
fn the_page_on_workspaces_works_as_written() {
    let kb = as_described();
    kb.at("base").copy("other-kb");
    let blocks = blocks(WORKSPACES, "sh");

    // The agent writes its documents between the claim and the publication.
    let (until_claim, rest) = blocks.split_at(2);
    let (id, folder) = shell(&kb.root, "", until_claim);
    let run = Run {
        kb: kb.at(folder.to_str().unwrap()),
        id,
    }
    .written();
    shell(&folder, &run.id, rest);

    assert!(kb.path(REVIEW).exists());
    assert_eq!(statuses(&kb, "list"), ["closed", "ready", "ready"]);
    assert_eq!(statuses(&kb, "lease list"), ["released", "released"]);
    assert_eq!(
        record(&kb, "composite sync pair")["members"][1]["status"],
        "running"
    );
}
