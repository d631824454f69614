//! Writes a citation's new place where its old one stands, in the form in which it was written.

use std::collections::HashMap;

use super::follow::Course;
use crate::check::evidence::proof::Proof;
use crate::diagnostic::text::{Span, starting_in};
use crate::diagnostic::wording::code_span;
use crate::source::frozen::FrozenSource;
use crate::syntax::citation::{LinkText, Reference};
use crate::syntax::document::Document;
use crate::syntax::markdown::inline::bare_urls;
use crate::syntax::markdown::{CodeSpan, Link};
use crate::syntax::paths;
use crate::syntax::permalink::Permalink;
use crate::syntax::place::Place;
use crate::syntax::search::CitedSearch;

type Rewrite = (Span, String);

/// Where each URL stands in the definition of a reference link.
pub type DefinedUrls<'a> = HashMap<&'a str, Vec<Span>>;

pub fn defined_urls(document: &Document) -> DefinedUrls<'_> {
    let content = &document.text.content;
    let mut urls = DefinedUrls::new();
    for span in document.outline.urls.iter() {
        let before = content[..span.start].trim_end_matches([' ', '<']);
        if before.ends_with("]:") {
            urls.entry(&content[span.clone()]).or_default().push(span);
        }
    }
    urls
}

/// The edits that make a citation name its new place. `None` if its form does not allow that.
///
/// Changed text follows a renamed file, but its lines are left for the analyst to choose.
pub fn edits(
    document: &Document,
    proof: &Proof,
    course: &Course,
    frozen: &FrozenSource,
    definitions: &DefinedUrls<'_>,
) -> Option<Vec<Rewrite>> {
    let cited = &proof.cited.as_ref()?.place;
    let Some(later) = &course.later else {
        return Some(Vec::new());
    };

    let mut place = cited.clone();
    place.path.clone_from(&later.path);
    if course.state.is_carried() {
        place.section = later.section;
        if !cited.lines.is_empty() {
            place.lines.clone_from(&later.lines);
        }
    }
    if place == *cited {
        return Some(Vec::new());
    }

    let span = proof.citation.reference_span.clone();
    match &proof.citation.reference {
        Reference::Written { place: written, .. } => {
            in_code_span(document, &span, written, &place).map(|edit| vec![edit])
        }
        Reference::InProse(_) if is_inside_code(document, &span) => {
            Some(vec![(span, place.to_string())])
        }
        Reference::InProse(_) | Reference::Continued { .. } => {
            Some(vec![(span, code_span(&place.to_string()))])
        }
        Reference::Permalink { link, text } => {
            let relink = Relink {
                document,
                link,
                cited,
                place: &place,
                frozen,
                definitions,
            };
            relink.edits(&span, text.as_ref())
        }
        // A capture's address stands for its file, whatever that is called.
        Reference::Url(_) if !place.is_partial() => Some(Vec::new()),
        _ => None,
    }
}

/// The block of a search. It stays as it is written, unless it finds the same among another number
/// of files that are no text.
pub fn search(
    document: &Document,
    span: &Span,
    search: &CitedSearch,
    course: Option<&Course>,
) -> String {
    let text = &document.text;
    let carried = course.filter(|course| course.state.is_carried());
    let Some(now) = carried.and_then(|it| it.hits.as_ref().filter(|it| it.search != *search))
    else {
        return text.content[span.clone()].to_owned();
    };

    let before = &text.content[text.line_around(span.start).start..span.start];
    let margin = before.replace(|c| c != '>' && c != '\t', " ");
    let line_break = format!("{}{margin}", text.line_ending());
    now.search.block().replace('\n', &line_break)
}

/// Where the label `old` stands after the `@` of a citation.
pub fn label_of(document: &Document, proof: &Proof, old: &str) -> Option<Span> {
    let Reference::Written {
        revision: Some(_), ..
    } = proof.citation.reference
    else {
        return None;
    };

    let start = proof.citation.reference_span.start;
    let line = &document.text.content[start..document.text.line_around(start).end];
    let (_, after) = line.split_once('@')?;
    let label = after.trim_start_matches([' ', '`']);

    let label_start = start + line.len() - label.len();
    label
        .starts_with(old)
        .then_some(label_start..label_start + old.len())
}

/// Whether a code span holds `span` and other text as well.
fn is_inside_code(document: &Document, span: &Span) -> bool {
    let code_spans = &document.outline.code_spans;
    let earlier = &code_spans[..code_spans.partition_point(|code| code.span.start < span.start)];
    earlier.last().is_some_and(|code| span.end < code.span.end)
}

fn in_code_span(
    document: &Document,
    within: &Span,
    written: &Place,
    place: &Place,
) -> Option<Rewrite> {
    let code_spans = starting_in(&document.outline.code_spans, within, |it| &it.span);
    for CodeSpan { text, span } in code_spans {
        if Place::parse(text) == *written {
            return Some((span.clone(), code_span(&place.to_string())));
        }

        // A revision in the same span is renamed like any other.
        if let Some((path, _)) = text.split_once('@')
            && Place::parse(path) == *written
        {
            let path = path.trim();
            let start = span.start + document.text.content[span.clone()].find(path)?;
            return Some((start..start + path.len(), place.to_string()));
        }
    }
    None
}

/// A link that has to lead to `place`.
struct Relink<'a> {
    document: &'a Document,
    link: &'a Permalink,
    cited: &'a Place,
    place: &'a Place,
    frozen: &'a FrozenSource,
    definitions: &'a DefinedUrls<'a>,
}

impl Relink<'_> {
    fn edits(&self, within: &Span, text: Option<&LinkText>) -> Option<Vec<Rewrite>> {
        let content = &self.document.text.content;
        let links = starting_in(&self.document.outline.links, within, |it| &it.span);
        let Some(written) = links.iter().find(|link| self.is_target(&link.url)) else {
            let url = self.spelt_out(within)?;
            return Some(vec![(url.clone(), self.url(&content[url])?)]);
        };

        let url = self.url(&written.url)?;
        let Some(old_text) = text_of(content, written) else {
            return Some(vec![(written.span.clone(), format!("<{url}>"))]);
        };
        let text = match text {
            Some(text) if self.outdates(text) => self.renewed(old_text, text)?,
            _ => old_text.to_owned(),
        };
        let mut edits = vec![(written.span.clone(), format!("[{text}]({url})"))];

        // The link now has its own target, but the definition that it used is a citation too.
        if !content[written.span.clone()].ends_with(')') {
            for span in self.definitions.get(&*written.url).into_iter().flatten() {
                edits.push((span.clone(), url.clone()));
            }
        }
        Some(edits)
    }

    fn is_target(&self, url: &str) -> bool {
        Permalink::parse(url, &[&self.frozen.identity]).as_ref() == Some(self.link)
    }

    fn spelt_out(&self, within: &Span) -> Option<Span> {
        let content = &self.document.text.content;
        bare_urls(&content[within.clone()])
            .map(|url| within.start + url.start..within.start + url.end)
            .find(|url| self.is_target(&content[url.clone()]))
    }

    /// Whether a link's text names lines or a file that are no longer right.
    fn outdates(&self, text: &LinkText) -> bool {
        let names_old_file = text.path.as_deref().is_some_and(|path| {
            paths::file_name(path) == paths::file_name(&self.cited.path)
                && !paths::ends_in(&self.place.path, path)
        });
        names_old_file || text.section.is_some() || !text.lines.is_empty()
    }

    /// The text with the new place. The analyst's own words round it stay.
    fn renewed(&self, written: &str, text: &LinkText) -> Option<String> {
        let place = self.place.to_string();
        let Some(excerpt) = &text.excerpt else {
            return Some(code_span(&place));
        };

        let (before, after) = written.split_once(excerpt)?;
        Some(format!("{before}{place}{after}"))
    }

    fn url(&self, old: &str) -> Option<String> {
        let prefix = self.frozen.path_in_tree("");
        let path = self
            .place
            .path
            .strip_prefix(&prefix)?
            .trim_start_matches('/');

        let own_place = Place {
            path: path.to_owned(),
            ..self.place.clone()
        };
        self.link.moved(old, &self.frozen.revision, &own_place)
    }
}

/// What stands between a link's first brackets. An autolink has none.
fn text_of<'a>(content: &'a str, link: &Link) -> Option<&'a str> {
    let written = content[link.span.clone()].strip_prefix('[')?;
    let separator = if written.ends_with(')') { "](" } else { "][" };

    match written.rsplit_once(separator) {
        Some((text, _)) => Some(text),
        None => written.strip_suffix(']'),
    }
}
