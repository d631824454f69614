//! One file for each command, in a folder for those who use it. Each parses its arguments, calls the
//! layers below, and words the answer.

mod ci;
mod publishing;
mod reading;
mod teams;
mod writing;

use clap::Subcommand;
use serde_json::json;

use super::context::Context;
use super::render::format::Format;
use super::report::Report;
use crate::diagnostic::finding::{Findings, Outcome};

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Writing(writing::WritingCommand),
    #[command(flatten)]
    Publishing(publishing::PublishingCommand),
    #[command(flatten)]
    Reading(reading::ReadingCommand),
    #[command(flatten)]
    Ci(ci::CiCommand),
    #[command(flatten)]
    Teams(teams::TeamsCommand),
}

impl Command {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::Writing(command) => command.execute(context),
            Self::Publishing(command) => command.execute(context),
            Self::Reading(command) => command.execute(context),
            Self::Ci(command) => command.execute(context),
            Self::Teams(command) => command.execute(context),
        }
    }

    pub const ALWAYS_JSON: [&str; 2] = ["inspect-destination", "preview"];

    /// The format without `--json`.
    pub fn format(&self) -> Format {
        if let Self::Ci(ci::CiCommand::Verify(verify)) = self {
            verify.format
        } else {
            Format::Human
        }
    }

    /// The report of a command that was stopped, perhaps before it was parsed. The key that a script asks first is
    /// still there.
    pub fn refusal(name: &str, findings: Findings) -> Report {
        let data = match name {
            "preview" => return publishing::preview::unreadable(findings),
            "inspect-destination" => {
                json!({"replaceable": false, "expected_incumbent_sha256": null})
            }
            "prepare" => json!({"prepared": false}),
            "publish" => json!({"published": false}),
            _ => json!({}),
        };
        Report::refusal(findings).with_data(data)
    }
}
