//! A hook that the caller runs: who authorised it, how often it was tried, and what it printed.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::decision::Effect;
use super::description::Workspace;
use super::registry::{Registered, Registry, stored_name};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::listed;
use crate::io::disk;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::layout::WORKSPACES;

/// One wanted run of a hook, with its attempts.
#[derive(Serialize, Deserialize)]
pub struct Hook {
    pub hook_run_id: String,
    pub workspace_id: String,
    phase: HookPhase,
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

/// When in a workspace's life a hook runs.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookPhase {
    Setup,
    Run,
    Teardown,
}

impl HookPhase {
    pub const ALL: [Self; 3] = [Self::Setup, Self::Run, Self::Teardown];
}

#[derive(Serialize, Deserialize)]
struct HookOwner {
    workflow: String,
    agent_id: String,
}

#[derive(Serialize, Deserialize)]
struct Policy {
    authorization: Authorization,
    decision_id: Option<String>,
    timeout_seconds: u32,
    max_attempts: u8,
    redact_output: bool,
    external_side_effect: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Authorization {
    WorkflowGate,
    UserDecision,
}

/// How far a hook has come.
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

impl Registered for Hook {
    const FOLDER: &'static str = "hooks";
    const PREFIX: &'static str = "WH-";
    const NOUN: &'static str = "hook";

    fn id(&self) -> &str {
        &self.hook_run_id
    }
}

/// A hook as a user asks for it.
pub struct HookRequest<'a> {
    pub phase: HookPhase,
    pub command_ref: &'a str,
    pub timeout_seconds: u32,
    pub max_attempts: u8,
    pub effect: Effect<'a>,
}

impl Hook {
    fn new(hook_run_id: String, workspace: Workspace, request: &HookRequest<'_>) -> Self {
        let authorization = match request.effect.decision {
            Some(_) => Authorization::UserDecision,
            None => Authorization::WorkflowGate,
        };

        Self {
            hook_run_id,
            workspace_id: workspace.workspace_id,
            phase: request.phase,
            status: HookStatus::Pending,
            owner: HookOwner {
                workflow: "aas".to_owned(),
                agent_id: workspace.owner.agent_id,
            },
            command_ref: request.command_ref.to_owned(),
            policy: Policy {
                authorization,
                decision_id: request.effect.decision.map(str::to_owned),
                timeout_seconds: request.timeout_seconds,
                max_attempts: request.max_attempts,
                redact_output: true,
                external_side_effect: request.effect.is_external,
            },
            attempt: 1,
            started_at: None,
            finished_at: None,
            exit_code: None,
            failure_reason: None,
            evidence_refs: Vec::new(),
            created_at: now(),
            updated_at: now(),
        }
    }

    fn advance(&mut self, next: HookStatus, exit_code: Option<i32>) -> Outcome<()> {
        self.expect_legal(next)?;

        match next {
            HookStatus::Pending | HookStatus::Authorized => {}
            HookStatus::Running => self.start_attempt()?,
            HookStatus::Compensating => self.finished_at = None,
            _ => self.finished_at = Some(now()),
        }

        if let Some(reason) = self.reason_for(next, exit_code) {
            self.failure_reason = Some(reason);
        }
        self.exit_code = exit_code.or(self.exit_code);
        self.status = next;
        self.updated_at = now();
        Ok(())
    }

    fn expect_legal(&self, next: HookStatus) -> Outcome<()> {
        let legal = self.status.successors();
        if legal.contains(&next) {
            return Ok(());
        }

        let problem = format!(
            "is `{}`, and cannot become `{}`",
            stored_name(self.status),
            stored_name(next)
        );
        let help = if legal.is_empty() {
            "that is final; request another hook".to_owned()
        } else {
            format!(
                "it can become {}",
                listed(legal.iter().map(stored_name), "or")
            )
        };
        Err(self.refusal(&problem, &help))
    }

    fn start_attempt(&mut self) -> Outcome<()> {
        let is_retry = self.status != HookStatus::Authorized;
        if is_retry {
            if self.attempt >= self.policy.max_attempts {
                let problem = format!("has used all {} of its attempts", self.attempt);
                return Err(self.refusal(
                    &problem,
                    "set it to `compensating`, or request another hook",
                ));
            }
            self.attempt += 1;
        }

        self.started_at = Some(now());
        self.finished_at = None;
        self.exit_code = None;
        self.failure_reason = None;
        Ok(())
    }

    /// `None` for a status that is no failure.
    fn reason_for(&self, status: HookStatus, exit_code: Option<i32>) -> Option<String> {
        let timeout = self.policy.timeout_seconds;
        match (status, exit_code) {
            (HookStatus::Failed, Some(code)) => Some(format!("it exited with {code}")),
            (HookStatus::Failed, None) => Some("it failed".to_owned()),
            (HookStatus::TimedOut, _) => Some(format!("it ran for more than {timeout} seconds")),
            _ => None,
        }
    }

    fn refusal(&self, problem: &str, help: &str) -> Findings {
        let id = &self.hook_run_id;
        Finding::new(Code::IllegalTransition, format!("{id} {problem}"), help)
            .at(Self::path(id))
            .into()
    }
}

impl Registry<'_> {
    /// Stores a pending hook for the workspace of this name.
    pub fn request_hook(&self, workspace: &str, request: &HookRequest<'_>) -> Outcome<Hook> {
        redact::expect_label("--command-ref", request.command_ref)?;
        request.effect.expect_allowed()?;

        let store = Store::lock(self.base)?;
        let hook = Hook::new(self.next_id::<Hook>()?, self.ready(workspace)?, request);

        self.save(&store, &hook)?;
        Ok(hook)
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
            let copy = self.keep_output(&store, &hook, output)?;
            hook.evidence_refs.push(copy);
        }

        self.save(&store, &hook)?;
        Ok(hook)
    }

    /// Returns the path of the copy.
    fn keep_output(&self, store: &Store, hook: &Hook, output: &Path) -> Outcome<String> {
        let name = self.base.name(output);
        let Some(file) = disk::read(output, &name)? else {
            let missing = Finding::new(
                Code::NotFound,
                "there is no such output file",
                "correct `--output`",
            );
            return Err(missing.at(&name).into());
        };

        // Dropping NULs makes the secrets in UTF-16 output legible to the redaction.
        let text = String::from_utf8_lossy(file.bytes()).replace('\0', "");
        let status = stored_name(hook.status);
        let copy = format!(
            "{WORKSPACES}/evidence/{}-{}-{status}.log",
            hook.hook_run_id, hook.attempt
        );

        store.put(&self.top, &copy, redact::redacted(&text))?;
        Ok(copy)
    }
}
