mod answers;

use std::path::PathBuf;

use clap::{Args, Subcommand};

use self::answers::{BatchList, ClaimAnswer, Generation, Shown};
use crate::batch::claim::Claimant;
use crate::batch::handle::Batch;
use crate::batch::list;
use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;
use crate::io::knowledge_base::KnowledgeBase;
use crate::run::arguments;

/// Share many analyses among agents, with an append-only history
#[derive(Args)]
#[command(
    after_help = "Example:\n  aas batch create march --plan ../plan.yaml && aas batch claim march --agent one"
)]
pub struct BatchCommand {
    #[command(subcommand)]
    action: BatchAction,
}

/// What every command takes that may add a snapshot.
#[derive(Args)]
struct WriterOptions {
    /// The batch's name
    name: String,

    /// Refuse unless this is the latest generation
    #[arg(long, value_name = "N")]
    expect_generation: Option<u64>,
}

#[derive(Subcommand)]
enum BatchAction {
    /// Make a batch from a plan, with all its units pending
    #[command(
        after_help = "A plan lists units, each with an id, a system and the flags of `aas start`:
  units:
    - {id: notekeeper, system: Notekeeper, git: ../notekeeper}

Example:\n  aas batch create march --plan ../plan.yaml"
    )]
    Create {
        #[command(flatten)]
        writer: WriterOptions,

        /// The units, in YAML or JSON
        #[arg(long, value_name = "FILE")]
        plan: PathBuf,
    },

    /// Start the next pending unit's run here, and print its ID, or nothing if none is left
    ///
    /// A unit that cannot start is blocked and passed over. After three failed clones in a row, or an
    /// error of the disk, the units stay pending and the exit code is 2: the batch is not finished.
    #[command(after_help = "Example:\n  RUN=$(aas batch claim march --agent one)")]
    Claim {
        #[command(flatten)]
        writer: WriterOptions,

        /// Who takes the unit
        #[arg(long, value_name = "ID")]
        agent: String,

        /// The model or harness that will do the work
        #[arg(long)]
        engine: Option<String>,

        /// Go on although the method has changed, and record that
        #[arg(long)]
        accept_drift: bool,

        /// Block the units whose clones keep failing, or that the disk stops, and go on
        #[arg(long)]
        keep_going: bool,
    },

    /// Derive each unit from its run, and record what has changed
    #[command(after_help = "Example:\n  aas batch sync march")]
    Sync(WriterOptions),

    /// Make a failed or blocked unit pending again
    #[command(
        after_help = "Examples:\n  aas batch retry march notekeeper\n  aas batch retry march --all"
    )]
    Retry {
        #[command(flatten)]
        writer: WriterOptions,

        /// The unit's id
        #[arg(required_unless_present = "all")]
        unit: Option<String>,

        /// Every unit that is failed or blocked, or whose run is gone
        #[arg(long, conflicts_with = "unit")]
        all: bool,
    },

    /// Take a unit back from an agent that is gone
    ///
    /// This fails the unit's run, in whichever worktree it is, and makes the unit pending. What the
    /// agent wrote stays in the run's folder, but a failed run cannot be published.
    #[command(
        after_help = "Example:\n  aas batch release march notekeeper --reason 'The agent died.'"
    )]
    Release {
        #[command(flatten)]
        writer: WriterOptions,

        /// The unit's id
        unit: String,

        /// Why the run is given up
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
    },

    /// List the batches, with how far each has come
    #[command(after_help = "Example:\n  aas batch list")]
    List,

    /// Show each unit as the last claim or sync saw it, with who holds it, where and since when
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

impl WriterOptions {
    fn batch<'a>(&'a self, base: &'a KnowledgeBase) -> Outcome<Batch<'a>> {
        Batch::new(base, &self.name, self.expect_generation)
    }
}

impl BatchCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;

        match &self.action {
            BatchAction::Create { writer, plan } => {
                let plan = arguments::absolute(&context.cwd, plan);
                let latest = writer.batch(&base)?.create(&plan)?;
                Ok(answers::written(&latest))
            }
            BatchAction::Claim {
                writer,
                agent,
                engine,
                accept_drift,
                keep_going,
            } => {
                let claimed = writer.batch(&base)?.claim(&Claimant {
                    agent,
                    engine: engine.as_deref(),
                    accept_drift: *accept_drift,
                    keep_going: *keep_going,
                    is_interrupted: || false,
                })?;
                Ok(Report::of(&ClaimAnswer::of(&claimed)).remarking(claimed.notes))
            }
            BatchAction::Sync(writer) => {
                let latest = writer.batch(&base)?.sync()?;
                Ok(answers::written(&latest))
            }
            BatchAction::Retry { writer, unit, .. } => {
                let batch = writer.batch(&base)?;
                let reopened = match unit {
                    Some(unit) => batch.retry(unit)?,
                    None => batch.retry_all()?,
                };
                Ok(answers::made_pending(reopened))
            }
            BatchAction::Release {
                writer,
                unit,
                reason,
            } => {
                let reopened = writer.batch(&base)?.release(unit, reason)?;
                Ok(answers::made_pending(reopened))
            }
            BatchAction::List => {
                let (batches, broken) = list::batches(&base)?;
                Ok(Report::of(&BatchList::of(&batches)).judged(broken, Severity::Error))
            }
            BatchAction::Show { name } => {
                let latest = Batch::new(&base, name, None)?.latest()?;
                Ok(Report::of(&Shown::of(latest)))
            }
            BatchAction::Verify { name } => {
                let latest = Batch::new(&base, name, None)?.latest()?;
                let snapshots = counted(latest.snapshot.generation, "snapshot");
                let report = Report::saying(format!("The plan and {snapshots} are intact.\n"));
                Ok(report.with_json(&Generation::of(&latest)))
            }
        }
    }
}
