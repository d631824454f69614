//! What sets a knowledge base up, and changes what is published in it.

pub mod fail;
pub mod handoff;
pub mod init;
pub mod inspect;
pub mod preview;
pub mod publish;
pub mod renumber;
pub mod restore;
pub mod seal;
pub mod withdraw;

use clap::Subcommand;

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum PublishingCommand {
    Init(init::Init),
    Inspect(inspect::Inspect),
    InspectDestination(inspect::InspectDestination),
    Preview(preview::PreviewCommand),
    Prepare(publish::Prepare),
    Publish(publish::Publish),
    Fail(fail::Fail),
    Restore(restore::Restore),
    Seal(seal::SealCommand),
    Withdraw(withdraw::Withdraw),
    Renumber(renumber::Renumber),
    Handoff(handoff::Handoff),
}

impl PublishingCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::Init(command) => command.execute(context),
            Self::Inspect(command) => command.execute(context),
            Self::InspectDestination(command) => command.execute(context),
            Self::Preview(command) => command.execute(context),
            Self::Prepare(command) => command.execute(context),
            Self::Publish(command) => command.execute(context),
            Self::Fail(command) => command.execute(context),
            Self::Restore(command) => command.execute(context),
            Self::Seal(command) => command.execute(context),
            Self::Withdraw(command) => command.execute(context),
            Self::Renumber(command) => command.execute(context),
            Self::Handoff(command) => command.execute(context),
        }
    }
}
