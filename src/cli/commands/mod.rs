//! One file for each command. Each parses its arguments, calls the workflow, and words the answer.

mod attest;
mod batch;
mod check;
mod completions;
mod demo;
mod draft;
mod explain;
mod fail;
mod freeze;
mod handoff;
mod init;
mod inspect;
mod outdated;
mod pin;
mod preview;
mod publish;
mod restore;
mod source;
mod start;
mod status;
mod verify;
mod workspace;

use clap::Subcommand;
use serde_json::json;

use super::Context;
use super::render::Format;
use super::report::Report;
use crate::diagnostic::finding::{Findings, Outcome};

#[derive(Subcommand)]
pub enum Command {
    Init(init::Init),
    Start(start::Start),
    Freeze(freeze::Freeze),
    Inspect(inspect::Inspect),
    InspectDestination(inspect::InspectDestination),
    Status(status::Status),
    Source(source::Source),
    Draft(draft::Draft),
    Check(check::Check),
    Pin(pin::Pin),
    Prepare(publish::Prepare),
    Preview(preview::Preview),
    Publish(publish::Publish),
    Fail(fail::Fail),
    Restore(restore::Restore),
    Handoff(handoff::Handoff),
    Verify(verify::Verify),
    Outdated(outdated::Outdated),
    Attest(attest::Attest),
    Batch(batch::Batch),
    Workspace(workspace::Workspace),
    Explain(explain::Explain),
    Completions(completions::Completions),
    Demo(demo::Demo),
}

impl Command {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        match self {
            Self::Init(command) => command.execute(context),
            Self::Start(command) => command.execute(context),
            Self::Freeze(command) => command.execute(context),
            Self::Inspect(command) => command.execute(context),
            Self::InspectDestination(command) => command.execute(context),
            Self::Status(command) => command.execute(context),
            Self::Source(command) => command.execute(context),
            Self::Draft(command) => command.execute(context),
            Self::Check(command) => command.execute(context),
            Self::Pin(command) => command.execute(context),
            Self::Prepare(command) => command.execute(context),
            Self::Preview(command) => command.execute(context),
            Self::Publish(command) => command.execute(context),
            Self::Fail(command) => command.execute(context),
            Self::Restore(command) => command.execute(context),
            Self::Handoff(command) => command.execute(context),
            Self::Verify(command) => command.execute(context),
            Self::Outdated(command) => command.execute(context),
            Self::Attest(command) => command.execute(context),
            Self::Batch(command) => command.execute(context),
            Self::Workspace(command) => command.execute(context),
            Self::Explain(command) => command.execute(),
            Self::Completions(command) => Ok(command.execute()),
            Self::Demo(command) => command.execute(context),
        }
    }

    pub const ALWAYS_JSON: [&str; 2] = ["inspect-destination", "preview"];

    /// The format without `--json`.
    pub fn format(&self) -> Format {
        if let Self::Verify(verify) = self {
            verify.format
        } else {
            Format::Human
        }
    }

    /// The report of a command that was stopped, perhaps before it was parsed. The key that a script asks first is
    /// still there.
    pub fn refusal(name: &str, findings: Findings) -> Report {
        let data = match name {
            "preview" => return preview::unreadable(findings),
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
