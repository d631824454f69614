//! Writes into a document all that ties it to its run: identities, paths and its pin.

use serde_json::Value as Json;

use super::template::placeholder;
use crate::check::frozen_sources;
use crate::check::ties::{
    NOT_APPLICABLE, REPORT_LABEL, REPORT_PIN_LABEL, REVIEW_LABEL, STATE_LABEL,
};
use crate::check::types::Type;
use crate::diagnostic::finding::Outcome;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::{DocumentKind, GENERATOR, STATE};
use crate::model::run_state::RunState;
use crate::syntax::document::Document;
use crate::syntax::labelled::set_line;
use crate::syntax::yaml::edit;

/// The section of a result that names its run's files.
pub const RUN_IDENTITY: &str = "Run identity";

/// The text of `document`, tied to `run`. `pin` is the digest of the document before it. A result
/// that pins no report is one without a review.
pub fn tie(
    document: &Document,
    run: &RunState,
    document_type: &Type,
    kind: DocumentKind,
    pin: Option<Digest>,
) -> Outcome<String> {
    let mut keys = vec![("type", Json::from(document_type.spelling()))];
    if document.value("description").is_none() {
        keys.push(("description", placeholder("50 to 250 characters").into()));
    }
    keys.extend(identifying_keys(run, kind, pin));

    if kind == DocumentKind::Review
        && let Some(earlier) = &run.revises
    {
        let note = placeholder("Say in a sentence what this revision changes. Readers see it.");
        keys.push((keys::REVISES, earlier.as_str().into()));
        keys.push((keys::REVISION_NOTE, note.into()));
    }

    let tied = edit::set(document, &keys)?;
    if kind == DocumentKind::Result {
        with_run_identity(&tied, run, pin)
    } else {
        Ok(tied.text.content.clone())
    }
}

fn identifying_keys(
    run: &RunState,
    kind: DocumentKind,
    pin: Option<Digest>,
) -> Vec<(&'static str, Json)> {
    let id = Json::from(run.id.as_str());
    let source = run.source.as_ref();
    let identity = Json::from(source.map(|source| source.identity.as_str()));
    let revision = Json::from(source.map(|source| source.revision.as_str()));
    let digest = Json::from(pin.map(|digest| digest.to_string()));

    match kind {
        DocumentKind::Input => Vec::new(),
        DocumentKind::Report => vec![
            (keys::ANALYSIS_RUN, id),
            (keys::SOURCE_IDENTITY, identity),
            (keys::REVIEWED_BOUNDARY, revision),
            ("report-status", "complete".into()),
            (keys::INPUT_PIN, digest),
        ],
        DocumentKind::Result => {
            let mut keys = vec![
                (keys::RUN_ID, id),
                ("system", run.system.as_str().into()),
                (keys::REVIEWED_BOUNDARY, revision),
            ];
            if pin.is_some() {
                keys.push((keys::RESULT_DISPOSITION, "complete".into()));
                keys.push((keys::FROZEN_SOURCES, frozen_sources::value_for(run)));
            }
            keys
        }
        DocumentKind::Review => vec![
            (keys::GENERATED_BY, GENERATOR.into()),
            (keys::ANALYSIS_RUN, id),
            (keys::SOURCE_IDENTITY, identity),
            (keys::REVIEWED_REVISION, revision),
            (keys::ANALYSIS_RESULT, run.id.retained().as_str().into()),
            (keys::RESULT_PIN, digest),
        ],
    }
}

/// The result's text, with the four lines that name its run's files.
fn with_run_identity(result: &Document, run: &RunState, report: Option<Digest>) -> Outcome<String> {
    let mut text = result.text.content.clone();
    if result.section(RUN_IDENTITY).is_none() {
        text += &format!("\n## {RUN_IDENTITY}\n");
    }
    let result = File::new(result.path(), text).document()?;

    let id = &run.id;
    let review = run.destination.clone();
    let review = review.unwrap_or_else(|| id.default_review());
    let report_path = id.document_path(DocumentKind::Report);
    let lines = [
        (STATE_LABEL, Some(id.file(STATE).to_string())),
        (REVIEW_LABEL, report.map(|_| review.to_string())),
        (REPORT_LABEL, report.map(|_| report_path.to_string())),
        (REPORT_PIN_LABEL, report.map(|digest| digest.to_string())),
    ];

    let mut edits = Vec::new();
    for (label, value) in lines {
        let written = match value {
            Some(value) => format!("`{value}`"),
            None => NOT_APPLICABLE.to_owned(),
        };
        edits.extend(set_line(&result, RUN_IDENTITY, label, &written));
    }
    Ok(result.text.replaced(edits))
}
