//! The record of one run, and how it is rewritten. `check/state` reads it.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::digest::Digest;
use super::document::Document;
use super::file::File;
use super::finding::Outcome;
use super::identity::Identity;
use super::layout::{DocumentKind, ReviewPath};
use super::run_id::RunId;
use super::text::{Span, Text};
use super::wording::{clipped, code_span};
use super::yaml::edit;

pub const DESTINATION_LABEL: &str = "Review destination";
pub const EXPECTED_LABEL: &str = "Expected incumbent SHA-256";
const SOURCE_LABEL: &str = "Frozen source";

#[derive(Clone, PartialEq, Debug)]
pub struct RunState {
    pub id: RunId,
    pub system: String,
    pub source: Option<SourceRecord>,
    pub status: Status,
    pub destination: Option<ReviewPath>,
    pub expected: Option<Expected>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Status {
    Running,
    Complete { result: Digest, ending: Ending },
    Failed { reason: String },
}

#[derive(Clone, PartialEq, Debug)]
pub enum Ending {
    Published { review: ReviewPath, digest: Digest },
    Unpublished(Disposition),
}

/// Why a complete run has no review.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Disposition {
    Blocked,
    OutOfScope,
}

impl Disposition {
    pub fn parse(name: &str) -> Option<Self> {
        [Self::Blocked, Self::OutOfScope]
            .into_iter()
            .find(|disposition| disposition.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::OutOfScope => "out-of-scope",
        }
    }
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Complete { .. } => "complete",
            Self::Failed { .. } => "failed",
        }
    }

    pub fn disposition(&self) -> Option<&'static str> {
        match self {
            Self::Complete {
                ending: Ending::Published { .. },
                ..
            } => Some("complete"),
            Self::Complete {
                ending: Ending::Unpublished(disposition),
                ..
            } => Some(disposition.name()),
            _ => None,
        }
    }

    /// The review that the run published, with its digest.
    pub fn review(&self) -> Option<(&ReviewPath, Digest)> {
        if let Self::Complete {
            ending: Ending::Published { review, digest },
            ..
        } = self
        {
            Some((review, *digest))
        } else {
            None
        }
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct SourceRecord {
    pub identity: Identity,
    /// A commit ID, or a capture's label.
    pub revision: String,
    pub path: PathBuf,
    pub kind: SourceKind,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum SourceKind {
    Git,
    Capture(Digest),
}

impl SourceRecord {
    /// The same frozen bytes, wherever they lie.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.identity, &self.revision, self.kind)
            == (&other.identity, &other.revision, other.kind)
    }

    pub fn to_json(&self) -> Json {
        let (kind, sha256) = match self.kind {
            SourceKind::Git => ("git", None),
            SourceKind::Capture(digest) => ("capture", Some(digest)),
        };
        let path = self.path.to_string_lossy();
        json!({"kind": kind, "identity": self.identity, "revision": self.revision, "path": path, "sha256": sha256})
    }
}

/// What inspection found at the destination.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(into = "String")]
pub struct Expected(pub Option<Digest>);

impl Expected {
    pub fn parse(text: &str) -> Option<Self> {
        if text == "absent" {
            Some(Self(None))
        } else {
            Digest::parse(text).map(|digest| Self(Some(digest)))
        }
    }

    pub fn of(file: Option<&Rc<File>>) -> Self {
        Self(file.map(|file| file.digest()))
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(digest) => digest.fmt(f),
            None => f.write_str("absent"),
        }
    }
}

impl From<Expected> for String {
    fn from(expected: Expected) -> Self {
        expected.to_string()
    }
}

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

/// An edit that gives the section a line `**<label>:** <value>`, in place of the one that it has.
pub fn set_line(
    document: &Document,
    section: &str,
    label: &str,
    value: &str,
) -> Option<(Span, String)> {
    let (text, section) = (&document.text, document.section(section)?);
    let Some(old) = document.labelled(section.clone(), label).pop() else {
        return Some(new_paragraph(
            text,
            section,
            &format!("**{label}:** {value}"),
        ));
    };
    let line = text.line_around(old.span.start);
    let start = line.start + text.content[line.clone()].find(":**")? + ":**".len();
    Some((
        start..line.start + text.content[line].trim_end().len(),
        format!(" {value}"),
    ))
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

fn new_paragraph(text: &Text, section: Span, paragraph: &str) -> (Span, String) {
    let last_word = text.content[..section.end].trim_end().len();
    let end = text.line_around(last_word).end;
    (end..end, format!("{0}{0}{paragraph}", text.line_ending()))
}
