//! What a reader or a newcomer uses.

pub mod completions;
pub mod demo;
pub mod explain;
pub mod site;

use clap::Subcommand;

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

#[derive(Subcommand)]
pub enum ReadingCommand {
    Site(site::Site),
    Explain(explain::Explain),
    Completions(completions::Completions),
    Demo(demo::Demo),
}

impl ReadingCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::Site(command) => command.execute(context),
            Self::Explain(command) => command.execute(),
            Self::Completions(command) => Ok(command.execute(context)),
            Self::Demo(command) => command.execute(context),
        }
    }
}
