//! What several agents or clones use to share the work.

pub mod batch;
pub mod workspace;

use clap::Subcommand;

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TeamsCommand {
    Batch(batch::BatchCommand),
    Workspace(workspace::WorkspaceCommand),
}

impl TeamsCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::Batch(command) => command.execute(context),
            Self::Workspace(command) => command.execute(context),
        }
    }
}
