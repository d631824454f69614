//! What the reader of citations needs to know of the sources.

use crate::syntax::identity::Identity;

/// Whether something cites a source depends on what the source is called, and on what it holds.
pub trait SourceNames {
    fn identities(&self) -> Vec<&Identity>;

    /// Whether `word` is a frozen revision, or a commit ID that is short for one.
    fn is_revision(&self, word: &str) -> bool;

    /// Whether `path` names a source that is a single file.
    fn is_capture(&self, path: &str) -> bool;

    /// Whether `path` alone, after any dash, attributes a quote.
    fn needs_no_revision(&self, path: &str) -> bool {
        self.is_capture(path)
    }

    /// Whether `url` is the identity of the first source, and that is a single file.
    fn is_capture_identity(&self, url: &str) -> bool;

    /// Whether a file is known to stand at `path`.
    fn has_file(&self, path: &str) -> bool;

    /// Whether `path` is known to be a file, or to be like the source's paths: its first folder or
    /// its extension occurs there.
    fn resembles_path(&self, path: &str) -> bool;
}
