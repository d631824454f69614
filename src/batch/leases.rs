//! What a run is told of workspaces and batches.

use super::history::History;
use super::unit::Unit;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::{BATCHES, ReviewPath};
use crate::model::run_id::RunId;
use crate::run::leases::Leases;
use crate::workspace::registry::Registry;

/// The leases of this repository's workspaces, and the run IDs of its batches.
pub struct TeamLeases;

impl Leases for TeamLeases {
    fn expect_free(
        &self,
        base: &KnowledgeBase,
        review: &ReviewPath,
        asking: Option<&RunId>,
    ) -> Outcome<()> {
        Registry::of(base)?.expect_free(review, asking)
    }

    fn follow(
        &self,
        store: &Store,
        base: &KnowledgeBase,
        run: &RunId,
        review: Option<&ReviewPath>,
    ) -> Outcome<()> {
        Registry::of(base)?.follow(store, run, review)
    }

    fn unmerged_work(&self, base: &KnowledgeBase, review: &ReviewPath) -> Findings {
        // This is a courtesy, so a registry or a branch that cannot be read is no reason to refuse.
        let notes = Registry::of(base).and_then(|registry| registry.unmerged_publications(review));
        notes.unwrap_or_default()
    }

    /// A damaged batch does not keep a run from starting: what can still be read of it counts.
    fn recorded_runs(&self, base: &KnowledgeBase) -> Outcome<Vec<RunId>> {
        let home = base.home()?;

        let mut runs = Vec::new();
        for name in home.view().list(BATCHES)?.iter() {
            if let Some(snapshot) = History::new(&home, name).newest_readable() {
                runs.extend(snapshot.units.iter().flat_map(Unit::runs).cloned());
            }
        }
        Ok(runs)
    }
}
