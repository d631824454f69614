//! What a reader or a newcomer uses.

pub mod changes;
pub mod compare;
pub mod completions;
pub mod demo;
pub mod explain;
pub mod list;
pub mod site;
mod tables;

use clap::Subcommand;

use self::changes::ChangesFormat;
use self::tables::TableFormat;
use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ReadingCommand {
    List(list::List),
    Compare(compare::Compare),
    Changes(changes::ChangesCommand),
    Site(site::Site),
    Explain(explain::Explain),
    Completions(completions::Completions),
    Demo(demo::Demo),
}

impl ReadingCommand {
    /// Whether its own `--format` says `json`. It sets any other format itself.
    pub fn asks_for_json(&self) -> bool {
        match self {
            Self::List(list) => list.options.format == TableFormat::Json,
            Self::Compare(compare) => compare.options.format == TableFormat::Json,
            Self::Changes(changes) => changes.format == ChangesFormat::Json,
            _ => false,
        }
    }

    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::List(command) => command.execute(context),
            Self::Compare(command) => command.execute(context),
            Self::Changes(command) => command.execute(context),
            Self::Site(command) => command.execute(context),
            Self::Explain(command) => command.execute(context),
            Self::Completions(command) => Ok(command.execute(context)),
            Self::Demo(command) => command.execute(context),
        }
    }
}
