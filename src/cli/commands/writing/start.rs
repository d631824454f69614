//! `aas start`.

use clap::Args;
use jiff::civil::Date;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::opened_run::opened;
use crate::cli::options::{ReviewOption, SourceOptions};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_id::parse_date;
use crate::run::start::Opening;
use crate::run::step::Step;
use crate::source::resolved::citable;
use crate::syntax::identity::Identity;

/// Open a run, and print its ID
///
/// With a source, this also freezes it and inspects the destination, and creates nothing if either
/// is refused.
#[derive(Args)]
#[command(after_help = "Examples:
  RUN=$(aas start Notekeeper --git https://github.com/example/notekeeper)
  RUN=$(aas start WikiAgent --capture paper.pdf --label v2 --identity https://example.org/paper)")]
pub struct Start {
    /// The system's name, as its source spells it
    system: String,

    #[command(flatten)]
    options: StartOptions,
}

#[derive(Args)]
pub struct StartOptions {
    /// The name in the run's ID and the review's path [default: made from SYSTEM]
    #[arg(long)]
    slug: Option<String>,

    /// The date in the run's ID [default: today]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = real_day)]
    date: Option<Date>,

    #[command(flatten)]
    review: ReviewOption,

    #[command(flatten)]
    source: SourceOptions,

    /// The repository's earlier address, to replace the review that names it
    #[arg(long, value_name = "OLD", requires = "git", conflicts_with = "capture")]
    moved_from: Option<String>,
}

fn real_day(text: &str) -> Result<Date, &'static str> {
    parse_date(text).ok_or("give a real day as YYYY-MM-DD")
}

impl StartOptions {
    pub fn start(&self, context: &Context, base: &KnowledgeBase, system: &str) -> Outcome<Step> {
        let review = self.review.path(context, base)?;
        let moved_from = match &self.moved_from {
            Some(old) => Some(Identity::new(citable(old, "--moved-from")?)),
            None => None,
        };
        let mut opening = Opening::new(system, self.slug.as_deref(), self.date, review)?;
        opening.moved_from = moved_from;

        let source = match self.source.wanted() {
            Some(request) => Some(request.resolve(base, &context.cwd)?),
            None => None,
        };
        opening.start(base, &TeamLeases, source.as_ref())
    }
}

impl Start {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let step = self
            .options
            .start(context, &context.base()?, &self.system)?;

        let id = &step.run.id;
        let next_command = match step.run.source {
            Some(_) => format!("aas draft {id} memory-input"),
            None => format!("aas freeze {id} --git <path or URL>"),
        };
        Ok(opened(step, &format!("Next: {next_command}\n")))
    }
}
