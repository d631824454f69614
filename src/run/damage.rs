//! The files that a complete run pins. Each that is missing or changed gets one finding.

use super::fate::{Fate, Supersession};
use super::state::Run;
use crate::check::intact;
use crate::check::ties::{self, REPORT_PIN_LABEL};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::shell_word;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::keys;
use crate::model::layout::{DocumentKind, INCUMBENT_RESULT, INCUMBENT_REVIEW, PUBLISHED_REVIEW};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, RunState, Status};
use crate::publication;
use crate::syntax::paths;

/// Checks the public files that the run, with this fate, still answers for.
pub fn of_public_files(view: &View<'_>, run: &RunState, fate: &Fate) -> Findings {
    let id = &run.id;
    let mut findings = Findings::default();
    let (Status::Complete { result, .. }, Some((review, digest))) =
        (&run.status, run.status.review())
    else {
        return findings;
    };

    let retained = id.retained();
    let answers_for_result = match fate {
        Fate::Current => true,
        Fate::Taken | Fate::Superseded(Supersession::RenumberedTo(_)) => false,
        Fate::ResultLost => return result_lost(view, id, *result).into(),
        // A result outlives its review, and still has to be the run's own.
        _ => view.exists(&retained),
    };
    if answers_for_result {
        findings.ok_or_record(expect_pinned(view, id, &retained, *result));
    }

    if let Fate::Current = fate {
        findings.ok_or_record(expect_pinned(view, id, review, digest));
    }
    findings
}

fn result_lost(view: &View<'_>, id: &RunId, digest: Digest) -> Finding {
    let message = "result.md is missing, and Git's `HEAD` does not have it either";
    let help = match intact::intact_copy(view, id, digest) {
        Some(copy) => format!(
            "the intact bytes are in `{copy}`; write them again with `aas publish {id} --again`, \
             and commit"
        ),
        None => intact::way_back(view, id, &id.retained(), digest),
    };
    Finding::new(Code::DocumentMissing, message, help).at(id.retained())
}

/// Where the run's review can be had again, if it is known to be anywhere.
pub fn way_back_to_review(view: &View<'_>, run: &RunState) -> Option<String> {
    let (review, digest) = run.status.review()?;
    intact::known_way_back(view, &run.id, review, digest)
}

/// Follows the pins from the run state to the memory input, as far as the first broken one.
pub fn of_own_documents(view: &View<'_>, run: &RunState) -> Outcome<()> {
    let id = &run.id;
    let Status::Complete { result, .. } = run.status else {
        return Ok(());
    };
    let path = |kind| id.document_path(kind);
    let parsed = |kind| view.read(&path(kind)).ok()??.document().ok();

    expect_pinned(view, id, &path(DocumentKind::Result), result)?;

    let report_pin = parsed(DocumentKind::Result)
        .and_then(|result| Digest::parse(ties::line(&result, REPORT_PIN_LABEL).ok()?.value));
    let Some(report_pin) = report_pin else {
        return Ok(());
    };
    expect_pinned_by(
        "the result",
        view,
        id,
        &path(DocumentKind::Report),
        report_pin,
    )?;

    let input_pin = parsed(DocumentKind::Report)
        .and_then(|report| Digest::parse(report.value(keys::INPUT_PIN)?));
    match input_pin {
        Some(pin) => expect_pinned_by(
            "the memory-report",
            view,
            id,
            &path(DocumentKind::Input),
            pin,
        ),
        None => Ok(()),
    }
}

/// Refuses a file of `run` that is missing, or lacks the digest that the run state has for it.
pub fn expect_pinned(view: &View<'_>, run: &RunId, path: &BasePath, digest: Digest) -> Outcome<()> {
    expect_pinned_by("the run state", view, run, path, digest)
}

fn expect_pinned_by(
    holder: &str,
    view: &View<'_>,
    run: &RunId,
    path: &BasePath,
    digest: Digest,
) -> Outcome<()> {
    let help = || intact::way_back(view, run, path, digest);
    let file = view.require(path, help)?;
    if file.digest() == digest {
        return Ok(());
    }

    // Putting one side's bytes back is not how a merge is finished.
    if let Err(findings) = file.document()
        && findings.has(Code::MergeConflict)
    {
        return Err(findings);
    }
    let stale = ties::pin(holder, Some(&digest.to_string()), &file, &help());
    Err(stale.map(|finding| finding.at(path)).into())
}

/// A warning for each copy in the run's folder that `restore` or `publish --again` could not use.
pub fn of_recovery_copies(view: &View<'_>, run: &Run) -> Findings {
    let id = &run.state.id;
    let mut findings = Findings::default();
    let Some((review, digest)) = run.state.status.review() else {
        return findings;
    };

    // Only a run whose state names this copy has made one. Other publishers do not.
    let is_promised = run.document.text.content.contains(PUBLISHED_REVIEW);
    if is_promised || view.exists(&id.file(PUBLISHED_REVIEW)) {
        let copy = id.file(PUBLISHED_REVIEW);
        findings.add(check_copy(view, &copy, review, digest));
    }

    let Some(Expected(Some(replaced))) = run.state.expected else {
        return findings;
    };
    let copy = id.file(INCUMBENT_REVIEW);
    if let Some(finding) = check_copy(view, &copy, review, replaced) {
        findings.push(finding);
    } else if let Ok(Some(incumbent)) = view.read(&copy)
        && let Some(earlier) = publication::run_of(&incumbent)
        && let Some(pin) = publication::pinned_result(&incumbent)
    {
        let copy = id.file(INCUMBENT_RESULT);
        findings.add(check_copy(view, &copy, &earlier.retained(), pin));
    }
    findings
}

/// `original` is the public path of which `copy` was made. No text of either is shown.
fn check_copy(
    view: &View<'_>,
    copy: &BasePath,
    original: &BasePath,
    digest: Digest,
) -> Option<Finding> {
    if intact::has_digest(view, copy, digest) {
        return None;
    }

    let problem = if view.exists(copy) {
        "has changed"
    } else {
        "is missing"
    };
    let message = format!("the recovery copy {} {problem}", paths::file_name(copy));

    let original_word = shell_word(original);
    let copy_word = shell_word(copy);
    let help = if intact::has_digest(view, original, digest) {
        format!("make it again: cp {original_word} {copy_word}")
    } else if let Some(revision) = intact::intact_revision(view, original, digest) {
        format!("make it again: git show {revision}:./{original_word} > {copy_word}")
    } else {
        "take it from a backup; the publication itself does not depend on it".to_owned()
    };
    Some(Finding::new(Code::RecoveryCopy, message, help).at(copy))
}
