//! What `HEAD`, the other branches and a merge in progress hold.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use gix::ObjectId;
use gix::index::entry::Stage;

use super::commit::Commit;
use super::repository::Repository;
use crate::diagnostic::finding::Outcome;
use crate::model::digest::Digest;

/// The prefixes of local and of remote-tracking branches.
const BRANCH_PREFIXES: [&str; 2] = ["refs/heads/", "refs/remotes/"];

/// How far back a damaged file's intact version is sought. A formatter can damage every file of a
/// large knowledge base at once, and each gets its own search.
const COMMITS_SEARCHED: usize = 200;

/// A local or remote-tracking branch.
pub struct Branch {
    /// As a person writes it: `main`, or `origin/main`.
    pub name: String,
    /// The full ID of its last commit.
    pub tip: String,
}

impl Repository {
    /// The object that `HEAD` has at `path`. `HEAD` and its folders are read once, so asking for
    /// every run of a knowledge base costs little more than asking for one.
    pub fn committed(&self, path: &str) -> Outcome<Option<ObjectId>> {
        let mut head = self.head.lock().unwrap_or_else(PoisonError::into_inner);
        if head.is_none() {
            *head = self.commit_at("HEAD")?;
        }

        match head.as_ref() {
            Some(head) => Ok(head.entry(path)?.map(|entry| entry.id)),
            None => Ok(None),
        }
    }

    /// The local branches, and then the remote-tracking ones.
    pub fn branches(&self) -> Outcome<Vec<Branch>> {
        let mut branches = Vec::new();
        for prefix in BRANCH_PREFIXES {
            if self.uses_reftable() {
                branches.extend(self.branches_from_git(prefix)?);
            } else {
                branches.extend(self.branches_from_files(prefix)?);
            }
        }
        Ok(branches)
    }

    fn branches_from_files(&self, prefix: &str) -> Outcome<Vec<Branch>> {
        let repository = self.local();
        let references = repository.references();
        let references = references.map_err(self.failed("list the branches"))?;
        let references = references.prefixed(prefix);
        let references = references.map_err(self.failed("list the branches"))?;

        // A broken reference holds nothing, and a symbolic one only repeats another.
        let branches = references.flatten().filter_map(|reference| {
            Some(Branch {
                name: reference.name().shorten().to_string(),
                tip: reference.try_id()?.to_string(),
            })
        });
        Ok(branches.collect())
    }

    fn branches_from_git(&self, prefix: &str) -> Outcome<Vec<Branch>> {
        let format = "--format=%(objectname) %(refname:short)";
        let listing = self.git().args(["for-each-ref", format, prefix]).run()?;

        let lines = listing.lines().filter_map(|line| line.split_once(' '));
        let branches = lines.map(|(tip, name)| Branch {
            name: name.to_owned(),
            tip: tip.to_owned(),
        });
        Ok(branches.collect())
    }

    /// Whether `tip`, or a commit before it, has this blob at `path`.
    pub fn ever_held(&self, tip: &Commit, path: &str, blob: ObjectId) -> Outcome<bool> {
        let repository = self.local();
        let walk = repository.rev_walk([tip.id]).all();
        let walk = walk.map_err(self.failed("walk the history"))?;

        for step in walk.map_while(Result::ok) {
            if let Some(commit) = self.commit(&step.id.to_string())?
                && commit.entry(path)?.is_some_and(|entry| entry.id == blob)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The latest of the recent commits in which `path` has this digest.
    pub fn last_commit_with(&self, path: &str, digest: Digest) -> Outcome<Option<Commit>> {
        let Some(head) = self.commit_at("HEAD")? else {
            return Ok(None);
        };
        let repository = self.local();
        let walk = repository.rev_walk([head.id]).all();
        let walk = walk.map_err(self.failed("walk the history"))?;

        let mut seen = BTreeSet::new();
        for step in walk.map_while(Result::ok).take(COMMITS_SEARCHED) {
            if let Some(commit) = self.commit(&step.id.to_string())?
                && let Some(entry) = commit.entry(path)?
                && seen.insert(entry.id)
                && Digest::of(commit.read(&entry, path)?) == digest
            {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    /// The paths whose conflict a merge or a rebase has left to a person.
    pub fn unmerged_paths(&self) -> Outcome<BTreeSet<String>> {
        let index = self.index()?;

        let entries = index.entries().iter();
        let unmerged = entries.filter(|entry| entry.stage() != Stage::Unconflicted);
        Ok(unmerged
            .map(|entry| entry.path(&index).to_string())
            .collect())
    }
}
