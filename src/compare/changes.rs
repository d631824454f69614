//! What became of the reviews since a revision of the knowledge base.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;
use serde::Serialize;

use super::difference::{Difference, Edition};
use crate::audit::published;
use crate::audit::sitting::json_files;
use crate::audit::standing::AuditSummary;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::publication::baseline::Baseline;
use crate::publication::withdrawal::Withdrawal;
use crate::publication::{self, Ledger, Publication};

/// Everything that a branch did to the publications.
pub struct Changes {
    pub reviews: Vec<ReviewChange>,
    /// Withdrawals of runs that had no review at the revision, such as superseded ones.
    pub withdrawn_results: Vec<Withdrawal>,
    /// The reviews that are as they were, but have gained an audit.
    pub audited: Vec<AuditReport>,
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
    pub audit: Option<AuditReport>,
}

/// How the audit of one of today's reviews stands.
#[derive(Serialize)]
pub struct AuditReport {
    pub review: ReviewPath,
    pub audit: AuditSummary,
    #[serde(skip)]
    pub in_words: String,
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
        let ledger = Ledger::of(base);
        let catalogue = ledger.current()?;
        let survey = ChangeFinder {
            ledger: &ledger,
            baseline,
            today: (catalogue.publications.iter())
                .map(|publication| (&publication.review, publication))
                .collect(),
        };

        let paths: BTreeSet<&ReviewPath> = (survey.today.keys().copied())
            .chain(baseline.at_revision.ledger.reviews()?.keys())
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

        let mut audited = Vec::new();
        for publication in &catalogue.publications {
            let change = reviews
                .iter_mut()
                .find(|it| it.review == publication.review);
            if change.is_some() || survey.has_gained_audit(&publication.run)? {
                let report = findings
                    .ok_or_record(AuditReport::of(base, publication))
                    .flatten();
                match change {
                    Some(change) => change.audit = report,
                    None => audited.extend(report),
                }
            }
        }

        Ok(Self {
            audited,
            withdrawn_results: survey.withdrawn_results(&reviews)?,
            reviews,
            findings,
        })
    }
}

impl AuditReport {
    fn of(base: &KnowledgeBase, publication: &Publication) -> Outcome<Option<Self>> {
        let standing = published::standing(&base.view(), publication)?;
        Ok(standing.map(|standing| Self {
            review: publication.review.clone(),
            audit: standing.summary(),
            in_words: standing.in_words(),
        }))
    }
}

struct ChangeFinder<'a> {
    ledger: &'a Ledger,
    baseline: &'a Baseline,
    today: BTreeMap<&'a ReviewPath, &'a Publication>,
}

impl ChangeFinder<'_> {
    /// The change at `path`, if there is one, with any notes on it.
    fn review(&self, path: &ReviewPath) -> Outcome<Option<(ReviewChange, Findings)>> {
        let view = self.ledger.base.view();
        let new = self.today.get(path).copied();
        if new.is_none() && is_left_out(&view, path) {
            return Ok(None);
        }

        let blob = match new {
            Some(_) => view.blob_id(path)?,
            None => None,
        };
        for past in self.baseline.pasts() {
            if past.blob_of_review(path)? == blob {
                return Ok(None);
            }
        }

        self.describe(&view, path, new).map(Some)
    }

    fn describe(
        &self,
        view: &View<'_>,
        path: &ReviewPath,
        new: Option<&Publication>,
    ) -> Outcome<(ReviewChange, Findings)> {
        let past = &self.baseline.at_revision.ledger;
        let then = past.base.view();
        let old_run = past.reviews()?.get(path).cloned();

        let mut notes = Findings::default();
        let old = notes
            .ok_or_record(Publication::standing_at(&then, path))
            .flatten();
        let withdrawal = match (&old_run, new) {
            (None, _) => None,
            (Some(run), Some(_)) => self.ledger.withdrawal(run)?,
            (Some(run), None) => self.baseline.withdrawal_from(self.ledger, path, run)?,
        };

        let mut difference = Difference::default();
        if old.is_some() || old_run.is_none() {
            let before = edition(&then, old.as_ref())?;
            difference = Difference::between(&before, &edition(view, new)?);
        }
        // Text is purged because it must not be seen, and this report ends up in logs.
        if withdrawal.as_ref().is_some_and(|record| record.purged) {
            difference = Difference {
                sources: difference.sources,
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
            audit: None,
        };
        Ok((change, self.as_notes_on_the_past(notes)))
    }

    fn has_gained_audit(&self, run: &RunId) -> Outcome<bool> {
        let base = &self.ledger.base;
        for path in json_files(&base.view(), &run.audits_folder())? {
            if self.baseline.has_changed(base, &path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The records of withdrawal that this branch wrote or changed, and that no review's change tells of.
    fn withdrawn_results(&self, reviews: &[ReviewChange]) -> Outcome<Vec<Withdrawal>> {
        let told: HashSet<&RunId> = reviews
            .iter()
            .filter_map(|change| change.old_run.as_ref())
            .collect();

        let mut withdrawn = Vec::new();
        for withdrawal in self.ledger.withdrawals()? {
            let run = &withdrawal.run;
            if !told.contains(run)
                && self
                    .baseline
                    .has_changed(&self.ledger.base, &run.withdrawal())?
            {
                withdrawn.push(withdrawal.clone());
            }
        }
        withdrawn.sort_by(|a, b| a.run.cmp(&b.run));
        Ok(withdrawn)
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

fn edition(view: &View<'_>, publication: Option<&Publication>) -> Outcome<Edition> {
    match publication {
        Some(publication) => Edition::of(view, publication),
        None => Edition::blank(),
    }
}
