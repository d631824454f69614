use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::cli::render::inert::inert;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::run::handoff::handoff;

/// Verify a complete run, and describe it in Markdown for the operator
#[derive(Args)]
#[command(after_help = "Example:\n  aas handoff $RUN")]
pub struct Handoff {
    #[command(flatten)]
    run: RunArgument,
}

impl Handoff {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let (markdown, warnings) = handoff(&base, &id)?;
        let text: String = markdown.lines().map(|line| inert(line) + "\n").collect();
        Ok(Report::done(text, json!({"run_id": id, "markdown": markdown})).remarking(warnings))
    }
}
