//! The two records that say what a workspace is: its identity, and its runtime layout.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Owner, Record, Registry};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::shell_word;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::digest::Digest;

#[derive(Clone, Serialize, Deserialize)]
pub struct Workspace {
    pub workspace_id: String,
    pub repository_id: String,
    /// The top of the main worktree.
    pub root: PathBuf,
    pub worktree_path: PathBuf,
    pub branch: String,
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

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Relations {
    pub lock_scopes: Vec<String>,
    pub artifact_refs: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub phase: String,
    pub reason: String,
    pub recoverable: bool,
    pub next_action: Option<String>,
    pub evidence_refs: Vec<String>,
}

impl Record for Workspace {
    const FOLDER: &'static str = "identities";
    const PREFIX: &'static str = "WS-";
    const NOUN: &'static str = "workspace";

    fn id(&self) -> &str {
        &self.workspace_id
    }
}

impl Workspace {
    pub fn name(&self) -> &str {
        self.workspace_id
            .strip_prefix(Self::PREFIX)
            .unwrap_or(&self.workspace_id)
    }

    pub fn finding(&self, code: Code, problem: &str, help: impl AsRef<str>) -> Finding {
        Finding::new(code, format!("{} {problem}", self.workspace_id), help)
            .at(Self::path(&self.workspace_id))
    }

    /// Moves to `status`. While `phase` is under way, the record already says how to go on if it never ends.
    pub fn enter(&mut self, status: WorkspaceStatus, phase: Option<&str>) {
        let agent = if phase == Some("add") {
            format!(" --agent {}", shell_word(&self.owner.agent_id))
        } else {
            String::new()
        };
        self.failure = phase.map(|phase| Failure {
            phase: phase.to_owned(),
            reason: format!("`workspace {phase}` has not finished"),
            recoverable: true,
            next_action: Some(format!("aas workspace {phase} {}{agent}", self.name())),
            evidence_refs: Vec::new(),
        });
        (self.status, self.updated_at) = (status, now());
    }

    /// A `close` that failed may leave a worktree in which work can go on.
    pub fn is_usable(&self) -> bool {
        self.status == WorkspaceStatus::Ready
            || (self.status == WorkspaceStatus::Failed && self.is_unfinished("close"))
    }

    pub fn is_unfinished(&self, phase: &str) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|failure| failure.phase == phase)
    }
}

impl Registry<'_> {
    /// Every workspace. This waits for writers, so one that is still in mid-change was interrupted.
    pub fn workspaces(&self) -> Outcome<Vec<Workspace>> {
        let _writers_done = self
            .is_active()
            .then(|| Store::lock(self.base))
            .transpose()?;
        let mut workspaces = self.all::<Workspace>()?;
        for workspace in workspaces.iter_mut().filter(|workspace| {
            matches!(
                workspace.status,
                WorkspaceStatus::Preparing | WorkspaceStatus::TearingDown
            )
        }) {
            workspace.status = WorkspaceStatus::Stale;
        }
        Ok(workspaces)
    }

    /// A workspace that can take on leases, hooks and checkpoints.
    pub(super) fn ready(&self, name: &str) -> Outcome<Workspace> {
        let workspace: Workspace = self.get(name)?;
        if workspace.is_usable() {
            return Ok(workspace);
        }
        let help = workspace
            .failure
            .as_ref()
            .and_then(|failure| failure.next_action.as_deref())
            .unwrap_or("make another with `aas workspace add`");
        Err(workspace
            .finding(
                Code::IllegalTransition,
                &format!("is {}, not ready", super::name_of(workspace.status)),
                help,
            )
            .into())
    }
}

/// The same on every machine but for `machine_id`, and free of absolute paths.
#[derive(Serialize, Deserialize)]
pub struct RuntimeLayout {
    workspace_id: String,
    repository_id: String,
    project_id: String,
    machine_id: String,
    workspace_instance_id: String,
    runtime_dir: String,
    portable_namespaces: Vec<String>,
    host_binding_ref: String,
    worktree_instance_ref: String,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl Record for RuntimeLayout {
    const FOLDER: &'static str = "layouts";
    const PREFIX: &'static str = Workspace::PREFIX;
    const NOUN: &'static str = "runtime layout";

    fn id(&self) -> &str {
        &self.workspace_id
    }
}

impl RuntimeLayout {
    pub fn of(workspace: &Workspace) -> Self {
        let machine_id = Digest::of(rustix::system::uname().nodename().to_bytes()).short();
        let repository_id: String = workspace.repository_id.chars().take(128).collect();
        Self {
            workspace_id: workspace.workspace_id.clone(),
            project_id: repository_id.clone(),
            repository_id,
            workspace_instance_id: format!("{}.{machine_id}", workspace.workspace_id),
            machine_id,
            runtime_dir: "runtime".to_owned(),
            portable_namespaces: ["coordination", "cross-project", "continuity", "evidence"]
                .map(str::to_owned)
                .into(),
            host_binding_ref: "runtime/hosts/<machine_id>/bindings.local.json".to_owned(),
            worktree_instance_ref: "runtime/worktrees/<workspace_instance_id>".to_owned(),
            created_at: workspace.created_at,
            updated_at: now(),
        }
    }
}
