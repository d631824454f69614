//! Where a document spells out the paths, lines and commits of its citations.
//!
//! The checker asks the source whether `node:18` is a citation. An ID must be the same without the
//! source, so here the form alone decides, and what is doubtful counts as the author's words.

use std::collections::BTreeSet;

use crate::diagnostic::text::{Span, Spans};
use crate::syntax::citation::{self, Citation, LinkText, Reference, SourceNames};
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;
use crate::syntax::markdown::inline::{bare_urls, inlines, plain_text};
use crate::syntax::paths;
use crate::syntax::revision::{is_abbreviated_commit_id, is_commit_id};

/// Each link is compared with each repository, so their number is bounded.
const MOST_REPOSITORIES: usize = 64;

pub(super) struct SpeltPlaces {
    spans: Spans,
    quoted: Spans,
    pub quotes: Vec<AttributedQuote>,
}

pub(super) struct AttributedQuote {
    pub span: Span,
    pub words: String,
    pub attribution: String,
}

impl SpeltPlaces {
    pub fn of(document: &Document) -> Self {
        let content = &document.text.content;
        let mut spans = Vec::new();
        let mut quotes = Vec::new();

        for citation in citation::find(document, &ByForm::of(document)) {
            let Some(words) = citation.quoted else {
                spans.extend(place_of(&citation, content));
                continue;
            };

            let line = content[citation.reference_span].trim_start_matches(['-', '–', '—', ' ']);
            let shown = plain_text(&inlines(line, &document.outline.definitions));
            quotes.push(AttributedQuote {
                span: citation.span,
                words,
                attribution: format!("— {shown}"),
            });
        }

        Self {
            spans: spans.into_iter().collect(),
            quoted: quotes.iter().map(|quote| quote.span.clone()).collect(),
            quotes,
        }
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.spans.contains(offset)
    }

    pub fn is_quoted(&self, offset: usize) -> bool {
        self.quoted.contains(offset)
    }
}

/// The part of an anchor or a link that only says where it points.
fn place_of(citation: &Citation, content: &str) -> Option<Span> {
    let span = citation.span.clone();
    match &citation.reference {
        Reference::Written { place, .. } | Reference::InProse(place) if !is_path(&place.path) => {
            None
        }
        Reference::Written {
            revision: Some(revision),
            ..
        } => Some(span.start..span.end + revision_length(&content[span.end..], revision)),
        Reference::Written { .. } | Reference::InProse(_) | Reference::Continued { .. } => {
            Some(span)
        }
        Reference::Permalink { .. } if !content[span.clone()].starts_with('[') => Some(span),
        Reference::Permalink { link, text } => {
            in_link_text(text.as_ref()?, &link.place.path, span, content)
        }
        _ => None,
    }
}

/// How much of `after` an `@` and `revision` take up.
fn revision_length(after: &str, revision: &str) -> usize {
    let rest = after.trim_start().strip_prefix('@');
    let rest = rest.and_then(|rest| {
        let unquoted = rest.trim_start().trim_start_matches(['`', ' ']);
        unquoted.strip_prefix(revision)
    });
    rest.map_or(0, |rest| after.len() - rest.len())
}

/// The text of a link is the author's own, except where it repeats the place.
fn in_link_text(text: &LinkText, target: &str, link: Span, content: &str) -> Option<Span> {
    let written = &content[link.clone()];
    if let Some(excerpt) = &text.excerpt {
        let start = link.start + written.find(excerpt)?;
        return Some(start..start + excerpt.len());
    }

    let is_target = |path: &str| is_path(path) && paths::ends_in(target, path);
    let is_only_place = text.path.as_deref().is_none_or(is_target) && !written.contains(" @");
    is_only_place.then_some(link)
}

/// Whether this is written like a file, and not like a host, an image or a time of day.
fn is_path(path: &str) -> bool {
    const DOMAINS: [&str; 7] = ["com", "org", "net", "io", "ai", "dev", "local"];
    const BARE_NAMES: [&str; 5] = ["Dockerfile", "Justfile", "LICENSE", "Makefile", "README"];

    let first = path.split('/').next().unwrap_or(path);
    let is_host = paths::extension(first).is_some_and(|extension| DOMAINS.contains(&extension));
    let has_extension =
        paths::extension(path).is_some_and(|extension| extension.starts_with(char::is_alphabetic));
    let is_file = has_extension || path.contains('/') || BARE_NAMES.contains(&path);
    is_file && !is_host
}

/// Stands in for the sources, with the repositories that the document links to at a commit.
struct ByForm(Vec<Identity>);

impl ByForm {
    fn of(document: &Document) -> Self {
        let content = &document.text.content;
        let repositories: BTreeSet<&str> = bare_urls(content)
            .map(|url| &content[url])
            .filter(|url| url.split('/').any(is_commit_id))
            .filter_map(|url| Some(&url[..url.match_indices('/').nth(4)?.0]))
            .collect();

        let repositories = repositories.into_iter().take(MOST_REPOSITORIES);
        Self(repositories.map(Identity::new).collect())
    }
}

impl SourceNames for ByForm {
    fn identities(&self) -> Vec<&Identity> {
        self.0.iter().collect()
    }

    fn is_revision(&self, word: &str) -> bool {
        is_abbreviated_commit_id(word)
    }

    fn is_capture(&self, path: &str) -> bool {
        is_path(path)
    }

    fn is_capture_identity(&self, _url: &str) -> bool {
        false
    }

    fn has_file(&self, path: &str) -> bool {
        is_path(path) && !path.contains([' ', ':'])
    }

    fn resembles_path(&self, path: &str) -> bool {
        is_path(path)
    }
}
