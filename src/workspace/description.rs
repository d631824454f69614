//! What a workspace is, and how its status moves. The schemas call this its identity.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::registry::{Owner, Registered, Registry, stored_name};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::shell_word;
use crate::io::store::Store;
use crate::model::clock::now;

/// One agent's linked worktree and branch.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    pub workspace_id: String,
    pub repository_id: String,
    /// The top of the main worktree.
    pub root: PathBuf,
    pub worktree_path: PathBuf,
    pub branch: String,
    /// The branch that it started from, and is meant to be merged into.
    pub base_branch: Option<String>,
    pub base_commit: String,
    /// The last checkpoint.
    pub head_commit: Option<String>,
    pub owner: Owner,
    pub status: WorkspaceStatus,
    pub hook_run_refs: Vec<String>,
    pub resource_lease_refs: Vec<String>,
    pub relations: Relations,
    pub failure: Option<Failure>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub closed_at: Option<Timestamp>,
}

/// Where a workspace is in its life.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkspaceStatus {
    Preparing,
    Ready,
    TearingDown,
    Closed,
    Failed,
    /// Never stored: how a listing shows a command that was killed while preparing or tearing down.
    Stale,
}

/// What a workspace held and had published at its last checkpoint.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Relations {
    pub lock_scopes: Vec<String>,
    pub artifact_refs: Vec<String>,
}

/// An operation that has not finished, and the command that finishes it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub phase: Operation,
    pub reason: String,
    pub recoverable: bool,
    pub next_action: Option<String>,
    pub evidence_refs: Vec<String>,
}

/// A command that changes a worktree in several steps, and so can be left half done.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Add,
    Close,
}

impl Registered for Workspace {
    const FOLDER: &'static str = "identities";
    const PREFIX: &'static str = "WS-";
    const NOUN: &'static str = "workspace";

    fn id(&self) -> &str {
        &self.workspace_id
    }
}

impl Workspace {
    /// The name that commands take: the ID less its prefix.
    pub fn name(&self) -> &str {
        let id = &self.workspace_id;
        id.strip_prefix(Self::PREFIX).unwrap_or(id)
    }

    /// The full name of its branch.
    pub(super) fn branch_ref(&self) -> String {
        format!("refs/heads/{}", self.branch)
    }

    /// The full name of the branch that it is to be merged into, or `HEAD` if it has none.
    pub(super) fn base_ref(&self) -> String {
        match &self.base_branch {
            Some(branch) => format!("refs/heads/{branch}"),
            None => "HEAD".to_owned(),
        }
    }

    /// A finding about this workspace. `problem` follows its ID.
    pub(super) fn finding(&self, code: Code, problem: &str, help: impl AsRef<str>) -> Finding {
        let message = format!("{} {problem}", self.workspace_id);
        Finding::new(code, message, help).at(Self::path(&self.workspace_id))
    }

    /// Moves to a status in which nothing is under way.
    pub(super) fn settle(&mut self, status: WorkspaceStatus) {
        self.status = status;
        self.failure = None;
        self.updated_at = now();
        self.closed_at = (status == WorkspaceStatus::Closed).then(now);
    }

    /// Says in advance how to go on, in case the operation never ends.
    fn begin(&mut self, operation: Operation) {
        let verb = stored_name(operation);
        let mut command = format!("aas workspace {verb} {}", self.name());
        if operation == Operation::Add {
            command += &format!(" --agent {}", shell_word(&self.owner.agent_id));
        }

        self.status = match operation {
            Operation::Add => WorkspaceStatus::Preparing,
            Operation::Close => WorkspaceStatus::TearingDown,
        };
        self.failure = Some(Failure {
            phase: operation,
            reason: format!("`workspace {verb}` has not finished"),
            recoverable: true,
            next_action: Some(command),
            evidence_refs: Vec::new(),
        });
        self.updated_at = now();
    }

    fn fail(&mut self, reason: &str) {
        self.status = WorkspaceStatus::Failed;
        if let Some(failure) = &mut self.failure {
            failure.reason = redact::redacted(reason);
        }
    }

    /// Whether work can go on in it, which it may after a `close` that failed.
    pub(super) fn is_usable(&self) -> bool {
        match self.status {
            WorkspaceStatus::Ready => true,
            WorkspaceStatus::Failed => self.is_unfinished(Operation::Close),
            _ => false,
        }
    }

    /// Whether this operation failed or was killed.
    pub(super) fn is_unfinished(&self, operation: Operation) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|failure| failure.phase == operation)
    }

    /// The command that finishes what is unfinished.
    pub(super) fn next_action(&self) -> Option<&str> {
        self.failure.as_ref()?.next_action.as_deref()
    }
}

impl Registry<'_> {
    /// A workspace that can take on leases, hooks and checkpoints.
    pub(super) fn ready(&self, name: &str) -> Outcome<Workspace> {
        let workspace: Workspace = self.get(name)?;
        if workspace.is_usable() {
            return Ok(workspace);
        }

        let problem = format!("is {}, not ready", stored_name(workspace.status));
        let help = workspace
            .next_action()
            .unwrap_or("make another with `aas workspace add`");
        Err(workspace
            .finding(Code::IllegalTransition, &problem, help)
            .into())
    }

    /// Stores that `operation` has begun, does its `work`, and stores how it ended.
    pub(super) fn attempt(
        &self,
        store: &Store,
        workspace: &mut Workspace,
        operation: Operation,
        work: impl FnOnce(&Workspace) -> Outcome<()>,
    ) -> Outcome<()> {
        workspace.begin(operation);
        self.save(store, workspace)?;

        let outcome = work(workspace);
        match (&outcome, operation) {
            (Ok(()), Operation::Add) => workspace.settle(WorkspaceStatus::Ready),
            (Ok(()), Operation::Close) => workspace.settle(WorkspaceStatus::Closed),
            (Err(findings), _) => workspace.fail(findings.worst_message()),
        }

        let saved = self.save(store, workspace);
        outcome.and(saved)
    }
}
