//! Sets each passage beside the lines that it cites.

mod claim;
mod opening;

use std::rc::Rc;

pub use self::claim::{Claim, Claims, Exhibit, FOR_JUDGING, ProvedDocument};
use crate::check::evidence::prove;
use crate::check::intact;
use crate::check::passage::passages;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::model::run_state::Status;
use crate::run::publication_progress;
use crate::source::excerpt::Framing;
use crate::source::tree::SourceTree;
use crate::supply::analysis::Analysis;
use crate::syntax::document::Document;

/// What a run or a publication claims, the review first. Why a document cannot be read goes into
/// `findings`.
pub fn gather(
    view: &View<'_>,
    analysis: &Analysis,
    tree: &SourceTree,
    only: Option<DocumentKind>,
    framing: Framing,
    findings: &mut Findings,
) -> Outcome<Vec<Claims>> {
    let mut documents = Vec::new();
    for kind in [
        DocumentKind::Review,
        DocumentKind::Result,
        DocumentKind::Report,
    ] {
        if only.is_none_or(|only| only == kind)
            && let Some(Some(file)) = findings.ok_or_record(file_of(view, analysis, kind))
            && let Some(document) = findings.ok_or_record(file.document())
        {
            documents.push((kind, document));
        }
    }

    let parsed: Vec<&Document> = documents.iter().map(|(_, it)| it.as_ref()).collect();
    let proofs = prove(&parsed, tree, analysis.run());
    let proved = documents.into_iter().zip(proofs);
    let proved = proved.map(|((kind, document), proofs)| ProvedDocument {
        passages: passages(&document, Some(kind)),
        document,
        proofs,
    });
    Claims::of_each(proved.collect(), tree, framing)
}

/// Only the documents of a running run may be mended where they are.
pub fn with_fitting_help(findings: Findings, analysis: &Analysis) -> Findings {
    match analysis {
        Analysis::Published(publication) => {
            intact::without_edits(findings, Some(&publication.review))
        }
        Analysis::Run(run) if run.state.status == Status::Running => findings,
        Analysis::Run(run) => {
            let path = run.state.status.review().map(|(path, _)| path);
            intact::without_edits(findings, path)
        }
    }
}

/// `None` for a document that is not written yet, or was not published.
fn file_of(view: &View<'_>, analysis: &Analysis, kind: DocumentKind) -> Outcome<Option<Rc<File>>> {
    match (analysis, kind) {
        (Analysis::Published(it), DocumentKind::Review) => it.review_file(view).map(Some),
        (Analysis::Published(it), DocumentKind::Result) => it.result_file(view).map(Some),
        (Analysis::Published(_), _) => Ok(None),
        (Analysis::Run(run), DocumentKind::Review) => {
            view.read(&publication_progress::review_location(view, &run.state))
        }
        (Analysis::Run(run), _) => view.read(&run.state.id.document_path(kind)),
    }
}
