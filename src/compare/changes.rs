//! What became of the reviews since a revision of the knowledge base.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rayon::prelude::*;
use serde::Serialize;

use super::difference::Difference;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::publication;
use crate::publication::baseline::{Baseline, Past};
use crate::publication::catalogue::{Catalogue, Publication};
use crate::publication::records;
use crate::publication::withdrawal::Withdrawal;
use crate::syntax::document::Document;

/// Everything that a branch did to the publications.
pub struct Changes {
    pub reviews: Vec<ReviewChange>,
    /// Withdrawals of runs that had no review at the revision, such as superseded ones.
    pub withdrawn_results: Vec<(RunId, Withdrawal)>,
    /// An error for each review that is left out, and a note for each whose past cannot be read.
    pub findings: Findings,
}

/// What became of one review.
pub struct ReviewChange {
    pub review: ReviewPath,
    pub kind: ChangeKind,
    pub old_run: Option<RunId>,
    /// `None` also if the earlier review's pin was broken.
    pub old: Option<Publication>,
    pub new: Option<Publication>,
    /// Today's record that the earlier run was withdrawn.
    pub withdrawal: Option<Withdrawal>,
    /// A side that has no review counts as empty.
    pub difference: Difference,
}

/// How a review's path came to hold something else.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Replaced,
    Removed,
    Withdrawn,
}

impl Changes {
    /// Compares the working tree with the baseline's revision. What is as it was at the merge base
    /// is not this branch's doing, and is no change.
    pub fn since(base: &KnowledgeBase, baseline: &Baseline) -> Outcome<Self> {
        let catalogue = Catalogue::of_base(base)?;
        let survey = ChangeFinder {
            base,
            baseline,
            today: (catalogue.publications.iter())
                .map(|publication| (&publication.review, publication))
                .collect(),
        };

        let paths: BTreeSet<&ReviewPath> = (survey.today.keys().copied())
            .chain(baseline.at_revision.reviews.keys())
            .collect();
        let compared: Vec<_> = paths
            .into_par_iter()
            .map(|path| survey.review(path))
            .collect::<Outcome<_>>()?;

        let mut reviews = Vec::new();
        let mut findings = catalogue.findings.clone();
        for (change, notes) in compared.into_iter().flatten() {
            reviews.push(change);
            findings.add(notes);
        }

        Ok(Self {
            withdrawn_results: survey.withdrawn_results(&reviews)?,
            reviews,
            findings,
        })
    }
}

struct ChangeFinder<'a> {
    base: &'a KnowledgeBase,
    baseline: &'a Baseline,
    today: BTreeMap<&'a ReviewPath, &'a Publication>,
}

impl ChangeFinder<'_> {
    /// The change at `path`, if there is one, with any notes on it.
    fn review(&self, path: &ReviewPath) -> Outcome<Option<(ReviewChange, Findings)>> {
        let view = self.base.view();
        let new = self.today.get(path).copied();
        if new.is_none() && is_left_out(&view, path) {
            return Ok(None);
        }

        let blob = match new {
            Some(_) => view.blob_id(path.as_str())?,
            None => None,
        };
        let was_so = |past: &Past| past.reviews.get(path).map(|review| review.blob) == blob;
        if self.baseline.pasts().any(was_so) {
            return Ok(None);
        }

        self.describe(&view, path, new).map(Some)
    }

    fn describe(
        &self,
        view: &View<'_>,
        path: &ReviewPath,
        new: Option<&Publication>,
    ) -> Outcome<(ReviewChange, Findings)> {
        let past = &self.baseline.at_revision;
        let then = past.base.view();
        let old_run = past.reviews.get(path).map(|review| review.run.clone());

        let mut notes = Findings::default();
        let old = notes.ok_or_record(Publication::read(&then, path)).flatten();
        let withdrawal = match &old_run {
            Some(run) => self.withdrawal_at(view, path, run, new.is_none())?,
            None => None,
        };

        let mut difference = Difference::default();
        if old.is_some() || old_run.is_none() {
            let before = Documents::of(&then, old.as_ref())?;
            let after = Documents::of(view, new)?;
            difference = Difference::of_results(&before.result, &after.result)
                .with_reviews(&before.review, &after.review);
        }
        // Text is purged because it must not be seen, and this report ends up in logs.
        if withdrawal.as_ref().is_some_and(|record| record.purged) {
            difference = Difference {
                axes: difference.axes,
                ..Difference::default()
            };
        }

        let kind = match (&old_run, new) {
            (None, _) => ChangeKind::Added,
            (Some(_), Some(_)) => ChangeKind::Replaced,
            (Some(_), None) if withdrawal.is_some() => ChangeKind::Withdrawn,
            (Some(_), None) => ChangeKind::Removed,
        };
        let change = ReviewChange {
            review: path.clone(),
            kind,
            old_run,
            old,
            new: new.cloned(),
            withdrawal,
            difference,
        };
        Ok((change, self.as_notes_on_the_past(notes)))
    }

    /// The withdrawal of `run`. For a review that `is_gone`, that of a later run there will do.
    fn withdrawal_at(
        &self,
        view: &View<'_>,
        path: &ReviewPath,
        run: &RunId,
        is_gone: bool,
    ) -> Outcome<Option<Withdrawal>> {
        if let Some(file) = view.read(&run.withdrawal())? {
            return Ok(Some(Withdrawal::read(&file)));
        }
        if !is_gone {
            return Ok(None);
        }

        let mut records = self
            .new_withdrawals()?
            .into_iter()
            .map(|(_, record)| record);
        Ok(records.rfind(|record| record.review.as_deref() == Some(path.as_str())))
    }

    /// The records of withdrawal that this branch wrote or changed.
    fn new_withdrawals(&self) -> Outcome<Vec<(RunId, Withdrawal)>> {
        let view = self.base.view();

        let mut records = Vec::new();
        for (run, record) in records::all(&view)? {
            let path = run.withdrawal();
            let blob = view.blob_id(&path)?;
            let was_so = |past: &Past| past.base.view().blob_id(&path).is_ok_and(|old| old == blob);
            if !self.baseline.pasts().any(was_so) {
                records.push((run, record));
            }
        }
        Ok(records)
    }

    fn withdrawn_results(&self, reviews: &[ReviewChange]) -> Outcome<Vec<(RunId, Withdrawal)>> {
        let mut records = self.new_withdrawals()?;
        records.retain(|(run, _)| {
            !reviews
                .iter()
                .any(|each| each.old_run.as_ref() == Some(run))
        });
        Ok(records)
    }

    /// What was broken then is not this branch's fault.
    fn as_notes_on_the_past(&self, findings: Findings) -> Findings {
        findings.at_most(Severity::Note).map(|mut finding| {
            finding.message = format!("before the change, {}", finding.message);
            finding.help = "nothing needs mending, but the two versions cannot be compared".into();
            finding.line = None;
            finding.excerpt = None;
            finding
        })
    }
}

/// Whether a generated review stands at `path` although the catalogue, which reports it, lacks it.
fn is_left_out(view: &View<'_>, path: &ReviewPath) -> bool {
    match publication::generated(view, path) {
        Ok(None) => false,
        Ok(Some(file)) => {
            publication::run_of(&file).is_none_or(|run| !view.exists(&run.withdrawal()))
        }
        Err(_) => true,
    }
}

/// One side of a change.
struct Documents {
    review: Rc<Document>,
    result: Rc<Document>,
}

impl Documents {
    fn of(view: &View<'_>, publication: Option<&Publication>) -> Outcome<Self> {
        let Some(publication) = publication else {
            let empty = File::new("", "---\n{}\n---\n").document()?;
            return Ok(Self {
                review: Rc::clone(&empty),
                result: empty,
            });
        };

        let read = |path: &str| {
            view.require(path, || "repeat the command".into())?
                .document()
        };
        Ok(Self {
            review: read(publication.review.as_str())?,
            result: read(&publication.run.retained())?,
        })
    }
}
