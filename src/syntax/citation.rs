//! Finds the quotes and anchors that a document offers as evidence. `check/evidence` judges them.

use std::collections::{HashMap, HashSet};
use std::iter::Peekable;

use super::document::Document;
use super::identity::Identity;
use super::markdown::inline::{Inline, bare_urls, inlines};
use super::markdown::{MAX_QUOTATION_DEPTH, Quotation};
use super::paths::file_name;
use super::permalink::{Permalink, View};
use super::place::Place;
use super::revision::is_commit_id;
use crate::diagnostic::text::{Span, Spans};

/// What is known of the source, which decides what counts as citing it.
#[derive(Clone, Copy, Default)]
pub struct Names<'a> {
    pub identity: Option<&'a Identity>,
    /// The file name of a capture.
    pub capture: Option<&'a str>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Reference {
    /// A code span, and what follows its `@`.
    Written {
        place: Place,
        revision: Option<String>,
    },
    Permalink(Permalink),
    /// A link that is no permalink.
    Url(String),
    /// What follows an `@` after a link, on an attribution line.
    Revision(String),
    Flawed(Flaw),
}

#[derive(Debug)]
struct Quote {
    pub text: String,
    /// The first line of the text.
    pub span: Span,
    pub reference: Reference,
    pub attribution: Span,
}

#[derive(Debug)]
struct Anchor {
    pub reference: Reference,
    pub span: Span,
}

/// A quotation that claims to be evidence but cannot be checked.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Flaw {
    NoText,
    NoSource,
    TooDeep,
}

#[derive(Default, Debug)]
struct Citations {
    pub quotes: Vec<Quote>,
    /// Includes code spans such as `node:18`, which only the source can tell from anchors.
    pub anchors: Vec<Anchor>,
    pub flaws: Vec<(Span, Flaw)>,
}

/// Something that a reader would take for evidence.
#[derive(Clone, Debug)]
pub struct Citation {
    pub kind: CitationKind,
    /// All of it: a quote's text and attribution, a code span with its backticks, or a link.
    pub span: Span,
    /// The part that names the source: a quote's attribution, and otherwise the same as `span`.
    pub reference_span: Span,
    pub reference: Reference,
    /// A quote's text, as it is to occur in the source.
    pub quoted: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CitationKind {
    Quote,
    Anchor,
    Link,
}

impl Citation {
    fn without_text(kind: CitationKind, span: Span, reference: Reference) -> Self {
        Self {
            kind,
            reference_span: span.clone(),
            span,
            reference,
            quoted: None,
        }
    }
}

/// The citations of a document, in the order in which they stand.
pub fn find(document: &Document, names: Names<'_>) -> Vec<Citation> {
    let found = Citations::of(document, names);

    let mut citations = Vec::new();
    for quote in found.quotes {
        citations.push(Citation {
            kind: CitationKind::Quote,
            span: quote.span.start..quote.attribution.end,
            reference_span: quote.attribution,
            reference: quote.reference,
            quoted: Some(quote.text),
        });
    }
    for Anchor { reference, span } in found.anchors {
        let kind = match reference {
            Reference::Permalink(_) => CitationKind::Link,
            _ => CitationKind::Anchor,
        };
        citations.push(Citation::without_text(kind, span, reference));
    }
    for (span, flaw) in found.flaws {
        citations.push(Citation::without_text(
            CitationKind::Quote,
            span,
            Reference::Flawed(flaw),
        ));
    }

    citations.sort_by_key(|citation| citation.span.start);
    citations
}

impl Citations {
    pub fn of(document: &Document, names: Names<'_>) -> Self {
        let mut citations = Self::default();
        let mut quoted: Vec<Span> = Vec::new();
        for quotation in &document.outline.quotations {
            // What is left of a quotation after its last attribution may hold another one.
            if quoted
                .last()
                .is_none_or(|quote| quote.end <= quotation.span.start)
            {
                quoted.extend(citations.read_quotation(document, quotation, names));
            }
        }
        citations.read_anchors(document, &quoted.into_iter().collect(), names);
        citations
    }

    /// Returns the part of the quotation that its quotes and attributions take up.
    fn read_quotation(
        &mut self,
        document: &Document,
        quotation: &Quotation,
        names: Names<'_>,
    ) -> Option<Span> {
        let content = &document.text.content;
        if quotation.depth > MAX_QUOTATION_DEPTH {
            let has_dash = ["--", "–", "—"]
                .iter()
                .any(|dash| content[quotation.span.clone()].contains(dash));
            self.flaws
                .extend(has_dash.then(|| (quotation.span.clone(), Flaw::TooDeep)));
            return None;
        }
        let inside = raw_lines(content, quotation.span.clone()).enumerate();
        let inside = inside.map(|(index, line)| {
            unmarked(content, line, if index == 0 { 1 } else { quotation.depth })
        });
        // Markdown continues only paragraphs lazily, but a reader takes the next line for the attribution after any
        // block.
        let after = raw_lines(content, quotation.span.end..document.body.end).next();
        let after = after
            .filter(|_| quotation.depth == 1 && content[quotation.span.clone()].ends_with('\n'));
        let (mut above, mut end): (Vec<Span>, _) = (Vec::new(), None);
        for line in inside.chain(after) {
            let mut references =
                attribution(&content[line.clone()], &document.outline.definitions, names)
                    .into_iter();
            let Some(reference) = references.next() else {
                if line.start < quotation.span.end && !content[line.clone()].trim().is_empty() {
                    above.push(line);
                }
                continue;
            };
            end = Some(line.end);
            self.anchors.extend(references.map(|reference| Anchor {
                reference,
                span: line.clone(),
            }));
            match above.first().cloned() {
                Some(span) => {
                    let text = above
                        .drain(..)
                        .map(|line| &content[line])
                        .collect::<Vec<_>>()
                        .join("\n");
                    self.quotes.push(Quote {
                        text,
                        span,
                        reference,
                        attribution: line,
                    });
                }
                None => self.flaws.push((line, Flaw::NoText)),
            }
        }
        self.flaws.extend(
            above
                .pop()
                .filter(|last| content[last.clone()].trim() == "---")
                .map(|last| (last, Flaw::NoSource)),
        );
        end.map(|end| quotation.span.start..end)
    }

    fn read_anchors(&mut self, document: &Document, quoted: &Spans, names: Names<'_>) {
        let (content, outline) = (&document.text.content, &document.outline);
        let is_prose =
            |span: &Span| !quoted.contains(span.start) && !outline.code_blocks.contains(span.start);
        for (index, code) in outline
            .code_spans
            .iter()
            .enumerate()
            .filter(|(_, code)| code.text.contains(':') && is_prose(&code.span))
        {
            let place = Place::parse(&code.text);
            if !place.lines.is_empty() && !place.path.contains("://") {
                let after_at = content[code.span.end..]
                    .trim_start()
                    .strip_prefix('@')
                    .map(str::trim_start);
                let in_code = outline.code_spans.get(index + 1).filter(|next| {
                    after_at.is_some_and(|rest| content.len() - rest.len() == next.span.start)
                });
                let bare = after_at
                    .and_then(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric()).next())
                    .filter(|word| is_commit_id(word));
                let revision = in_code
                    .map(|next| next.text.as_str())
                    .or(bare)
                    .map(str::to_owned);
                let reference = Reference::Written { place, revision };
                self.anchors.push(Anchor {
                    reference,
                    span: code.span.clone(),
                });
            }
        }
        let links = || outline.links.iter().filter(|link| is_prose(&link.span));
        let linked: Spans = links().map(|link| link.span.clone()).collect();
        let targets: HashSet<&str> = links().map(|link| link.url.as_str()).collect();
        let bare = bare_urls(&content[document.body.clone()]);
        let bare =
            bare.map(|span| document.body.start + span.start..document.body.start + span.end);
        // A definition spells out the URL of a link that is already counted.
        let bare = bare.filter(|span| {
            is_prose(span)
                && !linked.contains(span.start)
                && !targets.contains(&content[span.clone()])
        });
        let urls = links()
            .map(|link| (link.url.as_str(), link.span.clone()))
            .chain(bare.map(|span| (&content[span.clone()], span)));
        for (url, span) in urls {
            let permalink = file_link(url, names);
            self.anchors.extend(permalink.map(|permalink| Anchor {
                reference: Reference::Permalink(permalink),
                span,
            }));
        }
    }
}

fn file_link(url: &str, names: Names<'_>) -> Option<Permalink> {
    let link = Permalink::parse(url, names.identity.as_slice())?;
    matches!(link.view, View::Blob | View::Src).then_some(link)
}

/// The lines of `span`, ended as Markdown ends them.
fn raw_lines(content: &str, span: Span) -> impl Iterator<Item = Span> {
    let mut start = span.start;
    std::iter::from_fn(move || {
        let rest = content
            .as_bytes()
            .get(start..span.end)
            .filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = start..start + length;
        start = line.end
            + if rest[length..].starts_with(b"\r\n") {
                2
            } else {
                1
            };
        Some(line)
    })
}

/// The line less up to `depth` quotation markers. A lazy line has fewer.
fn unmarked(content: &str, line: Span, depth: usize) -> Span {
    let mut rest = &content[line.clone()];
    for _ in 0..depth {
        let Some(inner) = rest.trim_start_matches([' ', '\t']).strip_prefix('>') else {
            break;
        };
        rest = inner.strip_prefix(' ').unwrap_or(inner);
    }
    line.end - rest.len()..line.end
}

/// Whether a quote could not hold this line, because it would end there.
pub fn is_attribution(line: &str, names: Names<'_>) -> bool {
    !attribution(line, &HashMap::new(), names).is_empty()
}

/// If `line` is an attribution: what it attributes the quote to, then any other anchors on it.
fn attribution(
    line: &str,
    definitions: &HashMap<String, String>,
    names: Names<'_>,
) -> Vec<Reference> {
    let line = line.trim();
    if !["--", "–", "—"].iter().any(|dash| line.starts_with(dash)) {
        return Vec::new();
    }
    let mut references = references(line, definitions, names);
    // The lowest rank is what the quote is attributed to. Only after `---` will any source do.
    let rank = |reference: &Reference| match reference {
        Reference::Written {
            revision: Some(_), ..
        } => Some(0),
        Reference::Permalink(_) => Some(1),
        Reference::Written { place, .. } if names.capture == Some(file_name(&place.path)) => {
            Some(2)
        }
        Reference::Url(url)
            if names.capture.is_some() && names.identity == Some(&Identity::new(url)) =>
        {
            Some(2)
        }
        Reference::Written { .. } | Reference::Url(_) => line.starts_with("---").then_some(3),
        Reference::Revision(_) | Reference::Flawed(_) => None,
    };
    let ranked = references
        .iter()
        .enumerate()
        .filter_map(|(index, reference)| Some((rank(reference)?, index)));
    let Some((_, index)) = ranked.min() else {
        return Vec::new();
    };
    let primary = references.remove(index);
    references.retain(|other| match other {
        Reference::Written { place, revision } => !place.lines.is_empty() || revision.is_some(),
        Reference::Permalink(_) | Reference::Revision(_) => true,
        Reference::Url(_) | Reference::Flawed(_) => false,
    });
    references.insert(0, primary);
    references
}

fn references(
    line: &str,
    definitions: &HashMap<String, String>,
    names: Names<'_>,
) -> Vec<Reference> {
    let linked = |url: &str| {
        file_link(url, names).map_or_else(|| Reference::Url(url.to_owned()), Reference::Permalink)
    };
    let (mut references, mut targets) = (Vec::new(), HashSet::new());
    let mut pieces = inlines(line, definitions).into_iter().peekable();
    while let Some(piece) = pieces.next() {
        match piece {
            Inline::Code(code) if !code.contains("://") => {
                let at =
                    pieces.next_if(|next| matches!(next, Inline::Words(words) if words.trim_start().starts_with('@')));
                let revision = if let Some(Inline::Words(words)) = at {
                    revision(&words.trim_start()[1..], &mut pieces)
                } else {
                    None
                };
                references.push(Reference::Written {
                    place: Place::parse(&code),
                    revision,
                });
            }
            Inline::Words(words) if words.trim_end().ends_with('@') => {
                references.extend(revision("", &mut pieces).map(Reference::Revision))
            }
            Inline::Link(url) => {
                references.push(linked(&url));
                targets.insert(url);
            }
            Inline::Code(_) | Inline::Words(_) => {}
        }
    }
    // Read from the raw line, because Markdown would turn `__init__.py` in a bare URL into emphasis.
    let is_target = |span: &Span| {
        line[..span.start].ends_with("](")
            || line[..span.start].ends_with("](<")
            || targets.contains(&line[span.clone()])
    };
    references.extend(
        bare_urls(line)
            .filter(|span| !is_target(span))
            .map(|span| linked(&line[span])),
    );
    references
}

/// The revision after an `@`: the first of these `words`, or else the code that comes next, which may be a link's text.
fn revision(words: &str, pieces: &mut Peekable<impl Iterator<Item = Inline>>) -> Option<String> {
    if let Some(word) = words.split_whitespace().next() {
        return Some(word.trim_end_matches(['.', ',', ';', ')']).to_owned());
    }
    pieces
        .next_if(|next| matches!(next, Inline::Link(url) if Permalink::parse(url, &[]).is_none()));
    if let Some(Inline::Code(code)) = pieces.next_if(|next| matches!(next, Inline::Code(_))) {
        Some(code)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::file::File;
    use crate::testing::seeded;

    fn citations(body: &str) -> Citations {
        Citations::of(
            &File::new("f.md", format!("---\na: 1\n---\n{body}"))
                .document()
                .unwrap(),
            Names::default(),
        )
    }

    fn quotes(body: &str) -> Vec<String> {
        citations(&body.replace("AT", "`a.py` @ `c`"))
            .quotes
            .into_iter()
            .map(|quote| quote.text)
            .collect()
    }

    #[test]
    fn quotes_are_found_in_every_position() {
        for body in [
            "> x\n> --- AT",
            ">x\r\n>— AT\r\n",
            "> x\r> -- AT",
            "1. > x\n   > – AT",
            "> x\n--- AT",
            "> An aside.\n>\n> > x\n> > --- AT",
            "[^1]:\n    > x\n    > --- AT",
        ] {
            assert_eq!(quotes(body), ["x"], "{body:?}");
        }
        assert_eq!(quotes("> # x\n--- AT"), ["# x"]);
        assert_eq!(
            quotes("> x\n> --- AT\n> y\nlazy\n> --- AT"),
            ["x", "y\nlazy"]
        );
    }

    #[test]
    fn quoted_text_is_not_markdown() {
        assert_eq!(
            quotes("> __a__ `\n> ---\n> > b\n> --- a/diff.py\n> -- `sql`\n> --- AT"),
            ["__a__ `\n---\n> b\n--- a/diff.py\n-- `sql`"]
        );
        assert!(quotes("```\n> x\n> --- AT\n```\n\n    > y\n    > --- AT").is_empty());
    }

    #[test]
    fn an_attribution_may_be_any_kind_of_link() {
        let url = "https://github.com/o/r/blob/c/__init__.py#L1";
        for source in [
            url.to_owned(),
            format!("<{url}>"),
            format!("`{url}`"),
            format!("[`b.py`]({url})"),
            format!("[b][r]\n\n[R]: {url}"),
        ] {
            let found = citations(&format!("> x\n> — {source}"));
            assert!(
                matches!(&found.quotes[0].reference, Reference::Permalink(link) if link.place.path == "__init__.py"),
                "{source}"
            );
        }
    }

    #[test]
    fn what_only_looks_like_a_quote_is_flawed() {
        let flaws = |body: &str| {
            citations(body)
                .flaws
                .into_iter()
                .map(|(_, flaw)| flaw)
                .collect::<Vec<_>>()
        };
        assert_eq!(flaws("> x\n\n> --- `a.py` @ `c`"), [Flaw::NoText]);
        assert_eq!(flaws("> x\n> ---\n>"), [Flaw::NoSource]);
        assert_eq!(
            flaws(&format!("{0} x\n{0} --- `a.py` @ `c`", ">".repeat(40))),
            [Flaw::TooDeep]
        );
    }

    #[test]
    fn anchors_stand_anywhere_but_in_code_blocks_and_quoted_text() {
        let found = citations(
            "# `a:1`\n\n> `b:2`\n> --- `c.py` @ `c`, `d:3`\n> `e:4`\n\n```\n`f:5`\n```\n\n> `g:6`",
        );
        let path = |anchor: &Anchor| {
            if let Reference::Written { place, .. } = &anchor.reference {
                place.path.clone()
            } else {
                String::new()
            }
        };
        assert_eq!(
            found.anchors.iter().map(path).collect::<Vec<_>>(),
            ["d", "a", "e", "g"]
        );
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn no_markdown_makes_the_reader_panic(body in "(> ?|--- |—|`|a:1| @ |\n|\r|\t|- |é|https://github.com/o/r/blob/c/f|#L|[\\[\\]()<>|^:]){0,40}") {
            let found = citations(&body);
            prop_assert!(found.quotes.iter().all(|quote| !quote.text.trim().is_empty()));
        }
    }
}
