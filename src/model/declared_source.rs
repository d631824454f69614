//! What a publication says of a source: enough to know it anywhere, and nothing of where it lies.

use super::digest::Digest;
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;

/// One entry of a result's `frozen-sources`.
#[derive(Clone, PartialEq, Debug)]
pub struct DeclaredSource {
    /// Where a further source stands in the tree. `None` for the first source.
    pub name: Option<String>,
    pub identity: Identity,
    /// A commit ID, or a capture's label.
    pub revision: String,
    pub kind: DeclaredKind,
}

/// Whether a source is a commit or a file.
#[derive(Clone, PartialEq, Debug)]
pub enum DeclaredKind {
    Git,
    Capture(DeclaredCapture),
}

/// A captured file. A publication without `frozen-sources` may say none of this.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct DeclaredCapture {
    /// The name under which it is cited.
    pub file: Option<String>,
    /// The digest of the frozen text.
    pub sha256: Option<Digest>,
    pub original: Option<DeclaredOriginal>,
}

/// The PDF or page from which a capture's text was extracted.
#[derive(Clone, PartialEq, Debug)]
pub struct DeclaredOriginal {
    pub sha256: Digest,
    /// The extractor's name and version.
    pub extractor: String,
}

impl DeclaredSource {
    /// All that a review's identity and revision tell: a full commit ID means Git, and a capture
    /// may have its digest for a label.
    pub fn inferred(identity: &Identity, revision: &str) -> Self {
        let kind = if is_commit_id(revision) {
            DeclaredKind::Git
        } else {
            DeclaredKind::Capture(DeclaredCapture {
                sha256: revision.strip_prefix("sha256:").and_then(Digest::parse),
                ..DeclaredCapture::default()
            })
        };

        Self {
            name: None,
            identity: identity.clone(),
            revision: revision.to_owned(),
            kind,
        }
    }

    /// What is said of its file. `None` for a Git source.
    pub fn capture(&self) -> Option<&DeclaredCapture> {
        match &self.kind {
            DeclaredKind::Git => None,
            DeclaredKind::Capture(capture) => Some(capture),
        }
    }

    /// The name by which citations know a further source or a capture.
    pub fn cited_as(&self) -> Option<&str> {
        match &self.name {
            Some(name) => Some(name),
            None => self.capture()?.file.as_deref(),
        }
    }

    pub fn is_git(&self) -> bool {
        self.kind == DeclaredKind::Git
    }
}
