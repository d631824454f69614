//! A transition of a run is planned, and then applied, dropped or printed. So the three cannot
//! disagree.

use std::rc::Rc;

use super::leases::Leases;
use super::publication_progress;
use super::state::Run;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::{self, Stopped, Store};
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
    /// All that there is to say about the step. None of it makes the step fail.
    pub remarks: Findings,
}

impl Step {
    /// A step after which the run is as `run` says.
    pub fn new(run: RunState, plan: Plan) -> Self {
        Self {
            plan,
            run,
            remarks: Findings::default(),
        }
    }

    /// A step that leaves the run state as it is.
    pub fn keeping(run: &Run, plan: Plan) -> Self {
        Self::new(run.state.clone(), plan)
    }

    /// `plan` in the order of its phases, with a rewrite of the run state. That rewrite is the
    /// commit point, unless the plan has one already.
    pub fn advancing(run: &Run, next: RunState, mut plan: Plan) -> Outcome<Self> {
        let phase = if has_phase(&plan, Phase::Commit) {
            Phase::Finish
        } else {
            Phase::Commit
        };

        let before = Rc::clone(&run.file);
        let after = run.rewritten(&next)?;
        plan.change(phase, &run.file.path, Some(before), Some(after));
        plan.changes.sort_by_key(|change| change.phase);

        Ok(Self::new(next, plan))
    }

    /// The same step, with more to say.
    pub fn remarking(mut self, remarks: impl Into<Findings>) -> Self {
        self.remarks.add(remarks);
        self
    }

    /// False for a step that had nothing left to do but tidy up.
    pub fn takes_effect(&self) -> bool {
        has_phase(&self.plan, Phase::Commit)
    }

    /// Those of the remarks that name a file which could not be tidied away.
    pub fn cleanup_warnings(&self) -> impl Iterator<Item = &Finding> {
        let remarks = self.remarks.iter();
        remarks.filter(|remark| remark.code == Code::Leftover)
    }

    /// Writes the plan, and brings the destination's lease into line with the run.
    pub fn apply(
        mut self,
        store: &Store,
        base: &KnowledgeBase,
        leases: &dyn Leases,
    ) -> Outcome<Self> {
        match store.apply(&base.root, &self.plan) {
            Ok(warnings) => self.remarks.add(warnings),
            Err(stopped) => return Err(self.explain(stopped)),
        }

        // A lease is advice, so failing to record one must not turn a finished step into a failure.
        if let Err(findings) = self.update_lease(store, base, leases) {
            self.remarks.add(findings.at_most(Severity::Warning));
        }
        Ok(self)
    }

    /// A running run holds the lease on a destination that it has inspected. An ended one holds none.
    fn update_lease(
        &self,
        store: &Store,
        base: &KnowledgeBase,
        leases: &dyn Leases,
    ) -> Outcome<()> {
        let run = &self.run;
        if run.status != Status::Running {
            return leases.follow(store, base, &run.id, None);
        }

        match (&run.destination, run.expected) {
            (Some(review), Some(_)) => leases.follow(store, base, &run.id, Some(review)),
            _ => Ok(()),
        }
    }

    /// Adds to an error what it means, if the review had changed by then.
    fn explain(&self, stopped: Stopped) -> Findings {
        let mut findings = stopped.findings;
        let review = self.plan.changes.iter().find(|change| {
            change.phase == Phase::Commit && paths::is_within(&change.path, REVIEWS)
        });

        if stopped.committed
            && let Some(review) = review
        {
            findings.push(self.half_done().at(&review.path));
        }
        findings
    }

    fn half_done(&self) -> Finding {
        let id = &self.run.id;
        if has_phase(&self.plan, Phase::Finish) {
            return publication_progress::interrupted(id);
        }

        Finding::new(
            Code::PublicationUncertain,
            "the review was put back, but that may not have reached the disk",
            "repeat the command to tidy up, then run `aas verify`",
        )
    }
}

fn has_phase(plan: &Plan, phase: Phase) -> bool {
    plan.changes.iter().any(|change| change.phase == phase)
}

/// A plan that removes the temporary files which a kill left wherever this run writes.
pub fn plan_temp_cleanup(view: &View<'_>, run: &RunId) -> Outcome<Plan> {
    let mut plan = Plan::default();
    for folder in [
        &run.folder(),
        &run.sittings_folder(),
        &run.audits_folder(),
        &run.seal_folder(),
        &run.retained_folder(),
        REVIEWS,
    ] {
        store::sweep(view, folder, &mut plan)?;
    }
    Ok(plan)
}

/// Like [`plan_temp_cleanup`], for a run that may touch nothing outside its own folder.
pub fn plan_own_temp_cleanup(view: &View<'_>, run: &RunId) -> Outcome<Plan> {
    let mut plan = Plan::default();
    store::sweep(view, &run.folder(), &mut plan)?;
    store::sweep(view, &run.sittings_folder(), &mut plan)?;
    Ok(plan)
}
