//! The worktrees of a repository.

use std::fs;
use std::path::{Path, PathBuf};

use super::repository::{Configuration, Repository, open, real_path};
use crate::diagnostic::finding::Outcome;
use crate::io::disk;

/// The reason with which Git locks a worktree until it is whole.
const BEING_MADE: &str = "initializing";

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

        let mut tops = vec![self.main_worktree()?];
        for worktree in linked {
            if let Ok(top) = worktree.base() {
                tops.push(real_path(&top));
            }
        }
        Ok(tops)
    }

    /// Removes the worktree at `top` if Git was killed while making it.
    pub fn discard_half_made_worktree(&self, top: &Path) -> Outcome<()> {
        let repository = self.local();
        let linked = repository
            .worktrees()
            .map_err(self.failed("list the worktrees"))?;

        for worktree in linked {
            let is_half_made = worktree
                .lock_reason()
                .is_some_and(|reason| reason == BEING_MADE);
            let is_at_top = worktree.base().is_ok_and(|base| real_path(&base) == top);

            if is_half_made && is_at_top {
                remove_half_made(top)?;
                remove_half_made(worktree.git_dir())?;
            }
        }
        Ok(())
    }

    /// Whether this is a linked worktree that somebody has locked with `git worktree lock`.
    pub fn is_locked_worktree(&self) -> bool {
        self.local()
            .worktree()
            .is_some_and(|worktree| worktree.is_locked())
    }

    /// Whether any submodule is checked out in this worktree.
    pub fn holds_submodules(&self) -> bool {
        let Ok(index) = self.index() else {
            return false;
        };

        index
            .entries()
            .iter()
            .filter(|entry| entry.mode.is_submodule())
            .map(|entry| self.path.join(entry.path(&index).to_string()))
            .any(|folder| folder.join(".git").exists())
    }
}

fn remove_half_made(folder: &Path) -> Outcome<()> {
    if !folder.exists() {
        return Ok(());
    }

    fs::remove_dir_all(folder)
        .map_err(|error| disk::failure("remove the half-made worktree", folder.display(), &error))
}
