use clap::Args;
use serde::Serialize;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::model::run_id::RunId;
use crate::run::request::StepRequest;

/// Abandon a running run, for good
///
/// A refusal that can be corrected is no reason to fail a run.
#[derive(Args)]
#[command(after_help = "Example:\n  aas fail $RUN --reason 'read the earlier review by mistake'")]
pub struct Fail {
    #[command(flatten)]
    run: RunArgument,

    #[command(flatten)]
    options: FailOptions,
}

// What `fail` and `preview … fail` both take.
#[derive(Args)]
pub struct FailOptions {
    /// Why the run is abandoned
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

impl FailOptions {
    pub fn request(&self) -> StepRequest {
        StepRequest::Fail {
            reason: self.reason.clone(),
        }
    }
}

impl Fail {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let request = self.options.request();
        let step = request.perform(&base, &TeamLeases, &id)?;

        let answer = Failed {
            failed: true,
            run_id: id,
        };
        Ok(Report::of(&answer).remarking(step.remarks))
    }
}

#[derive(Serialize)]
struct Failed {
    failed: bool,
    run_id: RunId,
}

impl Answer for Failed {
    fn text(&self) -> String {
        format!("{} is failed. Its folder is kept.\n", self.run_id)
    }
}
