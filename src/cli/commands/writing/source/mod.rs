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
pub struct Source {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    Ls(ls::Ls),
    Show(show::Show),
    Grep(grep::Grep),
    Quote(quote::Quote),
    Add(add::Add),
    Bind(bind::Bind),
}

impl Source {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match &self.action {
            Action::Ls(command) => command.execute(context),
            Action::Show(command) => command.execute(context),
            Action::Grep(command) => command.execute(context),
            Action::Quote(command) => command.execute(context),
            Action::Add(command) => command.execute(context),
            Action::Bind(command) => command.execute(context),
        }
    }
}
