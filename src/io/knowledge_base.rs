//! A knowledge base on disk, and the Git worktree around it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::disk;
use super::git::Repository;
use super::progress::Progress;
use super::view::View;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::layout;
use crate::syntax::paths;

pub struct KnowledgeBase {
    /// Absolute, and free of symlinks.
    pub root: PathBuf,
    pub progress: Arc<dyn Progress>,
    top: Option<PathBuf>,
    repository: OnceLock<Outcome<Option<Repository>>>,
}

fn is_worktree_top(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").exists()
}

impl KnowledgeBase {
    /// The nearest folder at or above `start` that holds `kb/`, within one worktree.
    pub fn find(start: &Path, progress: &Arc<dyn Progress>) -> Outcome<Self> {
        let holds_kb = |folder: &&Path| folder.join("kb").is_dir();
        match start
            .ancestors()
            .find(|folder| holds_kb(folder) || is_worktree_top(folder))
            .filter(holds_kb)
        {
            Some(root) => Ok(Self::at(root, progress)),
            None => {
                let message = format!(
                    "no folder at or above {} holds `kb/`",
                    quote_for_message(start.to_string_lossy())
                );
                Err(Finding::new(
                    Code::NoKnowledgeBase,
                    message,
                    "run `aas init` here, or name a knowledge base with `-C`",
                )
                .into())
            }
        }
    }

    pub fn at(root: &Path, progress: &Arc<dyn Progress>) -> Self {
        let top = root
            .ancestors()
            .find(|folder| is_worktree_top(folder))
            .map(Path::to_owned);
        Self {
            root: root.to_owned(),
            progress: Arc::clone(progress),
            top,
            repository: OnceLock::new(),
        }
    }

    pub fn view(&self) -> View<'_> {
        View::new(self)
    }

    pub fn repository(&self) -> Outcome<Option<&Repository>> {
        let opened = self
            .repository
            .get_or_init(|| self.top.as_deref().map(Repository::open).transpose());
        opened.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// The repository, for a `feature` that makes no sense without one.
    pub fn required_repository(&self, feature: &str) -> Outcome<&Repository> {
        let message =
            format!("{feature} needs a Git repository, and the knowledge base lies in none");
        self.repository()?
            .ok_or_else(|| Finding::new(Code::Usage, message, "run `git init`, and commit").into())
    }

    /// The top of this worktree, or the root outside Git.
    pub fn top(&self) -> &Path {
        self.top.as_deref().unwrap_or(&self.root)
    }

    /// A path from the root as Git knows it, from the top.
    pub fn tracked_as(&self, path: &str) -> String {
        paths::join(
            &self
                .root
                .strip_prefix(self.top())
                .unwrap_or(Path::new(""))
                .to_string_lossy(),
            path,
        )
    }

    /// The top of the main worktree, which holds what all worktrees share.
    pub fn main_top(&self) -> Outcome<PathBuf> {
        let linked = if self.top().join(".git").is_file() {
            self.repository()?
        } else {
            None
        };
        linked.map_or_else(|| Ok(self.top().to_owned()), Repository::main_worktree)
    }

    /// This knowledge base as the worktree at `top` holds it.
    pub fn in_worktree(&self, top: &Path) -> Self {
        Self::at(
            &top.join(self.tracked_as(""))
                .components()
                .collect::<PathBuf>(),
            &self.progress,
        )
    }

    /// This knowledge base in the main worktree.
    pub fn home(&self) -> Outcome<Self> {
        Ok(self.in_worktree(&self.main_top()?))
    }

    /// This knowledge base in every worktree of the repository, this one included.
    pub fn siblings(&self) -> Outcome<Vec<Self>> {
        let tops = self
            .repository()?
            .map_or_else(|| Ok(vec![self.top().to_owned()]), Repository::worktrees)?;
        Ok(tops.iter().map(|top| self.in_worktree(top)).collect())
    }

    /// What was kept of this knowledge base in each worktree that has been closed.
    pub fn closed_siblings(&self) -> Outcome<Vec<Self>> {
        let folder = self.main_top()?.join(layout::CLOSED_WORKTREES);
        Ok(disk::list(&folder, layout::CLOSED_WORKTREES)?
            .iter()
            .map(|name| self.in_worktree(&folder.join(name)))
            .collect())
    }

    /// How a finding names `path`: from the root, if it lies below it.
    pub fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    }
}
