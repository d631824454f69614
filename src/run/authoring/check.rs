//! Checks the documents that are written so far.

use std::rc::Rc;

use crate::check::agreement;
use crate::check::chain::Chain;
use crate::check::flags::Scrutiny;
use crate::check::intact;
use crate::check::settings::Settings;
use crate::check::types::Types;
use crate::check::types::records::{self, Records};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::run::publication_progress;
use crate::run::publish::{check_documents, check_reviewed_result};
use crate::run::state::Run;
use crate::run::taken;
use crate::syntax::document::Document;

/// Checks one document, or all that are written so far, exactly as `publish` will. Returns which
/// those were, and what was found.
pub fn check(
    view: &View<'_>,
    id: &RunId,
    only: Option<DocumentKind>,
) -> Outcome<(Vec<DocumentKind>, Findings)> {
    let run = Run::read(view, id)?;
    let settings = Settings::read(view)?;
    // The review under a taken ID is a colleague's, which the analyst must not be shown.
    if taken::is_taken(view, &run.state)? {
        return Err(taken::finding(id).into());
    }

    let destination = publication_progress::destination(view, &run.state);
    let review = publication_progress::review_location(view, &run.state);
    let chain = Chain::new(view, &run.state, destination.as_ref(), &review);

    let kinds = match only {
        Some(kind) => vec![kind],
        None => written_so_far(view, &chain),
    };
    let (mut findings, checked) = check_documents(view, &run, &chain, &kinds, &settings.types);
    // What is published cannot be mended, so there a phrase is only a flag.
    let gravest = match run.state.status {
        Status::Running => Severity::Error,
        _ => Severity::Note,
    };
    for (_, flags) in checked.flags(&chain, Scrutiny::All) {
        findings.add(flags.at_most(gravest));
    }

    if kinds.contains(&DocumentKind::Result) && run.state.status == Status::Running {
        findings.add(check_reviewed_result(&run.state, &chain, &settings));
    }
    if run.expect_running().is_err() {
        let review = run.state.status.review().map(|(path, _)| path);
        return Ok((kinds, intact::without_edits(findings, review)));
    }

    // `publish` always has the result beside the review, so the review alone is held to it too.
    if only == Some(DocumentKind::Review) {
        findings.add(records_of_review(&chain, &settings.types).unwrap_or_default());
    } else if only != Some(DocumentKind::Input) {
        findings.add(differing_axes(&chain).unwrap_or_default());
    }
    Ok((kinds, findings))
}

fn records_of_review(chain: &Chain<'_>, types: &Types) -> Option<Findings> {
    if !types.of(DocumentKind::Result)?.has_records {
        return None;
    }

    let review = readable(chain, DocumentKind::Review)?;
    let result = readable(chain, DocumentKind::Result)?;
    Some(records::check_review(
        &Records::of(&review, DocumentKind::Review),
        &Records::of(&result, DocumentKind::Result),
    ))
}

fn differing_axes(chain: &Chain<'_>) -> Option<Findings> {
    let report = readable(chain, DocumentKind::Report)?;
    let result = readable(chain, DocumentKind::Result)?;
    Some(agreement::check(&report, &result))
}

/// A document that the run needs, if it is written and parses.
fn readable(chain: &Chain<'_>, kind: DocumentKind) -> Option<Rc<Document>> {
    if !chain.needed().contains(&kind) {
        return None;
    }
    chain.require(kind).ok()?.document().ok()
}

fn written_so_far(view: &View<'_>, chain: &Chain<'_>) -> Vec<DocumentKind> {
    let needed = chain.needed().iter().copied();
    needed
        .filter(|kind| view.exists(&chain.path(*kind)))
        .collect()
}
