//! The record of a hook that the caller runs: who authorised it, how often it was tried, and what it printed.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Record, Registry, expect_decision, name_of};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::listed;
use crate::io::disk;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::layout::WORKSPACES;

pub const PHASES: [&str; 3] = ["setup", "run", "teardown"];

#[derive(Serialize, Deserialize)]
pub struct Hook {
    pub hook_run_id: String,
    pub workspace_id: String,
    phase: String,
    pub status: HookStatus,
    owner: HookOwner,
    command_ref: String,
    policy: Policy,
    pub attempt: u8,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
    exit_code: Option<i32>,
    failure_reason: Option<String>,
    evidence_refs: Vec<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct HookOwner {
    workflow: String,
    agent_id: String,
}

#[derive(Serialize, Deserialize)]
struct Policy {
    authorization: String,
    decision_id: Option<String>,
    timeout_seconds: u32,
    max_attempts: u8,
    redact_output: bool,
    external_side_effect: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookStatus {
    Pending,
    Authorized,
    Running,
    Succeeded,
    Failed,
    TimedOut,
    Canceled,
    Compensating,
    Compensated,
}

impl HookStatus {
    pub const ALL: [Self; 9] = [
        Self::Pending,
        Self::Authorized,
        Self::Running,
        Self::Succeeded,
        Self::Failed,
        Self::TimedOut,
        Self::Canceled,
        Self::Compensating,
        Self::Compensated,
    ];

    fn successors(self) -> &'static [Self] {
        match self {
            Self::Pending => &[Self::Authorized, Self::Canceled],
            Self::Authorized => &[Self::Running, Self::Canceled],
            Self::Running => &[
                Self::Succeeded,
                Self::Failed,
                Self::TimedOut,
                Self::Canceled,
            ],
            Self::Failed | Self::TimedOut => &[Self::Running, Self::Compensating],
            Self::Compensating => &[Self::Compensated],
            Self::Succeeded | Self::Canceled | Self::Compensated => &[],
        }
    }
}

impl Record for Hook {
    const FOLDER: &'static str = "hooks";
    const PREFIX: &'static str = "WH-";
    const NOUN: &'static str = "hook";

    fn id(&self) -> &str {
        &self.hook_run_id
    }
}

pub struct Requested<'a> {
    pub phase: &'a str,
    pub command_ref: &'a str,
    pub timeout_seconds: u32,
    pub max_attempts: u8,
    pub external: bool,
    pub decision: Option<&'a str>,
}

impl Hook {
    fn advance(&mut self, next: HookStatus, exit_code: Option<i32>) -> Outcome<()> {
        let refuse = |message: String, help: String| {
            Err(Finding::new(Code::IllegalTransition, message, help)
                .at(Self::path(&self.hook_run_id))
                .into())
        };
        let (id, legal) = (&self.hook_run_id, self.status.successors());
        let is_retry = next == HookStatus::Running && self.status != HookStatus::Authorized;
        if !legal.contains(&next) {
            let help = if legal.is_empty() {
                "that is final; request another hook".to_owned()
            } else {
                format!("it can become {}", listed(legal.iter().map(name_of), "or"))
            };
            return refuse(
                format!(
                    "{id} is `{}`, and cannot become `{}`",
                    name_of(self.status),
                    name_of(next)
                ),
                help,
            );
        } else if is_retry && self.attempt >= self.policy.max_attempts {
            return refuse(
                format!("{id} has used all {} of its attempts", self.attempt),
                "set it to `compensating`, or request another hook".to_owned(),
            );
        }
        match next {
            HookStatus::Pending | HookStatus::Authorized => {}
            HookStatus::Compensating => self.finished_at = None,
            HookStatus::Running => {
                self.attempt += u8::from(is_retry);
                (
                    self.started_at,
                    self.finished_at,
                    self.exit_code,
                    self.failure_reason,
                ) = (Some(now()), None, None, None);
            }
            _ => self.finished_at = Some(now()),
        }
        self.exit_code = exit_code.or(self.exit_code);
        match next {
            HookStatus::Failed => {
                self.failure_reason = Some(exit_code.map_or("it failed".to_owned(), |code| {
                    format!("it exited with {code}")
                }))
            }
            HookStatus::TimedOut => {
                self.failure_reason = Some(format!(
                    "it ran for more than {} seconds",
                    self.policy.timeout_seconds
                ))
            }
            _ => {}
        }
        (self.status, self.updated_at) = (next, now());
        Ok(())
    }
}

impl Registry<'_> {
    pub fn request_hook(&self, workspace: &str, requested: &Requested<'_>) -> Outcome<Hook> {
        redact::expect_label("--command-ref", requested.command_ref)?;
        expect_decision(requested.external, requested.decision)?;
        let store = Store::lock(self.base)?;
        let workspace = self.ready(workspace)?;
        let hook = Hook {
            hook_run_id: self.next_id::<Hook>()?,
            workspace_id: workspace.workspace_id,
            phase: requested.phase.to_owned(),
            status: HookStatus::Pending,
            owner: HookOwner {
                workflow: "aas".to_owned(),
                agent_id: workspace.owner.agent_id,
            },
            command_ref: requested.command_ref.to_owned(),
            policy: Policy {
                authorization: if requested.decision.is_some() {
                    "user_decision"
                } else {
                    "workflow_gate"
                }
                .to_owned(),
                decision_id: requested.decision.map(str::to_owned),
                timeout_seconds: requested.timeout_seconds,
                max_attempts: requested.max_attempts,
                redact_output: true,
                external_side_effect: requested.external,
            },
            attempt: 1,
            started_at: None,
            finished_at: None,
            exit_code: None,
            failure_reason: None,
            evidence_refs: Vec::new(),
            created_at: now(),
            updated_at: now(),
        };
        self.save(&store, &hook).map(|()| hook)
    }

    /// Moves a hook on, and keeps a redacted copy of `output` as evidence.
    pub fn set_hook(
        &self,
        id: &str,
        status: HookStatus,
        exit_code: Option<i32>,
        output: Option<&Path>,
    ) -> Outcome<Hook> {
        let store = Store::lock(self.base)?;
        let mut hook: Hook = self.get(id)?;
        hook.advance(status, exit_code)?;
        if let Some(output) = output {
            let name = self.base.name(output);
            let file = disk::read(output, &name)?.ok_or_else(|| {
                Finding::new(
                    Code::NotFound,
                    "there is no such output file",
                    "correct `--output`",
                )
                .at(&name)
            })?;
            let path = format!(
                "{WORKSPACES}/evidence/{}-{}-{}.log",
                hook.hook_run_id,
                hook.attempt,
                name_of(status)
            );
            // Dropping NULs makes the secrets in UTF-16 output legible to the redaction.
            store.put(
                &self.top,
                &path,
                redact::redacted(&String::from_utf8_lossy(file.bytes()).replace('\0', "")),
            )?;
            hook.evidence_refs.push(path);
        }
        self.save(&store, &hook).map(|()| hook)
    }
}
