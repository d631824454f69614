//! The lease on a review's destination, so that a second agent learns at `start` that a system is taken.
//!
//! It is advice. The guard is the digest comparison within a worktree, and Git's merge conflict
//! between worktrees. A run outside any workspace respects leases, and takes none.

use super::description::Workspace;
use super::lease::{LeaseRequest, LeaseStatus};
use super::registry::Registry;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::store::Store;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;

impl Registry<'_> {
    /// Refuses a destination that is leased to anybody but the run that is `asking`.
    pub fn expect_free(&self, review: &ReviewPath, asking: Option<&RunId>) -> Outcome<()> {
        let key = self.base.tracked_as(review.as_str());

        let mut findings = Findings::default();
        for lease in self.leases_on(&LeaseRequest::for_destination(&key, None))? {
            let is_own = asking.is_some_and(|run| lease.is_for(run));
            if lease.status == LeaseStatus::Held && !is_own {
                findings.push(lease.refusal().at(review));
            }
        }
        findings.into_result()
    }

    /// Makes the run hold a lease on `review` and on nothing else.
    pub fn follow(&self, store: &Store, run: &RunId, review: Option<&ReviewPath>) -> Outcome<()> {
        let Some(review) = review else {
            return self.release_where(store, "its run has ended", |lease| lease.is_for(run));
        };
        let Some(workspace) = self.workspace_here()? else {
            return Ok(());
        };

        let key = self.base.tracked_as(review.as_str());
        let request = LeaseRequest::for_destination(&key, Some(run));
        self.release_where(store, "its run moved to another destination", |lease| {
            lease.is_for(run) && !lease.is_on(&request)
        })?;

        self.take(store, &workspace, &request)?;
        Ok(())
    }

    /// The workspace that the caller is in.
    fn workspace_here(&self) -> Outcome<Option<Workspace>> {
        let is_here = |workspace: &Workspace| {
            workspace.is_usable() && workspace.worktree_path == self.base.top()
        };
        Ok(self.all()?.into_iter().find(is_here))
    }
}
