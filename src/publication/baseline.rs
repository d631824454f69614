//! A knowledge base as it was at the revision that `--since` names, and what is new since.

use gix::ObjectId;

use super::ledger::Ledger;
use super::withdrawal::Withdrawal;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Commit;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{RETAINED, REVIEWS, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;

/// What today's files are compared with.
pub struct Baseline {
    /// The revision as the user wrote it.
    pub revision: String,
    /// The knowledge base at that revision.
    pub at_revision: Past,
    /// The knowledge base where `HEAD` parted from that revision. `None` if they have not parted,
    /// or have no commit in common.
    pub at_merge_base: Option<Past>,
}

/// The knowledge base at one commit, wherever in the repository it then was.
pub struct Past {
    pub commit: ObjectId,
    pub ledger: Ledger,
}

impl Baseline {
    /// Fails if `revision` names no commit of the repository around `base`.
    pub fn open(base: &KnowledgeBase, revision: &str) -> Outcome<Self> {
        let repository = base.required_repository("`--since`")?;
        let Some(commit) = repository.commit_at(revision)? else {
            let finding = Finding::new(
                Code::Usage,
                format!("`--since` {} names no commit", quote_for_message(revision)),
                "name one that this clone has; a shallow clone may need more history",
            );
            return Err(finding.into());
        };

        let at_revision = Past::read(base, &commit)?;
        let at_merge_base = match repository.merge_base_with_head(&commit)? {
            Some(merge_base) if merge_base.id != commit.id => Some(Past::read(base, &merge_base)?),
            _ => None,
        };

        Ok(Self {
            revision: revision.to_owned(),
            at_revision,
            at_merge_base,
        })
    }

    /// The knowledge base at the merge base, if that differs, and at the revision. A branch
    /// that is only behind still has what the merge base had, and that is not new.
    pub fn pasts(&self) -> impl Iterator<Item = &Past> {
        self.at_merge_base.iter().chain([&self.at_revision])
    }

    /// Whether this run had no review then, under any name.
    pub fn is_new_review(&self, run: &RunId) -> bool {
        self.pasts()
            .all(|past| past.ledger.reviews_of(run).unwrap_or_default().is_empty())
    }

    /// Whether no review then rested on this source and commit.
    pub fn is_new_commit(&self, source: &DeclaredSource) -> bool {
        !self.pasts().any(|past| past.ledger.has_commit(source))
    }

    /// Whether what `today` has at `path`, a file or nothing, is not what was there then.
    pub fn has_changed(&self, today: &KnowledgeBase, path: &BasePath) -> Outcome<bool> {
        let blob = today.view().blob_id(path)?;
        let was_so = |past: &Past| {
            past.ledger
                .base
                .view()
                .blob_id(path)
                .is_ok_and(|old| old == blob)
        };
        Ok(!self.pasts().any(was_so))
    }

    /// The withdrawal that took away the review which `run` had at `path` then: its own, or that of a
    /// run that has replaced it since.
    pub fn withdrawal_from(
        &self,
        today: &Ledger,
        path: &ReviewPath,
        run: &RunId,
    ) -> Outcome<Option<Withdrawal>> {
        if let Some(own) = today.withdrawal(run)? {
            return Ok(Some(own));
        }

        let then = self.at_revision.ledger.base.view();
        let mut all = today.withdrawals_from(path)?.iter();
        Ok(all
            .rfind(|later| !then.exists(&later.run.withdrawal()))
            .cloned())
    }
}

impl Past {
    fn read(today: &KnowledgeBase, commit: &Commit) -> Outcome<Self> {
        let ledger = Ledger::of(&base_at(today, commit)?);
        ledger.reviews()?;
        Ok(Self {
            commit: commit.id,
            ledger,
        })
    }

    /// The bytes of the generated review at `path`, if it has one there.
    pub fn blob_of_review(&self, path: &ReviewPath) -> Outcome<Option<ObjectId>> {
        if !self.ledger.reviews()?.contains_key(path) {
            return Ok(None);
        }
        self.ledger.base.view().blob_id(path)
    }
}

/// The knowledge base where it was at `commit`. If nothing was published at today's root, that is
/// the root from which the most publications have since moved here.
pub fn base_at(today: &KnowledgeBase, commit: &Commit) -> Outcome<KnowledgeBase> {
    let then = today.at_commit(commit)?;
    let Some(snapshot) = then.snapshot() else {
        return Ok(then);
    };
    if !then.view().list(RETAINED)?.is_empty() {
        return Ok(then);
    }

    let mut origin = None;
    let mut most_moved = 0;
    for root in snapshot.folders_holding("kb")? {
        let candidate = then.rooted_at(&root);
        let moved = count_moved(&candidate, today)?;

        if moved > most_moved {
            most_moved = moved;
            origin = Some(candidate);
        }
    }
    Ok(origin.unwrap_or(then))
}

/// How many reviews and retained folders of `candidate` have left it, and are in `today`.
fn count_moved(candidate: &KnowledgeBase, today: &KnowledgeBase) -> Outcome<usize> {
    let left_behind = today.rooted_at(&candidate.tracked_as(""));
    let there = left_behind.view();
    let here = today.view();

    let mut moved = 0;
    for folder in [REVIEWS, RETAINED] {
        for name in candidate.view().list(folder)?.iter() {
            let path = folder.join(name);
            if here.exists(&path) && !there.exists(&path) {
                moved += 1;
            }
        }
    }
    Ok(moved)
}
