//! The closed workspaces whose name has been used again.
//!
//! An ID is `WS-<name>`, so each use of a name takes over its files. Those of the use before are
//! first copied, unchanged, to `earlier/<ID>/<n>.json`.

use super::description::Workspace;
use super::registry::{Registered, Registry};
use super::runtime_layout::RuntimeLayout;
use crate::diagnostic::finding::Outcome;
use crate::io::store::Store;
use crate::io::{disk, json_file};
use crate::model::layout::{CLOSED_WORKTREES, WORKSPACES};

/// Stands between an ID and the number of its use. No name can hold it.
pub const USE_SEPARATOR: char = '~';

fn earlier_path(id: &str, number: usize, extension: &str) -> String {
    format!("{WORKSPACES}/earlier/{id}/{number}.{extension}")
}

impl Registry<'_> {
    /// The workspaces that had this ID before its present one, the oldest first.
    pub(super) fn earlier(&self, id: &str) -> Outcome<Vec<Workspace>> {
        let mut earlier = Vec::new();
        while let Some(workspace) =
            json_file::read(&self.top, &earlier_path(id, earlier.len() + 1, "json"))?
        {
            earlier.push(workspace);
        }
        Ok(earlier)
    }

    /// Copies the files of a closed workspace aside, so that its name can be used again.
    pub(super) fn set_aside(&self, store: &Store, closed: &Workspace) -> Outcome<()> {
        let id = closed.id();
        let earlier = self.earlier(id)?;
        if earlier.last() == Some(closed) {
            return Ok(());
        }

        // The description goes last, since it is what counts as set aside.
        let number = earlier.len() + 1;
        for (path, extension) in [
            (RuntimeLayout::path(id), "layout.json"),
            (Workspace::path(id), "json"),
        ] {
            if let Some(file) = disk::read(&self.top.join(&path), &path)? {
                store.put(
                    &self.top,
                    &earlier_path(id, number, extension),
                    file.bytes(),
                )?;
            }
        }
        Ok(())
    }

    /// Where closing saves this workspace's runs. Each use of a name has a folder of its own.
    pub(super) fn saved_folder(&self, workspace: &Workspace) -> Outcome<String> {
        let id = workspace.id();
        Ok(match self.earlier(id)?.len() {
            0 => format!("{CLOSED_WORKTREES}/{id}"),
            uses => format!("{CLOSED_WORKTREES}/{id}{USE_SEPARATOR}{}", uses + 1),
        })
    }
}
