//! One bare clone for each source that was given as a URL.

use std::fs;
use std::path::{Path, PathBuf};

use super::remote::Remote;
use super::{folder, salvage};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{clipped, quote_for_message, shell_word};
use crate::io::disk;
use crate::io::git::{Kind, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::lock::Lock;
use crate::model::digest::Digest;
use crate::model::run_id::slug_of;
use crate::syntax::identity::{Identity, public_url};
use crate::syntax::paths;

/// Where the clone of `url` is, or would be.
pub fn location(base: &KnowledgeBase, url: &str) -> Outcome<PathBuf> {
    let identity = Identity::new(&public_url(url));
    let last_segment = clipped(paths::file_name(identity.key()), 40);
    let name = slug_of(&last_segment).unwrap_or_else(|| "source".to_owned());
    let digest = Digest::of(identity.key()).short();

    Ok(folder::path(base)?.join(format!("{name}-{digest}.git")))
}

/// Refuses a clone that came with a commit. Whoever made that chose its objects, and the settings
/// under which `git` would run in it.
pub fn refuse_tracked(base: &KnowledgeBase, clone: &Path) -> Outcome<()> {
    let Some(repository) = base.repository()? else {
        return Ok(());
    };
    // A symbolic link on the way may lead to a tracked folder of any name.
    let Ok(real_path) = clone.canonicalize() else {
        return Ok(());
    };
    let Ok(from_top) = real_path.strip_prefix(base.top()) else {
        return Ok(());
    };
    if !repository.tracks(&from_top.to_string_lossy())? {
        return Ok(());
    }

    let name = base.name(&real_path);
    let message = format!(
        "Git tracks the clone {}, so it may be anybody's work, and is not used",
        quote_for_message(&name)
    );
    let help = format!(
        "if it is your own, keep it out of Git: git rm -r --cached {}",
        shell_word(&name)
    );
    Err(Finding::new(Code::SourceUnreachable, message, help).into())
}

/// Clones `url`, or brings its clone up to date. `wanted` is a commit or any ref of the remote. It
/// is asked for by itself if no branch or tag brings it, and is kept from then on.
pub fn fetch(base: &KnowledgeBase, url: &str, wanted: Option<&str>) -> Outcome<Repository> {
    let clone = CachedClone::lock(base, url)?;
    clone.fetch(wanted)?;
    Repository::open(&clone.path)
}

/// Like [`fetch`], and also gives the commit that `revision` names, if it names one. A run will
/// rest on that commit, so a clone that cannot give all of its files is made again.
pub fn fetch_to_freeze(
    base: &KnowledgeBase,
    url: &str,
    revision: &str,
) -> Outcome<(Repository, Option<String>)> {
    let clone = CachedClone::lock(base, url)?;
    let is_new = !clone.path.exists();

    let mut commit = clone.fetch(Some(revision))?;
    if !is_new && clone.is_too_damaged_for(commit.as_deref()) {
        clone.make_again()?;
        commit = clone.obtain(Some(revision))?;
    }
    Ok((Repository::open(&clone.path)?, commit))
}

/// Gives a commit of a clone a ref there, so that no `git gc` drops it.
pub fn keep(base: &KnowledgeBase, clone: &Path, commit: &str) -> Outcome<()> {
    if salvage::is_kept(clone, commit)? {
        return Ok(());
    }

    let _lock = Lock::acquire(&lock_file(clone), "a clone", base.progress.as_ref())?;
    salvage::keep(clone, commit)
}

fn lock_file(clone: &Path) -> PathBuf {
    clone.with_extension("lock")
}

/// A clone with its own lock held, so that a slow remote keeps no other command waiting.
struct CachedClone<'a> {
    base: &'a KnowledgeBase,
    path: PathBuf,
    remote: Remote<'a>,
}

impl<'a> CachedClone<'a> {
    fn lock(base: &'a KnowledgeBase, url: &'a str) -> Outcome<Self> {
        folder::create(base)?;

        let path = location(base, url)?;
        refuse_tracked(base, &path)?;

        let remote = Remote::lock(base, url, &lock_file(&path))?;
        Ok(Self { base, path, remote })
    }

    /// Returns the commit that `wanted` names.
    fn fetch(&self, wanted: Option<&str>) -> Outcome<Option<String>> {
        if !self.path.exists() {
            self.rename(&self.clone_beside()?, &self.path)?;
            return self.obtain(wanted);
        }

        let updated = self.remote.update(&self.path);
        match updated.and_then(|()| self.obtain(wanted)) {
            Err(_) if salvage::is_damaged(&self.path) => {
                self.make_again()?;
                self.obtain(wanted)
            }
            outcome => outcome,
        }
    }

    fn obtain(&self, wanted: Option<&str>) -> Outcome<Option<String>> {
        let Some(wanted) = wanted else {
            return Ok(None);
        };
        self.remote.fetch_revision(&self.path, wanted)?;

        let Some(commit) = Repository::open(&self.path)?.commit_at(wanted)? else {
            return Ok(None);
        };
        let commit = commit.id.to_string();
        salvage::keep(&self.path, &commit)?;
        Ok(Some(commit))
    }

    /// `commit` is `None` if the revision named none, which is more often a slip than damage.
    fn is_too_damaged_for(&self, commit: Option<&str>) -> bool {
        match commit {
            Some(commit) => !self.has_files_of(commit) && salvage::is_damaged(&self.path),
            None => salvage::has_broken_history(&self.path),
        }
    }

    /// Each object is hashed as it is read, so this also finds one that was altered.
    fn has_files_of(&self, commit: &str) -> bool {
        let read_all = || -> Outcome<bool> {
            let Some(commit) = Repository::open(&self.path)?.commit(commit)? else {
                return Ok(false);
            };
            let files = commit.files("", |_| true)?;

            let files = files.iter().filter(|file| file.kind == Kind::File);
            let mut failures = files.filter_map(|file| commit.read(file, &file.name).err());
            Ok(failures.all(|failure| failure.has(Code::LimitExceeded)))
        };
        read_all().unwrap_or(false)
    }

    /// Clones under another name, so that an interrupted clone is never taken for a whole one.
    fn clone_beside(&self) -> Outcome<PathBuf> {
        let partial = self.path.with_extension("partial");
        if partial.exists() {
            fs::remove_dir_all(&partial).map_err(|error| {
                disk::failure(
                    "remove an unfinished clone",
                    self.base.name(&partial),
                    &error,
                )
            })?;
        }

        self.remote.clone_to(&partial)?;
        Ok(partial)
    }

    /// The damaged clone stays in place until its successor is whole, and is never deleted.
    fn make_again(&self) -> Outcome<()> {
        let fresh = self.clone_beside()?;
        let lost = salvage::carry_over(&self.path, &fresh)?;

        let aside = (1..)
            .map(|number| self.path.with_extension(format!("damaged-{number}")))
            .find(|path| !path.exists())
            .unwrap_or_default();
        self.rename(&self.path, &aside)?;
        self.rename(&fresh, &self.path)?;

        let progress = &self.base.progress;
        let aside = self.base.name(&aside);
        progress.say(&format!(
            "made a damaged clone again, and set the old one aside as {aside}"
        ));
        for commit in lost {
            progress.say(&format!("the frozen commit {commit} could not be saved"));
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> Outcome<()> {
        fs::rename(from, to)
            .map_err(|error| disk::failure("make the clone", self.base.name(&self.path), &error))
    }
}
