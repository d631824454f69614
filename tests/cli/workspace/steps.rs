//! Steps on workspaces. Each takes the words after `aas workspace` as one line.

use serde_json::Value as Json;

use crate::support::*;

pub fn workspace(kb: &Kb, line: &str) -> Output {
    let words: Vec<&str> = line.split(' ').collect();
    kb.aas(&[&["workspace"], &words[..], &["--json"]].concat())
}

/// The record that a command prints.
#[track_caller]
pub fn record(kb: &Kb, line: &str) -> Json {
    workspace(kb, line).ok().json()["record"].clone()
}

/// The status of each record that a command lists.
pub fn statuses(kb: &Kb, line: &str) -> Vec<Json> {
    let listed = workspace(kb, line).ok().json();
    let records = listed["records"].as_array().unwrap();
    records
        .iter()
        .map(|record| record["status"].clone())
        .collect()
}

/// Adds a workspace for `agent-<name>`, and gives the knowledge base in it.
#[track_caller]
pub fn add(kb: &Kb, name: &str) -> Kb {
    add_with(kb, name, "")
}

/// `more` is further flags, each after a space.
#[track_caller]
pub fn add_with(kb: &Kb, name: &str, more: &str) -> Kb {
    let added = record(kb, &format!("add {name} --agent agent-{name}{more}"));
    kb.at(added["worktree_path"].as_str().unwrap())
}

/// Leaves the record of the workspace `one` as a kill during `add` or `close` would.
pub fn as_if_killed_in(kb: &Kb, operation: &str) {
    let path = kb.path(".agent/workspaces/identities/WS-one.json");
    let mut record: Json = serde_json::from_str(&read(&path)).unwrap();

    record["status"] = if operation == "add" {
        "preparing"
    } else {
        "tearing_down"
    }
    .into();
    record["failure"] = serde_json::json!({"phase": operation, "reason": "", "recoverable": true, "evidence_refs": []});
    put(path, record.to_string());
}
