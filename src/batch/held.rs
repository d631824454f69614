//! Reminds an agent of a unit that it has claimed and not finished.

use super::handle::Batch;
use super::places::Places;
use super::snapshot::Snapshot;
use super::unit::{Unit, UnitStatus};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::run_state::Status;
use crate::run::state::Run;

/// An agent that claims a whole batch in advance should not have every run read at every claim.
const MOST_NOTES: usize = 5;

impl Batch<'_> {
    /// A note for each unit of `agent` whose run is still running, the last in the plan first.
    pub(super) fn held_by(&self, agent: &str, snapshot: &Snapshot) -> Outcome<Findings> {
        let places = Places::of(self.base)?;
        let is_agents = |unit: &&Unit| {
            unit.status == UnitStatus::Running && unit.claim.agent.as_deref() == Some(agent)
        };

        let units = snapshot.units.iter().rev().filter(is_agents);
        let notes = units.filter_map(|unit| self.still_held(&places, unit, agent));
        Ok(notes.take(MOST_NOTES).collect())
    }

    /// The snapshot alone cannot say, since the run may have ended after the last sync.
    fn still_held(&self, places: &Places<'_>, unit: &Unit, agent: &str) -> Option<Finding> {
        let there = places.with_run(&unit.claim)?;
        let run = Run::read(&there.view(), unit.claim.run_id.as_ref()?)
            .ok()?
            .state;
        if run.status != Status::Running {
            return None;
        }

        let id = &unit.unit_id;
        let message = format!(
            "{} already holds the unit `{id}`, whose run {} is still running",
            quote_for_message(agent),
            run.id
        );
        let help = format!(
            "finish that run too, or give it back: aas batch release {} {id} --reason TEXT",
            self.name
        );
        Some(Finding::new(Code::UnitHeld, message, help))
    }
}
