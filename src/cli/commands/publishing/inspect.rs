use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::options::{ReviewOption, RunArgument};
use crate::cli::render::table::table;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::model::run_state::{Expected, RunState};
use crate::run::request::Request;
use crate::run::{arguments, inspect};
use crate::syntax::identity::Identity;
use crate::workspace::destination::WorkspaceLeases;

/// Inspect a run's destination again, or another one, and record the answer
///
/// Publication replaces only what inspection recorded. Use this when the review has changed since the run started and
/// the run should still replace it.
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
        let step = Request::Inspect {
            review: self.review.path(context, &base)?,
        }
        .perform(&base, &WorkspaceLeases, &id)?;
        Ok(Report::done(described(&step.run), fields(&step.run)).remarking(step.remarks))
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
        let (view, review) = (
            base.view(),
            arguments::review(&base, &context.cwd, &self.generated_destination)?,
        );
        let answer = inspect::answer(
            &view,
            &WorkspaceLeases,
            &review,
            &Identity::new(&self.source_identity),
            None,
        );
        let data = json!({
            "replaceable": answer.is_ok(),
            "exists": view.exists(review.as_str()),
            "expected_incumbent_sha256": answer.as_ref().ok(),
        });
        Ok(answer
            .map_or_else(Report::refusal, |_| Report::default())
            .with_data(data))
    }
}

/// What a run has frozen and inspected, as JSON keys.
pub fn fields(run: &RunState) -> serde_json::Value {
    json!({
        "run_id": run.id,
        "source": run.source.as_ref().map(|source| source.to_json()),
        "review": run.destination,
        "expected_incumbent_sha256": run.expected,
    })
}

/// The same for a person.
pub fn described(run: &RunState) -> String {
    let incumbent = |Expected(digest): Expected| {
        digest.map_or("none".to_owned(), |digest| {
            format!("{digest}; do not read it")
        })
    };
    let rows = [
        ("Folder:", Some(run.id.folder())),
        (
            "Source:",
            run.source
                .as_ref()
                .map(|source| format!("{} at {}", source.identity, source.revision)),
        ),
        ("Review:", run.destination.as_ref().map(ToString::to_string)),
        ("Replaces:", run.expected.map(incumbent)),
    ];
    table(
        rows.into_iter()
            .filter_map(|(label, value)| Some([label.to_owned(), value?])),
    )
}
