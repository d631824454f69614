//! Checks the documents that are written so far.

use crate::check::chain::Chain;
use crate::check::settings::Settings;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::run::publication_progress;
use crate::run::publish::check_documents;
use crate::run::state::Run;

/// Checks one document, or all that are written so far, exactly as `publish` will. Returns which those were.
pub fn check(
    base: &KnowledgeBase,
    id: &RunId,
    only: Option<DocumentKind>,
) -> Outcome<(Vec<DocumentKind>, Findings)> {
    let view = base.view();
    let (run, settings) = (Run::read(&view, id)?, Settings::read(&view)?);
    let destination = run
        .state
        .destination
        .clone()
        .or_else(|| publication_progress::destination(&view, &run.state));
    let own = destination.as_ref().filter(|path| {
        publication_progress::own_review(&view, path, id).is_ok_and(|review| review.is_some())
    });
    let candidate = id.document_path(DocumentKind::Review);
    let review = own
        .filter(|_| !view.exists(&candidate))
        .map_or(candidate.as_str(), |path| path.as_str());
    let chain = Chain::new(&view, &run.state, destination.as_ref(), review);
    let written = || {
        chain
            .needed()
            .iter()
            .copied()
            .filter(|kind| view.exists(&chain.path(*kind)))
            .collect()
    };
    let kinds: Vec<DocumentKind> = only.map_or_else(written, |kind| vec![kind]);
    let (findings, _) = check_documents(&view, &run, &chain, &kinds, &settings.types);
    Ok((kinds, findings))
}
