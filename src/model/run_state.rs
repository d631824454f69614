//! What a run state says. `run/state` reads and writes the file.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::digest::Digest;
use super::file::File;
use super::layout::ReviewPath;
use super::run_id::RunId;
use crate::syntax::identity::Identity;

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
