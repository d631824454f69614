//! Starts a unit's run so that a kill before the snapshot neither loses the unit nor doubles the run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Batch;
use super::leases::TeamLeases;
use super::plan::PlannedUnit;
use super::snapshot::Unit;
use crate::diagnostic::finding::Outcome;
use crate::io::json_file;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout;
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::run::request::Request;
use crate::run::state::Run;
use crate::source::request::ResolvedSource;

/// Written before a run is started and removed once a snapshot records it, so that a kill between the two is seen.
#[derive(Serialize, Deserialize)]
struct Intent {
    run_id: RunId,
    worktree: PathBuf,
}

impl Batch<'_> {
    pub(super) fn intent_path(&self, unit_id: &str) -> String {
        self.path(&format!("claims/{unit_id}.intent"))
    }

    pub(super) fn start(
        &self,
        store: &Store,
        planned: &PlannedUnit,
        source: Option<&ResolvedSource>,
        unit: &mut Unit,
    ) -> Outcome<RunState> {
        if let Some(orphan) = self.orphan(store, planned, unit)? {
            return Ok(orphan);
        }
        let step = planned
            .opening(self.base)?
            .plan(&self.base.view(), &TeamLeases, source)?;
        let intent = Intent {
            run_id: step.run.id.clone(),
            worktree: self.base.root.clone(),
        };
        json_file::write(
            store,
            &self.home.root,
            &self.intent_path(&planned.id),
            &intent,
        )?;
        Ok(step.apply(store, self.base, &TeamLeases)?.run)
    }

    /// The run that a killed claim started for this unit and told nobody of. One in another worktree is ended instead.
    fn orphan(
        &self,
        store: &Store,
        planned: &PlannedUnit,
        unit: &mut Unit,
    ) -> Outcome<Option<RunState>> {
        let intent: Option<Intent> =
            json_file::read(&self.home.root, &self.intent_path(&planned.id))?;
        let Some(intent) =
            intent.filter(|intent| !unit.recovery.earlier_runs.contains(&intent.run_id))
        else {
            return Ok(None);
        };
        let there = KnowledgeBase::at(&intent.worktree, &self.base.progress);
        let Ok(run) = Run::read(&there.view(), &intent.run_id) else {
            return Ok(None);
        };
        // If the kill came before the run was written, its ID may since have gone to somebody's own run.
        let is_untouched = there
            .view()
            .list(&intent.run_id.folder())?
            .iter()
            .all(|name| name == layout::STATE || name.starts_with('.'));
        let is_orphan = is_untouched
            && run.state.status == Status::Running
            && run.state.system == planned.system;
        if !is_orphan || self.is_another_units(&intent.run_id)? {
            return Ok(None);
        } else if there.root == self.base.root {
            return Ok(Some(run.state));
        }
        let reason =
            "the claim that started this run was interrupted, and its unit went to another worktree".to_owned();
        let _ = Request::Fail { reason }
            .rehearse(&there, &TeamLeases, &intent.run_id)?
            .apply(store, &there, &TeamLeases)?;
        unit.recovery.earlier_runs.push(intent.run_id);
        Ok(None)
    }

    fn is_another_units(&self, run: &RunId) -> Outcome<bool> {
        Ok(self
            .latest()?
            .snapshot
            .units
            .iter()
            .any(|unit| unit.authorization.run_id.as_ref() == Some(run)))
    }
}
