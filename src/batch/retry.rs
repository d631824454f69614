//! Makes units pending again: those that have ended badly, and those whose agent is gone.

use super::handle::Batch;
use super::history::{Latest, PLAN};
use super::intent;
use super::leases::TeamLeases;
use super::places::Places;
use super::unit::{Unit, UnitStatus};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::{near_miss, quote_for_message};
use crate::io::store::Store;
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::run::fail;
use crate::run::leases::Leases;
use crate::run::state::Run;

/// The units that a command made pending.
pub struct Reopened {
    pub unit_ids: Vec<String>,
    pub latest: Latest,
    pub remarks: Findings,
}

impl Batch<'_> {
    /// Reopens a unit whose run has ended without a review, or is gone.
    pub fn retry(&self, unit_id: &str) -> Outcome<Reopened> {
        self.reopen(|store, units| {
            let unit = self.find(units, unit_id)?;
            if !unit.can_be_retried() {
                return Err(self.nothing_to_retry(unit));
            }

            self.reopen_unit(store, unit, "retried", None)?;
            Ok(Findings::default())
        })
    }

    /// Reopens every unit that [`Self::retry`] would.
    pub fn retry_all(&self) -> Outcome<Reopened> {
        self.reopen(|store, units| {
            for unit in units.iter_mut().filter(|unit| unit.can_be_retried()) {
                self.reopen_unit(store, unit, "retried", None)?;
            }
            Ok(Findings::default())
        })
    }

    /// Fails the unit's run, in whichever worktree it is, and reopens the unit. The run's files stay.
    pub fn release(&self, unit_id: &str, reason: &str) -> Outcome<Reopened> {
        fail::check_reason(reason)?;
        redact::expect_no_credential("--reason", reason)?;

        self.reopen(|store, units| {
            let unit = self.find(units, unit_id)?;
            let places = Places::of(self.base)?;
            places.follow_renumbering(unit);

            let is_held = matches!(
                unit.status,
                UnitStatus::Running | UnitStatus::Failed | UnitStatus::Unknown
            );
            let holder = if is_held {
                unit.claim.run_id.as_ref()
            } else {
                None
            };
            let Some(id) = holder else {
                let help = format!("`aas batch show {}` says who holds what", self.name);
                return Err(self.refusal(unit, "so nobody holds it", &help));
            };

            let remarks = self.end_run(store, &places, unit, id, reason)?;
            self.reopen_unit(store, unit, "released", Some(reason))?;
            Ok(remarks)
        })
    }

    /// The run ends before the snapshot is written, so a kill in between is mended by repeating.
    fn end_run(
        &self,
        store: &Store,
        places: &Places<'_>,
        unit: &Unit,
        id: &RunId,
        reason: &str,
    ) -> Outcome<Findings> {
        let Some(there) = places.with_run(&unit.claim) else {
            return Ok(Findings::default());
        };

        match Run::read(&there.view(), id)?.state.status {
            Status::Running => intent::fail(store, &there, id, reason),
            Status::Failed { .. } => Ok(Findings::default()),
            Status::Complete { .. } => {
                let help = format!("`aas batch sync {}` records that", self.name);
                Err(self.refusal(unit, &format!("but its run {id} is complete"), &help))
            }
        }
    }

    fn reopen_unit(
        &self,
        store: &Store,
        unit: &mut Unit,
        reason_code: &str,
        cause: Option<&str>,
    ) -> Outcome<()> {
        // A run that went with its worktree still has its lease, which would block the unit's next.
        if let Some(id) = &unit.claim.run_id {
            TeamLeases.follow(store, self.base, id, None)?;
        }

        unit.reopen(reason_code, cause);
        Ok(())
    }

    /// Adds the snapshot in which `change` has reopened some units.
    fn reopen(
        &self,
        change: impl FnOnce(&Store, &mut [Unit]) -> Outcome<Findings>,
    ) -> Outcome<Reopened> {
        let seen = self.latest()?;
        let method = self.method(&seen)?;

        let mut next = self.begin(&seen)?;
        let before = next.snapshot.units.clone();
        let remarks = change(&next.store, &mut next.snapshot.units)?;

        let changed = next
            .snapshot
            .units
            .iter()
            .zip(&before)
            .filter(|(after, before)| after != before);
        Ok(Reopened {
            unit_ids: changed.map(|(unit, _)| unit.unit_id.clone()).collect(),
            latest: self.commit(&next, &method)?,
            remarks,
        })
    }

    fn find<'a>(&self, units: &'a mut [Unit], id: &str) -> Outcome<&'a mut Unit> {
        if let Some(index) = units.iter().position(|unit| unit.unit_id == id) {
            return Ok(&mut units[index]);
        }

        let ids: Vec<&str> = units.iter().map(|unit| unit.unit_id.as_str()).collect();
        let help = match near_miss(id, &ids) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("`aas batch show {}` lists its units", self.name),
        };
        let message = format!("the batch has no unit {}", quote_for_message(id));
        Err(Finding::new(Code::NotFound, message, help).into())
    }

    fn nothing_to_retry(&self, unit: &Unit) -> Findings {
        let name = self.name;
        let id = &unit.unit_id;

        let help = match (unit.status, &unit.claim.run_id) {
            (UnitStatus::Running, _) => format!(
                "if its run has failed, `aas batch sync {name}` records that; if its agent is gone: aas batch release {name} {id} --reason TEXT"
            ),
            (UnitStatus::Unknown, Some(run)) => {
                format!(
                    "`aas verify {run}` says what is wrong with its run; mend that, then `aas batch sync {name}`"
                )
            }
            (UnitStatus::Passed, _) => "to analyse the system again, use `aas start`".to_owned(),
            _ => format!("`aas batch claim {name}` will reach it"),
        };
        self.refusal(unit, "so there is nothing to retry", &help)
    }

    fn refusal(&self, unit: &Unit, consequence: &str, help: &str) -> Findings {
        let message = format!(
            "the unit `{}` is {}, {consequence}",
            unit.unit_id,
            unit.status.name()
        );
        Finding::new(Code::IllegalTransition, message, help)
            .at(self.history().path(PLAN))
            .into()
    }
}
