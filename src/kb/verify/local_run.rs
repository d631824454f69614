//! A local run, as one part of its knowledge base.

use super::shared::Shared;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::run::state::Run;
use crate::run::verify::{check_with_content, expect_pinned};
use crate::run::{incumbent, publication_progress};

/// Checks a run where being superseded, or published on another branch, is no fault.
pub fn check(view: &View<'_>, shared: &Shared<'_>, id: &RunId) -> Findings {
    let run = match Run::read(view, id) {
        Ok(run) => run,
        Err(findings) => return findings,
    };

    if let Some(superseded) = publication_progress::superseded(view, &run.state) {
        let mut findings = check_retained(view, &run);
        findings.push(superseded.with_severity(Severity::Note));
        return findings;
    }

    if let Some((review, _)) = run.state.status.review()
        && !view.exists(review.as_str())
    {
        let mut findings = check_retained(view, &run);
        match explain_absence(view, shared, id, review) {
            Ok(absence) => findings.add(absence),
            Err(unreadable) => findings.add(unreadable),
        }
        return findings;
    }

    check_current(view, shared, &run)
}

/// Checks a run that has no review, or whose review is in place.
fn check_current(view: &View<'_>, shared: &Shared<'_>, run: &Run) -> Findings {
    // What is in a published result and review has been checked with the reviews.
    let unpublished: &[DocumentKind] = if run.state.status.review().is_some() {
        &[DocumentKind::Input, DocumentKind::Report]
    } else {
        &DocumentKind::ALL
    };

    let (mut findings, checked) = check_with_content(view, &shared.types, run, unpublished);
    findings.add(checked.form.at_most(Severity::Warning));
    findings.add(checked.evidence);
    findings
}

/// A retained result outlives its review, and still has to be the run's own.
fn check_retained(view: &View<'_>, run: &Run) -> Findings {
    let retained = run.state.id.retained();
    let mut findings = Findings::default();

    if let Status::Complete { result, .. } = run.state.status
        && view.exists(&retained)
    {
        findings.ok_or_record(expect_pinned(view, &retained, result));
    }
    findings
}

/// Says why a run's review is not where it was published. `None` if it was only renamed.
fn explain_absence(
    view: &View<'_>,
    shared: &Shared<'_>,
    id: &RunId,
    review: &ReviewPath,
) -> Outcome<Option<Finding>> {
    if !shared.reviews.of(view.base, id)?.is_empty() {
        return Ok(None);
    }

    let tracked = incumbent::tracked(view, review.as_str())?;
    let finding = if tracked.committed.is_some() {
        Finding::new(
            Code::DocumentMissing,
            format!("the review of {id} is in `HEAD`, but missing here"),
            "check it out from Git, or commit its deletion",
        )
    } else {
        Finding::new(
            Code::ReviewGone,
            format!("the review of {id} is neither here nor in `HEAD`"),
            "it may be on another branch; if it is gone for good, remove the run's folder",
        )
    };
    Ok(Some(finding.at(review)))
}
