//! Finds a unit's run, whichever worktree it is in by now.

use super::unit::{Unit, UnitClaim, UnitStatus};
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::run::taken;

/// The knowledge base in every worktree, and what was kept of it in each that has been closed.
pub struct Places<'a> {
    base: &'a KnowledgeBase,
    open: Vec<KnowledgeBase>,
    closed: Vec<KnowledgeBase>,
}

impl<'a> Places<'a> {
    pub fn of(base: &'a KnowledgeBase) -> Outcome<Self> {
        Ok(Self {
            base,
            open: base.siblings()?,
            closed: base.closed_siblings()?,
        })
    }

    /// Moves the unit on to the run that `aas renumber` has carried its run into, if there is one.
    pub fn follow_renumbering(&self, unit: &mut Unit) {
        while let Some(next) = self.successor(&unit.claim)
            && !unit.runs().any(|run| *run == next)
        {
            let earlier = unit.claim.run_id.replace(next);
            unit.attempts.earlier_runs.extend(earlier);
            unit.attempts.published = None;
            unit.set(UnitStatus::Running, "run-renumbered", None);
        }
    }

    fn successor(&self, claim: &UnitClaim) -> Option<RunId> {
        taken::successor(&self.with_run(claim)?.view(), claim.run_id.as_ref()?)
    }

    /// The knowledge base that holds the claim's run, if any does.
    pub fn with_run(&self, claim: &UnitClaim) -> Option<KnowledgeBase> {
        self.with_file(claim, &claim.run_id.as_ref()?.file(layout::STATE))
    }

    /// The first knowledge base that holds `path`, starting with the one in which `claim` was made.
    pub fn with_file(&self, claim: &UnitClaim, path: &BasePath) -> Option<KnowledgeBase> {
        let claimed_in = KnowledgeBase::at(claim.worktree.as_ref()?, &self.base.progress);

        // A path that Git no longer knows comes last: this repository may be a copy of that one.
        let known = self.open.iter().filter(|open| open.root == claimed_in.root);
        let mut places = known
            .chain(&self.open)
            .chain(&self.closed)
            .chain([&claimed_in]);

        let place = places.find(|place| place.view().exists(path))?;
        Some(KnowledgeBase::at(&place.root, &self.base.progress))
    }
}
