//! A knowledge base, and the Git worktree around it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::disk;
use super::git::{Commit, GitFiles, IgnoreRules, Repository};
use super::progress::Progress;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::layout;
use crate::syntax::paths;

/// Where a knowledge base is. Its files are read through a view.
pub struct KnowledgeBase {
    /// Absolute, and free of symlinks.
    pub root: PathBuf,
    pub progress: Arc<dyn Progress>,
    /// `None` outside Git.
    top: Option<PathBuf>,
    /// What views read in place of the disk.
    snapshot: Option<Arc<GitFiles>>,
    repository: OnceLock<Outcome<Option<Repository>>>,
    ignore_rules: OnceLock<Outcome<IgnoreRules>>,
}

impl Clone for KnowledgeBase {
    fn clone(&self) -> Self {
        self.reading(self.root.clone(), self.snapshot.clone())
    }
}

fn is_worktree_top(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").exists()
}

impl KnowledgeBase {
    /// The nearest folder at or above `start` that holds `kb/`, within one worktree.
    pub fn find(start: &Path, progress: &Arc<dyn Progress>) -> Outcome<Self> {
        for folder in start.ancestors() {
            if folder.join("kb").is_dir() {
                return Ok(Self::at(folder, progress));
            }
            if is_worktree_top(folder) {
                break;
            }
        }

        let start = quote_for_message(start.to_string_lossy());
        let finding = Finding::new(
            Code::NoKnowledgeBase,
            format!("no folder at or above {start} holds `kb/`"),
            "run `aas init` here, or name a knowledge base with `-C`",
        );
        Err(finding.into())
    }

    /// The knowledge base whose root is `root`, which need not hold anything yet.
    pub fn at(root: &Path, progress: &Arc<dyn Progress>) -> Self {
        let top = root.ancestors().find(|folder| is_worktree_top(folder));

        Self {
            root: root.to_owned(),
            progress: Arc::clone(progress),
            top: top.map(Path::to_owned),
            snapshot: None,
            repository: OnceLock::new(),
            ignore_rules: OnceLock::new(),
        }
    }

    /// The user's own cache folder, which takes the clones of a command outside any knowledge base.
    /// It need not exist.
    pub fn in_user_cache(progress: &Arc<dyn Progress>) -> Outcome<Self> {
        let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let named = named.filter(|folder| folder.is_absolute());
        let Some(folder) = named.or_else(|| Some(std::env::home_dir()?.join(".cache"))) else {
            let message = "there is no home folder to keep a cache in";
            return Err(Finding::new(Code::Usage, message, "set `XDG_CACHE_HOME`").into());
        };

        // A home folder may be a repository, whose lock and index are none of the cache's business.
        Ok(Self {
            top: None,
            ..Self::at(&folder.join("aas"), progress)
        })
    }

    /// This knowledge base as a commit of its repository holds it. It is for reading only.
    pub fn at_commit(&self, commit: &Commit) -> Outcome<Self> {
        let repository = self.required_repository("reading a commit")?;
        let snapshot = GitFiles::of_commit(repository, commit);
        Ok(self.reading(self.root.clone(), Some(Arc::new(snapshot))))
    }

    /// This knowledge base as Git's index holds it. It is for reading only.
    pub fn staged(&self) -> Outcome<Self> {
        let repository = self.required_repository("`--staged`")?;

        // `git commit -a` and `git commit PATH` give their hooks an index of their own. Git takes a
        // relative path from the top.
        let index_file = std::env::var_os("GIT_INDEX_FILE")
            .filter(|file| !file.is_empty())
            .map(|file| self.top().join(file));

        let snapshot = GitFiles::of_index(repository, index_file.as_deref())?;
        Ok(self.reading(self.root.clone(), Some(Arc::new(snapshot))))
    }

    /// The knowledge base at another root, given from the top, among the same files.
    pub fn rooted_at(&self, folder: &str) -> Self {
        let root = self.top().join(folder).components().collect();
        self.reading(root, self.snapshot.clone())
    }

    fn reading(&self, root: PathBuf, snapshot: Option<Arc<GitFiles>>) -> Self {
        Self {
            root,
            progress: Arc::clone(&self.progress),
            top: self.top.clone(),
            snapshot,
            repository: self.repository.clone(),
            ignore_rules: OnceLock::new(),
        }
    }

    /// The commit or the index that this knowledge base is read from. `None` for the disk.
    pub fn snapshot(&self) -> Option<&GitFiles> {
        self.snapshot.as_deref()
    }

    /// The repository around the knowledge base, if there is one. It is opened on first use.
    pub fn repository(&self) -> Outcome<Option<&Repository>> {
        let open = || self.top.as_deref().map(Repository::open).transpose();

        match self.repository.get_or_init(open) {
            Ok(repository) => Ok(repository.as_ref()),
            Err(findings) => Err(findings.clone()),
        }
    }

    /// The repository, for a `feature` that makes no sense without one.
    pub fn required_repository(&self, feature: &str) -> Outcome<&Repository> {
        self.repository()?.ok_or_else(|| {
            let message =
                format!("{feature} needs a Git repository, and the knowledge base lies in none");
            Finding::new(Code::Usage, message, "run `git init`, and commit").into()
        })
    }

    /// The worktree's ignore rules, which are read on first use.
    pub(super) fn ignore_rules(&self) -> Outcome<&IgnoreRules> {
        let repository = self.required_repository("ignoring a file")?;

        let rules = self
            .ignore_rules
            .get_or_init(|| IgnoreRules::of(repository));
        rules.as_ref().map_err(Clone::clone)
    }

    /// The top of this worktree, or the root outside Git.
    pub fn top(&self) -> &Path {
        self.top.as_deref().unwrap_or(&self.root)
    }

    /// A path from the root as Git knows it, from the top.
    pub fn tracked_as(&self, path: &str) -> String {
        let root = self.root.strip_prefix(self.top()).unwrap_or(Path::new(""));
        paths::join(&root.to_string_lossy(), path)
    }

    /// The top of the main worktree, which holds what all worktrees share.
    pub fn main_top(&self) -> Outcome<PathBuf> {
        let is_linked = self.top().join(".git").is_file();

        if is_linked && let Some(repository) = self.repository()? {
            repository.main_worktree()
        } else {
            Ok(self.top().to_owned())
        }
    }

    /// This knowledge base as the worktree at `top` holds it.
    pub fn in_worktree(&self, top: &Path) -> Self {
        // Collecting the components drops the slash that joining an empty path leaves.
        let root: PathBuf = top.join(self.tracked_as("")).components().collect();
        Self::at(&root, &self.progress)
    }

    /// This knowledge base in the main worktree.
    pub fn home(&self) -> Outcome<Self> {
        Ok(self.in_worktree(&self.main_top()?))
    }

    /// This knowledge base in every worktree of the repository, this one included.
    pub fn siblings(&self) -> Outcome<Vec<Self>> {
        let tops = match self.repository()? {
            Some(repository) => repository.worktrees()?,
            None => vec![self.top().to_owned()],
        };
        Ok(tops.iter().map(|top| self.in_worktree(top)).collect())
    }

    /// What was kept of this knowledge base in each worktree that has been closed.
    pub fn closed_siblings(&self) -> Outcome<Vec<Self>> {
        let folder = self.main_top()?.join(layout::CLOSED_WORKTREES);
        let names = disk::list(&folder, layout::CLOSED_WORKTREES)?;

        let closed = names
            .iter()
            .map(|name| self.in_worktree(&folder.join(name)));
        Ok(closed.collect())
    }

    /// How a finding names `path`: from the root, if it lies below it.
    pub fn name(&self, path: &Path) -> String {
        let path = path.strip_prefix(&self.root).unwrap_or(path);
        path.to_string_lossy().into_owned()
    }
}
