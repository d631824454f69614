//! The one point at which a run meets workspaces and batches.

use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;

/// What other agents have taken: destinations and run IDs. `batch/leases.rs` implements it.
pub trait Leases {
    /// Refuses a destination that is leased to anybody but the run that is `asking`.
    fn expect_free(
        &self,
        base: &KnowledgeBase,
        review: &ReviewPath,
        asking: Option<&RunId>,
    ) -> Outcome<()>;

    /// Makes the run hold a lease on `review` and on nothing else.
    fn follow(
        &self,
        store: &Store,
        base: &KnowledgeBase,
        run: &RunId,
        review: Option<&ReviewPath>,
    ) -> Outcome<()>;

    /// A note for each publication of `review` that another workspace has, and `base` lacks.
    fn unmerged_work(&self, base: &KnowledgeBase, review: &ReviewPath) -> Findings;

    /// The IDs that a batch has recorded. They stay taken even when their folders are gone.
    fn recorded_runs(&self, base: &KnowledgeBase) -> Outcome<Vec<RunId>>;
}
