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
use super::render::Format;
use super::report::Report;
use crate::diagnostic::finding::{Findings, Outcome};

/// The commands that one kind of user needs.
pub struct Group {
    /// What `aas --help` lists them under.
    pub heading: &'static str,
    pub has_command: fn(&str) -> bool,
}

/// The groups, in the order of `aas --help`.
pub const GROUPS: [Group; 5] = [
    Group {
        heading: "Writing an analysis",
        has_command: writing::WritingCommand::has_subcommand,
    },
    Group {
        heading: "Publishing",
        has_command: publishing::PublishingCommand::has_subcommand,
    },
    Group {
        heading: "Reading",
        has_command: reading::ReadingCommand::has_subcommand,
    },
    Group {
        heading: "CI",
        has_command: ci::CiCommand::has_subcommand,
    },
    Group {
        heading: "Teams",
        has_command: teams::TeamsCommand::has_subcommand,
    },
];

/// What `aas` and `aas -h` list, in the order of the work.
pub const WEEKLY: [&str; 12] = [
    "analyse", "start", "status", "source", "draft", "check", "evidence", "audit", "publish",
    "revise", "verify", "site",
];

// Each group defers its commands' arguments, so that a command builds only its own.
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

    /// The commands that have no other format.
    pub const ALWAYS_JSON: [&str; 2] = ["inspect-destination", "preview"];

    /// The format without `--json`.
    pub fn format(&self) -> Format {
        match self {
            Self::Ci(ci::CiCommand::Verify(verify)) => verify.format,
            Self::Writing(writing::WritingCommand::Check(check)) => check.format,
            Self::Reading(command) if command.asks_for_json() => Format::Json,
            _ => Format::Human,
        }
    }

    /// The report of a command that was stopped, perhaps before it was parsed.
    pub fn refusal(name: &str, findings: Findings) -> Report {
        // The key that a script asks first is there all the same.
        let keys = match name {
            "preview" => return publishing::preview::unreadable(findings),
            "inspect-destination" => {
                json!({"replaceable": false, "expected_incumbent_sha256": null})
            }
            "prepare" => json!({"prepared": false}),
            "publish" => json!({"published": false}),
            _ => json!({}),
        };
        Report::refusal(findings).with_json(&keys)
    }
}
