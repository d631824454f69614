use clap::Args;
use serde_json::json;

use crate::batch::claim::{Claimant, Claimed};
use crate::batch::snapshot::Unit;
use crate::batch::{self, Latest};
use crate::cli::context::Context;
use crate::cli::opened_run::RunSummary;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::run::arguments;

/// Share many analyses among agents, with an append-only history
#[derive(Args)]
#[command(
    after_help = "Example:\n  aas batch create march --plan ../plan.yaml && aas batch claim march --agent one"
)]
pub struct Batch {
    #[command(subcommand)]
    action: Action,
}

#[derive(Args)]
struct Writer {
    /// The batch's name
    name: String,
    /// Refuse unless this is the latest generation
    #[arg(long, value_name = "N")]
    expect_generation: Option<u64>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a batch from a plan, with all its units pending
    #[command(
        after_help = "A plan lists units, each with an id, a system and the flags of `aas start`:
  units:
    - {id: notekeeper, system: Notekeeper, git: ../notekeeper}

Example:\n  aas batch create march --plan ../plan.yaml"
    )]
    Create {
        #[command(flatten)]
        writer: Writer,
        /// The units, in YAML or JSON
        #[arg(long, value_name = "FILE")]
        plan: std::path::PathBuf,
    },
    /// Start the next pending unit's run here, and print its ID, or nothing if none is left
    #[command(after_help = "Example:\n  RUN=$(aas batch claim march --agent one)")]
    Claim {
        #[command(flatten)]
        writer: Writer,
        /// Who takes the unit
        #[arg(long, value_name = "ID")]
        agent: String,
        /// The model or harness that will do the work
        #[arg(long)]
        engine: Option<String>,
        /// Go on although the method has changed, and record that
        #[arg(long)]
        accept_drift: bool,
    },
    /// Derive each unit from its run, and record what has changed
    #[command(after_help = "Example:\n  aas batch sync march")]
    Sync(Writer),
    /// Make a failed or blocked unit pending again
    #[command(after_help = "Example:\n  aas batch retry march notekeeper")]
    Retry {
        #[command(flatten)]
        writer: Writer,
        /// The unit's id
        unit: String,
    },
    /// Show the latest snapshot
    #[command(after_help = "Example:\n  aas batch show march")]
    Show {
        /// The batch's name
        name: String,
    },
    /// Check the whole chain of snapshots, back to the plan
    #[command(after_help = "Example:\n  aas batch verify march")]
    Verify {
        /// The batch's name
        name: String,
    },
}

impl Batch {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let (name, expected) = match &self.action {
            Action::Create { writer, .. }
            | Action::Claim { writer, .. }
            | Action::Sync(writer)
            | Action::Retry { writer, .. } => (&writer.name, writer.expect_generation),
            Action::Show { name } | Action::Verify { name } => (name, None),
        };
        let batch = batch::Batch::new(&base, name, expected)?;
        let brief = |latest: Latest| {
            Report::done(
                counts(&latest),
                json!({"generation": latest.snapshot.generation, "sha256": latest.digest}),
            )
        };
        match &self.action {
            Action::Create { plan, .. } => batch
                .create(&arguments::absolute(&context.cwd, plan))
                .map(brief),
            Action::Claim {
                agent,
                engine,
                accept_drift,
                ..
            } => batch
                .claim(&Claimant {
                    agent,
                    engine: engine.as_deref(),
                    accept_drift: *accept_drift,
                })
                .map(claimed),
            Action::Sync(_) => batch.sync().map(brief),
            Action::Retry { unit, .. } => batch.retry(unit).map(brief),
            Action::Verify { .. } => batch.latest().map(|latest| Report {
                text: format!(
                    "The plan and {} are intact.\n",
                    counted(
                        usize::try_from(latest.snapshot.generation).unwrap_or(usize::MAX),
                        "snapshot"
                    )
                ),
                ..brief(latest)
            }),
            Action::Show { .. } => batch.latest().map(|latest| {
                let units = headed(
                    ["unit", "status", "agent", "run", "remark"],
                    latest.snapshot.units.iter().map(row),
                    "It has no units.",
                );
                Report::done(
                    format!("{}\n{units}", counts(&latest)),
                    json!({"snapshot": latest.snapshot, "sha256": latest.digest}),
                )
            }),
        }
    }
}

fn counts(latest: &Latest) -> String {
    let snapshot = &latest.snapshot;
    let mut statuses: Vec<_> = snapshot.units.iter().map(|unit| unit.status).collect();
    statuses.sort_unstable();
    let counts: String = statuses
        .chunk_by(PartialEq::eq)
        .map(|same| format!(", {} {}", same.len(), same[0].name()))
        .collect();
    format!(
        "{}, generation {}: {}{counts}\n",
        snapshot.run_id,
        snapshot.generation,
        counted(statuses.len(), "unit")
    )
}

fn row(unit: &Unit) -> [String; 5] {
    let remark = unit
        .recovery
        .cause
        .as_ref()
        .or(unit.verification.evidence_refs.first());
    [
        unit.unit_id.clone(),
        unit.status.name().to_owned(),
        or_dash(unit.authorization.agent.as_ref()),
        or_dash(unit.authorization.run_id.as_ref()),
        or_dash(remark),
    ]
}

fn claimed(claimed: Claimed) -> Report {
    let report = match claimed.unit {
        None => Report::done("", json!({"unit_id": null, "run_id": null}))
            .with_aside("No unit is left to claim.\n"),
        Some((unit, run)) => {
            let report = Report::done(
                format!("{}\n", run.id),
                json!({"unit_id": unit, "system": run.system, "run_dir": run.id.folder()}),
            )
            .with_data(json!(RunSummary::of(&run)));
            report.with_aside(format!(
                "Claimed the unit {unit}.\n{}Next: aas status {}\n",
                RunSummary::of(&run).text(),
                run.id
            ))
        }
    };
    report
        .with_data(json!({"generation": claimed.generation}))
        .remarking(claimed.notes)
}
