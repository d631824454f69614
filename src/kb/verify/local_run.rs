//! A local run, as one part of its knowledge base.

use super::Shared;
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

/// A run as one part of its knowledge base, where being superseded, or on another branch, is no fault.
pub fn check(view: &View<'_>, shared: &Shared<'_>, id: &RunId) -> Findings {
    let run = match Run::read(view, id) {
        Ok(run) => run,
        Err(findings) => return findings,
    };
    let review = run.state.status.review().map(|(review, _)| review);
    let mut findings = match (publication_progress::superseded(view, &run.state), review) {
        (Some(superseded), _) => superseded.with_severity(Severity::Note).into(),
        (None, Some(review)) if !view.exists(review.as_str()) => {
            absence(view, shared, id, review).unwrap_or_else(|unreadable| unreadable)
        }
        _ => {
            // What is in a published result and review has been checked with the reviews.
            let unpublished: &[DocumentKind] = if review.is_some() {
                &[DocumentKind::Input, DocumentKind::Report]
            } else {
                &DocumentKind::ALL
            };
            let (mut findings, checked) =
                check_with_content(view, &shared.types, &run, unpublished);
            findings.add(checked.form.at_most(Severity::Warning));
            findings.add(checked.evidence);
            return findings;
        }
    };
    if let Status::Complete { result, .. } = run.state.status
        && view.exists(&id.retained())
    {
        findings.ok_or_record(expect_pinned(view, &id.retained(), result));
    }
    findings
}

fn absence(
    view: &View<'_>,
    shared: &Shared<'_>,
    id: &RunId,
    review: &ReviewPath,
) -> Outcome<Findings> {
    if !shared.reviews.of(view.base, id)?.is_empty() {
        return Ok(Findings::default());
    }
    let finding = match incumbent::tracked(view, review.as_str())?.committed {
        Some(_) => Finding::new(
            Code::DocumentMissing,
            format!("the review of {id} is in `HEAD`, but missing here"),
            "check it out from Git, or commit its deletion",
        ),
        None => Finding::new(
            Code::ReviewGone,
            format!("the review of {id} is neither here nor in `HEAD`"),
            "it may be on another branch; if it is gone for good, remove the run's folder",
        ),
    };
    Ok(finding.at(review).into())
}
