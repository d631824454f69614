//! How far one review has fallen behind, as `aas outdated` reports it.

use serde::{Serialize, Serializer};

use crate::check::evidence::proof::Proof;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::revise::follow::{Course, State};
use crate::syntax::citation::CitationKind;
use crate::syntax::identity::Identity;
use crate::syntax::place::Place;

/// One review, beside the latest that is known of its sources.
#[derive(Serialize)]
pub struct Lag {
    pub review: ReviewPath,
    pub run_id: RunId,
    pub system: String,
    #[serde(flatten)]
    pub first: SourceLag,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub further_sources: Vec<SourceLag>,
    /// These two count in every source that could be compared.
    pub cited_files_changed: Option<usize>,
    pub quotes_lost: Option<usize>,
    /// Only where reviews were asked for by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub citations: Option<Vec<FollowedCitation>>,
}

/// How far one source has moved.
#[derive(Serialize)]
pub struct SourceLag {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub source_identity: Identity,
    pub reviewed_revision: String,
    pub head: Option<String>,
    pub commits_behind: Option<usize>,
    /// Why a count is missing.
    pub reason: Option<Reason>,
    /// Whether this command has asked upstream. If not, `head` may itself be behind.
    pub fetched: bool,
    /// What `--git` would be given to analyse the source again.
    #[serde(skip)]
    pub location: Option<String>,
}

/// Why something could not be counted.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Reason {
    Capture,
    OutOfReach,
    Shallow,
    CommitMissing,
    Unreadable,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::Capture => "a capture has no history",
            Self::OutOfReach => "the source is out of reach",
            Self::Shallow => "the clone is shallow",
            Self::CommitMissing => "upstream no longer has the reviewed commit",
            Self::Unreadable => "the result or the source cannot be read",
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.words())
    }
}

impl Lag {
    pub fn sources(&self) -> impl Iterator<Item = &SourceLag> {
        [&self.first].into_iter().chain(&self.further_sources)
    }
}

impl SourceLag {
    /// A history too shallow to count still shows that `HEAD` has moved.
    pub fn is_behind(&self) -> bool {
        match (self.commits_behind, &self.head) {
            (Some(count), _) => count > 0,
            (None, Some(head)) => *head != self.reviewed_revision,
            (None, None) => false,
        }
    }
}

/// One citation of a review or its result, and what has become of it.
#[derive(Serialize)]
pub struct FollowedCitation {
    pub kind: CitationKind,
    /// `result` or `review`, and the line of it on which the citation stands.
    pub document: &'static str,
    pub line: usize,
    path: String,
    lines: Vec<[u64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<u64>,
    state: State,
    new_path: Option<String>,
    new_lines: Option<Vec<[u64; 2]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_page: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_cell: Option<u64>,
    #[serde(skip)]
    pub course: Course,
}

impl FollowedCitation {
    pub(super) fn new(proof: &Proof, document: DocumentKind, line: usize, course: Course) -> Self {
        let earlier = &course.earlier;
        let later = course.later.as_ref();

        Self {
            kind: proof.citation.kind,
            document: document.name(),
            line,
            path: earlier.path.clone(),
            lines: pairs(earlier),
            page: earlier.page(),
            cell: earlier.cell(),
            state: course.state,
            new_path: later.map(|place| place.path.clone()),
            new_lines: later.map(pairs),
            new_page: later.and_then(Place::page),
            new_cell: later.and_then(Place::cell),
            course,
        }
    }
}

fn pairs(place: &Place) -> Vec<[u64; 2]> {
    let ranges = place.lines.iter();
    ranges.map(|range| [range.first, range.last]).collect()
}
