//! `aas analyse`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, value_parser};
use serde::Serialize;

use super::start::StartOptions;
use crate::analyse::batch::{self, DrivenUnit};
use crate::analyse::driver::{self, Commission};
use crate::analyse::folder::{AUDITOR_COMMANDS, AUTHOR_COMMANDS};
use crate::analyse::process;
use crate::batch::handle::Batch;
use crate::cli::agents::{self, CommandLines, JobOptions};
use crate::cli::context::Context;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::run::arguments;

/// The flags of `start`, which mean nothing for a run that is open already.
const OPENING: [&str; 10] = [
    "slug",
    "date",
    "review",
    "moved_from",
    "git",
    "rev",
    "capture",
    "label",
    "text",
    "identity",
];

/// Have agents write, audit and correct a whole analysis, and publish it
///
/// A fresh agent does each job in a folder of its own, and `aas` checks what comes back. If the work
/// stops, `--run` carries on without repeating a finished job. Nothing is committed.
#[derive(Args)]
#[command(group(ArgGroup::new("subject").required(true).args(["system", "run", "batch"])))]
#[command(after_help = "Examples:
  aas analyse Notekeeper --git https://github.com/example/notekeeper --agent claude --auditor codex
  aas analyse --run $RUN --agent claude:opus
  aas analyse --batch march --jobs 3 --agent './my-agent -q'")]
pub struct Analyse {
    /// The system's name, as its source spells it
    #[arg(requires = "source")]
    system: Option<String>,

    /// Carry on this run or revision instead
    #[arg(long, value_name = "RUN", conflicts_with_all = OPENING)]
    run: Option<String>,

    /// Analyse the units of this batch instead
    #[arg(long, value_name = "NAME", conflicts_with_all = OPENING)]
    batch: Option<String>,

    /// Create that batch first, from this plan
    #[arg(long, value_name = "FILE", conflicts_with_all = ["system", "run"])]
    plan: Option<PathBuf>,

    /// How many of its units to work on at once
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with_all = ["system", "run"])]
    #[arg(value_parser = value_parser!(u16).range(1..=256))]
    jobs: u16,

    /// Who writes: claude, codex, gemini or opencode, perhaps with :MODEL, or a command line
    /// [default: $AAS_AGENT]
    #[arg(long)]
    agent: Option<String>,

    /// How many corrections a run may have, each of which is audited
    #[arg(long, value_name = "N", default_value_t = 3)]
    rounds: u32,

    /// Leave out audit and correction
    #[arg(long, conflicts_with = "auditor")]
    no_audit: bool,

    /// Stop before publishing
    #[arg(long, conflicts_with = "publish_disputed")]
    no_publish: bool,

    /// Publish although the author disputes a verdict
    #[arg(long)]
    publish_disputed: bool,

    #[command(flatten)]
    opening: StartOptions,

    #[command(flatten)]
    options: JobOptions,
}

impl Analyse {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let commission = self.commission(context)?;
        if self.options.dry_run {
            return Ok(Report::of(&CommandLines {
                agent: Some(commission.author.command_line(AUTHOR_COMMANDS)),
                auditor: commission
                    .auditor
                    .map(|it| it.command_line(AUDITOR_COMMANDS)),
            }));
        }
        if let Some(name) = &self.batch {
            return self.of_batch(context, name, &commission);
        }

        let mut remarks = Findings::default();
        let (base, id) = match &self.run {
            Some(run) => context.run(run)?,
            None => {
                let base = context.base()?;
                let system = self.system.as_deref().unwrap_or_default();
                let step = self.opening.start(context, &base, system)?;
                remarks = step.remarks.at_most(Severity::Note);
                (base, step.run.id)
            }
        };

        process::catch_signals()?;
        let mut driven = driver::analyse(&base, &id, &commission)?;
        driven.findings.add(remarks);
        let next = match driven.disposition {
            Some(_) => format!("Next: aas handoff {id}\n"),
            None => format!("Next: aas publish {id}\n"),
        };
        Ok(agents::report(&driven, next))
    }

    fn commission(&self, context: &Context) -> Outcome<Commission> {
        let agent = self.agent.as_deref();
        let author = self.options.author(context, agent)?;
        let auditor = (!self.no_audit).then(|| self.options.auditor(context, agent));

        Ok(Commission {
            author,
            auditor: auditor.transpose()?,
            bounds: self.options.bounds(),
            rounds: self.rounds,
            publishes: !self.no_publish,
            publishes_disputed: self.publish_disputed,
        })
    }

    fn of_batch(&self, context: &Context, name: &str, commission: &Commission) -> Outcome<Report> {
        let base = context.base()?;
        let batch = Batch::new(&base, name, None)?;
        if let Some(plan) = &self.plan {
            batch.create(&arguments::absolute(&context.cwd, plan))?;
        }

        process::catch_signals()?;
        let (runs, findings) = batch::analyse(&base, &batch, commission, self.jobs)?;
        Ok(Report::of(&DrivenBatch { runs }).judged(findings, Severity::Warning))
    }
}

#[derive(Serialize)]
struct DrivenBatch {
    runs: Vec<DrivenUnit>,
}

impl Answer for DrivenBatch {
    fn text(&self) -> String {
        let row = |DrivenUnit { unit, run }: &DrivenUnit| {
            [
                unit.clone(),
                run.run_id.to_string(),
                agents::state_of(run).to_owned(),
                run.jobs.len().to_string(),
                or_dash(run.audit.map(|audit| audit.in_words())),
            ]
        };

        let headings = ["unit", "run", "state", "jobs", "audit"];
        headed(headings, self.runs.iter().map(row), "No unit was taken.")
    }
}
