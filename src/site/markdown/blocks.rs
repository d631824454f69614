//! Walks a document's Markdown, and puts a figure in place of each quote.

use std::collections::VecDeque;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use super::citations::PanelView;
use super::inline::{Annotated, InlineWriter, LinkElement};
use super::tags::Tags;
use crate::check::evidence::proof::{Proof, Verdict};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::site::address::LinkResolver;
use crate::site::html::escaped;
use crate::site::landmarks::Landmark;
use crate::site::search::SearchedText;
use crate::site::templates::Templates;
use crate::syntax::citation::CitationKind;
use crate::syntax::markdown::dialect;

/// What a forge also shows, but the checks have no need to read.
const DECORATIONS: Options = Options::ENABLE_STRIKETHROUGH
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// A document, ready for its page.
#[derive(Serialize)]
pub struct Rendered<'a> {
    /// The heading that it opens with, if it has one.
    title_html: Option<String>,
    body_html: String,
    panels: Vec<PanelView<'a>>,
    contents: Vec<&'a Landmark>,
    #[serde(skip)]
    pub sections: SearchedText,
}

/// Renders the body. Its own HTML stays text.
pub fn render<'a>(
    annotated: Annotated<'a>,
    links: LinkResolver<'a>,
    templates: &'a Templates,
) -> Outcome<Rendered<'a>> {
    let is_quote = |index: &usize| annotated.proofs[*index].citation.kind == CitationKind::Quote;
    let mut writer = BlockWriter {
        annotated,
        links,
        inline: InlineWriter::new(annotated, templates),
        tags: Tags::default(),
        open: Vec::new(),
        quotation_depth: 0,
        quotes: (0..annotated.proofs.len()).filter(is_quote).collect(),
        title_html: None,
    };

    let body = annotated.document.body.clone();
    let markdown = &annotated.document.text.content[body.clone()];
    let parser = Parser::new_ext(markdown, dialect::options() | DECORATIONS);
    for (event, span) in parser.into_offset_iter() {
        writer.write(event, body.start + span.start..body.start + span.end)?;
    }
    writer.settle_block(usize::MAX);

    let headings = annotated.landmarks.headings.iter();
    let contents = headings.filter(|heading| (2..=3).contains(&heading.level));
    Ok(Rendered {
        title_html: writer.title_html,
        body_html: writer.inline.html,
        panels: writer.inline.citations.panels,
        contents: contents.collect(),
        sections: writer.inline.sections,
    })
}

/// How to end an element that has begun.
enum Closer {
    /// It was never written.
    Nothing,
    Plain,
    Html(String),
    Title,
    Link(LinkElement),
}

struct BlockWriter<'a> {
    annotated: Annotated<'a>,
    links: LinkResolver<'a>,
    inline: InlineWriter<'a>,
    tags: Tags,
    open: Vec<Closer>,
    quotation_depth: usize,
    /// The quotations that are still to come, by their positions among the proofs.
    quotes: VecDeque<usize>,
    title_html: Option<String>,
}

impl BlockWriter<'_> {
    fn write(&mut self, event: Event<'_>, span: Span) -> Outcome<()> {
        let is_replaced = self.inline.is_replaced(&span);
        if let Event::Start(Tag::BlockQuote(_)) = event {
            self.quotation_depth += 1;
        }

        match event {
            Event::End(tag) => self.end(tag, &span),
            Event::Start(_) if is_replaced => self.open.push(Closer::Nothing),
            Event::Start(tag) => {
                let ending = self.begin(&tag, &span)?;
                self.open.push(ending);
            }
            _ if is_replaced => {}
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.inline.text(&words, span);
            }
            Event::Code(words) => self.inline.code(&words, span),
            Event::SoftBreak => self.write_break("\n"),
            Event::HardBreak => self.write_break("<br>\n"),
            Event::Rule => self.write_break("<hr>\n"),
            Event::TaskListMarker(true) => self.write_break("☑ "),
            Event::TaskListMarker(false) => self.write_break("☐ "),
            Event::FootnoteReference(label) => self.write_footnote_reference(&label),
            Event::InlineMath(_) | Event::DisplayMath(_) => {}
        }
        Ok(())
    }

    fn write_break(&mut self, html: &str) {
        self.inline.html.push_str(html);
        self.inline.sections.push_space();
    }

    fn write_footnote_reference(&mut self, label: &str) {
        let number = self.tags.footnote(label);
        let html = if self.inline.is_inert {
            format!("<sup>{number}</sup>")
        } else {
            format!(r##"<sup><a href="#Note-{number}">{number}</a></sup>"##)
        };
        self.inline.html.push_str(&html);
    }

    fn begin(&mut self, tag: &Tag<'_>, span: &Span) -> Outcome<Closer> {
        match tag {
            Tag::BlockQuote(_) => return self.begin_quotation(tag, span),
            Tag::Heading { level, .. } => return Ok(self.begin_heading(*level, span)),
            Tag::Link {
                link_type: LinkType::Email,
                dest_url,
                ..
            } => return Ok(self.begin_link(&format!("mailto:{dest_url}"), span)),
            Tag::Link { dest_url, .. } => return Ok(self.begin_link(dest_url, span)),
            Tag::Image { dest_url, .. } => {
                // Showing an image would ask the network for it.
                let ending = self.begin_link(dest_url, span);
                self.inline.html.push_str("[image] ");
                return Ok(ending);
            }
            Tag::CodeBlock(_) => self.inline.is_inert = true,
            Tag::List(_) => self.inline.sections.end_paragraph(),
            _ => {}
        }

        self.tags.open(tag, &mut self.inline.html);
        Ok(Closer::Plain)
    }

    fn begin_link(&mut self, url: &str, span: &Span) -> Closer {
        let href = self.links.resolve(url);
        Closer::Link(self.inline.open_link(span, href.as_deref(), url))
    }

    fn begin_heading(&mut self, level: HeadingLevel, span: &Span) -> Closer {
        let id = match self.annotated.landmarks.heading_at(span.start) {
            Some(heading) => format!(r#" id="{}""#, escaped(&heading.id)),
            None => String::new(),
        };

        if level == HeadingLevel::H1 && self.title_html.is_none() && self.inline.html.is_empty() {
            self.inline.html = format!("<h1{id}>");
            return Closer::Title;
        }

        // A page has one title.
        let level = level.max(HeadingLevel::H2);
        self.inline.html.push_str(&format!("<{level}{id}>"));
        Closer::Html(format!("</{level}>\n"))
    }

    /// Writes the quotes that a blockquote opens with, and begins whatever is left of it.
    fn begin_quotation(&mut self, tag: &Tag<'_>, span: &Span) -> Outcome<Closer> {
        while let Some(index) = self.next_quote_in(span) {
            let proof = &self.annotated.proofs[index];
            if let Some(quoted) = &proof.citation.quoted {
                self.write_quote(index, shown_text(proof, quoted), span)?;
            } else {
                let (opening, closing) = self.inline.citations.frame(index);
                self.inline.html.push_str(&opening);
                return Ok(Closer::Html(closing));
            }
        }

        if self.inline.is_replaced(span) {
            return Ok(Closer::Nothing);
        }
        self.tags.open(tag, &mut self.inline.html);
        Ok(Closer::Plain)
    }

    /// The next quotation, if it belongs to this blockquote and not to one inside it.
    fn next_quote_in(&mut self, blockquote: &Span) -> Option<usize> {
        let text = &self.annotated.document.text;
        let citation = &self.annotated.proofs[*self.quotes.front()?].citation;
        let start = citation.span.start;
        if !blockquote.contains(&start) {
            return None;
        }

        // A `>` at the start of a quote's text is quoted, and otherwise it is a marker.
        let before = &text.content[text.line_around(start).start.min(start)..start];
        let starts_at_marker = citation.quoted.is_none() && text.content[start..].starts_with('>');
        let depth = before.matches('>').count() + usize::from(starts_at_marker);
        if depth > self.quotation_depth {
            return None;
        }
        self.quotes.pop_front()
    }

    fn write_quote(&mut self, index: usize, text: &str, blockquote: &Span) -> Outcome<()> {
        let proof = &self.annotated.proofs[index];
        let span = &proof.citation.span;
        let text = &proof.screened(text);

        // Words before the quote, such as an alert's label, are no part of it but must not be lost.
        let from = blockquote.start.max(self.inline.replaced_until);
        let before = self.annotated.document.text.content.get(from..span.start);
        if let Some(before) = before.filter(|before| before.contains(char::is_alphanumeric)) {
            let words = escaped(&before.replace('>', ""));
            self.inline.html.push_str(&format!("<p>{words}</p>"));
        }

        let figure = self.inline.citations.figure(index, text)?;
        self.inline.html.push_str(&figure);
        self.inline.replaced_until = span.end;
        self.inline.settle(span.end, Some(index));

        self.inline.sections.end_paragraph();
        self.inline.index(text, span.start);
        self.inline.sections.end_paragraph();
        Ok(())
    }

    fn end(&mut self, tag: TagEnd, span: &Span) {
        let ending = self.open.pop().unwrap_or(Closer::Nothing);
        let holds_text = matches!(
            tag,
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableCell | TagEnd::Item
        );
        if holds_text && !matches!(ending, Closer::Nothing) {
            self.inline.settle(span.end, None);
        }

        match ending {
            Closer::Nothing => {}
            Closer::Plain => self.tags.close(tag, &mut self.inline.html),
            Closer::Html(closing) => self.inline.html.push_str(&closing),
            Closer::Title => {
                let title = std::mem::take(&mut self.inline.html);
                self.title_html = Some(format!("{title}</h1>"));
            }
            Closer::Link(element) => self.inline.close_link(&element, span),
        }

        match tag {
            TagEnd::BlockQuote(_) => self.quotation_depth -= 1,
            TagEnd::CodeBlock => self.inline.is_inert = false,
            _ => {}
        }
        self.end_indexed(tag);
        if self.open.is_empty() {
            self.settle_block(span.end);
        }
    }

    /// The search takes a block, or a row of a table, as one paragraph.
    fn end_indexed(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::TableCell => self.inline.sections.push_space(),
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image => {}
            _ => self.inline.sections.end_paragraph(),
        }
    }

    /// Gives a sign to each citation before `offset` that is in no blockquote and no running text.
    fn settle_block(&mut self, offset: usize) {
        self.inline.settle(offset, None);

        let proofs = self.annotated.proofs;
        let is_passed = |index: &mut usize| proofs[*index].citation.span.start < offset;
        while let Some(index) = self.quotes.pop_front_if(is_passed) {
            let opening = self.inline.citations.open_button(index);
            let label = self.annotated.evidence[index].label;
            let html = format!("<p>{opening}{label}</button></p>\n");
            self.inline.html.push_str(&html);
        }
    }
}

/// A proved quote is shown as it was found. Any other loses the fence that it was written in.
fn shown_text<'a>(proof: &'a Proof, quoted: &'a str) -> &'a str {
    if proof.verdict == Verdict::Proved || proof.is_fenced {
        return quoted;
    }
    proof.citation.fenced_content().unwrap_or(quoted)
}
