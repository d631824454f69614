//! Sorts every quotation of a document into quotes, flawed ones and unchecked ones.

use super::attribution::Attribution;
use super::informal::{self, LineOfWords, Mention};
use super::names::SourceNames;
use super::reference::{Citation, CitationKind, Flaw, Reference};
use crate::diagnostic::text::{Span, Spans};
use crate::syntax::document::Document;
use crate::syntax::markdown::alerts::{self, ATTRIBUTION_DASHES};
use crate::syntax::markdown::{MAX_QUOTATION_DEPTH, Quotation};

/// How many lines after a block are looked at for its attribution, blank ones included.
const LINES_BELOW: usize = 12;

/// The citations that quotations make, and what the quotes and their attributions take up.
pub fn find(document: &Document, names: &dyn SourceNames) -> (Vec<Citation>, Spans) {
    let mut reader = QuotationReader {
        document,
        content: &document.text.content,
        names,
        citations: Vec::new(),
    };

    let mut quotes: Vec<Span> = Vec::new();
    for quotation in &document.outline.quotations {
        // What is left of a quotation after its last attribution may hold another one.
        if quotes
            .last()
            .is_none_or(|quote| quote.end <= quotation.span.start)
        {
            quotes.extend(reader.markdown_quotation(quotation));
        }
    }
    let quotes: Spans = quotes.into_iter().collect();

    reader.html_quotations(&quotes);
    reader.code_blocks();
    reader.stray_attributions(&quotes);
    (reader.citations, quotes)
}

struct QuotationReader<'a> {
    document: &'a Document,
    content: &'a str,
    names: &'a dyn SourceNames,
    citations: Vec<Citation>,
}

impl QuotationReader<'_> {
    /// Returns the part of the quotation that its quotes and attributions take up.
    fn markdown_quotation(&mut self, quotation: &Quotation) -> Option<Span> {
        if quotation.depth > MAX_QUOTATION_DEPTH {
            let text = &self.content[quotation.span.clone()];
            if ATTRIBUTION_DASHES.iter().any(|dash| text.contains(dash)) {
                self.flawed(quotation.span.clone(), Flaw::TooDeep);
            } else {
                self.unchecked(quotation.span.clone());
            }
            return None;
        }

        let mut above: Vec<Span> = Vec::new();
        let mut end = None;
        for line in lines_of(self.document, quotation) {
            let text = &self.content[line.clone()];
            if let Some(attribution) =
                Attribution::parse(text, &self.document.outline.definitions, self.names)
            {
                end = Some(line.end);
                self.quote(&std::mem::take(&mut above), line, attribution);
            } else if line.start < quotation.span.end
                && !(above.is_empty() && text.trim().is_empty())
            {
                above.push(line);
            }
        }

        let start = match end {
            Some(_) => above
                .first()
                .map_or(quotation.span.start, |first| first.start),
            None => quotation.span.start,
        };
        let holds_another = self.holds_another(quotation);
        self.remainder(above, start..quotation.span.end, holds_another);
        end.map(|end| quotation.span.start..end)
    }

    /// If not, a `>` that starts one of its lines is code, such as a prompt.
    fn holds_another(&self, quotation: &Quotation) -> bool {
        let all = &self.document.outline.quotations;
        let next = all.partition_point(|other| other.span.start <= quotation.span.start);
        all.get(next)
            .is_some_and(|next| next.span.start < quotation.span.end)
    }

    fn quote(&mut self, above: &[Span], line: Span, attribution: Attribution) {
        for reference in attribution.others {
            let kind = match reference {
                Reference::Permalink { .. } => CitationKind::Link,
                _ => CitationKind::Anchor,
            };
            self.citations
                .push(Citation::new(kind, line.clone(), reference));
        }

        let Some(first) = above.first() else {
            return self.flawed(line, Flaw::NoText);
        };
        let lines: Vec<&str> = above
            .iter()
            .map(|line| &self.content[line.clone()])
            .collect();
        self.citations.push(Citation {
            kind: CitationKind::Quote,
            span: first.start..line.end,
            reference_span: line,
            reference: attribution.source,
            quoted: Some(lines.join("\n").trim_end().to_owned()),
        });
    }

    /// The lines of a quotation that no valid attribution follows.
    fn remainder(&mut self, mut lines: Vec<Span>, span: Span, holds_another: bool) {
        // A quotation inside this one has its own turn.
        lines.retain(|line| {
            let text = self.content[line.clone()].trim();
            let is_inner = holds_another && text.starts_with('>');
            !text.is_empty() && !is_inner
        });
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else {
            return;
        };
        if self.content[last.clone()].trim() == "---" {
            return self.flawed(last.clone(), Flaw::NoSource);
        }

        let is_alert = alerts::is_opening(&self.content[first.clone()]);
        self.unattributed(&lines, span, is_alert);
    }

    /// A quotation without a valid attribution is flawed if it cites the source all the same. An
    /// alert is the author's own voice, where only a dash or a label makes an attribution.
    fn unattributed(&mut self, lines: &[Span], span: Span, is_alert: bool) {
        let inside = self.mention_within(lines, is_alert);
        let below = || {
            let (place, line) = self.line_below(span.end)?;
            let mention = line.alone()?;
            (!is_alert || (line.after_dash_or_label().is_some() && !line.is_list_item()))
                .then_some((place, mention))
        };

        match inside.or_else(below) {
            Some((line, mention)) => self.informal(span, line, mention),
            None if is_alert => {}
            None => self.unchecked(span),
        }
    }

    fn mention_within(&self, lines: &[Span], is_alert: bool) -> Option<(Span, Mention)> {
        let mut previous: Option<(Span, LineOfWords)> = None;
        for span in lines {
            for text in informal::without_tags(&self.content[span.clone()]).lines() {
                if text.trim().is_empty() {
                    continue;
                }
                let line = match previous.take() {
                    Some((_, lead_in)) if lead_in.only_leads_in() => {
                        lead_in.followed_by(self.read(text))
                    }
                    _ => self.read(text),
                };

                let is_own_list = is_alert && line.is_list_item();
                if !is_own_list && let Some(mention) = line.after_dash_or_label() {
                    return Some((span.clone(), mention));
                }
                previous = Some((span.clone(), line));
            }
        }

        if is_alert {
            return None;
        }
        let (span, last) = previous?;
        Some((span, last.at_end().or_else(|| last.alone())?))
    }

    fn read(&self, text: &str) -> LineOfWords {
        LineOfWords::read(text, &self.document.outline.definitions, self.names)
    }

    /// The next line with text from `offset` on, with the one after it if it only leads in. One in
    /// a code block or in another quotation belongs to that.
    fn line_below(&self, offset: usize) -> Option<(Span, LineOfWords)> {
        let outline = &self.document.outline;
        let end = self.next_html_quotation(offset);
        let below = raw_lines(self.content, offset..end).take(LINES_BELOW);

        let mut lead_in: Option<LineOfWords> = None;
        for span in below {
            let raw = self.content[span.clone()].trim_start();
            let start = span.end - raw.len();
            if outline.code_blocks.contains(start) || raw.starts_with('>') {
                return None;
            }
            if self.defines_link(raw) {
                continue;
            }

            let text = informal::without_tags(raw).replace('\n', " ");
            if text.trim().is_empty() {
                continue;
            }
            let line = self.read(&text);
            match lead_in {
                Some(lead_in) => return Some((span, lead_in.followed_by(line))),
                None if line.only_leads_in() => lead_in = Some(line),
                None => return Some((span, line)),
            }
        }
        None
    }

    /// Where the first `<blockquote>` from `offset` on starts, or else the end of the body.
    fn next_html_quotation(&self, offset: usize) -> usize {
        let starts = &self.document.outline.html_quotations;
        match starts.get(starts.partition_point(|start| *start < offset)) {
            Some(start) => self.content.floor_char_boundary(*start).max(offset),
            None => self.document.body.end,
        }
    }

    /// Such a line shows nothing to a reader.
    fn defines_link(&self, line: &str) -> bool {
        let labelled = line
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("]:"));
        let definitions = &self.document.outline.definitions;
        labelled.is_some_and(|(label, _)| definitions.contains_key(&label.to_lowercase()))
    }

    fn html_quotations(&mut self, quotes: &Spans) {
        const CLOSING: &str = "</blockquote>";
        let starts = &self.document.outline.html_quotations;

        for start in starts.iter().copied() {
            if quotes.contains(start) || !self.content.is_char_boundary(start) {
                continue;
            }

            let limit = self.next_html_quotation(self.content.ceil_char_boundary(start + 1));
            let closing = self.content[start..limit]
                .to_ascii_lowercase()
                .find(CLOSING);
            let span = start..closing.map_or(limit, |closing| start + closing + CLOSING.len());

            let lines: Vec<Span> = raw_lines(self.content, span.clone()).collect();
            self.unattributed(&lines, span, false);
        }
    }

    /// A code block is an example, unless an attribution stands under it.
    fn code_blocks(&mut self) {
        let outline = &self.document.outline;
        for block in outline.code_blocks.iter() {
            if outline.quoted.contains(block.start) {
                continue;
            }
            if let Some((place, line)) = self.line_below(block.end)
                && !line.is_list_item()
                && let Some(mention) = line.alone()
            {
                self.informal(block, place, mention);
            }
        }
    }

    /// An attribution under a paragraph, which has lost its `>`.
    fn stray_attributions(&mut self, quotes: &Spans) {
        let body = self.document.body.clone();
        let reported: Spans = self
            .citations
            .iter()
            .map(|citation| citation.reference_span.clone())
            .collect();

        for newline in memchr::memmem::find_iter(self.content[body.clone()].as_bytes(), "\n--- ") {
            let start = body.start + newline + 1;
            if !self.document.is_own(start) || quotes.contains(start) || reported.contains(start) {
                continue;
            }

            let line = self.document.text.line_around(start);
            if let Some(mention) = self.read(&self.content[line.clone()]).alone() {
                self.informal(line.clone(), line, mention);
            }
        }
    }

    fn informal(&mut self, quotation: Span, line: Span, Mention(place): Mention) {
        let reference = Reference::Flawed(Flaw::Informal(place));
        self.citations.push(Citation {
            reference_span: line,
            ..Citation::new(CitationKind::Quote, quotation, reference)
        });
    }

    fn flawed(&mut self, span: Span, flaw: Flaw) {
        self.citations.push(Citation::new(
            CitationKind::Quote,
            span,
            Reference::Flawed(flaw),
        ));
    }

    fn unchecked(&mut self, span: Span) {
        self.citations.push(Citation::new(
            CitationKind::Quote,
            span,
            Reference::Unattributed,
        ));
    }
}

/// The lines of a quotation less its markers, and then the line after it. Markdown continues only
/// paragraphs lazily, but a reader takes that line for the attribution after any block.
fn lines_of(document: &Document, quotation: &Quotation) -> impl Iterator<Item = Span> {
    let content = document.text.content.as_str();
    let depth = quotation.depth;

    // The span starts at its own marker, so the outer ones are already behind its first line.
    let inside = raw_lines(content, quotation.span.clone()).enumerate();
    let inside = inside
        .map(move |(index, line)| unmarked(content, line, if index == 0 { 1 } else { depth }));

    let ends_its_line = depth == 1 && content[quotation.span.clone()].ends_with('\n');
    let after = raw_lines(content, quotation.span.end..document.body.end);
    inside.chain(after.take(usize::from(ends_its_line)))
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
        let ending = if rest[length..].starts_with(b"\r\n") {
            2
        } else {
            1
        };

        let line = start..start + length;
        start = line.end + ending;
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
