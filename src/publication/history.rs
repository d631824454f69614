//! Every version of every review in the history of a commit, wherever the knowledge base then was.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use gix::ObjectId;

use super::baseline::{Past, base_at};
use super::generated::run_of;
use crate::diagnostic::finding::Outcome;
use crate::io::git::{Commit, Kind, TreeEntry};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::file::File;
use crate::model::layout::REVIEWS;
use crate::model::run_id::RunId;

/// The blobs that were ever committed as a review of each run, under any name.
pub struct ReviewHistory {
    pub by_run: HashMap<RunId, Vec<ObjectId>>,
    /// Whether the walk saw everything, which in a shallow or partial clone it does not.
    pub is_whole: bool,
}

impl ReviewHistory {
    pub fn of(past: &Past) -> Outcome<Self> {
        let base = &past.ledger.base;
        let mut history = Self {
            by_run: HashMap::new(),
            is_whole: !base.required_repository("`--since`")?.is_shallow(),
        };

        let mut seen = HashSet::new();
        each_reviews_folder(base, past.commit, |commit, entries| {
            for entry in entries {
                if entry.kind != Kind::File || !seen.insert(entry.id) {
                    continue;
                }
                let Ok(bytes) = commit.read(entry, &entry.name) else {
                    history.is_whole = false;
                    continue;
                };
                if let Some(run) = run_of(&File::new("", bytes)) {
                    history.by_run.entry(run).or_default().push(entry.id);
                }
            }
            ControlFlow::Continue(())
        })?;
        Ok(history)
    }
}

/// Gives `visit` each version of the reviews' folder once, from `tip` back.
pub fn each_reviews_folder(
    base: &KnowledgeBase,
    tip: ObjectId,
    mut visit: impl FnMut(&Commit, &[TreeEntry]) -> ControlFlow<()>,
) -> Outcome<()> {
    let repository = base.required_repository("reading the history")?;
    let mut places = vec![base.tracked_as(REVIEWS)];
    let mut last_had_one = true;
    let mut seen = HashSet::new();

    for id in repository.history_of(tip)? {
        let Some(commit) = repository.commit(&id.to_string())? else {
            continue;
        };

        let mut found = places.iter().filter_map(|it| commit.entry(it).transpose());
        let mut folder = found.next().transpose()?;
        // Looking for a move reads a whole commit, so it is done only where the folder disappears.
        if folder.is_none() && last_had_one {
            let place = base_at(base, &commit)?.tracked_as(REVIEWS);
            if !places.contains(&place) {
                folder = commit.entry(&place)?;
                places.push(place);
            }
        }
        last_had_one = folder.is_some();

        if let Some(folder) = folder
            && seen.insert(folder.id)
            && visit(&commit, &commit.children(&folder)?).is_break()
        {
            break;
        }
    }
    Ok(())
}
