use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::judging::Hearing;
use crate::supply::SourceSupply;
use crate::supply::analysis::Analysis;

/// Answer a `wrong` verdict, so that both sides are published
#[derive(Args)]
#[command(
    after_help = "Example:\n  aas audit dispute $RUN result-3fa9c2d1e0b4 --reason 'The caller clears them.'"
)]
pub struct DisputeCommand {
    #[command(flatten)]
    run: RunArgument,
    /// The passage's ID, as `audit show` gives it
    passage: String,
    /// Why the passage is right after all
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

impl DisputeCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let analysis = Analysis::of_run(&base.view(), &id)?;

        let mut findings = Findings::default();
        let tree = analysis.tree(&base, &SourceSupply::default(), &mut findings)?;
        findings.deny_errors()?;

        Hearing::open(&base, &analysis, &tree)?.dispute(&self.passage, &self.reason)?;
        Ok(Report::of(&Disputed {
            disputed: &self.passage,
        }))
    }
}

#[derive(Serialize)]
struct Disputed<'a> {
    disputed: &'a str,
}

impl Answer for Disputed<'_> {
    fn text(&self) -> String {
        format!(
            "{} is disputed. Both sides will be published.\n",
            self.disputed
        )
    }
}
