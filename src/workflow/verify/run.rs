//! One run, as its status requires.

use super::{Shared, Verified};
use crate::check::chain::Chain;
use crate::check::content::Checked;
use crate::check::standing::{self, PublicationProgress};
use crate::check::state::Run;
use crate::check::types::Types;
use crate::check::{identity, incumbent};
use crate::io::view::View;
use crate::model::code::Code;
use crate::model::digest::Digest;
use crate::model::finding::{Finding, Findings, Outcome, Severity};
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::Status;

pub fn check(view: &View<'_>, types: &Types, run: &Run) -> Verified {
    let (mut findings, checked) = check_with_content(view, types, run, &DocumentKind::ALL);
    let (quotes_checked, quotes_skipped) = checked.quotes();
    findings.add(checked.form);
    findings.add(checked.evidence);
    Verified {
        findings,
        quotes_checked,
        quotes_skipped,
    }
}

/// Like [`check`], but a run that is not complete fails.
pub fn check_complete(view: &View<'_>, types: &Types, run: &Run) -> Verified {
    let (mut verified, state) = (check(view, types, run), &run.state);
    if !matches!(state.status, Status::Complete { .. }) {
        let finding = Finding::new(
            Code::RunIncomplete,
            format!("{} is {}, not complete", state.id, state.status.name()),
            format!("`aas status {}` says what comes next", state.id),
        );
        verified
            .findings
            .push(run.document.at_key("run-status", finding));
    }
    verified
}

/// A run as one part of its knowledge base, where being superseded, or on another branch, is no fault.
pub fn check_beside_reviews(view: &View<'_>, shared: &Shared<'_>, id: &RunId) -> Findings {
    let run = match Run::read(view, id) {
        Ok(run) => run,
        Err(findings) => return findings,
    };
    let review = run.state.status.review().map(|(review, _)| review);
    let mut findings = match (standing::superseded(view, &run.state), review) {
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

/// Checks the run's source, pins and ties. What is in the documents it checks only for `wanted`, and keeps apart.
fn check_with_content(
    view: &View<'_>,
    types: &Types,
    run: &Run,
    wanted: &[DocumentKind],
) -> (Findings, Checked) {
    let (state, mut findings) = (&run.state, Findings::default());
    let source = findings.ok_or_record(run.source(view.base)).flatten();
    let Status::Complete { result, .. } = state.status else {
        if state.status == Status::Running {
            findings.add(interruption(view, run).unwrap_or_else(|unreadable| unreadable));
        }
        return (findings, Checked::default());
    };
    let (review, superseded) = (state.status.review(), standing::superseded(view, state));
    let is_current = superseded.is_none();
    findings.add(superseded);
    findings.ok_or_record(expect_pinned(
        view,
        &state.id.document_path(DocumentKind::Result),
        result,
    ));
    if let Some((path, digest)) = review {
        findings.ok_or_record(expect_pinned(view, &state.id.retained(), result));
        findings.ok_or_record(if is_current {
            expect_pinned(view, path.as_str(), digest)
        } else {
            Ok(())
        });
    }
    let destination = review.map(|(path, _)| path);
    let chain = Chain::new(
        view,
        state,
        destination,
        &destination.map_or_else(
            || state.id.document_path(DocumentKind::Review),
            ToString::to_string,
        ),
    );
    let kinds: Vec<DocumentKind> = chain
        .needed()
        .iter()
        .copied()
        .filter(|kind| *kind != DocumentKind::Review || is_current)
        .collect();
    findings.add(chain.ties(&kinds));
    let contents: Vec<DocumentKind> = kinds
        .into_iter()
        .filter(|kind| wanted.contains(kind))
        .collect();
    (
        findings,
        chain.content(view, &contents, types, source.as_ref()),
    )
}

fn expect_pinned(view: &View<'_>, path: &str, digest: Digest) -> Outcome<()> {
    const HELP: &str = "put it back from Git or a backup";
    let file = view.require(path, || HELP.to_owned())?;
    let stale = identity::pin("the run state", Some(&digest.to_string()), &file, HELP);
    Findings::from(stale.map(|finding| finding.at(path))).into_result()
}

fn interruption(view: &View<'_>, run: &Run) -> Outcome<Findings> {
    let id = &run.state.id;
    let early = || {
        let message =
            format!("an attempt to publish {id} left this retained result, and no review names it");
        let help = format!(
            "publish again with `aas publish {id}`, or remove it with `aas fail {id} --reason TEXT`"
        );
        view.exists(&id.retained())
            .then(|| Finding::new(Code::Leftover, message, help).at(id.retained()))
    };
    Ok(PublicationProgress::of(view, &run.state)?
        .interruption(id)
        .or_else(early)
        .into())
}
