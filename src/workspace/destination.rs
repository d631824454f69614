//! The lease on a review's destination, so that a second agent learns at `start` that a system is taken.
//!
//! It is advice. The guard is the digest comparison within a worktree, and Git's merge conflict between them.

use super::Registry;
use super::description::Workspace;
use super::lease::{Lease, LeaseRequest, LeaseStatus};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::run::leases::Leases;

fn wanted<'a>(key: &'a str, run: Option<&'a RunId>) -> LeaseRequest<'a> {
    LeaseRequest {
        resource_type: "custom",
        key,
        run,
        ..LeaseRequest::default()
    }
}

fn is_for(lease: &Lease, run: &RunId) -> bool {
    lease.owner.run_id.as_deref() == Some(run.as_str())
}

fn active(base: &KnowledgeBase) -> Outcome<Option<Registry<'_>>> {
    Ok(Some(Registry::of(base)?).filter(Registry::is_active))
}

/// The leases in the workspace records. A run outside any workspace respects them, and takes none.
pub struct WorkspaceLeases;

impl Leases for WorkspaceLeases {
    fn expect_free(
        &self,
        base: &KnowledgeBase,
        review: &ReviewPath,
        asking: Option<&RunId>,
    ) -> Outcome<()> {
        let Some(registry) = active(base)? else {
            return Ok(());
        };
        let claims = registry.claims_on(&wanted(&base.tracked_as(review.as_str()), None))?;
        let others = claims.iter().filter(|lease| {
            lease.status == LeaseStatus::Held && !asking.is_some_and(|run| is_for(lease, run))
        });
        others
            .map(|lease| lease.refusal().at(review))
            .collect::<Findings>()
            .into_result()
    }

    fn follow(
        &self,
        store: &Store,
        base: &KnowledgeBase,
        run: &RunId,
        review: Option<&ReviewPath>,
    ) -> Outcome<()> {
        let Some(registry) = active(base)? else {
            return Ok(());
        };
        let is_here =
            |workspace: &Workspace| workspace.is_usable() && workspace.worktree_path == base.top();
        let Some(workspace) = registry.all()?.into_iter().find(is_here) else {
            return Ok(());
        };
        let key = review.map(|review| base.tracked_as(review.as_str()));
        let wanted = key.as_deref().map(|key| wanted(key, Some(run)));
        let reason = if wanted.is_some() {
            "its run moved to another destination"
        } else {
            "its run has ended"
        };
        registry.release_where(store, reason, |lease| {
            is_for(lease, run) && !wanted.as_ref().is_some_and(|wanted| lease.is_on(wanted))
        })?;
        wanted.map_or(Ok(()), |wanted| {
            registry.take(store, &workspace, &wanted).map(drop)
        })
    }
}
