//! Opening a repository, and finding its commits by name.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use gix::ObjectId;
use gix::objs::Kind as ObjectKind;
use gix::open::{Options, Permissions, permissions};
use gix::sec::{Permission, Trust};

use super::commit::Commit;
use super::failure::failure;
use super::program::Git;
use crate::diagnostic::finding::{Findings, Outcome};

/// A repository that any number of threads may read.
#[derive(Clone)]
pub struct Repository {
    shared: gix::ThreadSafeRepository,
    /// Where it was opened: its top, or its Git folder.
    pub path: PathBuf,
    /// `HEAD` as it was first read, with the folders that have been read of it.
    pub(super) head: Arc<Mutex<Option<Commit>>>,
    /// The index as it was first read.
    pub(super) first_index: OnceLock<Outcome<gix::worktree::Index>>,
}

/// Whose configuration a repository is read with, beside its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Configuration {
    Nobody,
    /// For ignore rules and line endings, which decide what counts as uncommitted.
    User,
}

pub(super) fn open(path: &Path, configuration: Configuration) -> Outcome<gix::Repository> {
    let mut permissions = Permissions::isolated();
    if configuration == Configuration::User {
        permissions.config = permissions::Config {
            env: false,
            ..permissions::Config::all()
        };
        permissions.env.home = Permission::Allow;
        permissions.env.xdg_config_home = Permission::Allow;
    }

    // The index's checksum costs more than all else that `prepare` does in a large knowledge base,
    // and Git skips it too.
    Options::isolated()
        .permissions(permissions)
        .with_trust(Trust::Full)
        .config_overrides(["core.useReplaceRefs=false", "index.skipHash=true"])
        .open(path)
        .map_err(|error| failure(path, "open the repository", &error))
}

/// `path` without its symlinks, or as it is if it does not exist.
pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Repository {
    /// Opens the repository whose top or Git folder is `path`. Folders above it are not tried.
    pub fn open(path: &Path) -> Outcome<Self> {
        Ok(Self {
            shared: open(path, Configuration::Nobody)?.into_sync(),
            path: path.to_owned(),
            head: Arc::default(),
            first_index: OnceLock::new(),
        })
    }

    /// A handle for this thread.
    pub(super) fn local(&self) -> gix::Repository {
        let mut repository = self.shared.to_thread_local();
        repository.objects.ignore_replacements = true;
        repository
    }

    /// Turns an error into a finding. `doing` completes "cannot …".
    pub(super) fn failed<E: Error>(&self, doing: &'static str) -> impl Fn(E) -> Findings {
        move |error| failure(&self.path, doing, &error)
    }

    fn setting(&self, key: &str) -> Option<String> {
        let value = self.local().config_snapshot().string(key)?.to_string();
        Some(value)
    }

    /// gix reads such a repository's objects and index, but none of its names.
    pub(super) fn uses_reftable(&self) -> bool {
        self.setting("extensions.refStorage")
            .is_some_and(|storage| storage != "files")
    }

    pub(super) fn git(&self) -> Git {
        Git::of(self.shared.git_dir())
    }

    /// The URL of the remote `origin`, as it is configured.
    pub fn origin(&self) -> Option<String> {
        self.setting("remote.origin.url")
    }

    /// The Git folder that all worktrees share.
    pub fn common_dir(&self) -> PathBuf {
        real_path(self.local().common_dir())
    }

    /// The full ID of the commit that `revision` names, if it names one.
    pub fn resolve(&self, revision: &str) -> Outcome<Option<String>> {
        if revision.is_empty() {
            return Ok(None);
        }

        let commit = format!("{revision}^{{commit}}");
        if self.uses_reftable() {
            let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
            return self.git().args(arguments).args([commit]).answer();
        }

        let repository = self.local();
        let id = repository.rev_parse_single(commit.as_str()).ok();
        Ok(id.map(|id| id.to_string()))
    }

    /// The branch that is checked out, if one is.
    pub fn branch(&self) -> Outcome<Option<String>> {
        let head = if self.uses_reftable() {
            self.git()
                .args(["symbolic-ref", "--quiet", "HEAD"])
                .answer()?
        } else {
            let name = self.local().head_name().map_err(self.failed("read HEAD"))?;
            name.map(|name| name.to_string())
        };

        let Some(head) = head else {
            return Ok(None);
        };
        Ok(head.strip_prefix("refs/heads/").map(str::to_owned))
    }

    /// The commit with this full ID, if the repository holds it.
    pub fn commit(&self, id: &str) -> Outcome<Option<Commit>> {
        let repository = self.local();

        match ObjectId::from_hex(id.as_bytes()) {
            Ok(id) if id.kind() == repository.object_hash() => {
                Commit::open(repository, id, &self.path)
            }
            _ => Ok(None),
        }
    }

    /// The commit that `revision` names, if it names one.
    pub fn commit_at(&self, revision: &str) -> Outcome<Option<Commit>> {
        match self.resolve(revision)? {
            Some(id) => self.commit(&id),
            None => Ok(None),
        }
    }

    /// The ID that a file of these bytes has here.
    pub fn blob_id(&self, bytes: &[u8]) -> Outcome<ObjectId> {
        gix::objs::compute_hash(self.local().object_hash(), ObjectKind::Blob, bytes)
            .map_err(self.failed("hash a file"))
    }
}
