//! Lists the workspaces.

use super::description::{Workspace, WorkspaceStatus};
use super::registry::{Registered, Registry};
use crate::diagnostic::finding::Outcome;
use crate::io::store::Store;

impl Registry<'_> {
    /// Every workspace, each after those that had its name before it.
    ///
    /// This waits for writers, so one that is still in mid-change was interrupted.
    pub fn workspaces(&self) -> Outcome<Vec<Workspace>> {
        if !self.is_active() {
            return Ok(Vec::new());
        }
        let _writers_done = Store::lock(self.base)?;

        let mut workspaces = Vec::new();
        for mut workspace in self.all::<Workspace>()? {
            if let WorkspaceStatus::Preparing | WorkspaceStatus::TearingDown = workspace.status {
                workspace.status = WorkspaceStatus::Stale;
            }
            workspaces.extend(self.earlier(workspace.id())?);
            workspaces.push(workspace);
        }

        // An `add` that was killed may have set a workspace aside, and not yet replaced it.
        workspaces.dedup();
        Ok(workspaces)
    }
}
