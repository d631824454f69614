//! `aas inspect` and `aas inspect-destination`.

use clap::Args;
use serde::Serialize;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::opened_run::RunSummary;
use crate::cli::options::{ReviewOption, RunArgument};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::model::run_state::Expected;
use crate::run::request::StepRequest;
use crate::run::{arguments, inspect};
use crate::syntax::identity::Identity;

/// Inspect a run's destination again, or another one, and record the answer
///
/// Publication replaces only what inspection recorded. Use this when the review has changed since
/// the run started and the run should still replace it.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  aas inspect $RUN\n  aas inspect $RUN --review notekeeper-cli.md"
)]
pub struct Inspect {
    #[command(flatten)]
    run: RunArgument,

    #[command(flatten)]
    review: ReviewOption,
}

impl Inspect {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let review = self.review.path(context, &base)?;

        let step = StepRequest::Inspect { review }.perform(&base, &TeamLeases, &id)?;
        Ok(Report::of(&RunSummary::of(&step.run)).remarking(step.remarks))
    }
}

/// Say in JSON whether a review of a source could be published at a path
#[derive(Args)]
#[command(after_help = "Example:
  aas inspect-destination --generated-destination kb/agentic-systems/reviews/notekeeper.md \\
    --source-identity https://github.com/example/notekeeper")]
pub struct InspectDestination {
    /// Where the review would go
    #[arg(long, value_name = "PATH")]
    generated_destination: String,

    /// The source that it would be about
    #[arg(long, value_name = "ID")]
    source_identity: String,
}

impl InspectDestination {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let view = base.view();
        let review = arguments::review(&base, &context.cwd, &self.generated_destination)?;
        let source = Identity::new(&self.source_identity);

        let inspected = inspect::answer(&view, &TeamLeases, &review, &source, None);
        let answer = Destination {
            replaceable: inspected.is_ok(),
            exists: view.exists(&review),
            expected_incumbent_sha256: inspected.as_ref().ok().copied(),
        };
        let report = inspected.err().map(Report::refusal).unwrap_or_default();
        Ok(report.with_json(&answer))
    }
}

#[derive(Serialize)]
struct Destination {
    replaceable: bool,
    exists: bool,
    expected_incumbent_sha256: Option<Expected>,
}
