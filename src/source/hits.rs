//! What a cited search finds in a tree.

use std::fmt;

use super::excerpt::ExcerptLine;
use super::grep::{Query, grep};
use super::lines::without_form_feeds;
use super::scan::{self, SkipReason};
use super::tree::SourceTree;
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::model::digest::Digest;
use crate::syntax::paths::is_markdown;
use crate::syntax::place::Place;
use crate::syntax::search::{CitedSearch, SearchTerms};

const MOST_KEPT: usize = 200;

#[derive(Clone, Debug)]
pub struct Hits {
    /// The search as it is true of this tree.
    pub search: CitedSearch,
    /// The first few.
    pub kept: Vec<Hit>,
    /// Of each hit's text without its indentation, sorted, so that neither line nor file matters.
    digests: Vec<Digest>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    /// Its file, or its cell of a notebook.
    pub place: Place,
    pub line: ExcerptLine,
}

impl Hits {
    /// `None` without the whole source, since a part says nothing of what is absent.
    pub fn of(terms: &SearchTerms, tree: &SourceTree) -> Outcome<Option<Self>> {
        Self::outside(None, terms, tree)
    }

    /// The same, less any in `document`. A file of the source that cites a search holds its pattern,
    /// so that line of another such file is left out too.
    pub fn outside(
        document: Option<&str>,
        terms: &SearchTerms,
        tree: &SourceTree,
    ) -> Outcome<Option<Self>> {
        // It would find nothing in any source, and so pass for the proof of an absence.
        if terms.has_line_break() {
            let message = "this pattern has a line break, but each line is searched by itself";
            return Err(Finding::new(Code::Usage, message, "search for one of the lines").into());
        }

        let roots: Vec<&str> = terms.paths.iter().map(String::as_str).collect();
        if !scan::is_whole(tree, &roots) {
            return Ok(None);
        }
        let query = Query {
            pattern: &terms.pattern,
            is_literal: terms.fixed,
            ignore_case: terms.ignore_case,
            ..Query::default()
        };

        let mut kept = Vec::new();
        let mut digests = Vec::new();
        let mut last = None;
        let coverage = grep(tree, &roots, &query, |place, line| {
            // A huge line comes in pieces.
            let position = Some((place.clone(), line.number));
            let unindented = line.text().trim_start_matches([' ', '\t', '>']);
            let cites_search = is_markdown(&place.path) && unindented.starts_with("pattern: ");
            let is_own = document.is_some_and(|own| own == place.path || cites_search);
            if last == position || is_own {
                return;
            }
            last = position;

            digests.push(Digest::of(line.text().trim()));
            if kept.len() < MOST_KEPT {
                let place = place.clone();
                kept.push(Hit { place, line });
            }
        })?;

        // What one copy of a source lacks, another has, so it cannot be part of a count.
        let mut skipped = coverage.skipped.iter();
        if !skipped.all(|it| matches!(it.reason, SkipReason::NotText(_))) {
            return Ok(None);
        }

        digests.sort();
        let search = CitedSearch {
            terms: terms.clone(),
            matches: digests.len(),
            not_searched: coverage.skipped.len(),
        };
        Ok(Some(Self {
            search,
            kept,
            digests,
        }))
    }

    pub fn has_same_text(&self, other: &Self) -> bool {
        self.digests == other.digests
    }

    /// A line for each of the first `most`, and one for the rest.
    pub fn lines(&self, most: usize) -> Vec<String> {
        let mut lines = Vec::from_iter(self.kept.iter().take(most).map(Hit::to_string));
        if self.search.matches > lines.len() {
            lines.push(format!("… and {} more", self.search.matches - lines.len()));
        }
        lines
    }
}

impl fmt::Display for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = without_form_feeds(self.line.text());
        let place = self.place.to_string();
        write!(f, "{}:{}:{text}", masked(&place), self.line.number)
    }
}
