//! Keeps frozen commits: through `git gc`, and out of a damaged clone.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::io::git::Repository;
use crate::io::git::program::Git;
use crate::syntax::revision::is_commit_id;

/// Holds one ref for each frozen commit, named for it.
pub(super) const FROZEN_REFS: &str = "refs/aas/frozen/";

/// Whether the commit has its ref.
pub(super) fn is_kept(clone: &Path, commit: &str) -> Outcome<bool> {
    let target = Repository::open(clone)?.resolve(&format!("{FROZEN_REFS}{commit}"))?;
    Ok(target.as_deref() == Some(commit))
}

/// Gives a commit its ref. The caller holds the clone's lock.
pub(super) fn keep(clone: &Path, commit: &str) -> Outcome<()> {
    if is_kept(clone, commit)? {
        return Ok(());
    }

    let name = format!("{FROZEN_REFS}{commit}");
    let git = Git::of(clone).args(["update-ref", &name, commit]);
    git.run().map(drop)
}

/// This reads the whole clone, so it is only asked once something has failed.
pub(super) fn is_damaged(clone: &Path) -> bool {
    let fsck = Git::of(clone).args(["fsck", "--no-dangling", "--no-progress"]);
    Repository::open(clone).is_err() || fsck.run().is_err()
}

/// Unlike [`is_damaged`], this lets pass an old commit that Git merely frowns on.
pub(super) fn has_broken_history(clone: &Path) -> bool {
    let options = ["--connectivity-only", "--no-dangling", "--no-progress"];
    Git::of(clone).args(["fsck"]).args(options).run().is_err()
}

/// Copies the frozen commits of a damaged clone into a fresh one. Returns those that are lost.
pub(super) fn carry_over(damaged: &Path, fresh: &Path) -> Outcome<Vec<String>> {
    let mut lost = Vec::new();
    for commit in frozen_commits(damaged) {
        let is_there = Repository::open(fresh)?.commit(&commit)?.is_some();
        if is_there || copy_commit(damaged, fresh, &commit).is_ok() {
            keep(fresh, &commit)?;
        } else {
            lost.push(commit);
        }
    }
    Ok(lost)
}

/// Git may not open the clone at all, so the refs' names are read from its files.
fn frozen_commits(clone: &Path) -> BTreeSet<String> {
    let mut names = disk::list(&clone.join(FROZEN_REFS), "").unwrap_or_default();

    let packed = fs::read(clone.join("packed-refs")).unwrap_or_default();
    for line in String::from_utf8_lossy(&packed).lines() {
        if let Some((_, name)) = line.split_once(FROZEN_REFS) {
            names.push(name.to_owned());
        }
    }

    names.retain(|name| is_commit_id(name));
    names.into_iter().collect()
}

/// Packs what `fresh` lacks of a commit and its history, borrowing only the other's objects.
fn copy_commit(damaged: &Path, fresh: &Path, commit: &str) -> Outcome<()> {
    let list_tips = Git::of(fresh).args(["for-each-ref", "--format=^%(objectname)"]);
    let revisions = format!("{commit}\n{}\n", list_tips.run()?);

    // Git splits this variable at colons, unless the path is quoted as in C.
    let objects = damaged.join("objects").to_string_lossy().into_owned();
    let objects = format!("\"{}\"", objects.replace('\\', "\\\\").replace('"', "\\\""));

    Git::of(fresh)
        .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects)
        .args(["pack-objects", "--revs", "--quiet", "--no-reuse-object"])
        .args([fresh.join("objects/pack/pack")])
        .reading(&revisions)?
        .run()
        .map(drop)
}
