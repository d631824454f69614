//! What a run state says. `run/state` reads and writes the file.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::declared_source::{DeclaredCapture, DeclaredKind, DeclaredOriginal, DeclaredSource};
use super::digest::Digest;
use super::file::File;
use super::layout::ReviewPath;
use super::run_id::RunId;
use crate::syntax::identity::Identity;

/// One run: what it is about, where it publishes, and how far it has come.
#[derive(Clone, PartialEq, Debug)]
pub struct RunState {
    pub id: RunId,
    pub system: String,
    /// The first source, which the report and the review name.
    pub source: Option<SourceRecord>,
    /// The sources that were added to the first, in order.
    pub further: Vec<FurtherSource>,
    /// The first source's earlier address, whose review this run may replace.
    pub moved_from: Option<Identity>,
    /// The run whose publication this one was carried over from.
    pub revises: Option<RunId>,
    pub status: Status,
    pub destination: Option<ReviewPath>,
    pub expected: Option<Expected>,
}

impl RunState {
    /// Its sources, as a result lists them in `frozen-sources`.
    pub fn declared_sources(&self) -> Vec<DeclaredSource> {
        let sources = self.sources();
        sources
            .map(|(name, record)| record.declared(name))
            .collect()
    }

    /// Every source with its name in the run's tree. The first has no name.
    pub fn sources(&self) -> impl Iterator<Item = (Option<&str>, &SourceRecord)> {
        let first = self.source.iter().map(|record| (None, record));
        let further = self.further.iter();
        first.chain(further.map(|source| (Some(source.name.as_str()), &source.record)))
    }
}

/// Whether a run has ended, and how.
#[derive(Clone, PartialEq, Debug)]
pub enum Status {
    Running,
    Complete { result: Digest, ending: Ending },
    Failed { reason: String },
}

/// What a complete run left in public.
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
    /// The value of `run-status`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Complete { .. } => "complete",
            Self::Failed { .. } => "failed",
        }
    }

    /// The value of `result-disposition`.
    pub fn disposition(&self) -> Option<&'static str> {
        match self.ending()? {
            Ending::Published { .. } => Some("complete"),
            Ending::Unpublished(disposition) => Some(disposition.name()),
        }
    }

    /// The review that the run published, with its digest.
    pub fn review(&self) -> Option<(&ReviewPath, Digest)> {
        match self.ending()? {
            Ending::Published { review, digest } => Some((review, *digest)),
            Ending::Unpublished(_) => None,
        }
    }

    fn ending(&self) -> Option<&Ending> {
        match self {
            Self::Complete { ending, .. } => Some(ending),
            Self::Running | Self::Failed { .. } => None,
        }
    }
}

/// A frozen source, and where it lay when it was frozen. It serializes as the run state's `source`.
#[derive(Clone, PartialEq, Debug, Serialize)]
#[serde(into = "SourceKeys")]
pub struct SourceRecord {
    pub identity: Identity,
    /// A commit ID, or a capture's label.
    pub revision: String,
    pub path: PathBuf,
    pub kind: SourceKind,
    /// The PDF or web page that a capture's text was extracted from.
    pub original: Option<Original>,
}

/// A commit, or a file with its digest.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum SourceKind {
    Git,
    Capture(Digest),
}

/// A file whose text was extracted and frozen in its place.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Original {
    /// Its file name, under which the text is kept and cited.
    pub name: String,
    #[serde(rename = "sha256")]
    pub digest: Digest,
    /// The extractor and its version.
    pub extractor: String,
}

impl Original {
    /// What a publication says of it.
    pub fn declared(&self) -> DeclaredOriginal {
        DeclaredOriginal {
            sha256: self.digest,
            extractor: self.extractor.clone(),
        }
    }
}

/// A source beside the first.
#[derive(Clone, PartialEq, Debug, Serialize)]
#[serde(into = "FurtherKeys")]
pub struct FurtherSource {
    /// Its path in the run's tree: a folder for a repository, and a file for a capture.
    pub name: String,
    pub record: SourceRecord,
}

impl SourceKind {
    /// The value of `kind`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Git => "git",
            Self::Capture(_) => "capture",
        }
    }

    /// The digest of a capture's frozen bytes.
    pub fn digest(self) -> Option<Digest> {
        match self {
            Self::Git => None,
            Self::Capture(digest) => Some(digest),
        }
    }
}

impl SourceRecord {
    /// What a publication says of it, where it has this name in the tree.
    pub fn declared(&self, name: Option<&str>) -> DeclaredSource {
        let kind = match self.kind {
            SourceKind::Git => DeclaredKind::Git,
            SourceKind::Capture(digest) => DeclaredKind::Capture(DeclaredCapture {
                file: self.file_name().map(str::to_owned),
                sha256: Some(digest),
                original: self.original.as_ref().map(Original::declared),
            }),
        };

        DeclaredSource {
            name: name.map(str::to_owned),
            identity: self.identity.clone(),
            revision: self.revision.clone(),
            kind,
        }
    }

    /// Whether both are the same bytes, wherever they lie. An original stays the same, though a later
    /// extractor may make other text of it.
    pub fn is_same(&self, other: &Self) -> bool {
        let has_same_original = match (&self.original, &other.original) {
            (Some(own), Some(others)) => own.digest == others.digest,
            _ => false,
        };

        self.identity == other.identity
            && self.revision == other.revision
            && (self.kind == other.kind || has_same_original)
    }

    /// The file name under which a capture is cited. `None` for Git.
    pub fn file_name(&self) -> Option<&str> {
        match self.kind {
            SourceKind::Git => None,
            SourceKind::Capture(_) => self.path.file_name()?.to_str(),
        }
    }
}

/// The five keys that the specification gives a source, as they are written.
#[derive(Serialize, Deserialize)]
pub struct SourceKeys {
    pub kind: String,
    pub identity: String,
    pub revision: String,
    pub path: String,
    pub sha256: Option<Digest>,
}

impl From<SourceRecord> for SourceKeys {
    fn from(record: SourceRecord) -> Self {
        Self {
            kind: record.kind.name().to_owned(),
            identity: record.identity.into(),
            revision: record.revision,
            path: record.path.to_string_lossy().into_owned(),
            sha256: record.kind.digest(),
        }
    }
}

/// The same for a further source.
#[derive(Serialize, Deserialize)]
pub struct FurtherKeys {
    pub name: String,
    #[serde(flatten)]
    pub keys: SourceKeys,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<Original>,
}

impl From<FurtherSource> for FurtherKeys {
    fn from(FurtherSource { name, record }: FurtherSource) -> Self {
        Self {
            name,
            original: record.original.clone(),
            keys: record.into(),
        }
    }
}

/// What inspection found at the destination: a review's digest, or no review.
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
