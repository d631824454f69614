//! A transition of a run is planned, and then applied, dropped or printed. So the three cannot disagree.

use std::rc::Rc;

use super::leases::Leases;
use super::publication_progress;
use super::state::Run;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::{self, Store};
use crate::io::view::View;
use crate::model::layout::REVIEWS;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::syntax::paths;

/// An accepted transition.
#[must_use = "a step does nothing until it is applied"]
pub struct Step {
    pub plan: Plan,
    /// The run as it will be.
    pub run: RunState,
    /// Notes, and after the step has been applied, warnings about tidying up.
    pub remarks: Findings,
}

impl Step {
    /// A step that leaves the run state as it is.
    pub fn keeping(run: &Run, plan: Plan) -> Self {
        Self {
            plan,
            run: run.state.clone(),
            remarks: Findings::default(),
        }
    }

    /// `plan`, followed by a rewrite of the run state.
    pub fn advancing(run: &Run, next: RunState, mut plan: Plan) -> Outcome<Self> {
        let phase = if plan
            .changes
            .iter()
            .any(|change| change.phase == Phase::Commit)
        {
            Phase::Finish
        } else {
            Phase::Commit
        };
        plan.change(
            phase,
            &run.file.path,
            Some(Rc::clone(&run.file)),
            Some(run.rewritten(&next)?),
        );
        plan.changes.sort_by_key(|change| change.phase);
        Ok(Self {
            plan,
            run: next,
            remarks: Findings::default(),
        })
    }

    /// False for a step that had nothing left to do but tidy up.
    pub fn takes_effect(&self) -> bool {
        self.plan
            .changes
            .iter()
            .any(|change| change.phase == Phase::Commit)
    }

    pub fn apply(
        mut self,
        store: &Store,
        base: &KnowledgeBase,
        leases: &dyn Leases,
    ) -> Outcome<Self> {
        let review = self.plan.changes.iter().find(|change| {
            change.phase == Phase::Commit && paths::is_within(&change.path, REVIEWS)
        });
        let warnings = store.apply(&base.root, &self.plan).map_err(|mut stopped| {
            stopped.findings.add(
                review
                    .filter(|_| stopped.committed)
                    .map(|review| self.half_done().at(&review.path)),
            );
            stopped.findings
        })?;
        self.remarks.add(warnings);
        // A lease is advice, so failing to record one must not turn a finished step into a failure.
        let lease = match (
            &self.run.status,
            self.run.expected.and(self.run.destination.as_ref()),
        ) {
            (Status::Running, None) => Ok(()),
            (Status::Running, review) => leases.follow(store, base, &self.run.id, review),
            _ => leases.follow(store, base, &self.run.id, None),
        };
        self.remarks
            .add(lease.err().unwrap_or_default().at_most(Severity::Warning));
        Ok(self)
    }

    /// What an error means once the review has changed.
    fn half_done(&self) -> Finding {
        if self
            .plan
            .changes
            .iter()
            .any(|change| change.phase == Phase::Finish)
        {
            return publication_progress::interrupted(&self.run.id);
        }
        let help = format!(
            "run `aas restore {}` again to tidy up, then `aas verify`",
            self.run.id
        );
        Finding::new(
            Code::PublicationUncertain,
            "the review was restored, but that may not have reached the disk",
            help,
        )
    }
}

/// A plan that removes the temporary files which a kill left wherever this run writes.
pub fn plan_temp_cleanup(view: &View<'_>, run: &RunId) -> Outcome<Plan> {
    let mut plan = Plan::default();
    for folder in [&run.folder(), paths::parent(&run.retained()), REVIEWS] {
        store::sweep(view, folder, &mut plan)?;
    }
    Ok(plan)
}
