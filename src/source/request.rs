//! A source as a user names it.

use std::path::{Path, PathBuf};

use super::capture_request::CaptureRequest;
use super::git_request::GitRequest;
pub use super::resolved::ResolvedSource;
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;

/// A source that is yet to be fixed to exact bytes.
#[derive(Clone)]
pub enum SourceRequest {
    Git(GitRequest),
    Capture(CaptureRequest),
}

impl SourceRequest {
    /// From the five flags of a source, or the five keys of a planned unit.
    pub fn of(
        git: Option<String>,
        revision: Option<String>,
        capture: Option<PathBuf>,
        label: Option<String>,
        identity: Option<String>,
    ) -> Option<Self> {
        match git {
            Some(location) => Some(Self::Git(GitRequest {
                location,
                revision,
                identity,
            })),
            None => Some(Self::Capture(CaptureRequest {
                file: capture?,
                label: label?,
                identity: identity?,
                wants_text: false,
            })),
        }
    }

    /// Applies `--text`: a captured web page is frozen as the text that it shows.
    pub fn with_text(mut self, wants_text: bool) -> Self {
        if let Self::Capture(capture) = &mut self {
            capture.wants_text = wants_text;
        }
        self
    }

    /// The URL that would have to be cloned, if the source is given as one.
    pub fn url(&self, from: &Path) -> Option<&str> {
        match self {
            Self::Git(git) => git.url(from),
            Self::Capture(_) => None,
        }
    }

    /// Relative paths start at `from`. This may clone or extract into the cache, so it runs before
    /// the lock is taken.
    pub fn resolve(&self, base: &KnowledgeBase, from: &Path) -> Outcome<ResolvedSource> {
        match self {
            Self::Git(git) => git.resolve(base, from),
            Self::Capture(capture) => capture.resolve(base, from),
        }
    }

    /// What [`Self::resolve`] would give for a source that is no URL, with nothing written.
    pub fn rehearse(&self, base: &KnowledgeBase, from: &Path) -> Outcome<ResolvedSource> {
        match self {
            Self::Git(git) => git.resolve_checkout(from),
            Self::Capture(capture) => capture.rehearse(base, from),
        }
    }
}
