use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::run::request::Request;
use crate::workspace::destination::WorkspaceLeases;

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

#[derive(Args)]
pub struct FailOptions {
    /// Why the run is abandoned
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

impl FailOptions {
    pub fn request(&self) -> Request {
        Request::Fail {
            reason: self.reason.clone(),
        }
    }
}

impl Fail {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let step = self
            .options
            .request()
            .perform(&base, &WorkspaceLeases, &id)?;
        Ok(Report::done(
            format!("{id} is failed. Its folder is kept.\n"),
            json!({"failed": true, "run_id": id}),
        )
        .remarking(step.remarks))
    }
}
