//! The units that one claim could not start, and whether that is their fault or an outage.

use super::snapshot::Snapshot;
use super::unit::{Collision, Unit, UnitStatus};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::listed;
use crate::model::layout::REVIEWS;
use crate::syntax::paths;

/// So many clones or fetches that fail in a row are an outage.
const OUTAGE_LENGTH: usize = 3;

/// How an error of the disk reads when it comes from Git, which gives no code for it.
const DISK_ERRORS: [&str; 4] = [
    "No space left on device",
    "Disk quota exceeded",
    "Input/output error",
    "Read-only file system",
];

/// Why one unit could not start.
pub struct Setback {
    /// The unit's place in the plan.
    pub index: usize,
    pub unit_id: String,
    pub why: Findings,
    pub transfer: Transfer,
}

/// What became of the clone or fetch that a unit needed.
#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    NotNeeded,
    Succeeded,
    Failed,
}

impl Setback {
    fn is_disk_error(&self) -> bool {
        let names_one = |finding: &Finding| {
            DISK_ERRORS
                .iter()
                .any(|error| finding.message.contains(error))
        };
        self.why.has(Code::Io) || self.why.iter().any(names_one)
    }
}

/// The setbacks of one claim, in order. It holds no lock on their units, since there may be more
/// of them than a process can have open files.
#[derive(Default)]
pub struct PassedOver(Vec<Setback>);

impl PassedOver {
    pub fn push(&mut self, setback: Setback) {
        self.0.push(setback);
    }

    /// If the last setback shows an outage, forgets the units that it has hit, and says why to stop.
    pub fn take_outage(&mut self, batch: &str) -> Option<Findings> {
        let last = self.0.last()?;
        let is_disk_error = last.is_disk_error();
        if last.why.has(Code::RecordUnreadable) {
            return self.0.pop().map(|setback| setback.why);
        }

        // The row of failures starts after the last transfer that succeeded.
        let last_success = self
            .0
            .iter()
            .rposition(|setback| setback.transfer == Transfer::Succeeded);
        let row = &self.0[last_success.map_or(0, |at| at + 1)..];
        let mut hit: Vec<&Setback> = row
            .iter()
            .filter(|setback| setback.transfer == Transfer::Failed)
            .collect();
        if !is_disk_error && hit.len() < OUTAGE_LENGTH {
            return None;
        }
        if last.transfer != Transfer::Failed {
            hit.push(last);
        }

        let mut findings = last.why.clone();
        findings.push(outage(batch, &hit, is_disk_error));

        let spared: Vec<usize> = hit.iter().map(|setback| setback.index).collect();
        self.0.retain(|setback| !spared.contains(&setback.index));
        Some(findings)
    }

    /// Blocks each of the units that no other claim has moved on meanwhile.
    pub fn block(&self, snapshot: &mut Snapshot) {
        for setback in &self.0 {
            let unit = &mut snapshot.units[setback.index];
            if unit.status == UnitStatus::Pending {
                block(unit, &setback.why);
            }
        }
    }

    /// A note for each of the units that `snapshot` has as blocked.
    pub fn notes(&self, snapshot: &Snapshot) -> Findings {
        let mut notes = Findings::default();
        for Setback {
            index,
            unit_id,
            why,
            ..
        } in &self.0
        {
            if snapshot.units[*index].status == UnitStatus::Blocked {
                let cause = why.worst_message();
                let message =
                    format!("the unit `{unit_id}` cannot start, and is now blocked: {cause}");
                let help = format!(
                    "remove the cause, then: aas batch retry {} {unit_id}",
                    snapshot.batch_name
                );
                notes.push(Finding::new(Code::UnitPassedOver, message, help));
            }
        }
        notes
    }
}

fn outage(batch: &str, hit: &[&Setback], is_disk_error: bool) -> Finding {
    let cause = if is_disk_error {
        "the disk gave an error".to_owned()
    } else {
        format!("{OUTAGE_LENGTH} clones or fetches failed in a row")
    };
    let units = listed(hit.iter().map(|setback| &setback.unit_id), "and");

    let message = format!(
        "{cause}, so the claim stopped and left {units} pending; `{batch}` is not finished"
    );
    let help = "claim again once that is over; if the sources themselves are at fault, `--keep-going` blocks them";
    Finding::new(Code::BatchOutage, message, help)
}

fn block(unit: &mut Unit, why: &Findings) {
    unit.set_because(UnitStatus::Blocked, why);

    let is_about_review = |finding: &&Finding| {
        let path = finding.path.as_deref();
        path.is_some_and(|path| paths::is_within(path, REVIEWS))
    };
    if let Some(conflict) = why.iter().find(is_about_review) {
        unit.collision = Collision {
            destination: conflict.path.clone(),
            conflict: Some(conflict.message.clone()),
        };
    }
}
