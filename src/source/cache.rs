//! Bare clones of sources that were given as URLs. All worktrees share them, and Git ignores them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::clipped;
use crate::io::disk;
use crate::io::git::Repository;
use crate::io::git::program::Git;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::lock::Lock;
use crate::io::store::Store;
use crate::model::digest::Digest;
use crate::model::layout::SOURCES;
use crate::model::run_id::slug_of;
use crate::syntax::identity::{Identity, public_url};
use crate::syntax::paths;
use crate::syntax::revision::is_commit_id;

/// The remote's `HEAD`, which a plain fetch would not follow to another branch.
const REMOTE_HEAD: &str = "refs/aas/head";

/// Where the clone of `url` is, or would be.
pub fn location(base: &KnowledgeBase, url: &str) -> Outcome<PathBuf> {
    let identity = Identity::new(&public_url(url));
    let name = slug_of(&clipped(paths::file_name(identity.key()), 40))
        .unwrap_or_else(|| "source".to_owned());
    Ok(base
        .home()?
        .root
        .join(SOURCES)
        .join(format!("{name}-{}.git", Digest::of(identity.key()).short())))
}

/// Clones `url`, or brings its clone up to date. `wanted` is asked for by ID if no branch or tag brought it.
///
/// This holds a lock on the one clone only, so that a slow remote keeps no other command waiting.
pub fn fetch(base: &KnowledgeBase, url: &str, wanted: Option<&str>) -> Outcome<Repository> {
    let (home, clone) = (base.home()?, location(base, url)?);
    if !home.root.join(SOURCES).join(".gitignore").exists() {
        Store::lock(base)?.ignore(&home.root, SOURCES)?;
    }
    let public_url = public_url(url);
    let lock = Lock::acquire(
        &clone.with_extension("lock"),
        &format!("the clone of {public_url}"),
        base.progress.as_ref(),
    )?;
    let remote = Remote {
        base,
        url,
        public_url: &public_url,
        lock,
    };
    if clone.exists() {
        remote.update(&clone)?
    } else {
        remote.clone_to(&clone)?
    }
    if let Some(commit) = wanted.filter(|wanted| is_commit_id(wanted))
        && Repository::open(&clone)?.commit(commit)?.is_none()
    {
        // A server may decline; the caller then finds that the commit is missing, and says so.
        let _ = remote.fetch(&clone, &[&format!("+{commit}:refs/aas/frozen/{commit}")]);
    }
    Repository::open(&clone)
}

struct Remote<'a> {
    base: &'a KnowledgeBase,
    url: &'a str,
    public_url: &'a str,
    lock: Lock,
}

impl Remote<'_> {
    /// Clones under another name first, so that an interrupted clone is never taken for a whole one.
    fn clone_to(&self, clone: &Path) -> Outcome<()> {
        let partial = clone.with_extension("partial");
        let failed = |error| disk::failure("make the clone", self.base.name(clone), &error);
        if partial.exists() {
            fs::remove_dir_all(&partial).map_err(failed)?;
        }
        let git = self.transfer(Git::within(&self.base.root), "clone")?;
        let git = git
            .args([
                "--bare",
                "--origin=origin",
                "--template=",
                "--",
                self.public_url,
            ])
            .args([&partial]);
        git.transfer(&self.lock, self.base.progress.as_ref())?;
        fs::rename(&partial, clone).map_err(failed)
    }

    fn update(&self, clone: &Path) -> Outcome<()> {
        // No Git is alive in here while the lock is held, so a killed one left these.
        for stale in disk::walk(clone, "", |path| path != "objects")?
            .iter()
            .filter(|path| path.ends_with(".lock"))
        {
            fs::remove_file(clone.join(stale)).map_err(|error| {
                disk::failure("remove a stale lock", self.base.name(clone), &error)
            })?;
        }
        // As a pattern, `HEAD` may match nothing, which it does if the remote's is unborn.
        self.fetch(
            clone,
            &[
                "+refs/heads/*:refs/heads/*",
                "+refs/tags/*:refs/tags/*",
                &format!("+HEAD*:{REMOTE_HEAD}*"),
            ],
        )?;
        match Repository::open(clone)?.resolve(REMOTE_HEAD)? {
            Some(head) => Git::of(clone).args(["update-ref", "--no-deref", "HEAD", &head]),
            None => Git::of(clone).args(["symbolic-ref", "HEAD", "refs/heads/aas/unborn"]),
        }
        .run()
        .map(drop)
    }

    fn fetch(&self, clone: &Path, refspecs: &[&str]) -> Outcome<()> {
        let git = self.transfer(Git::of(clone), "fetch")?.args([
            "--prune",
            "--no-write-fetch-head",
            "--",
            self.public_url,
        ]);
        git.args(refspecs)
            .transfer(&self.lock, self.base.progress.as_ref())
    }

    fn transfer(&self, mut git: Git, verb: &str) -> Outcome<Git> {
        // Collecting garbage could drop a frozen commit that the remote has since rewritten away.
        git = git.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"]);
        if self.url != self.public_url {
            // Git stores the URL that it is given, and not the one that it rewrites that to. It rewrites only once,
            // so the user's own rules are applied first.
            let real = Git::within(&self.base.root)
                .args(["ls-remote", "--get-url", "--", self.url])
                .run()?;
            git = git.args([
                "-c",
                &format!(
                    "url.{}.insteadOf={}",
                    real.replace('=', "%3D"),
                    self.public_url
                ),
            ]);
        }
        let has_own_ssh = ["GIT_SSH", "GIT_SSH_COMMAND"]
            .iter()
            .any(|variable| std::env::var_os(variable).is_some())
            || Git::within(&self.base.root)
                .args(["config", "core.sshCommand"])
                .answer()?
                .is_some();
        if !has_own_ssh {
            git = git.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
        }
        Ok(git.args([
            verb,
            if self.base.progress.is_watched() {
                "--progress"
            } else {
                "--quiet"
            },
        ]))
    }
}
