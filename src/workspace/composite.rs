//! Workspaces of several repositories under one task, in merge order. Their merges are never atomic.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::registry::{Owner, Registered};
use crate::model::clock::now;

const RECOVERY_STRATEGY: &str = "ordered_checkpoints_with_compensation";

/// One task's workspaces, as the last sync saw them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Composite {
    pub composite_workspace_id: String,
    task_id: String,
    branch_family: String,
    pub status: CompositeStatus,
    owner: Owner,
    pub members: Vec<Member>,
    merge_order: Vec<String>,
    atomic_merge: bool,
    pub recovery: Recovery,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// How far the merges have come.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompositeStatus {
    Running,
    MergeReady,
    /// Some members are merged, and some are not.
    Merging,
    Completed,
    /// A member is stuck, and none is merged.
    Blocked,
    /// A member is stuck after another was merged.
    Recovering,
}

/// One repository's workspace in a composite.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub repository_id: String,
    pub workspace_id: String,
    pub branch: String,
    pub base_commit: String,
    /// Its last checkpoint.
    pub head_commit: Option<String>,
    pub status: MemberStatus,
}

/// How far one member has come.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemberStatus {
    Running,
    MergeReady,
    Merged,
    Failed,
    /// Its repository is out of reach.
    Blocked,
    /// Closed without a checkpoint, so it has nothing to merge.
    Closed,
}

/// Where to go on from.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Recovery {
    strategy: String,
    failed_repository_id: Option<String>,
    next_repository_id: Option<String>,
    checkpoint_refs: Vec<String>,
    pub next_action: Option<String>,
}

impl Registered for Composite {
    const FOLDER: &'static str = "composites";
    const PREFIX: &'static str = "CWS-";
    const NOUN: &'static str = "composite";

    fn id(&self) -> &str {
        &self.composite_workspace_id
    }
}

impl Composite {
    pub(super) fn new(name: &str, task: &str, owner: Owner, members: Vec<Member>) -> Self {
        let merge_order = members
            .iter()
            .map(|member| member.repository_id.clone())
            .collect();
        let mut composite = Self {
            composite_workspace_id: Self::id_of(name),
            task_id: task.to_owned(),
            branch_family: "aas/".to_owned(),
            status: CompositeStatus::Running,
            owner,
            members,
            merge_order,
            atomic_merge: false,
            recovery: Recovery::default(),
            created_at: now(),
            updated_at: now(),
        };

        composite.summarise();
        composite
    }

    /// Derives the status and the next step from the members.
    pub(super) fn summarise(&mut self) {
        let members = &self.members;
        let any = |status| members.iter().any(|member| member.status == status);
        let stuck = members.iter().find(|member| member.is_stuck());
        let next = members
            .iter()
            .find(|member| member.status != MemberStatus::Merged);

        self.status = if next.is_none() {
            CompositeStatus::Completed
        } else if stuck.is_some() && any(MemberStatus::Merged) {
            CompositeStatus::Recovering
        } else if stuck.is_some() {
            CompositeStatus::Blocked
        } else if any(MemberStatus::Merged) {
            CompositeStatus::Merging
        } else if any(MemberStatus::Running) {
            CompositeStatus::Running
        } else {
            CompositeStatus::MergeReady
        };

        self.recovery = Recovery {
            strategy: RECOVERY_STRATEGY.to_owned(),
            failed_repository_id: stuck.map(|member| member.repository_id.clone()),
            next_repository_id: next.map(|member| member.repository_id.clone()),
            checkpoint_refs: members.iter().filter_map(Member::checkpoint_ref).collect(),
            next_action: next.map(Member::next_action),
        };
    }
}

impl Member {
    fn is_stuck(&self) -> bool {
        matches!(
            self.status,
            MemberStatus::Failed | MemberStatus::Blocked | MemberStatus::Closed
        )
    }

    fn checkpoint_ref(&self) -> Option<String> {
        let checkpoint = self.head_commit.as_ref()?;
        Some(format!("{}@{checkpoint}", self.repository_id))
    }

    fn next_action(&self) -> String {
        let command = match self.status {
            MemberStatus::MergeReady => format!("git merge {}", self.branch),
            MemberStatus::Running => format!("aas workspace checkpoint {}", self.workspace_id),
            _ => "aas workspace reconcile".to_owned(),
        };
        format!("in {}: {command}", self.repository_id)
    }
}
