//! How the publications of a knowledge base stand to each other: which run is current, superseded or
//! withdrawn, and which came before which.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use super::catalogue::Catalogue;
use super::generated::{generated, run_of};
use super::value::Publication;
use super::withdrawal::Withdrawal;
use crate::check::types::vocabulary::Vocabulary;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{RETAINED, ReviewPath};
use crate::model::run_id::RunId;
use crate::syntax::identity::Identity;

/// Each answer reads many files, so it waits until it is asked for, and is then kept.
///
/// What is kept here is built on one thread. A thread of the pool that waited for others while it
/// filled a cell could be handed a task that waits for that cell.
pub struct Ledger {
    pub base: KnowledgeBase,
    reviews: OnceLock<Outcome<ReviewIndex>>,
    withdrawals: OnceLock<Outcome<Vec<Withdrawal>>>,
    /// The reviewed commits of each repository, by its identity's key.
    commits: OnceLock<HashMap<String, HashSet<String>>>,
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
            commits: OnceLock::new(),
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

    /// Whether any review rests on a commit of this identity.
    pub fn has_repository(&self, identity: &Identity) -> bool {
        self.commits().contains_key(identity.key())
    }

    /// Whether any review rests on this very commit.
    pub fn has_commit(&self, source: &DeclaredSource) -> bool {
        let commits = self.commits().get(source.identity.key());
        commits.is_some_and(|commits| commits.contains(&source.revision))
    }

    fn commits(&self) -> &HashMap<String, HashSet<String>> {
        self.commits.get_or_init(|| {
            let mut commits: HashMap<String, HashSet<String>> = HashMap::new();
            for (path, _) in self.reviews().into_iter().flatten() {
                let view = self.base.view();
                let Ok(Some(publication)) = Publication::at(&view, path) else {
                    continue;
                };

                let sources = publication.sources(&view, &mut Findings::default());
                for source in sources.into_iter().filter(DeclaredSource::is_git) {
                    commits
                        .entry(source.identity.key().to_owned())
                        .or_default()
                        .insert(source.revision);
                }
            }
            commits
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

            all.sort_by(|a, b| (&a.review, a.order()).cmp(&(&b.review, b.order())));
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

    /// The retained result of a run that no review pins. `None` if it is not there.
    pub fn superseded(&self, run: &RunId) -> Outcome<Option<Publication>> {
        let view = self.base.view();
        let Some(mut old) = Publication::of_result(&view, run)? else {
            return Ok(None);
        };

        // A result need not list its sources. Then it is about that of the review in its place,
        // if it names that at all.
        if !old.knows_source()
            && let Ok(Some(successor)) = Publication::at(&view, &old.review)
            && let text = old.result_file(&view)?.text()?.content.to_lowercase()
            && let name = successor.identity.key().to_lowercase()
            && (text.contains(name.trim_start_matches("https://"))
                || old.revision == successor.revision)
        {
            old.identity = successor.identity;
        }
        Ok(Some(old))
    }

    /// The withdrawal from `path` of a review that `run` came before, or may have.
    pub fn later_withdrawal(&self, path: &ReviewPath, run: &RunId) -> Outcome<Option<&Withdrawal>> {
        let mut withdrawals = self.withdrawals_from(path)?.iter();
        Ok(withdrawals.rfind(|withdrawal| !withdrawal.run.is_before(run)))
    }

    /// The results that no review pins, and that have no withdrawal of their own. The newest is first.
    pub fn unpinned(&self) -> Outcome<Catalogue> {
        let view = self.base.view();
        let mut runs = Vec::new();
        for run in self.retained_runs()? {
            if self.reviews_of(&run)?.is_empty() && !view.exists(&run.withdrawal()) {
                runs.push(run);
            }
        }

        runs.sort_by(|a, b| b.age().cmp(&a.age()));
        Ok(Catalogue::read(&self.base, &runs, |_, run| {
            self.superseded(run)
        }))
    }

    /// The current publications, with the earlier results that a reader may be shown.
    pub fn lineage(&self) -> Outcome<Lineage> {
        let Catalogue {
            publications: current,
            vocabulary,
            mut findings,
        } = self.current()?;

        // No review rests on a result that cannot be read, so it is only left out.
        let unpinned = self.unpinned()?;
        findings.add(unpinned.findings.at_most(Severity::Warning));

        let mut superseded = Vec::new();
        for old in unpinned.publications {
            // What a review was withdrawn for is likely to be in its earlier versions too.
            if self.later_withdrawal(&old.review, &old.run)?.is_some() {
                continue;
            }

            if old.knows_source() {
                superseded.push(old);
            } else {
                findings.push(old.unknown_source());
            }
        }
        Ok(Lineage {
            vocabulary,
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
    pub vocabulary: Vocabulary,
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
    old.identity == later.identity && (old.review == later.review || is_revised_by(old, later))
}

fn is_revised_by(old: &Publication, later: &Publication) -> bool {
    later.revises.as_deref() == Some(old.run.as_str())
}

fn kept<T>(cell: &OnceLock<Outcome<T>>, read: impl FnOnce() -> Outcome<T>) -> Outcome<&T> {
    cell.get_or_init(read).as_ref().map_err(Clone::clone)
}
