//! A knowledge base as it was at the revision that `--since` names, and what is new since.

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use gix::ObjectId;
use rayon::prelude::*;

use super::review::{self, Review};
use crate::check::frozen_sources;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Commit;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{RETAINED, REVIEWS, ReviewPath};
use crate::model::run_id::RunId;
use crate::syntax::identity::Identity;
use crate::syntax::paths;

/// What today's files are compared with.
pub struct Baseline {
    /// The revision as the user wrote it.
    pub revision: String,
    /// The knowledge base at that revision.
    pub at_revision: Past,
    /// The knowledge base where `HEAD` parted from that revision. `None` if they have not parted,
    /// or have no commit in common.
    pub at_merge_base: Option<Past>,
    reviewed_runs: HashSet<RunId>,
    /// Those that the reviews themselves name.
    reviewed_commits: HashSet<ReviewedCommit>,
    further_commits: OnceLock<HashSet<ReviewedCommit>>,
}

/// One revision of one source.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ReviewedCommit {
    identity: String,
    revision: String,
}

impl ReviewedCommit {
    fn of(identity: &Identity, revision: &str) -> Self {
        Self {
            identity: identity.as_str().to_owned(),
            revision: revision.to_owned(),
        }
    }
}

/// The knowledge base at one commit, wherever in the repository it then was.
pub struct Past {
    pub commit: ObjectId,
    /// Its views read that commit.
    pub base: KnowledgeBase,
    /// Its generated reviews.
    pub reviews: BTreeMap<ReviewPath, PastReview>,
}

/// A generated review at a past commit.
pub struct PastReview {
    pub run: RunId,
    pub blob: ObjectId,
    /// `None` if it is too damaged to name its source.
    source: Option<ReviewedCommit>,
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

        // A branch that is only behind still has the reviews of the merge base, and they are not new.
        let mut reviewed_runs = HashSet::new();
        let mut reviewed_commits = HashSet::new();
        for past in at_merge_base.iter().chain([&at_revision]) {
            for review in past.reviews.values() {
                reviewed_runs.insert(review.run.clone());
                reviewed_commits.extend(review.source.clone());
            }
        }

        Ok(Self {
            revision: revision.to_owned(),
            at_revision,
            at_merge_base,
            reviewed_runs,
            reviewed_commits,
            further_commits: OnceLock::new(),
        })
    }

    /// The knowledge base at the merge base, if that differs, and at the revision.
    pub fn pasts(&self) -> impl Iterator<Item = &Past> {
        self.at_merge_base.iter().chain([&self.at_revision])
    }

    /// Whether this run had no review then, under any name.
    pub fn is_new_review(&self, run: &RunId) -> bool {
        !self.reviewed_runs.contains(run)
    }

    /// Whether no review then named this source and commit.
    pub fn is_new_commit(&self, source: &DeclaredSource) -> bool {
        let commit = ReviewedCommit::of(&source.identity, &source.revision);
        if self.reviewed_commits.contains(&commit) {
            return false;
        }

        let is_further = source.name.is_some();
        !(is_further && self.further_commits().contains(&commit))
    }

    /// Only results name the further sources. Reading them all waits until one is asked about.
    fn further_commits(&self) -> &HashSet<ReviewedCommit> {
        self.further_commits
            .get_or_init(|| self.pasts().flat_map(Past::listed_commits).collect())
    }
}

impl Past {
    fn read(today: &KnowledgeBase, commit: &Commit) -> Outcome<Self> {
        let base = base_at(today, commit)?;

        let paths = base.view().reviews()?;
        let reviews = paths
            .into_par_iter()
            .filter_map(|path| read_review(&base, path).transpose())
            .collect::<Outcome<_>>()?;

        Ok(Self {
            commit: commit.id,
            base,
            reviews,
        })
    }

    /// What the results of its reviews list under `frozen-sources`.
    fn listed_commits(&self) -> Vec<ReviewedCommit> {
        let mut commits = Vec::new();

        for review in self.reviews.values() {
            if let Ok(Some(result)) = self.base.view().read(&review.run.retained())
                && let Ok(result) = result.document()
                && let Ok(Some(sources)) = frozen_sources::read(&result)
            {
                commits.extend(
                    sources
                        .iter()
                        .map(|source| ReviewedCommit::of(&source.identity, &source.revision)),
                );
            }
        }
        commits
    }
}

/// `None` for what is no generated review, or is too damaged to name its run.
fn read_review(
    base: &KnowledgeBase,
    path: ReviewPath,
) -> Outcome<Option<(ReviewPath, PastReview)>> {
    let view = base.view();
    let file = match review::generated(&view, &path) {
        Ok(Some(file)) => file,
        Err(findings) if !findings.has(Code::LimitExceeded) => return Err(findings),
        Ok(None) | Err(_) => return Ok(None),
    };

    let Some(run) = review::run_of(&file) else {
        return Ok(None);
    };
    let Some(blob) = view.blob_id(path.as_str())? else {
        return Ok(None);
    };
    let source = Review::parse(&file)
        .ok()
        .map(|review| ReviewedCommit::of(&review.identity, &review.revision));

    Ok(Some((path, PastReview { run, blob, source })))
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
            let path = paths::below(folder, name);
            if here.exists(&path) && !there.exists(&path) {
                moved += 1;
            }
        }
    }
    Ok(moved)
}
