//! What an analyst uses to write an analysis.

pub mod analyse;
pub mod audit;
pub mod check;
pub mod draft;
pub mod evidence;
pub mod freeze;
pub mod pin;
pub mod revise;
pub mod source;
pub mod start;
pub mod status;

use clap::Subcommand;

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum WritingCommand {
    Analyse(Box<analyse::Analyse>),
    Start(start::Start),
    Revise(revise::Revise),
    Freeze(freeze::Freeze),
    Status(status::StatusCommand),
    Source(source::SourceCommand),
    Draft(draft::Draft),
    Check(check::Check),
    Evidence(evidence::EvidenceCommand),
    Pin(pin::Pin),
    Audit(audit::AuditCommand),
}

impl WritingCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::Analyse(command) => command.execute(context),
            Self::Start(command) => command.execute(context),
            Self::Revise(command) => command.execute(context),
            Self::Freeze(command) => command.execute(context),
            Self::Status(command) => command.execute(context),
            Self::Source(command) => command.execute(context),
            Self::Draft(command) => command.execute(context),
            Self::Check(command) => command.execute(context),
            Self::Evidence(command) => command.execute(context),
            Self::Pin(command) => command.execute(context),
            Self::Audit(command) => command.execute(context),
        }
    }
}
