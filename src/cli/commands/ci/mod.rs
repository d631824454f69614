//! What a CI job runs.

pub mod attest;
pub mod outdated;
pub mod verify;

use clap::Subcommand;

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum CiCommand {
    Verify(verify::Verify),
    Outdated(outdated::Outdated),
    Attest(attest::Attest),
}

impl CiCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::Verify(command) => command.execute(context),
            Self::Outdated(command) => command.execute(context),
            Self::Attest(command) => command.execute(context),
        }
    }
}
