//! What earlier releases stored still opens.

mod one;
mod two;

use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use crate::support::*;

const BATCH: &str = "kb/reports/state/agentic-system-batches/march";

/// Copies one part of a fixture to `target`, for a knowledge base that lies in `folder`.
fn unpack(part: &Path, target: &Path, folder: &Path) {
    for path in tree(part).keys() {
        let bytes = match String::from_utf8(fs::read(part.join(path)).unwrap()) {
            Ok(text) => text.replace("@FOLDER@", folder.to_str().unwrap()).into(),
            Err(pack) => pack.into_bytes(),
        };
        put(target.join(path.replace("dot-", ".")), bytes);
    }
}

/// A fixture as its binary left it, with its repositories and its open worktree.
fn stored(format: &str) -> Kb {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(format);

    // The fixture's source is the one that every test has. Its knowledge base takes the place of the usual one.
    let kb = Kb::new();
    fs::remove_dir_all(&kb.root).unwrap();
    unpack(&fixture.join("committed"), &kb.root, &kb.folder);
    git(&kb.root, &["init", "--quiet", "--initial-branch=main"]);
    commit(&kb.root);
    git(
        &kb.root,
        &["worktree", "add", "-b", "aas/one", "../base-one"],
    );
    unpack(&fixture.join("local"), &kb.folder, &kb.folder);

    let mut previous = kb.path(BATCH).join("plan.yaml");
    for name in tree(&kb.path(BATCH).join("state")).keys() {
        let snapshot = kb.path(BATCH).join("state").join(name);
        edit(&snapshot, "@PREVIOUS_SHA256@", &digest(&previous));
        previous = snapshot;
    }
    let newest = kb.path(BATCH).join("newest.json");
    if newest.exists() {
        edit(newest, "@PREVIOUS_SHA256@", &digest(&previous));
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

/// Publishes a run that was ready then, after the one step that an upgrade asks for.
fn assess_and_publish(kb: &Kb, id: &str) {
    let result = kb.path(&format!(
        "kb/reports/state/agentic-system-analysis/{id}/result.md"
    ));
    kb.aas(&["publish", id]).refused("memory-comparison");

    put(&result, assessed(&read(&result)));
    kb.aas(&["pin", id, "review"]).ok();
    kb.aas(&["publish", id]).ok();
}
