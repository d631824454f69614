use clap::Args;
use serde_json::json;

use crate::cli::commands::publishing::inspect::{described, fields};
use crate::cli::context::Context;
use crate::cli::options::{ReviewOption, SourceOptions};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::model::run_id::parse_date;
use crate::run::start::Opening;
use crate::workspace::destination::WorkspaceLeases;

/// Open a run, and print its ID
///
/// With a source, this also freezes it and inspects the destination, and creates nothing if either is refused.
#[derive(Args)]
#[command(after_help = "Examples:
  RUN=$(aas start Notekeeper --git https://github.com/example/notekeeper)
  RUN=$(aas start WikiAgent --capture paper.md --label v2 --identity https://example.org/paper)")]
pub struct Start {
    /// The system's name, as its source spells it
    system: String,

    /// The name in the run's ID and the review's path [default: made from SYSTEM]
    #[arg(long)]
    slug: Option<String>,

    /// The date in the run's ID [default: today]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = |text: &str| parse_date(text).ok_or("give a real day as YYYY-MM-DD"))]
    date: Option<jiff::civil::Date>,

    #[command(flatten)]
    review: ReviewOption,

    #[command(flatten)]
    source: SourceOptions,
}

impl Start {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let opening = Opening::new(
            &self.system,
            self.slug.as_deref(),
            self.date,
            self.review.path(context, &base)?,
        )?;
        let source = self
            .source
            .wanted()
            .map(|wanted| wanted.resolve(&base, &context.cwd))
            .transpose()?;
        let step = opening.start(&base, &WorkspaceLeases, source.as_ref())?;
        let id = &step.run.id;
        let next = if source.is_some() {
            format!("aas draft {id} memory-input")
        } else {
            format!("aas freeze {id} --git <path or URL>")
        };
        let report = Report::done(format!("{id}\n"), fields(&step.run))
            .with_data(json!({"run_dir": id.folder()}));
        Ok(report
            .with_aside(format!("{}Next: {next}\n", described(&step.run)))
            .remarking(step.remarks))
    }
}
