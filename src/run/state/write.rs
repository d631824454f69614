//! Rewrites a run state. Only the keys and lines that `aas` owns change.

use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::{clipped, code_span};
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::model::run_state::{Ending, RunState, Status};
use crate::syntax::document::Document;
use crate::syntax::labelled::{new_paragraph, set_line};
use crate::syntax::yaml::edit;
use serde_json::{Value as Json, json};
use std::rc::Rc;

pub const DESTINATION_LABEL: &str = "Review destination";
pub const EXPECTED_LABEL: &str = "Expected incumbent SHA-256";
const SOURCE_LABEL: &str = "Frozen source";

impl RunState {
    /// Rewrites `document`, which records `earlier`, so that it records this state.
    pub fn rewrite(&self, document: &Document, earlier: &Self) -> Outcome<Rc<File>> {
        let mut keys = self.outcome_keys();
        let mut lines = Vec::new();
        if let Some(source) = self.source.as_ref().filter(|_| earlier.source.is_none()) {
            keys.push(("source", source.to_json()));
            lines.push((
                SOURCE_LABEL,
                format!(
                    "{} at {}",
                    code_span(source.identity.as_str()),
                    code_span(&source.revision)
                ),
            ));
        }
        if let Some(destination) = self
            .destination
            .as_ref()
            .filter(|_| self.destination != earlier.destination)
        {
            lines.push((DESTINATION_LABEL, format!("`{destination}`")));
        }
        if let Some(expected) = self.expected.filter(|_| self.expected != earlier.expected) {
            lines.push((EXPECTED_LABEL, format!("`{expected}`")));
        }
        let document = edit::set(document, &keys)?;
        let mut edits: Vec<(Span, String)> = lines
            .iter()
            .filter_map(|(label, value)| set_line(&document, "Run", label, value))
            .collect();
        if self.status != earlier.status {
            edits.extend(set_outcome(&document, &self.outcome_sentence()));
        }
        Ok(File::new(document.path(), document.text.replaced(edits)))
    }

    fn outcome_keys(&self) -> Vec<(&'static str, Json)> {
        let (result, failure) = match &self.status {
            Status::Running => (None, None),
            Status::Complete { result, .. } => (
                Some(
                    json!({"path": self.id.document_path(DocumentKind::Result), "sha256": result}),
                ),
                None,
            ),
            Status::Failed { reason } => (None, Some(reason)),
        };
        let review = self
            .status
            .review()
            .map(|(path, digest)| json!({"path": path, "sha256": digest}));
        vec![
            ("run-status", json!(self.status.name())),
            ("result-disposition", json!(self.status.disposition())),
            ("result", json!(result)),
            ("generated-review", json!(review)),
            ("failure", json!(failure)),
        ]
    }

    fn outcome_sentence(&self) -> String {
        match &self.status {
            Status::Running => "Running.".to_owned(),
            Status::Complete {
                ending: Ending::Published { review, .. },
                ..
            } => {
                format!(
                    "Complete. The review is `{review}`, and its exact result is retained as `{}`.",
                    self.id.retained()
                )
            }
            Status::Complete {
                ending: Ending::Unpublished(disposition),
                ..
            } => {
                format!(
                    "Complete. The result is {}, so nothing was published.",
                    disposition.name()
                )
            }
            Status::Failed { reason } => format!("Failed: {}", code_span(&clipped(reason, 300))),
        }
    }
}

/// Replaces the words that only said that the run was running. Anything else in the section is somebody's, and stays.
fn set_outcome(document: &Document, sentence: &str) -> Option<(Span, String)> {
    let section = document.section("Outcome")?;
    let is_stale = |line: &str| {
        line == "Running." || (line.starts_with("<Current status") && line.ends_with('>'))
    };
    Some(
        match document
            .text
            .lines(section.clone())
            .find(|(start, line)| is_stale(line.trim()) && document.is_own(*start))
        {
            Some((start, line)) => (start..start + line.len(), sentence.to_owned()),
            None => new_paragraph(&document.text, section, sentence),
        },
    )
}
