//! Rewrites a run state. Only the keys and lines that `aas` owns change.

use std::rc::Rc;

use serde::Serialize;
use serde_json::Value as Json;

use super::lines::{self, json_span};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::{clipped, code_span};
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, PUBLISHED_REVIEW};
use crate::model::run_state::{Ending, RunState, Status};
use crate::syntax::document::Document;
use crate::syntax::labelled::{new_paragraph, set_line};
use crate::syntax::yaml::edit;

/// The value of `result` and of `generated-review`.
#[derive(Serialize)]
struct PinnedOutput {
    path: String,
    sha256: Digest,
}

impl RunState {
    /// Rewrites `document`, which records `earlier`, so that it records this state.
    pub(super) fn rewrite(&self, document: &Document, earlier: &Self) -> Outcome<Rc<File>> {
        let mut keys = self.outcome_keys();
        if earlier.source.is_none() && self.source.is_some() {
            keys.push(("source", json(&self.source)));
        }
        let document = edit::set(document, &keys)?;

        let mut edits = Vec::new();
        for (label, value) in self.changed_lines(earlier) {
            edits.extend(set_line(&document, "Run", label, &value));
        }
        if let Some(section) = document.section("Run") {
            for source in self.further.iter().skip(earlier.further.len()) {
                let value = json_span(source);
                let line = format!("**{}:** {value}", lines::FURTHER);
                edits.push(new_paragraph(&document.text, section.clone(), &line));
            }
        }
        if self.status != earlier.status {
            edits.extend(set_outcome(&document, &self.outcome_sentence()));
        }

        Ok(File::new(document.path(), document.text.replaced(edits)))
    }

    /// The label and the value of each single line that differs from `earlier`.
    fn changed_lines(&self, earlier: &Self) -> Vec<(&'static str, String)> {
        let mut changed = Vec::new();

        if let Some(source) = &self.source
            && earlier.source.is_none()
        {
            let identity = code_span(source.identity.as_str());
            let revision = code_span(&source.revision);
            changed.push((lines::SOURCE, format!("{identity} at {revision}")));

            if let Some(original) = &source.original {
                changed.push((lines::ORIGINAL, json_span(original)));
            }
        }
        if let Some(address) = &self.moved_from
            && self.moved_from != earlier.moved_from
        {
            changed.push((lines::MOVED_FROM, code_span(address.as_str())));
        }
        if let Some(revised) = &self.revises
            && self.revises != earlier.revises
        {
            changed.push((lines::REVISES, format!("`{revised}`")));
        }
        if let Some(destination) = &self.destination
            && self.destination != earlier.destination
        {
            changed.push((lines::DESTINATION, format!("`{destination}`")));
        }
        if let Some(expected) = self.expected
            && self.expected != earlier.expected
        {
            changed.push((lines::EXPECTED, format!("`{expected}`")));
        }

        changed
    }

    fn outcome_keys(&self) -> Vec<(&'static str, Json)> {
        let result = match &self.status {
            Status::Complete { result, .. } => Some(PinnedOutput {
                path: self.id.document_path(DocumentKind::Result).to_string(),
                sha256: *result,
            }),
            _ => None,
        };
        let review = self.status.review().map(|(path, sha256)| PinnedOutput {
            path: path.to_string(),
            sha256,
        });
        let failure = match &self.status {
            Status::Failed { reason } => Some(reason),
            _ => None,
        };

        vec![
            ("run-status", json(&self.status.name())),
            ("result-disposition", json(&self.status.disposition())),
            ("result", json(&result)),
            ("generated-review", json(&review)),
            ("failure", json(&failure)),
        ]
    }

    fn outcome_sentence(&self) -> String {
        match &self.status {
            Status::Running => "Running.".to_owned(),
            Status::Failed { reason } => format!("Failed: {}", code_span(&clipped(reason, 300))),
            Status::Complete { ending, .. } => match ending {
                Ending::Published { review, .. } => format!(
                    "Complete. The review is `{review}`, and its exact result is retained as `{}`. \
                     This folder keeps a copy of the review as `{PUBLISHED_REVIEW}`.",
                    self.id.retained()
                ),
                Ending::Unpublished(disposition) => format!(
                    "Complete. The result is {}, so nothing was published.",
                    disposition.name()
                ),
            },
        }
    }
}

/// These values are text and maps of text, which always convert.
fn json(value: &impl Serialize) -> Json {
    serde_json::to_value(value).unwrap_or_default()
}

/// Replaces the words that only said that the run was running. Anything else in the section is
/// somebody's, and stays.
fn set_outcome(document: &Document, sentence: &str) -> Option<(Span, String)> {
    let section = document.section("Outcome")?;
    let is_stale = |line: &str| {
        line == "Running." || (line.starts_with("<Current status") && line.ends_with('>'))
    };

    let mut lines = document.text.lines(section.clone());
    match lines.find(|(start, line)| is_stale(line.trim()) && document.is_own(*start)) {
        Some((start, line)) => Some((start..start + line.len(), sentence.to_owned())),
        None => Some(new_paragraph(&document.text, section, sentence)),
    }
}
