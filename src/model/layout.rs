//! Where things live in a knowledge base. Every path is relative to its root.

use std::fmt;
use std::ops::Deref;

use serde::Serialize;

use super::path::BasePath;
use super::run_id::RunId;
use crate::syntax::paths::{file_name, parent, stem};

pub const LOCAL_STATE: &BasePath = &BasePath::fixed("kb/reports/state");
pub const RUNS: &BasePath = &BasePath::fixed("kb/reports/state/agentic-system-analysis");
pub const BATCHES: &BasePath = &BasePath::fixed("kb/reports/state/agentic-system-batches");
pub const SOURCES: &BasePath = &BasePath::fixed("kb/reports/state/agentic-system-sources");
/// Has a folder for each publication that a second reader is at work on.
pub const AUDITS_IN_PROGRESS: &BasePath =
    &BasePath::fixed("kb/reports/state/agentic-system-audits");
/// Where `aas site` builds unless it is told otherwise.
pub const SITE: &BasePath = &BasePath::fixed("kb/reports/state/agentic-system-site");
pub const RETAINED: &BasePath = &BasePath::fixed("kb/reports/retained/agentic-system-analysis");
pub const REVIEWS: &BasePath = &BasePath::fixed("kb/agentic-systems/reviews");
pub const SKILL: &BasePath = &BasePath::fixed("kb/instructions/analyse-agentic-system/SKILL.md");
pub const SETTINGS: &BasePath = &BasePath::fixed("aas.yaml");
/// Relative to the top of the main worktree, because worktrees belong to the repository.
pub const WORKSPACES: &BasePath = &BasePath::fixed(".agent/workspaces");
/// Holds one folder for each closed workspace, with its runs laid out as in its worktree.
pub const CLOSED_WORKTREES: &str = ".agent/workspaces/closed";

pub const STATE: &str = "run-state.md";
pub const INCUMBENT_REVIEW: &str = "incumbent-review.md";
pub const INCUMBENT_RESULT: &str = "incumbent-result.md";
/// The review as it was published, in case Git takes it away before it is committed.
pub const PUBLISHED_REVIEW: &str = "published-review.md";
/// Starts the name of the same copy of each audit.
pub const PUBLISHED_AUDIT: &str = "published-audit-";
/// Names the run into which this one was carried.
pub const RENUMBERED: &str = "renumbered.md";
pub const RESTORED_REVIEW: &str = "restored-review.md";

/// The folders beside a retained result.
pub const AUDITS: &str = "audits";
pub const SEAL: &str = "seal";
pub const SEAL_MANIFEST: &str = "manifest.json";
/// The most that a file of a seal may take. Forges refuse a larger one.
pub const MAX_SEAL_FILE: u64 = 100 << 20;

/// The value of `generated-by` that marks a review as replaceable.
pub const GENERATOR: &str = "analyse-agentic-system";
pub const MAX_REVIEW_STEM: usize = 70;

/// A document that the analyst writes. Each pins the one before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DocumentKind {
    Input,
    Report,
    Result,
    Review,
}

impl DocumentKind {
    pub const ALL: [Self; 4] = [Self::Input, Self::Report, Self::Result, Self::Review];

    /// The kind that has this name, or this file name.
    pub fn parse(name: &str) -> Option<Self> {
        let mut kinds = Self::ALL.into_iter();
        kinds.find(|kind| name == kind.name() || name == kind.file_name())
    }

    /// Its name on the command line and in the settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "memory-input",
            Self::Report => "memory-report",
            Self::Result => "result",
            Self::Review => "review",
        }
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Input => "memory-input.md",
            Self::Report => "memory-report.md",
            Self::Result => "result.md",
            Self::Review => "review-candidate.md",
        }
    }

    pub fn pinned(self) -> Option<Self> {
        match self {
            Self::Input => None,
            Self::Report => Some(Self::Input),
            Self::Result => Some(Self::Report),
            Self::Review => Some(Self::Result),
        }
    }
}

impl RunId {
    pub fn folder(&self) -> BasePath {
        RUNS.join(self.as_str())
    }

    pub fn file(&self, name: &str) -> BasePath {
        self.folder().join(name)
    }

    pub fn document_path(&self, kind: DocumentKind) -> BasePath {
        self.file(kind.file_name())
    }

    /// Where the run publishes unless it is told otherwise.
    pub fn default_review(&self) -> ReviewPath {
        ReviewPath(REVIEWS.join(&format!("{}.md", self.plain_slug())))
    }

    /// The public folder of its result, and of what is added beside that.
    pub fn retained_folder(&self) -> BasePath {
        RETAINED.join(self.as_str())
    }

    pub fn retained(&self) -> BasePath {
        self.retained_folder().join("result.md")
    }

    /// Where the record of its withdrawal is. That this exists is what makes the run withdrawn.
    pub fn withdrawal(&self) -> BasePath {
        self.retained_folder().join("withdrawn.md")
    }

    /// The folder of its published audits.
    pub fn audits_folder(&self) -> BasePath {
        self.retained_folder().join(AUDITS)
    }

    /// Where its second readers' work is kept while it runs.
    pub fn sittings_folder(&self) -> BasePath {
        self.file(AUDITS)
    }

    /// The folder that holds what the publication cites of its sources.
    pub fn seal_folder(&self) -> BasePath {
        self.retained_folder().join(SEAL)
    }

    /// The file that makes that folder a seal.
    pub fn seal_manifest(&self) -> BasePath {
        self.seal_folder().join(SEAL_MANIFEST)
    }
}

/// Whether `path` is a file of some publication's seal.
pub fn is_in_seal(path: &str) -> bool {
    let folder = parent(path);
    file_name(folder) == SEAL && parent(parent(folder)) == RETAINED.as_str()
}

/// Whether a run keeps the file of this name, so that it can never be the disposable candidate.
pub fn is_kept(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let written = [
        DocumentKind::Input,
        DocumentKind::Report,
        DocumentKind::Result,
    ]
    .map(DocumentKind::file_name);
    let recorded = [
        STATE,
        INCUMBENT_REVIEW,
        INCUMBENT_RESULT,
        PUBLISHED_REVIEW,
        RENUMBERED,
    ];

    recorded.contains(&name.as_str())
        || written.contains(&name.as_str())
        || name.starts_with("restored-review")
}

/// `kb/agentic-systems/reviews/<name>.md`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
pub struct ReviewPath(BasePath);

impl ReviewPath {
    pub fn parse(path: &str) -> Option<Self> {
        Self::named(path.strip_prefix(REVIEWS.as_str())?.strip_prefix('/')?)
    }

    pub fn named(file_name: &str) -> Option<Self> {
        let stem = file_name.strip_suffix(".md")?;
        let odd = |c: char| c.is_control() || matches!(c, '/' | '\\' | '`');
        let plain = !stem.is_empty() && !stem.starts_with('.') && !stem.contains(odd);
        plain.then(|| Self(REVIEWS.join(file_name)))
    }

    pub fn path(&self) -> BasePath {
        self.0.clone()
    }

    pub fn stem(&self) -> &str {
        stem(&self.0)
    }
}

impl Deref for ReviewPath {
    type Target = BasePath;

    fn deref(&self) -> &BasePath {
        &self.0
    }
}

impl fmt::Display for ReviewPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_review_lies_directly_in_its_folder() {
        assert_eq!(
            ReviewPath::parse("kb/agentic-systems/reviews/a b.md")
                .unwrap()
                .stem(),
            "a b"
        );
        for name in [
            "../x.md",
            "deep/x.md",
            "x.txt",
            ".md",
            ".x.md",
            "a\\b.md",
            "a\nb.md",
        ] {
            assert_eq!(
                ReviewPath::parse(&format!("{REVIEWS}/{name}")),
                None,
                "{name}"
            );
        }
    }
}
