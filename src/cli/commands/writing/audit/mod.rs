//! `aas audit`, with a file for each subcommand.

mod dispute;
mod next;
mod record;
mod run;
mod show;

use clap::{Args, Subcommand};

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

/// Have a second reader judge each passage, and keep the verdicts
#[derive(Args)]
#[command(after_help = "Example:\n  aas audit next $RUN --by second-reader")]
pub struct AuditCommand {
    #[command(subcommand)]
    action: AuditAction,
}

#[derive(Subcommand)]
enum AuditAction {
    Run(run::RunAudit),
    Next(next::NextCommand),
    Record(record::RecordCommand),
    Show(show::ShowAudit),
    Dispute(dispute::DisputeCommand),
}

impl AuditCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match &self.action {
            AuditAction::Run(command) => command.execute(context),
            AuditAction::Next(command) => command.execute(context),
            AuditAction::Record(command) => command.execute(context),
            AuditAction::Show(command) => command.execute(context),
            AuditAction::Dispute(command) => command.execute(context),
        }
    }
}
