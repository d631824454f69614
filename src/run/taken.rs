//! A run whose ID another clone has published under first, and the record of its renumbering.

use std::rc::Rc;

use crate::check::intact;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, RENUMBERED, ReviewPath, STATE};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::publication;

/// Whether Git's `HEAD` holds another publication under the run's ID.
pub fn is_taken(view: &View<'_>, run: &RunState) -> Outcome<bool> {
    let id = &run.id;
    let Some(committed_result) = view.committed(&id.retained())? else {
        // A purged result leaves the record of its withdrawal, and that still holds the ID.
        return Ok(run.status.review().is_none() && view.committed(&id.withdrawal())?.is_some());
    };

    let own_result = match run.status {
        Status::Complete { result, .. } => intact::intact_copy(view, id, result),
        _ => Some(id.document_path(DocumentKind::Result)),
    };
    if let Some(path) = own_result
        && view
            .blob_id(&path)
            .is_ok_and(|own| own == Some(committed_result))
    {
        return has_other_review(view, run);
    }

    Ok(!is_own_publication_damaged(view, run)?)
}

/// Two revisions that mend only the review have the same result. A formatter changes no letter, so a
/// committed review of this run with other letters is a colleague's.
fn has_other_review(view: &View<'_>, run: &RunState) -> Outcome<bool> {
    if run.revises.is_none() {
        return Ok(false);
    }
    let (path, own) = match run.status.review() {
        Some((path, digest)) => (Some(path), intact::intact_copy(view, &run.id, digest)),
        None => (
            run.destination.as_ref(),
            Some(run.id.document_path(DocumentKind::Review)),
        ),
    };
    let (Some(path), Some(Ok(Some(own)))) = (path, own.map(|own| view.read(&own))) else {
        return Ok(false);
    };
    let Some(review) = committed_review(view, path)? else {
        return Ok(false);
    };

    let letters = |file: &File| {
        let text = String::from_utf8_lossy(file.bytes());
        String::from_iter(text.chars().filter(|c| c.is_alphabetic()))
    };
    Ok(publication::run_of(&review).as_ref() == Some(&run.id) && letters(&review) != letters(&own))
}

/// Tells a result that a formatter has rewritten from a colleague's: the review in `HEAD` still
/// pins the run's own.
fn is_own_publication_damaged(view: &View<'_>, run: &RunState) -> Outcome<bool> {
    let (Status::Complete { result, .. }, Some((path, _))) = (&run.status, run.status.review())
    else {
        return Ok(false);
    };
    let review = committed_review(view, path)?;
    Ok(review.and_then(|it| publication::pinned_result(&it)) == Some(*result))
}

/// The review at `path`, if it is as in `HEAD`.
fn committed_review(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Rc<File>>> {
    let Ok(Some(review)) = view.read(path) else {
        return Ok(None);
    };

    Ok(view.is_committed(path)?.then_some(review))
}

/// What every command says of a run whose ID is taken.
pub fn finding(id: &RunId) -> Finding {
    let message = format!("the ID {id} is taken: Git's `HEAD` holds another result under it");
    Finding::new(Code::RetainedConflict, message, help(id)).at(id.retained())
}

/// The way on for such a run.
pub fn help(id: &RunId) -> String {
    format!("carry this run's documents into one with a free ID: aas renumber {id}")
}

/// The record, for the folder of `old`, that it was carried into `new`.
pub fn renumbering_record(old: &RunId, new: &RunId) -> Rc<File> {
    let text = format!("# Renumbered\n\nThe ID of this run was taken. It goes on as `{new}`.\n");
    File::new(old.file(RENUMBERED), text)
}

/// The run that the record of a renumbering names, whether or not that was finished.
pub fn recorded_successor(view: &View<'_>, id: &RunId) -> Option<RunId> {
    let record = view.read(&id.file(RENUMBERED)).ok()??.text().ok()?;
    record.content.split('`').find_map(RunId::parse)
}

/// The run into which this one was carried. A folder without a run state is what a kill leaves of
/// one, and does not count.
pub fn successor(view: &View<'_>, id: &RunId) -> Option<RunId> {
    let next = recorded_successor(view, id)?;
    let is_half_made = view.exists(&next.folder()) && !view.exists(&next.file(STATE));

    if is_half_made { None } else { Some(next) }
}
