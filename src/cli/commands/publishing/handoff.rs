use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::model::run_id::RunId;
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

        let answer = HandedOff {
            run_id: id,
            markdown,
        };
        Ok(Report::of(&answer).remarking(warnings))
    }
}

#[derive(Serialize)]
struct HandedOff {
    run_id: RunId,
    markdown: String,
}

impl Answer for HandedOff {
    fn text(&self) -> String {
        self.markdown
            .lines()
            .map(|line| inert(line) + "\n")
            .collect()
    }
}
