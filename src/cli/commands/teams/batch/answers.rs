//! What the batch commands print.

use serde::Serialize;

use crate::batch::claim::Claimed;
use crate::batch::history::Latest;
use crate::batch::snapshot::Snapshot;
use crate::batch::unit::Unit;
use crate::cli::opened_run::RunSummary;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::Answer;
use crate::diagnostic::wording::counted;
use crate::model::digest::Digest;
use crate::model::run_id::RunId;

/// The generation that a batch is at.
#[derive(Serialize)]
pub struct Generation {
    generation: u64,
    sha256: Digest,
    #[serde(skip)]
    text: String,
}

impl Generation {
    /// After a command that may have added a snapshot.
    pub fn written(latest: &Latest) -> Self {
        Self {
            generation: latest.snapshot.generation,
            sha256: latest.digest,
            text: headline(&latest.snapshot),
        }
    }

    /// After the whole chain was checked.
    pub fn verified(latest: &Latest) -> Self {
        let snapshots = usize::try_from(latest.snapshot.generation).unwrap_or(usize::MAX);
        Self {
            text: format!(
                "The plan and {} are intact.\n",
                counted(snapshots, "snapshot")
            ),
            ..Self::written(latest)
        }
    }
}

impl Answer for Generation {
    fn text(&self) -> String {
        self.text.clone()
    }
}

/// The latest snapshot, whole.
#[derive(Serialize)]
pub struct Shown {
    snapshot: Snapshot,
    sha256: Digest,
}

impl Shown {
    pub fn of(latest: Latest) -> Self {
        Self {
            snapshot: latest.snapshot,
            sha256: latest.digest,
        }
    }
}

impl Answer for Shown {
    fn text(&self) -> String {
        let headings = ["unit", "status", "agent", "run", "remark"];
        let rows = self.snapshot.units.iter().map(unit_row);

        let units = headed(headings, rows, "It has no units.");
        format!("{}\n{units}", headline(&self.snapshot))
    }
}

fn unit_row(unit: &Unit) -> [String; 5] {
    let review = unit.verification.evidence_refs.first();
    [
        unit.unit_id.clone(),
        unit.status.name().to_owned(),
        or_dash(unit.claim.agent.as_ref()),
        or_dash(unit.claim.run_id.as_ref()),
        or_dash(unit.attempts.cause.as_ref().or(review)),
    ]
}

/// The batch in one line, with the number of units in each status.
fn headline(snapshot: &Snapshot) -> String {
    let units = counted(snapshot.units.len(), "unit");
    let mut line = format!(
        "{}, generation {}: {units}",
        snapshot.batch_name, snapshot.generation
    );

    for (status, count) in snapshot.counts() {
        line += &format!(", {count} {}", status.name());
    }
    line + "\n"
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
            Self::NoneLeft { .. } => "No unit is left to claim.\n".to_owned(),
        }
    }
}
