//! Every version of every review in the history of the revision.

use std::collections::{HashMap, HashSet};

use gix::ObjectId;

use super::comparison::Comparison;
use crate::diagnostic::finding::Outcome;
use crate::io::git::{Commit, Kind, TreeEntry};
use crate::model::file::File;
use crate::model::layout::REVIEWS;
use crate::model::run_id::RunId;
use crate::publication;
use crate::publication::baseline::{self, Past};

/// Finding them walks the whole history, so that waits for the rare case that needs it.
pub struct ReviewHistory<'a> {
    past: &'a Past,
    by_run: Option<HashMap<RunId, Vec<ObjectId>>>,
    is_whole: bool,
}

impl<'a> ReviewHistory<'a> {
    pub fn of(comparison: &Comparison<'a>) -> Self {
        Self {
            past: &comparison.baseline.at_revision,
            by_run: None,
            is_whole: false,
        }
    }

    /// The blobs that were ever committed as a review of `run`, under any name.
    pub fn committed_for(&mut self, run: &RunId) -> Outcome<Vec<ObjectId>> {
        if self.by_run.is_none() {
            self.by_run = Some(self.walk()?);
        }

        let blobs = self.by_run.as_ref().and_then(|by_run| by_run.get(run));
        Ok(blobs.cloned().unwrap_or_default())
    }

    /// Whether the walk saw everything, which in a shallow or partial clone it does not.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    fn walk(&mut self) -> Outcome<HashMap<RunId, Vec<ObjectId>>> {
        let repository = self.past.ledger.base.required_repository("`--since`")?;
        let mut folders = ReviewFolders::of(self.past);
        self.is_whole = !repository.is_shallow();

        let mut by_run: HashMap<RunId, Vec<ObjectId>> = HashMap::new();
        let mut seen = HashSet::new();
        for id in repository.history_of(self.past.commit)? {
            let Some(commit) = repository.commit(&id.to_string())? else {
                continue;
            };
            let Some(reviews) = folders.in_commit(&commit)? else {
                continue;
            };
            if !seen.insert(reviews.id) {
                continue;
            }

            for entry in commit.children(&reviews)?.iter() {
                if entry.kind != Kind::File || !seen.insert(entry.id) {
                    continue;
                }
                let Ok(bytes) = commit.read(entry, &entry.name) else {
                    self.is_whole = false;
                    continue;
                };
                if let Some(run) = publication::run_of(&File::new("", bytes)) {
                    by_run.entry(run).or_default().push(entry.id);
                }
            }
        }
        Ok(by_run)
    }
}

/// Where the reviews have been, for a walk from the latest commit back.
struct ReviewFolders<'a> {
    past: &'a Past,
    known: Vec<String>,
    /// Whether the last commit that was asked about had one of them.
    last_had_one: bool,
}

impl<'a> ReviewFolders<'a> {
    fn of(past: &'a Past) -> Self {
        Self {
            past,
            known: vec![past.ledger.base.tracked_as(REVIEWS)],
            last_had_one: true,
        }
    }

    /// Looking for a move reads a whole commit, so it is done only where the folder disappears.
    fn in_commit(&mut self, commit: &Commit) -> Outcome<Option<TreeEntry>> {
        let mut folder = self.known_in(commit)?;
        if folder.is_none() && self.last_had_one {
            let path = baseline::base_at(&self.past.ledger.base, commit)?.tracked_as(REVIEWS);
            if !self.known.contains(&path) {
                folder = commit.entry(&path)?;
                self.known.push(path);
            }
        }

        self.last_had_one = folder.is_some();
        Ok(folder)
    }

    fn known_in(&self, commit: &Commit) -> Outcome<Option<TreeEntry>> {
        for path in &self.known {
            if let Some(folder) = commit.entry(path)? {
                return Ok(Some(folder));
            }
        }
        Ok(None)
    }
}
