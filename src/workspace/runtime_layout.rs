//! The logical names under which other tools keep a workspace's runtime files.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::description::Workspace;
use super::registry::Registered;
use crate::model::clock::now;
use crate::model::digest::Digest;

/// The schema's limit on a repository's ID, in characters.
const LONGEST_REPOSITORY_ID: usize = 128;

const PORTABLE_NAMESPACES: [&str; 4] = ["coordination", "cross-project", "continuity", "evidence"];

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

impl Registered for RuntimeLayout {
    const FOLDER: &'static str = "layouts";
    const PREFIX: &'static str = Workspace::PREFIX;
    const NOUN: &'static str = "runtime layout";

    fn id(&self) -> &str {
        &self.workspace_id
    }
}

impl RuntimeLayout {
    /// The layout of `workspace` on this machine.
    pub fn of(workspace: &Workspace) -> Self {
        let machine_id = Digest::of(rustix::system::uname().nodename().to_bytes()).short();
        let repository_id: String = workspace
            .repository_id
            .chars()
            .take(LONGEST_REPOSITORY_ID)
            .collect();

        Self {
            workspace_id: workspace.workspace_id.clone(),
            project_id: repository_id.clone(),
            repository_id,
            workspace_instance_id: format!("{}.{machine_id}", workspace.workspace_id),
            machine_id,
            runtime_dir: "runtime".to_owned(),
            portable_namespaces: PORTABLE_NAMESPACES.map(str::to_owned).into(),
            host_binding_ref: "runtime/hosts/<machine_id>/bindings.local.json".to_owned(),
            worktree_instance_ref: "runtime/worktrees/<workspace_instance_id>".to_owned(),
            created_at: workspace.created_at,
            updated_at: now(),
        }
    }
}
