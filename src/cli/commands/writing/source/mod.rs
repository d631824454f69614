//! `aas source`, with a file for each subcommand.

mod add;
mod bind;
mod coverage;
mod grep;
mod ls;
mod quote;
mod show;

use clap::{Args, Subcommand};

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

/// Read the frozen sources of a run or a review, add one, or say where one is
#[derive(Args)]
#[command(after_help = "Example:\n  aas source grep $RUN 'def step'")]
pub struct SourceCommand {
    #[command(subcommand)]
    action: SourceAction,
}

#[derive(Subcommand)]
enum SourceAction {
    Ls(ls::Ls),
    Show(show::Show),
    Grep(grep::Grep),
    Quote(quote::Quote),
    Add(add::Add),
    Bind(bind::Bind),
}

impl SourceCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match &self.action {
            SourceAction::Ls(command) => command.execute(context),
            SourceAction::Show(command) => command.execute(context),
            SourceAction::Grep(command) => command.execute(context),
            SourceAction::Quote(command) => command.execute(context),
            SourceAction::Add(command) => command.execute(context),
            SourceAction::Bind(command) => command.execute(context),
        }
    }
}
