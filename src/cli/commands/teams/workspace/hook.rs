use std::path::PathBuf;

use clap::{Subcommand, value_parser};

use super::answers::One;
use crate::cli::context::Context;
use crate::cli::options::{EffectOptions, one_of};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::workspace::hook::{Hook, HookPhase, HookRequest, HookStatus};
use crate::workspace::registry::{Registry, stored_name};

#[derive(Subcommand)]
pub enum HookCommand {
    /// Record that a hook is wanted. It starts as pending
    #[command(
        after_help = "Example:\n  aas workspace hook request one --phase setup --command-ref scripts/seed --max-attempts 2"
    )]
    Request {
        /// The workspace's name
        name: String,

        /// When the hook runs
        #[arg(long, value_parser = one_of(&HookPhase::ALL, stored_name))]
        phase: HookPhase,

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
        effect: EffectOptions,
    },

    /// Move a hook to its next status
    #[command(
        after_help = "Example:\n  aas workspace hook set WH-000001 failed --exit-code 1 --output seed.log"
    )]
    Set {
        /// The hook's ID
        hook_id: String,

        /// The status to move to
        #[arg(value_parser = one_of(&HookStatus::ALL, stored_name))]
        status: HookStatus,

        /// What the hook exited with
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        exit_code: Option<i32>,

        /// What it printed, to be kept in redacted form
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

impl HookCommand {
    pub fn execute(&self, context: &Context, registry: &Registry<'_>) -> Outcome<Report> {
        let record = match self {
            Self::Request {
                name,
                phase,
                command_ref,
                timeout,
                max_attempts,
                effect,
            } => {
                let request = HookRequest {
                    phase: *phase,
                    command_ref,
                    timeout_seconds: *timeout,
                    max_attempts: *max_attempts,
                    effect: effect.effect(),
                };
                registry.request_hook(name, &request)?
            }
            Self::Set {
                hook_id,
                status,
                exit_code,
                output,
            } => {
                let output = output.as_ref().map(|output| context.cwd.join(output));
                registry.set_hook(hook_id, *status, *exit_code, output.as_deref())?
            }
        };

        Ok(Report::of(&One { record }))
    }
}

impl Answer for One<Hook> {
    fn text(&self) -> String {
        let hook = &self.record;
        let status = stored_name(hook.status);
        format!(
            "{} is {status}, on attempt {}.\n",
            hook.hook_run_id, hook.attempt
        )
    }
}
