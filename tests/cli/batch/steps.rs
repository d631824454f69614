//! Steps on a batch that is called `march`.

use serde_json::Value as Json;

use crate::support::*;

pub const FOLDER: &str = "kb/reports/state/agentic-system-batches/march";

pub fn batch(kb: &Kb, verb: &str, arguments: &[&str]) -> Output {
    kb.aas(&[&["batch", verb, "march"], arguments].concat())
}

/// Tries to create the batch from units that are written as YAML.
pub fn create_from(kb: &Kb, units: impl IntoIterator<Item = impl AsRef<str>>) -> Output {
    let mut plan = "units:\n".to_owned();
    for unit in units {
        plan += &format!("  - {}\n", unit.as_ref());
    }

    put(kb.folder.join("plan.yaml"), plan);
    batch(kb, "create", &["--plan=../plan.yaml"])
}

/// A unit whose system has its ID for a name.
pub fn unit(id: &str, git: &str) -> String {
    format!("{{id: {id}, system: {id}, git: '{git}', engine: small}}")
}

/// Creates the batch, with each unit on the usual source.
pub fn create(kb: &Kb, ids: &[&str]) {
    create_from(kb, ids.iter().map(|id| unit(id, "../source"))).ok();
}

pub fn try_claim(kb: &Kb) -> Output {
    batch(kb, "claim", &["--agent=one", "--json"])
}

pub fn claim(kb: &Kb) -> Run {
    kb.run_of(&try_claim(kb))
}

pub fn claim_and_publish(kb: &Kb) -> Run {
    let run = claim(kb).written();
    run.aas("publish", &[]).ok();
    run
}

pub fn snapshot(kb: &Kb) -> Json {
    batch(kb, "show", &["--json"]).ok().json()["snapshot"].clone()
}

/// The status of each unit after a sync.
pub fn synced(kb: &Kb) -> Vec<String> {
    batch(kb, "sync", &[]).ok();

    let snapshot = snapshot(kb);
    let units = snapshot["units"].as_array().unwrap().iter();
    units
        .map(|unit| unit["status"].as_str().unwrap().to_owned())
        .collect()
}
