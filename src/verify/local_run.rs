//! A local run, as one part of its knowledge base.

use super::published::{self, Examination};
use super::shared::Shared;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::view::View;
use crate::model::layout::{DocumentKind, STATE};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::publication::Publication;
use crate::run::damage;
use crate::run::fate::Fate;
use crate::run::state::Run;
use crate::run::verify::check_with_content;

/// Checks a run where only damage is an error. Being superseded, published on another branch or
/// without its source is not the knowledge base's fault.
pub fn check(view: &View<'_>, shared: &Shared<'_>, id: &RunId) -> Findings {
    let run = match Run::read(view, id) {
        Ok(run) => run,
        Err(findings) => return findings,
    };
    let findings = examine(view, shared, &run).unwrap_or_else(|unreadable| unreadable);

    let has_ended = run.state.status != Status::Running;
    findings.map(|finding| match finding.code {
        Code::RunSuperseded => finding.with_severity(Severity::Note),
        Code::RetainedConflict => finding.with_severity(Severity::Warning),
        Code::SourceUnreachable if has_ended => finding.with_severity(Severity::Warning),
        _ => finding,
    })
}

fn examine(view: &View<'_>, shared: &Shared<'_>, run: &Run) -> Outcome<Findings> {
    let state = &run.state;
    let fate = Fate::of(view, state)?;
    if let Fate::Current = fate {
        return Ok(check_current(view, shared, run));
    }

    let mut findings = damage::of_public_files(view, state, &fate);
    match &fate {
        Fate::Absent { branch } => {
            findings.add(explain_absence(view, shared, state, branch.as_deref())?);
        }
        // That is an error, which the check of the public files has made.
        Fate::ResultLost => {}
        _ => findings.add(fate.finding(state)),
    }
    Ok(findings)
}

/// Checks a run that has no review, or whose review is in place.
fn check_current(view: &View<'_>, shared: &Shared<'_>, run: &Run) -> Findings {
    // What is in a published result and review has been checked with the reviews.
    let unpublished: &[DocumentKind] = if run.state.status.review().is_some() {
        &[DocumentKind::Input, DocumentKind::Report]
    } else {
        &DocumentKind::ALL
    };

    let (mut findings, checked) =
        check_with_content(view, &shared.types, run, &Fate::Current, unpublished);
    findings.add(checked.form);
    findings.add(checked.evidence);
    findings
}

/// Says why a run's review is not where it was published. Nothing, if it was only renamed.
fn explain_absence(
    view: &View<'_>,
    shared: &Shared<'_>,
    run: &RunState,
    branch: Option<&str>,
) -> Outcome<Option<Finding>> {
    let id = &run.id;
    let Some((review, _)) = run.status.review() else {
        return Ok(None);
    };
    if !shared.ledger.reviews_of(id)?.is_empty() {
        return Ok(None);
    }

    if view.tracked(review)?.committed.is_some() {
        let message = format!("the review of {id} is missing, and Git's `HEAD` has one here");
        let help = damage::way_back_to_review(view, run).unwrap_or_else(|| {
            format!(
                "put it back: git checkout HEAD -- {}",
                shell_word(review.as_str())
            )
        });
        return Ok(Some(
            Finding::new(Code::DocumentMissing, message, help).at(review),
        ));
    }

    let message = format!("the review of {id} is neither here nor in `HEAD`");
    let help = match (branch, damage::way_back_to_review(view, run)) {
        (Some(branch), _) => {
            let branch = quote_for_message(branch);
            format!("it is on the branch {branch}; merge that, or switch to it")
        }
        (None, Some(way_back)) => {
            format!(
                "if it is to stay deleted, move the run's folder elsewhere; otherwise {way_back}"
            )
        }
        (None, None) => "it may be on another branch; if it is gone for good, move the run's \
                         folder elsewhere"
            .to_owned(),
    };
    Ok(Some(
        Finding::new(Code::ReviewGone, message, help).at(review),
    ))
}

/// Examines a publication, and its run if that is here. It fails on an error, so the findings that
/// it gives are warnings and notes.
pub fn examine_with_run(
    view: &View<'_>,
    shared: &Shared<'_>,
    publication: &Publication,
) -> Outcome<Examination> {
    let mut examination = published::examine(view, shared, publication);

    let mut findings = examination.report.findings;
    if view.exists(&publication.run.file(STATE)) {
        findings.add(check(view, shared, &publication.run));
    }
    examination.report.findings = findings.deny_errors()?;
    Ok(examination)
}
