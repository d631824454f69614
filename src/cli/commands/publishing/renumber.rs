use clap::Args;
use serde::Serialize;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::options::{ReviewOption, RunArgument};
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::model::run_state::Expected;
use crate::run::renumber::renumber;

/// Carry a run whose ID a colleague has taken into a new run, and print its ID
///
/// An ID is taken when Git's HEAD holds another result under it. The new run has the same
/// documents, with only their IDs and pins changed, and has inspected its destination again. The
/// old run is failed if it was running, and its folder is kept. Nothing public changes.
#[derive(Args)]
#[command(after_help = "Example:\n  RUN=$(aas renumber $RUN) && aas publish $RUN")]
pub struct Renumber {
    #[command(flatten)]
    run: RunArgument,

    #[command(flatten)]
    review: ReviewOption,
}

impl Renumber {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let review = self.review.path(context, &base)?;
        let (run, remarks) = renumber(&base, &TeamLeases, &id, review.as_ref())?;

        let answer = Renumbered {
            run_dir: run.id.folder(),
            run_id: run.id,
            old_run_id: id,
            review: run.destination,
            expected_incumbent_sha256: run.expected,
        };
        Ok(Report::of(&answer).remarking(remarks))
    }
}

#[derive(Serialize)]
struct Renumbered {
    run_id: RunId,
    old_run_id: RunId,
    run_dir: BasePath,
    review: Option<ReviewPath>,
    expected_incumbent_sha256: Option<Expected>,
}

impl Answer for Renumbered {
    fn text(&self) -> String {
        format!("{}\n", self.run_id)
    }

    fn aside(&self) -> String {
        let mut text = format!("Carried {} into {}\n", self.old_run_id, self.run_dir);

        if let (Some(review), Some(Expected(Some(_)))) =
            (&self.review, self.expected_incumbent_sha256)
        {
            let review = inert(review.as_str());
            text += &format!("Publishing it will replace {review}, which may be a colleague's.\n");
        }
        text + &format!("Next: aas status {}\n", self.run_id)
    }
}
