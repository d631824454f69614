//! The worktrees of a repository.

use std::path::{Path, PathBuf};

use super::{Configuration, Repository, open, real_path};
use crate::diagnostic::finding::Outcome;
use crate::io::disk;

impl Repository {
    /// The top of the main worktree. A bare repository has none, and its own folder stands in.
    pub fn main_worktree(&self) -> Outcome<PathBuf> {
        let main = open(&self.common_dir(), Configuration::Nobody)?;
        Ok(real_path(main.workdir().unwrap_or(main.git_dir())))
    }

    /// The tops of all worktrees, the main one first.
    pub fn worktrees(&self) -> Outcome<Vec<PathBuf>> {
        let repository = self.local();
        let linked = repository
            .worktrees()
            .map_err(self.failed("list the worktrees"))?;
        let linked = linked
            .iter()
            .filter_map(|worktree| worktree.base().ok())
            .map(|top| real_path(&top));
        Ok([self.main_worktree()?].into_iter().chain(linked).collect())
    }

    /// Removes the worktree at `top` if Git was killed while making it. Until it is whole, Git locks it with this
    /// reason.
    pub fn discard_half_made_worktree(&self, top: &Path) -> Outcome<()> {
        let repository = self.local();
        let linked = repository
            .worktrees()
            .map_err(self.failed("list the worktrees"))?;
        for worktree in linked.iter().filter(|worktree| {
            worktree
                .lock_reason()
                .is_some_and(|reason| reason == "initializing")
                && worktree.base().is_ok_and(|base| real_path(&base) == top)
        }) {
            for folder in [top, worktree.git_dir()]
                .into_iter()
                .filter(|folder| folder.exists())
            {
                std::fs::remove_dir_all(folder).map_err(|error| {
                    disk::failure("remove the half-made worktree", folder.display(), &error)
                })?;
            }
        }
        Ok(())
    }

    pub fn is_locked_worktree(&self) -> bool {
        self.local()
            .worktree()
            .is_some_and(|worktree| worktree.is_locked())
    }

    /// Whether any submodule is checked out in this worktree.
    pub fn holds_submodules(&self) -> bool {
        let Ok(index) = self.local().index_or_empty() else {
            return false;
        };
        let mut submodules = index
            .entries()
            .iter()
            .filter(|entry| entry.mode.is_submodule());
        submodules.any(|entry| {
            self.path
                .join(entry.path(&index).to_string())
                .join(".git")
                .exists()
        })
    }
}
