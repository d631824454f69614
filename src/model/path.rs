//! A path within a knowledge base.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::path::Path;

use serde::Serialize;

use crate::syntax::paths;

/// A path from the root of a knowledge base, with `/` between its segments. Views read, and plans
/// write, at nothing else, so a path of a source or of Git's cannot be taken for one.
///
/// Two are equal only if they are spelt alike, as in a digest or a commit. The crates for relative
/// paths compare segments, and would let `a//b` pass for `a/b`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize)]
pub struct BasePath(Cow<'static, str>);

impl BasePath {
    pub const fn fixed(path: &'static str) -> Self {
        Self(Cow::Borrowed(path))
    }

    pub fn new(path: impl Into<String>) -> Self {
        Self(Cow::Owned(path.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The path of `name` in this folder.
    pub fn join(&self, name: &str) -> Self {
        Self::new(paths::below(self, name))
    }

    /// Where a relative link leads from this file, by name alone. That may be out of the knowledge base.
    pub fn follow(&self, link: &str) -> Self {
        Self::new(paths::join(paths::parent(self), link))
    }

    pub fn parent(&self) -> Self {
        Self::new(paths::parent(self))
    }

    pub fn file_name(&self) -> &str {
        paths::file_name(self)
    }
}

impl Deref for BasePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<Path> for BasePath {
    fn as_ref(&self) -> &Path {
        Path::new(self.as_str())
    }
}

impl fmt::Display for BasePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl AsRef<str> for BasePath {
    fn as_ref(&self) -> &str {
        self
    }
}
