//! Talks to a remote on behalf of one clone, through the user's own `git`.

use std::fs;
use std::path::Path;

use super::salvage::FROZEN_REFS;
use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::io::git::Repository;
use crate::io::git::program::Git;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::lock::Lock;
use crate::syntax::identity::public_url;
use crate::syntax::revision::is_commit_id;

/// The remote's `HEAD`, which a plain fetch would not follow to another branch.
const REMOTE_HEAD: &str = "refs/aas/head";

/// A remote, with the lock on its clone.
pub struct Remote<'a> {
    base: &'a KnowledgeBase,
    url: &'a str,
    /// The URL without its credentials, which is all that the clone stores.
    public_url: String,
    lock: Lock,
}

impl<'a> Remote<'a> {
    pub fn lock(base: &'a KnowledgeBase, url: &'a str, lock_file: &Path) -> Outcome<Self> {
        let public_url = public_url(url);
        let guarded = format!("the clone of {public_url}");
        let lock = Lock::acquire(lock_file, &guarded, base.progress.as_ref())?;

        Ok(Self {
            base,
            url,
            public_url,
            lock,
        })
    }

    pub fn clone_to(&self, folder: &Path) -> Outcome<()> {
        self.configured(Git::within(&self.base.root), "clone")?
            .args(["--bare", "--origin=origin", "--template="])
            .args(["--", &self.public_url])
            .args([folder])
            .transfer(&self.lock, self.base.progress.as_ref())
    }

    /// Brings the clone's branches, tags and `HEAD` up to date.
    pub fn update(&self, clone: &Path) -> Outcome<()> {
        self.remove_stale_locks(clone)?;

        // As a pattern, `HEAD` may match nothing, which it does if the remote's is unborn.
        let head = format!("+HEAD*:{REMOTE_HEAD}*");
        let branches = "+refs/heads/*:refs/heads/*";
        self.fetch(clone, &[branches, "+refs/tags/*:refs/tags/*", &head])?;

        let git = Git::of(clone);
        let set_head = match Repository::open(clone)?.resolve(REMOTE_HEAD)? {
            Some(head) => git.args(["update-ref", "--no-deref", "HEAD", &head]),
            None => git.args(["symbolic-ref", "HEAD", "refs/heads/aas/unborn"]),
        };
        set_head.run().map(drop)
    }

    /// Asks for a commit or a ref that no branch or tag has brought, such as `refs/pull/7/head`.
    /// Whether the clone has it afterwards is for the caller to find out.
    pub fn fetch_revision(&self, clone: &Path, revision: &str) -> Outcome<()> {
        let repository = Repository::open(clone)?;

        if is_commit_id(revision) {
            if repository.commit(revision)?.is_none() {
                // A server may decline, and then the commit is simply missing.
                let commit = revision.to_ascii_lowercase();
                let _ = self.fetch(clone, &[&format!("+{commit}:{FROZEN_REFS}{commit}")]);
            }
            return Ok(());
        }

        let name = revision.split(['~', '^']).next().unwrap_or(revision);
        for known in ["refs/heads", "refs/tags"] {
            if repository.resolve(&format!("{known}/{name}"))?.is_some() {
                return Ok(());
            }
        }
        match other_ref(name) {
            // As a pattern, a ref that the remote lacks is pruned, and is no error.
            Some(name) => self.fetch(clone, &[&format!("+{name}*:{name}*")]),
            None => Ok(()),
        }
    }

    /// No Git is alive in the clone while the lock is held, so a killed one left these.
    fn remove_stale_locks(&self, clone: &Path) -> Outcome<()> {
        for path in disk::walk(clone, "", |path| path != "objects")? {
            if path.ends_with(".lock") {
                fs::remove_file(clone.join(path)).map_err(|error| {
                    disk::failure("remove a stale lock", self.base.name(clone), &error)
                })?;
            }
        }
        Ok(())
    }

    fn fetch(&self, clone: &Path, refspecs: &[&str]) -> Outcome<()> {
        self.configured(Git::of(clone), "fetch")?
            .args(["--prune", "--no-write-fetch-head", "--", &self.public_url])
            .args(refspecs)
            .transfer(&self.lock, self.base.progress.as_ref())
    }

    /// `git <verb>`, set up to reach the remote and never to prompt.
    fn configured(&self, mut git: Git, verb: &str) -> Outcome<Git> {
        // Collecting garbage could drop a commit that an older run froze without a ref.
        git = git.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"]);

        if self.url != self.public_url {
            git = git.args(["-c", &self.credentials_setting()?]);
        }
        if !self.has_own_ssh()? {
            git = git.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
        }

        let verbosity = if self.base.progress.is_watched() {
            "--progress"
        } else {
            "--quiet"
        };
        Ok(git.args([verb, verbosity]))
    }

    /// Git stores the URL that it is given, and not the one that it rewrites that to. It rewrites
    /// only once, so the user's own rules are applied first.
    fn credentials_setting(&self) -> Outcome<String> {
        let rewritten = Git::within(&self.base.root)
            .args(["ls-remote", "--get-url", "--", self.url])
            .run()?;
        let rewritten = rewritten.replace('=', "%3D");
        Ok(format!("url.{rewritten}.insteadOf={}", self.public_url))
    }

    fn has_own_ssh(&self) -> Outcome<bool> {
        let is_set = |variable| std::env::var_os(variable).is_some();
        if is_set("GIT_SSH") || is_set("GIT_SSH_COMMAND") {
            return Ok(true);
        }

        let setting = Git::within(&self.base.root).args(["config", "core.sshCommand"]);
        Ok(setting.answer()?.is_some())
    }
}

/// The whole name of a ref that is neither a branch, a tag nor one of ours. As in Git, the leading
/// `refs/` may be left out.
fn other_ref(name: &str) -> Option<String> {
    let (namespace, rest) = name.strip_prefix("refs/").unwrap_or(name).split_once('/')?;
    let whole = format!("refs/{namespace}/{rest}");

    let is_valid = gix::validate::reference::name(whole.as_str().into()).is_ok();
    (is_valid && !matches!(namespace, "heads" | "tags" | "aas")).then_some(whole)
}
