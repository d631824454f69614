use clap::Args;
use serde::Serialize;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::model::layout::RESTORED_REVIEW;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::run::request::StepRequest;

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
        let step = StepRequest::Restore.perform(&base, &TeamLeases, &id)?;

        let answer = Restored {
            restored: true,
            kept_path: id.file(RESTORED_REVIEW),
            run_id: id,
        };
        Ok(Report::of(&answer).remarking(step.remarks))
    }
}

#[derive(Serialize)]
struct Restored {
    restored: bool,
    run_id: RunId,
    /// Where the review that the run had published is kept.
    kept_path: BasePath,
}

impl Answer for Restored {
    fn text(&self) -> String {
        format!(
            "The destination is as it was before {}.\nKept that run's review as {}\n",
            self.run_id, self.kept_path
        )
    }
}
