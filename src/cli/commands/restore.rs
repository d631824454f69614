use clap::Args;
use serde_json::json;

use crate::cli::Context;
use crate::cli::options::RunArgument;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::model::layout::RESTORED_REVIEW;
use crate::run::request::Request;
use crate::workspace::destination::WorkspaceLeases;

/// Undo a run's replacement of the review
///
/// The run's own review is kept in its folder as restored-review.md. The recovery copies and the retained result stay.
#[derive(Args)]
#[command(after_help = "Example:\n  aas restore $RUN")]
pub struct Restore {
    #[command(flatten)]
    run: RunArgument,
}

impl Restore {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let (step, kept) = (
            Request::Restore.perform(&base, &WorkspaceLeases, &id)?,
            id.file(RESTORED_REVIEW),
        );
        let text = format!(
            "The destination is as it was before {id}.\nKept that run's review as {kept}\n"
        );
        Ok(Report::done(
            text,
            json!({"restored": true, "run_id": id, "kept_path": kept}),
        )
        .remarking(step.remarks))
    }
}
