//! How the publications of a knowledge base stand to each other: which run is current, superseded or
//! withdrawn, and which came before which.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use super::catalogue::Catalogue;
use super::generated::{generated, run_of};
use super::value::Publication;
use super::withdrawal::Withdrawal;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{RETAINED, ReviewPath};
use crate::model::run_id::RunId;

/// Each answer reads many files, so it waits until it is asked for, and is then kept.
///
/// What is kept here is built on one thread. A thread of the pool that waited for others while it
/// filled a cell could be handed a task that waits for that cell.
pub struct Ledger {
    pub base: KnowledgeBase,
    reviews: OnceLock<Outcome<ReviewIndex>>,
    withdrawals: OnceLock<Outcome<Vec<Withdrawal>>>,
}

#[derive(Default)]
struct ReviewIndex {
    by_path: BTreeMap<ReviewPath, RunId>,
    by_run: HashMap<RunId, Vec<ReviewPath>>,
}

impl Ledger {
    pub fn of(base: &KnowledgeBase) -> Self {
        Self {
            base: base.clone(),
            reviews: OnceLock::new(),
            withdrawals: OnceLock::new(),
        }
    }

    /// Each generated review with the run that it names, however damaged it is otherwise.
    pub fn reviews(&self) -> Outcome<&BTreeMap<ReviewPath, RunId>> {
        Ok(&self.review_index()?.by_path)
    }

    /// The generated reviews that name `run`. More than one is a fault.
    pub fn reviews_of(&self, run: &RunId) -> Outcome<&[ReviewPath]> {
        Ok(self
            .review_index()?
            .by_run
            .get(run)
            .map_or(&[], Vec::as_slice))
    }

    fn review_index(&self) -> Outcome<&ReviewIndex> {
        kept(&self.reviews, || {
            let mut index = ReviewIndex::default();
            for path in self.base.view().reviews()? {
                let file = match generated(&self.base.view(), &path) {
                    Ok(file) => file,
                    // A commit that cannot be read must not pass for one without reviews.
                    Err(findings)
                        if self.base.snapshot().is_some() && !findings.has(Code::LimitExceeded) =>
                    {
                        return Err(findings);
                    }
                    Err(_) => None,
                };

                if let Some(run) = file.and_then(|file| run_of(&file)) {
                    index
                        .by_run
                        .entry(run.clone())
                        .or_default()
                        .push(path.clone());
                    index.by_path.insert(path, run);
                }
            }
            Ok(index)
        })
    }

    /// Every run that has a retained folder, in the order of their IDs.
    pub fn retained_runs(&self) -> Outcome<Vec<RunId>> {
        let names = self.base.view().list(RETAINED)?;
        Ok(names.iter().filter_map(|name| RunId::parse(name)).collect())
    }

    /// The record that `run` was withdrawn, if it was.
    pub fn withdrawal(&self, run: &RunId) -> Outcome<Option<Withdrawal>> {
        let file = self.base.view().read(&run.withdrawal())?;
        Ok(file.map(|file| Withdrawal::read(run, &file)))
    }

    /// Every withdrawal. Those of one review stand together, the last one last.
    pub fn withdrawals(&self) -> Outcome<&[Withdrawal]> {
        let all = kept(&self.withdrawals, || {
            let mut all = Vec::new();
            for run in self.retained_runs()? {
                all.extend(self.withdrawal(&run)?);
            }

            all.sort_by(|a, b| (&a.review, &a.date).cmp(&(&b.review, &b.date)));
            Ok(all)
        });
        all.map(Vec::as_slice)
    }

    /// The withdrawals that each removed a review from `path`, the last one last.
    pub fn withdrawals_from(&self, path: &ReviewPath) -> Outcome<&[Withdrawal]> {
        let all = self.withdrawals()?;
        let path = Some(path.as_str());

        let start = all.partition_point(|withdrawal| withdrawal.review.as_deref() < path);
        let end = all.partition_point(|withdrawal| withdrawal.review.as_deref() <= path);
        Ok(&all[start..end])
    }

    /// The publications whose reviews stand, in the order of their names.
    pub fn current(&self) -> Outcome<Catalogue> {
        Ok(Catalogue::of_reviews(
            &self.base,
            &self.base.view().reviews()?,
        ))
    }

    /// The current publications, with the results that they replaced.
    pub fn lineage(&self) -> Outcome<Lineage> {
        let Catalogue {
            publications: current,
            mut findings,
        } = self.current()?;

        let view = self.base.view();
        let pinned: HashSet<&RunId> = current.iter().map(|publication| &publication.run).collect();
        let mut unpinned = self.retained_runs()?;
        unpinned.retain(|run| !pinned.contains(run) && !view.exists(&run.withdrawal()));
        unpinned.sort_by(|a, b| b.age().cmp(&a.age()));

        // No review rests on a result that cannot be read, so it is only left out.
        let superseded = Catalogue::of_results(&self.base, &unpinned);
        findings.add(superseded.findings.at_most(Severity::Warning));

        let mut superseded = superseded.publications;
        for old in &mut superseded {
            if old.identity.as_str().is_empty()
                && let Some(successor) = current.iter().find(|later| led_to(old, later))
            {
                old.identity = successor.identity.clone();
            }
        }
        Ok(Lineage {
            current,
            superseded,
            findings,
        })
    }
}

/// The current publications, and the results that are kept for the record.
pub struct Lineage {
    /// In the order of their reviews' names.
    pub current: Vec<Publication>,
    /// The newest first. None was withdrawn.
    pub superseded: Vec<Publication>,
    /// Errors for the reviews that were left out, and warnings for the results.
    pub findings: Findings,
}

impl Lineage {
    /// The other analyses of a publication's system: the one that it revises, then the newest.
    pub fn others(&self, publication: &Publication) -> Vec<&Publication> {
        let all = self.superseded.iter();
        let mut others: Vec<&Publication> = all.filter(|old| led_to(old, publication)).collect();
        others.sort_by_key(|old| Reverse(is_revised_by(old, publication)));
        others
    }

    /// The analysis that a publication replaced. A later one, which was undone, is not that.
    pub fn predecessor(&self, publication: &Publication) -> Option<&Publication> {
        let mut others = self.others(publication).into_iter();
        others.find(|old| is_revised_by(old, publication) || old.run.age() < publication.run.age())
    }

    /// The publication that took a result's place, if there is one.
    pub fn successor(&self, old: &Publication) -> Option<&Publication> {
        self.current.iter().find(|later| led_to(old, later))
    }
}

fn led_to(old: &Publication, later: &Publication) -> bool {
    old.review == later.review || is_revised_by(old, later)
}

fn is_revised_by(old: &Publication, later: &Publication) -> bool {
    later.revises.as_deref() == Some(old.run.as_str())
}

fn kept<T>(cell: &OnceLock<Outcome<T>>, read: impl FnOnce() -> Outcome<T>) -> Outcome<&T> {
    cell.get_or_init(read).as_ref().map_err(Clone::clone)
}
