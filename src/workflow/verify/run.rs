//! One run, as its status requires.

use super::Verified;
use crate::check::chain::Chain;
use crate::check::standing::{self, Standing};
use crate::check::state::Run;
use crate::check::types::Types;
use crate::check::{identity, incumbent, publication};
use crate::io::view::View;
use crate::model::code::Code;
use crate::model::digest::Digest;
use crate::model::finding::{Finding, Findings, Outcome, Severity};
use crate::model::layout::{Part, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::Status;

/// Whether the content of the result and the review is this check's job.
#[derive(Clone, Copy, PartialEq)]
enum Public {
    Included,
    CheckedAlready,
}

pub fn check(view: &View<'_>, types: &Types, run: &Run) -> Verified {
    check_as(view, types, run, Public::Included)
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
        verified.findings.push(run.document.at_key("run-status", finding));
    }
    verified
}

/// A run as one part of its knowledge base, where being superseded, or on another branch, is no fault.
pub fn check_beside_reviews(view: &View<'_>, types: &Types, id: &RunId) -> Verified {
    let checked = Run::read(view, id).and_then(|run| {
        let (Some((review, _)), Status::Complete { result, .. }) = (run.state.status.review(), &run.state.status)
        else {
            return Ok(check_as(view, types, &run, Public::CheckedAlready));
        };
        let mut findings = match standing::superseded(view, &run.state) {
            Some(superseded) => superseded.with_severity(Severity::Note).into(),
            None if view.exists(review.as_str()) => return Ok(check_as(view, types, &run, Public::CheckedAlready)),
            None => absence(view, &run, review)?,
        };
        if view.exists(&id.retained()) {
            findings.keep(expect_pinned(view, &id.retained(), *result));
        }
        Ok(findings.into())
    });
    checked.unwrap_or_else(Verified::from)
}

fn absence(view: &View<'_>, run: &Run, review: &ReviewPath) -> Outcome<Findings> {
    let id = &run.state.id;
    if publication::runs_of_reviews(view)?.iter().any(|(_, named)| named == id) {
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

fn check_as(view: &View<'_>, types: &Types, run: &Run, public: Public) -> Verified {
    let (state, mut findings) = (&run.state, Findings::default());
    let source = findings.keep(run.source(view.base)).flatten();
    let Status::Complete { result, .. } = &state.status else {
        if state.status == Status::Running {
            findings.add(interruption(view, run).unwrap_or_else(|unreadable| unreadable));
        }
        return findings.into();
    };
    let review = state.status.review();
    let superseded = standing::superseded(view, state);
    let current = review.filter(|_| superseded.is_none());
    findings.add(superseded);
    let pins = [
        Some((state.id.part(Part::Result), *result)),
        review.map(|_| (state.id.retained(), *result)),
        current.map(|(path, digest)| (path.to_string(), digest)),
    ];
    for (path, digest) in pins.into_iter().flatten() {
        findings.keep(expect_pinned(view, &path, digest));
    }
    let chain = Chain::new(view, state, review.map(|(path, _)| path), current.map_or("", |(path, _)| path.as_str()));
    let mut parts: Vec<Part> =
        chain.needed().iter().copied().filter(|part| *part != Part::Review || current.is_some()).collect();
    findings.add(chain.ties(&parts));
    parts.retain(|part| public == Public::Included || review.is_none() || matches!(part, Part::Input | Part::Report));
    let checked = chain.content(view, &parts, types, source.as_ref());
    let (quotes_checked, quotes_skipped) = checked.quotes();
    findings.add(checked.form.at_most(if public == Public::Included { Severity::Error } else { Severity::Warning }));
    findings.add(checked.evidence);
    Verified { findings, quotes_checked, quotes_skipped }
}

fn expect_pinned(view: &View<'_>, path: &str, digest: Digest) -> Outcome<()> {
    const HELP: &str = "put it back from Git or a backup";
    let file = view.require(path, || HELP.to_owned())?;
    let stale = identity::pin("the run state", Some(&digest.to_string()), &file, HELP);
    Findings::from(stale.map(|finding| finding.at(path))).or_else(Some(()))
}

fn interruption(view: &View<'_>, run: &Run) -> Outcome<Findings> {
    let id = &run.state.id;
    let early = || {
        let message = format!("an attempt to publish {id} left this retained result, and no review names it");
        let help = format!("publish again with `aas publish {id}`, or remove it with `aas fail {id} --reason TEXT`");
        view.exists(&id.retained()).then(|| Finding::new(Code::Leftover, message, help).at(id.retained()))
    };
    Ok(Standing::of(view, &run.state)?.interruption(id).or_else(early).into())
}
