//! `aas revise`.

use std::path::PathBuf;

use clap::Args;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::opened_run::opened;
use crate::cli::options::SupplyOptions;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::revise::follow::State;
use crate::revise::{self, Revision, SourceChoice, WantedRevision};
use crate::run::arguments;
use crate::supply::Reach;

/// Open a run that carries a published review over, and print its ID
///
/// The run has all four documents. Citations follow their text, and one whose text has changed or
/// gone gets a placeholder. The review says which run it revises, and needs a `revision-note`. It
/// stays at the reviewed revision unless it is given another. For an independent reading, use
/// `aas start`.
#[derive(Args)]
#[command(after_help = "Examples:
  RUN=$(aas revise notekeeper)                     to mend a typo
  RUN=$(aas revise notekeeper --latest --fetch)
  RUN=$(aas revise wikiagent --capture paper-v3.pdf --label v3)")]
pub struct Revise {
    /// A published review's name or path
    review: String,

    /// Move each repository to its HEAD
    #[arg(long, conflicts_with_all = ["rev", "label"])]
    latest: bool,

    /// Move the first source to this commit
    #[arg(long, conflicts_with = "capture")]
    rev: Option<String>,

    #[command(flatten)]
    supply: SupplyOptions,

    /// Where the first source is, if it is a repository
    #[arg(long, value_name = "PATH|URL", conflicts_with = "capture")]
    git: Option<String>,

    /// Where the first source is, if it is a capture; with a new label, its next version
    #[arg(long, value_name = "FILE")]
    capture: Option<PathBuf>,

    /// The capture's version [default: the reviewed one]
    #[arg(long, requires = "capture")]
    label: Option<String>,

    /// Freeze the text that a new version of a web page shows [default: as before]
    #[arg(long, requires = "capture")]
    text: bool,

    /// The first source's stable name, which has to be the review's
    #[arg(long, value_name = "ID")]
    identity: Option<String>,
}

impl Revise {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let earlier = arguments::publication(&base.view(), &context.cwd, &self.review)?;

        let mut supply = self.supply.sources(context, &base)?;
        supply.reach = Reach::WholeFirst;
        let request = SourceChoice {
            target: self.target(),
            git: self.git.as_deref(),
            capture: self.capture.as_deref(),
            identity: self.identity.as_deref(),
            wants_text: self.text,
            supply: &supply,
            cwd: &context.cwd,
        };
        let Revision { step, citations } = revise::revise(&base, &TeamLeases, &earlier, &request)?;

        let mut advice = String::new();
        if self.latest && !supply.fetch && self.git.is_none() {
            advice +=
                "That is the latest revision on this machine; only `--fetch` asks upstream.\n";
        }
        advice += &format!("Citations: {}\n", State::counted(&citations));
        let id = &step.run.id;
        advice += &format!("Next: fill in the placeholders, which this lists: aas check {id}\n");
        Ok(opened(step, &advice))
    }

    fn target(&self) -> WantedRevision {
        match (&self.rev, &self.label) {
            _ if self.latest => WantedRevision::Latest,
            (Some(revision), _) => WantedRevision::Rev(revision.clone()),
            (None, Some(label)) => WantedRevision::Label(label.trim().to_owned()),
            (None, None) => WantedRevision::Reviewed,
        }
    }
}
