use std::path::PathBuf;

use clap::{Subcommand, value_parser};
use serde_json::json;

use super::Decision;
use crate::cli::context::Context;
use crate::cli::options;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::workspace::hook::{HookStatus, PHASES, Requested};
use crate::workspace::{Registry, name_of};

#[derive(Subcommand)]
pub(super) enum Action {
    /// Record that a hook is wanted. It starts as pending
    #[command(
        after_help = "Example:\n  aas workspace hook request one --phase setup --command-ref scripts/seed --max-attempts 2"
    )]
    Request {
        /// The workspace's name
        name: String,
        /// When the hook runs
        #[arg(long, value_parser = PHASES)]
        phase: String,
        /// The name of the project's own command, never a command line with credentials
        #[arg(long, value_name = "REF")]
        command_ref: String,
        /// How long the caller should let it run
        #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = value_parser!(u32).range(1..=86_400))]
        timeout: u32,
        /// How often it may be run
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=10))]
        max_attempts: u8,
        #[command(flatten)]
        decision: Decision,
    },
    /// Move a hook to its next status
    #[command(
        after_help = "Example:\n  aas workspace hook set WH-000001 failed --exit-code 1 --output seed.log"
    )]
    Set {
        /// The hook's ID
        hook_id: String,
        /// The status to move to
        #[arg(value_parser = options::one_of(&HookStatus::ALL, name_of))]
        status: HookStatus,
        /// What the hook exited with
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        exit_code: Option<i32>,
        /// What it printed, to be kept in redacted form
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

impl Action {
    pub fn execute(&self, context: &Context, registry: &Registry<'_>) -> Outcome<Report> {
        let hook = match self {
            Self::Request {
                name,
                phase,
                command_ref,
                timeout,
                max_attempts,
                decision: Decision { external, decision },
            } => {
                let requested = Requested {
                    phase,
                    command_ref,
                    timeout_seconds: *timeout,
                    max_attempts: *max_attempts,
                    external: *external,
                    decision: decision.as_deref(),
                };
                registry.request_hook(name, &requested)?
            }
            Self::Set {
                hook_id,
                status,
                exit_code,
                output,
            } => registry.set_hook(
                hook_id,
                *status,
                *exit_code,
                output
                    .as_ref()
                    .map(|output| context.cwd.join(output))
                    .as_deref(),
            )?,
        };
        Ok(Report::done(
            format!(
                "{} is {}, on attempt {}.\n",
                hook.hook_run_id,
                name_of(hook.status),
                hook.attempt
            ),
            json!({"record": hook}),
        ))
    }
}
