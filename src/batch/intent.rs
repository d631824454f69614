//! Starts a unit's run so that a kill before the snapshot neither loses the unit nor doubles the run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::handle::Batch;
use super::leases::TeamLeases;
use super::plan::PlannedUnit;
use super::preparation::Planner;
use super::unit::Unit;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::json_file;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::run::arguments;
use crate::run::leases::Leases;
use crate::run::request::StepRequest;
use crate::run::state::Run;

/// Written before a run is started and removed once a snapshot names it, so that a kill between
/// the two is seen.
#[derive(Serialize, Deserialize)]
struct Intent {
    run_id: RunId,
    worktree: PathBuf,
}

impl Batch<'_> {
    fn intent_path(&self, planned: &PlannedUnit) -> BasePath {
        self.history()
            .path(&format!("claims/{}.intent", planned.id))
    }

    /// The unit's run in the caller's worktree, with what `aas start` would remark on it.
    pub(super) fn start(
        &self,
        store: &Store,
        planned: &PlannedUnit,
        planner: Planner<'_>,
        unit: &mut Unit,
    ) -> Outcome<(RunState, Findings)> {
        if let Some((there, orphan)) = self.orphan(planned)? {
            if there.root == self.base.root {
                return Ok((orphan, Findings::default()));
            }

            let reason = "the claim that started this run was interrupted, and its unit went to another worktree";
            fail(store, &there, &orphan.id, reason)?;
            unit.attempts.earlier_runs.push(orphan.id);
        }

        let step = planner()?;
        let intent = Intent {
            run_id: step.run.id.clone(),
            worktree: self.base.root.clone(),
        };
        json_file::write(store, &self.home.root, &self.intent_path(planned), &intent)?;

        let step = step.apply(store, self.base, &TeamLeases)?;
        Ok((step.run, step.remarks))
    }

    /// An intent that cannot be removed is harmless, once a snapshot names its run.
    pub(super) fn forget_intent(&self, store: &Store, planned: &PlannedUnit) {
        let _ = store.remove(&self.home.root, &self.intent_path(planned));
    }

    /// The run that a killed claim started for this unit and told nobody of, and where it is.
    fn orphan(&self, planned: &PlannedUnit) -> Outcome<Option<(KnowledgeBase, RunState)>> {
        let intent: Option<Intent> = json_file::read(&self.home.root, &self.intent_path(planned))?;
        let Some(Intent { run_id, worktree }) = intent else {
            return Ok(None);
        };
        let there = KnowledgeBase::at(&worktree, &self.base.progress);
        let Ok(Run { state, .. }) = Run::read(&there.view(), &run_id) else {
            return Ok(None);
        };

        // If the kill came before the run was written, its ID may since have gone to another run.
        let files = there.view().list(&run_id.folder())?;
        let is_untouched = files
            .iter()
            .all(|name| name == layout::STATE || name.starts_with('.'));
        let is_recorded = TeamLeases.recorded_runs(self.base)?.contains(&run_id);
        let is_this_units = match &planned.revise {
            // A revision has its documents from the start.
            Some(review) => {
                let review = arguments::existing_review(self.base, &self.base.root, review);
                state.revises.is_some() && state.destination == review.ok()
            }
            None => is_untouched && state.system == planned.system,
        };
        let is_orphan = is_this_units && !is_recorded && state.status == Status::Running;

        Ok(is_orphan.then_some((there, state)))
    }
}

/// Does what `aas fail` would in the knowledge base `there`, under a lock that is already held.
pub fn fail(store: &Store, there: &KnowledgeBase, id: &RunId, reason: &str) -> Outcome<Findings> {
    let reason = reason.to_owned();
    let step = StepRequest::Fail { reason }.rehearse(there, &TeamLeases, id)?;
    Ok(step.apply(store, there, &TeamLeases)?.remarks)
}
