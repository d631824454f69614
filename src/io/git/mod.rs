//! Git repositories, read through gix. `program` holds the few jobs that need the user's own `git`.

mod commit;
pub mod program;
mod status;
mod worktrees;

use std::error::Error;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::objs::Kind as ObjectKind;
use gix::sec::{Permission, Trust};

pub use self::commit::{Commit, Entry, Kind};
use self::program::Git;
pub use self::status::Filters;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;

#[derive(Clone)]
pub struct Repository {
    shared: gix::ThreadSafeRepository,
    pub path: PathBuf,
}

/// Whose configuration a repository is read with, beside its own.
#[derive(Clone, Copy, PartialEq)]
enum Configuration {
    Nobody,
    /// For ignore rules and line endings, which decide what counts as uncommitted.
    User,
}

fn open(path: &Path, configuration: Configuration) -> Outcome<gix::Repository> {
    let mut permissions = gix::open::Permissions::isolated();
    if configuration == Configuration::User {
        permissions.config = gix::open::permissions::Config {
            env: false,
            ..gix::open::permissions::Config::all()
        };
        (permissions.env.home, permissions.env.xdg_config_home) =
            (Permission::Allow, Permission::Allow);
    }
    let options = gix::open::Options::isolated()
        .permissions(permissions)
        .with_trust(Trust::Full);
    // The index's checksum costs more than all else that `prepare` does in a large knowledge base, and Git skips it
    // too.
    let options = options.config_overrides(["core.useReplaceRefs=false", "index.skipHash=true"]);
    options
        .open(path)
        .map_err(|error| failure(path, "open the repository", &error))
}

fn failure(path: &Path, doing: &str, error: &dyn Error) -> Findings {
    let cause = std::iter::successors(Some(error), |error| (*error).source())
        .last()
        .unwrap_or(error);
    let message = format!(
        "cannot {doing} at {}: {cause}",
        quote_for_message(path.to_string_lossy())
    );
    Finding::new(
        Code::GitFailed,
        message,
        "see whether `git status` and `git fsck` work there",
    )
    .into()
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Repository {
    /// Opens the repository whose top or Git folder is `path`. Folders above it are not tried.
    pub fn open(path: &Path) -> Outcome<Self> {
        Ok(Self {
            shared: open(path, Configuration::Nobody)?.into_sync(),
            path: path.to_owned(),
        })
    }

    fn local(&self) -> gix::Repository {
        let mut repository = self.shared.to_thread_local();
        repository.objects.ignore_replacements = true;
        repository
    }

    fn failed<E: Error>(&self, doing: &'static str) -> impl Fn(E) -> Findings {
        move |error| failure(&self.path, doing, &error)
    }

    fn setting(&self, key: &str) -> Option<String> {
        self.local()
            .config_snapshot()
            .string(key)
            .map(|value| value.to_string())
    }

    /// gix reads such a repository's objects and index, but none of its names.
    fn uses_reftable(&self) -> bool {
        self.setting("extensions.refStorage")
            .is_some_and(|storage| storage != "files")
    }

    fn git(&self) -> Git {
        Git::of(self.shared.git_dir())
    }

    pub fn origin(&self) -> Option<String> {
        self.setting("remote.origin.url")
    }

    pub fn common_dir(&self) -> PathBuf {
        real_path(self.local().common_dir())
    }

    /// The full ID of the commit that `revision` names, if it names one.
    pub fn resolve(&self, revision: &str) -> Outcome<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        if revision.is_empty() {
            Ok(None)
        } else if self.uses_reftable() {
            self.git()
                .args([
                    "rev-parse",
                    "--verify",
                    "--quiet",
                    "--end-of-options",
                    &commit,
                ])
                .answer()
        } else {
            Ok(self
                .local()
                .rev_parse_single(commit.as_str())
                .ok()
                .map(|id| id.to_string()))
        }
    }

    /// The branch that is checked out, if one is.
    pub fn branch(&self) -> Outcome<Option<String>> {
        let name = if self.uses_reftable() {
            self.git()
                .args(["symbolic-ref", "--quiet", "HEAD"])
                .answer()?
        } else {
            self.local()
                .head_name()
                .map_err(self.failed("read HEAD"))?
                .map(|name| name.to_string())
        };
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The commit with this full ID, if the repository holds it.
    pub fn commit(&self, id: &str) -> Outcome<Option<Commit>> {
        let repository = self.local();
        match ObjectId::from_hex(id.as_bytes())
            .ok()
            .filter(|id| id.kind() == repository.object_hash())
        {
            Some(id) => Commit::open(repository, id, &self.path),
            None => Ok(None),
        }
    }

    pub fn commit_at(&self, revision: &str) -> Outcome<Option<Commit>> {
        Ok(self
            .resolve(revision)?
            .map(|id| self.commit(&id))
            .transpose()?
            .flatten())
    }

    /// The ID that a file of these bytes has here.
    pub fn blob_id(&self, bytes: &[u8]) -> Outcome<ObjectId> {
        gix::objs::compute_hash(self.local().object_hash(), ObjectKind::Blob, bytes)
            .map_err(self.failed("hash a file"))
    }

    /// What `HEAD` and the index hold at `path`.
    pub fn tracked(&self, path: &str) -> Outcome<Tracked> {
        let head = self.commit_at("HEAD")?;
        let committed = head
            .as_ref()
            .map(|head| head.entry(path))
            .transpose()?
            .flatten()
            .map(|entry| entry.id);
        let index = self
            .local()
            .index_or_empty()
            .map_err(self.failed("read the index"))?;
        let mut staged = index.entry_by_path(path.into()).map(|entry| entry.id);
        // A sparse index holds one entry for a whole folder, which is then as in `HEAD`.
        let is_collapsed =
            |(end, _): (usize, &str)| index.entry_by_path(path[..=end].into()).is_some();
        if staged.is_none() && index.is_sparse() && path.match_indices('/').any(is_collapsed) {
            staged = committed;
        }
        Ok(Tracked { committed, staged })
    }

    /// How many commits `tip` has that `base` lacks. A shallow history cannot say.
    pub fn commits_between(&self, base: &Commit, tip: &Commit) -> Option<usize> {
        let repository = self.local();
        if base.id == tip.id {
            return Some(0);
        } else if repository.is_shallow().ok()? {
            return None;
        }
        let walk = repository
            .rev_walk([tip.id])
            .with_hidden([base.id])
            .all()
            .ok()?;
        walk.map(|commit| commit.ok().map(|_| 1)).sum()
    }

    /// Whether `tip`, or a commit before it, has this blob at `path`.
    pub fn ever_held(&self, tip: &Commit, path: &str, blob: ObjectId) -> Outcome<bool> {
        for id in self
            .local()
            .rev_walk([tip.id])
            .all()
            .map_err(self.failed("walk the history"))?
            .map_while(Result::ok)
        {
            if let Some(commit) = self.commit(&id.id.to_string())?
                && commit.entry(path)?.is_some_and(|entry| entry.id == blob)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the history of the revision `tip` holds the commit `ancestor`.
    pub fn has_in_history(&self, tip: &str, ancestor: &str) -> Outcome<bool> {
        let (Some(tip), Some(ancestor)) = (self.commit_at(tip)?, self.commit(ancestor)?) else {
            return Ok(false);
        };
        self.local()
            .is_ancestor(ancestor.id, tip.id)
            .map_err(self.failed("walk the history"))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Tracked {
    pub committed: Option<ObjectId>,
    pub staged: Option<ObjectId>,
}

impl Tracked {
    pub fn anywhere(self) -> bool {
        self.committed.is_some() || self.staged.is_some()
    }
}
