//! What can be asked of a run. A request is planned, and the plan is applied, dropped or printed.

use super::leases::Leases;
use super::state::Run;
use super::step::Step;
use super::{fail, freeze, inspect, publish, restore};
use crate::check::gates::evaluation::{Evaluation, Truth};
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::source::request::ResolvedSource;

/// A step that a command asks for, with its arguments.
pub enum StepRequest {
    Freeze {
        source: ResolvedSource,
        review: Option<ReviewPath>,
    },
    Inspect {
        review: Option<ReviewPath>,
    },
    Publish(publish::PublishRequest),
    Fail {
        reason: String,
    },
    Restore,
}

impl StepRequest {
    /// Reads the files, and writes nothing. `gates` receives their evaluation, even if the step is
    /// refused.
    pub fn plan(
        &self,
        view: &View<'_>,
        leases: &dyn Leases,
        run: &Run,
        gates: &mut Evaluation,
    ) -> Outcome<Step> {
        match self {
            Self::Freeze { source, review } => {
                freeze::plan(view, leases, run, source, review.as_ref())
            }
            Self::Inspect { review } => inspect::plan(view, leases, run, review.as_ref()),
            Self::Publish(options) => publish::plan(view, run, options, gates),
            Self::Fail { reason } => fail::plan(view, run, reason),
            Self::Restore => restore::plan(view, run),
        }
    }

    /// Makes every check of the step, and no write.
    pub fn rehearse(&self, base: &KnowledgeBase, leases: &dyn Leases, id: &RunId) -> Outcome<Step> {
        let view = base.view();
        let run = Run::read(&view, id)?;

        self.plan(&view, leases, &run, &mut Evaluation::none(Truth::Met))
    }

    /// Plans the step and applies it, both under the lock.
    pub fn perform(&self, base: &KnowledgeBase, leases: &dyn Leases, id: &RunId) -> Outcome<Step> {
        let store = Store::lock(base)?;

        let step = self.rehearse(base, leases, id)?;
        step.apply(&store, base, leases)
    }
}
