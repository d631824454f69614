//! What the batch commands print.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::batch::claim::Claimed;
use crate::batch::history::Latest;
use crate::batch::retry::Reopened;
use crate::batch::snapshot::Snapshot;
use crate::batch::unit::{Unit, UnitStatus};
use crate::cli::opened_run::RunSummary;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::wording::{counted, some_of};
use crate::model::clock::now;
use crate::model::digest::Digest;
use crate::model::run_id::RunId;

/// The generation that a batch is at.
#[derive(Serialize)]
pub struct Generation {
    generation: u64,
    sha256: Digest,
}

impl Generation {
    pub fn of(latest: &Latest) -> Self {
        Self {
            generation: latest.snapshot.generation,
            sha256: latest.digest,
        }
    }
}

/// The report of a command that may have added a snapshot.
pub fn written(latest: &Latest) -> Report {
    Report::saying(headline(&latest.snapshot)).with_json(&Generation::of(latest))
}

/// The units that a command made pending.
#[derive(Serialize)]
struct MadePending {
    #[serde(flatten)]
    generation: Generation,
    reopened: Vec<String>,
}

pub fn made_pending(reopened: Reopened) -> Report {
    let aside = if reopened.unit_ids.is_empty() {
        "No unit could be retried, as far as the last sync saw.\n".to_owned()
    } else {
        format!("Pending again: {}\n", some_of(&reopened.unit_ids))
    };

    let answer = MadePending {
        generation: Generation::of(&reopened.latest),
        reopened: reopened.unit_ids,
    };
    let report = Report::saying(headline(&reopened.latest.snapshot)).with_json(&answer);
    report.with_aside(aside).remarking(reopened.remarks)
}

/// Every batch.
#[derive(Serialize)]
pub struct BatchList {
    batches: Vec<ListedBatch>,
}

#[derive(Serialize)]
struct ListedBatch {
    name: String,
    generation: u64,
    updated_at: Timestamp,
    /// The number of units in each status.
    units: BTreeMap<UnitStatus, usize>,
}

impl BatchList {
    pub fn of(batches: &[Latest]) -> Self {
        let listed = |Latest { snapshot, .. }: &Latest| ListedBatch {
            name: snapshot.batch_name.clone(),
            generation: snapshot.generation,
            updated_at: snapshot.captured_at,
            units: snapshot.counts(),
        };
        Self {
            batches: batches.iter().map(listed).collect(),
        }
    }
}

impl Answer for BatchList {
    fn text(&self) -> String {
        let row = |batch: &ListedBatch| {
            [
                batch.name.clone(),
                batch.generation.to_string(),
                format!("{} ago", in_words(seconds_since(batch.updated_at))),
                counts_in_words(&batch.units).join(", "),
            ]
        };

        let headings = ["batch", "generation", "updated", "units"];
        headed(
            headings,
            self.batches.iter().map(row),
            "There are no batches.",
        )
    }
}

/// The latest snapshot, whole.
#[derive(Serialize)]
pub struct Shown {
    snapshot: Snapshot,
    sha256: Digest,
    /// For each unit that has been claimed, how long ago that was.
    claim_age_seconds: BTreeMap<String, u64>,
}

impl Shown {
    pub fn of(latest: Latest) -> Self {
        let age = |unit: &Unit| Some((unit.unit_id.clone(), seconds_since(unit.claim.claimed_at?)));

        Self {
            claim_age_seconds: latest.snapshot.units.iter().filter_map(age).collect(),
            snapshot: latest.snapshot,
            sha256: latest.digest,
        }
    }

    fn row(&self, unit: &Unit) -> [String; 7] {
        let age = self.claim_age_seconds.get(&unit.unit_id).copied();
        let worktree = unit.claim.worktree.as_ref();
        let review = unit.verification.evidence_refs.first();
        [
            unit.unit_id.clone(),
            unit.status.name().to_owned(),
            or_dash(unit.claim.agent.as_ref()),
            or_dash(age.map(in_words)),
            or_dash(unit.claim.run_id.as_ref()),
            or_dash(worktree.map(|path| path.display())),
            or_dash(unit.attempts.cause.as_ref().or(review)),
        ]
    }
}

impl Answer for Shown {
    fn text(&self) -> String {
        let headings = [
            "unit", "status", "agent", "age", "run", "worktree", "remark",
        ];
        let rows = self.snapshot.units.iter().map(|unit| self.row(unit));

        let units = headed(headings, rows, "It has no units.");
        format!("{}\n{units}", headline(&self.snapshot))
    }
}

/// Zero for a time that a wrong clock has put in the future.
fn seconds_since(time: Timestamp) -> u64 {
    u64::try_from(now().as_second() - time.as_second()).unwrap_or(0)
}

/// An age in the largest unit of which it has at least two.
fn in_words(seconds: u64) -> String {
    const UNITS: [(u64, &str); 3] = [(86_400, "days"), (3_600, "hours"), (60, "minutes")];

    match UNITS.iter().find(|(length, _)| seconds >= 2 * length) {
        Some((length, name)) => format!("{} {name}", seconds / length),
        None if seconds == 1 => "1 second".to_owned(),
        None => format!("{seconds} seconds"),
    }
}

fn counts_in_words(counts: &BTreeMap<UnitStatus, usize>) -> Vec<String> {
    counts
        .iter()
        .map(|(status, count)| format!("{count} {}", status.name()))
        .collect()
}

/// The batch in one line, with the number of units in each status.
fn headline(snapshot: &Snapshot) -> String {
    let mut counts = vec![counted(snapshot.units.len(), "unit")];
    counts.extend(counts_in_words(&snapshot.counts()));

    format!(
        "{}, generation {}: {}\n",
        snapshot.batch_name,
        snapshot.generation,
        counts.join(", ")
    )
}

/// What a claim gave. Only the run's ID goes to standard output, for `RUN=$(aas …)`.
#[derive(Serialize)]
#[serde(untagged)]
pub enum ClaimAnswer {
    Started {
        unit_id: String,
        system: String,
        #[serde(flatten)]
        run: Box<RunSummary>,
        generation: u64,
    },
    /// Both IDs are null.
    NoneLeft {
        unit_id: Option<String>,
        run_id: Option<RunId>,
        generation: u64,
        #[serde(skip)]
        headline: String,
    },
}

impl ClaimAnswer {
    pub fn of(claimed: &Claimed) -> Self {
        let generation = claimed.latest.snapshot.generation;

        match &claimed.unit {
            Some(unit) => Self::Started {
                unit_id: unit.id.clone(),
                system: unit.run.system.clone(),
                run: Box::new(RunSummary::of(&unit.run)),
                generation,
            },
            None => Self::NoneLeft {
                unit_id: None,
                run_id: None,
                generation,
                headline: headline(&claimed.latest.snapshot),
            },
        }
    }
}

impl Answer for ClaimAnswer {
    fn text(&self) -> String {
        match self {
            Self::Started { run, .. } => format!("{}\n", run.run_id),
            Self::NoneLeft { .. } => String::new(),
        }
    }

    fn aside(&self) -> String {
        match self {
            Self::Started { unit_id, run, .. } => {
                format!(
                    "Claimed the unit {unit_id}.\n{}Next: aas status {}\n",
                    run.text(),
                    run.run_id
                )
            }
            Self::NoneLeft { headline, .. } => format!("No unit is left to claim.\n{headline}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_given_in_one_fitting_unit() {
        assert_eq!(
            [1, 119, 120, 7_199, 7_200, 172_800].map(in_words),
            [
                "1 second",
                "119 seconds",
                "2 minutes",
                "119 minutes",
                "2 hours",
                "2 days"
            ]
        );
    }
}
