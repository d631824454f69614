//! What a run is told of workspaces and batches.

use serde::Deserialize;

use super::snapshot::Unit;
use crate::diagnostic::finding::Outcome;
use crate::io::json_file;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::{BATCHES, ReviewPath};
use crate::model::run_id::RunId;
use crate::run::leases::Leases;
use crate::workspace::destination::WorkspaceLeases;

/// The leases of this repository's workspaces, and the run IDs of its batches.
pub struct TeamLeases;

#[derive(Deserialize)]
struct Units {
    units: Vec<Unit>,
}

impl Leases for TeamLeases {
    fn expect_free(
        &self,
        base: &KnowledgeBase,
        review: &ReviewPath,
        asking: Option<&RunId>,
    ) -> Outcome<()> {
        WorkspaceLeases.expect_free(base, review, asking)
    }

    fn follow(
        &self,
        store: &Store,
        base: &KnowledgeBase,
        run: &RunId,
        review: Option<&ReviewPath>,
    ) -> Outcome<()> {
        WorkspaceLeases.follow(store, base, run, review)
    }

    fn recorded_runs(&self, base: &KnowledgeBase) -> Outcome<Vec<RunId>> {
        let home = base.home()?;
        let view = home.view();
        let mut runs = Vec::new();

        for name in view.list(BATCHES)?.iter() {
            let folder = format!("{BATCHES}/{name}/state");
            let files = view.list(&folder)?;
            let newest = files.iter().rev().find_map(|file| {
                json_file::read::<Units>(&home.root, &format!("{folder}/{file}")).ok()?
            });

            for unit in newest.into_iter().flat_map(|newest| newest.units) {
                runs.extend(unit.authorization.run_id);
                runs.extend(unit.recovery.earlier_runs);
            }
        }
        Ok(runs)
    }
}
