//! How far one review has fallen behind, as `aas outdated` reports it.

use serde::{Serialize, Serializer};

use crate::check::evidence::proof::Proof;
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::{counted, quote_for_message, shell_word};
use crate::io::git::Repository;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::revise::follow::{Course, State};
use crate::source::cache;
use crate::syntax::citation::CitationKind;
use crate::syntax::identity::Identity;
use crate::syntax::place::Place;
use crate::syntax::search::CitedSearch;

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
    /// These three count in every source that could be compared.
    pub cited_files_changed: Option<usize>,
    pub quotes_lost: Option<usize>,
    /// Those that are `changed` or `gone`.
    pub citations_outdated: Option<usize>,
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
    /// Whether both revisions were at hand, so that its citations could be followed.
    #[serde(skip)]
    pub is_compared: bool,
    /// In which its commits are counted.
    #[serde(skip)]
    pub(super) repository: Option<Repository>,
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

    /// What keeps the review from passing for up to date. What could not be compared does not pass.
    pub fn objections(&self) -> Findings {
        let mut findings = Findings::default();
        let name = shell_word(self.review.stem());

        if let Some(count @ 1..) = self.citations_outdated {
            let message = format!("{} changed or gone", counted(count, "citation"));
            let help = format!("`aas outdated {name}` shows which, and `aas revise` mends that");
            findings.push(Finding::new(Code::CitationOutdated, message, help));
        }

        for source in self.sources() {
            let is_followed = source.is_compared && self.citations_outdated.is_some();
            if !is_followed && source.reason != Some(Reason::Capture) {
                let identity = quote_for_message(source.source_identity.as_str());
                let reason = source.reason.unwrap_or(Reason::Unreadable).words();
                let message = format!("the citations of {identity} were not followed: {reason}");
                let help = "reach it with `--fetch`, `--source IDENTITY=PATH` or `aas source bind`";
                findings.push(Finding::new(Code::SourceUnreachable, message, help));
            }
        }
        findings.map(|finding| finding.at(&self.review))
    }
}

impl SourceLag {
    /// What `--git` would be given to analyse the source again. A clone in the cache is named by
    /// its URL, so that the next run fetches it again.
    pub fn location(&self) -> Option<String> {
        let repository = self.repository.as_ref()?;
        if cache::holds(&repository.path) {
            return repository.origin();
        }
        repository.path.to_str().map(str::to_owned)
    }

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<CitedSearch>,
    /// All that a changed search finds now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_hits: Option<Vec<String>>,
    #[serde(skip)]
    pub course: Course,
}

impl FollowedCitation {
    pub(super) fn new(proof: &Proof, document: DocumentKind, line: usize, course: Course) -> Self {
        let earlier = &course.earlier;
        let later = course.later.as_ref();
        let hits = course.hits.as_ref().filter(|_| !course.state.is_carried());

        Self {
            kind: proof.citation.kind,
            document: document.name(),
            line,
            path: earlier.path.clone(),
            lines: pairs(earlier),
            page: earlier.page(),
            cell: earlier.cell(),
            state: course.state,
            new_path: later.map(|place| masked(&place.path).into_owned()),
            new_lines: later.map(pairs),
            new_page: later.and_then(Place::page),
            new_cell: later.and_then(Place::cell),
            search: proof.citation.search().cloned(),
            new_hits: hits.map(|hits| hits.lines(usize::MAX)),
            course,
        }
    }
}

fn pairs(place: &Place) -> Vec<[u64; 2]> {
    let ranges = place.lines.iter();
    ranges.map(|range| [range.first, range.last]).collect()
}
