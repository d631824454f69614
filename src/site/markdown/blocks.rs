//! Walks a document's Markdown, and puts a figure in place of each quote.

use std::collections::{HashMap, VecDeque};

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use super::citations::PanelView;
use super::formulas;
use super::inline::{Annotated, InlineWriter, LinkElement};
use super::tags::Tags;
use crate::check::evidence::proof::{Proof, Verdict};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::publication::images::Image;
use crate::site::address::LinkResolver;
use crate::site::html::escaped;
use crate::site::landmarks::Landmark;
use crate::site::passages::PagePassage;
use crate::site::search::SearchedText;
use crate::site::templates::Templates;
use crate::syntax::citation::{Citation, CitationKind};
use crate::syntax::markdown::dialect;
use crate::syntax::markdown::inline::{inlines, plain_text};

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
    #[serde(skip)]
    pub images: HashMap<String, Image>,
}

/// Renders the body. Its own HTML stays text.
pub fn render<'a>(
    annotated: &'a Annotated<'a>,
    links: LinkResolver<'a>,
    templates: &'a Templates,
) -> Outcome<Rendered<'a>> {
    let is_quote = |index: &usize| annotated.proofs[*index].citation.kind == CitationKind::Quote;
    let body = annotated.document.body.clone();
    let is_in_body = |shown: &&PagePassage| shown.passage.block.span.start >= body.start;
    let mut writer = BlockWriter {
        annotated,
        links,
        inline: InlineWriter::new(annotated, templates),
        tags: Tags::default(),
        open: Vec::new(),
        quotation_depth: 0,
        quotes: (0..annotated.proofs.len()).filter(is_quote).collect(),
        passages: annotated.passages.iter().filter(is_in_body).collect(),
        open_passage: None,
        title_html: None,
    };

    let written = &annotated.document.text.content[body.clone()];
    let options = dialect::options() | DECORATIONS;
    let markdown = formulas::disarmed(written, options);
    for (event, span) in Parser::new_ext(&markdown, options).into_offset_iter() {
        let event = match event {
            Event::Text(words) if *words == markdown[span.clone()] => {
                Event::Text(written[span.clone()].into())
            }
            other => other,
        };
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
        images: writer.links.images,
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
    annotated: &'a Annotated<'a>,
    links: LinkResolver<'a>,
    inline: InlineWriter<'a>,
    tags: Tags,
    open: Vec<Closer>,
    quotation_depth: usize,
    /// The quotations that are still to come, by their positions among the proofs.
    quotes: VecDeque<usize>,
    /// The passages that are still to come, and the one whose ending is.
    passages: VecDeque<&'a PagePassage>,
    open_passage: Option<&'a PagePassage>,
    title_html: Option<String>,
}

impl<'a> BlockWriter<'a> {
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
            Event::InlineHtml(tag) if self.tags.is_in_table() && is_line_break(&tag) => {
                self.write_break("<br>");
            }
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.place_passages_before(span.end);
                self.inline.text(&words, span);
            }
            Event::Code(words) => {
                self.place_passages_before(span.end);
                self.inline.code(&words, span);
            }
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

    /// The attributes of an element at `span`, which are those of the next passage if it is that.
    fn passage_attributes(&mut self, tag: &Tag<'_>, span: &Span) -> &'a str {
        let is_next = |shown: &mut &PagePassage| {
            let start = shown.passage.block.span.start;
            match tag {
                // An author's words may follow a quote within one paragraph.
                Tag::Paragraph => span.contains(&start),
                Tag::BlockQuote(_)
                | Tag::Item
                | Tag::FootnoteDefinition(_)
                | Tag::TableRow
                | Tag::HtmlBlock
                | Tag::Heading { .. } => span.start == start,
                _ => false,
            }
        };
        match self.passages.pop_front_if(is_next) {
            Some(shown) => self.begin_passage(shown),
            None => "",
        }
    }

    fn begin_passage(&mut self, shown: &'a PagePassage) -> &'a str {
        self.end_passage_before(usize::MAX);
        self.open_passage = Some(shown);
        self.inline.sections.open(&shown.passage.id, "");
        &shown.attributes_html
    }

    /// Gives an empty element to each passage that has none of its own, such as the words that
    /// follow a block of code in a list item.
    fn place_passages_before(&mut self, offset: usize) {
        let has_begun = |shown: &mut &PagePassage| shown.passage.block.span.start < offset;
        while let Some(shown) = self.passages.pop_front_if(has_begun) {
            let attributes = self.begin_passage(shown);
            self.inline.html.extend(["<span", attributes, "></span>"]);
        }
    }

    fn end_passage_before(&mut self, offset: usize) {
        let has_ended = |shown: &mut &PagePassage| shown.passage.block.span.end <= offset;
        if let Some(shown) = self.open_passage.take_if(has_ended) {
            self.inline.html.push_str(&shown.ending_html);
        }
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
            Tag::Heading { level, .. } => return Ok(self.begin_heading(tag, *level, span)),
            Tag::Link {
                link_type: LinkType::Email,
                dest_url,
                ..
            } => return Ok(self.begin_link(&format!("mailto:{dest_url}"), span)),
            Tag::Link { dest_url, .. } => return Ok(self.begin_link(dest_url, span)),
            Tag::Image { dest_url, .. } => return Ok(self.begin_image(dest_url, span)),
            Tag::CodeBlock(_) | Tag::List(_) | Tag::Table(_) => {
                self.end_passage_before(span.start + 1);
                self.inline.sections.push_space();
                if matches!(tag, Tag::CodeBlock(_)) && self.write_search(span)? {
                    return Ok(Closer::Nothing);
                }
                self.inline.is_inert = matches!(tag, Tag::CodeBlock(_));
            }
            _ => {}
        }
        Ok(self.begin_plain(tag, span))
    }

    fn begin_plain(&mut self, tag: &Tag<'_>, span: &Span) -> Closer {
        let attributes = self.passage_attributes(tag, span);
        self.tags.open(tag, attributes, &mut self.inline.html);
        Closer::Plain
    }

    /// An image that the site has no copy of becomes a link, since showing it would ask the network.
    fn begin_image(&mut self, url: &str, span: &Span) -> Closer {
        let Some(copy) = self.links.image(url) else {
            let ending = self.begin_link(url, span);
            self.inline.html.push_str("[image] ");
            return ending;
        };

        let document = self.annotated.document;
        let written = &document.text.content[span.clone()];
        let words = plain_text(&inlines(written, &document.outline.definitions));
        let html = format!(r#"<img src="{copy}" alt="{}">"#, escaped(&words));

        self.place_passages_before(span.end);
        self.inline.html.push_str(&html);
        self.inline.replaced_until = span.end;
        Closer::Nothing
    }

    fn begin_link(&mut self, url: &str, span: &Span) -> Closer {
        self.place_passages_before(span.end);
        let href = self.links.resolve(url);
        Closer::Link(self.inline.open_link(span, href.as_deref(), url))
    }

    fn begin_heading(&mut self, tag: &Tag<'_>, level: HeadingLevel, span: &Span) -> Closer {
        let mut id = String::new();
        if let Some(heading) = self.annotated.landmarks.heading_at(span.start) {
            id = format!(r#" id="{}""#, escaped(&heading.id));
            self.inline.sections.open(&heading.id, "");
        }

        // A heading that declares a record is a passage too, and an element has only one ID.
        let (inner, inner_end) = match self.passage_attributes(tag, span) {
            "" => (String::new(), ""),
            attributes => (format!("<span{attributes}>"), "</span>"),
        };

        let is_first = self.title_html.is_none() && self.inline.html.is_empty();
        if level == HeadingLevel::H1 && is_first && inner.is_empty() {
            self.inline.html = format!("<h1{id}>");
            return Closer::Title;
        }

        // A page has one title.
        let level = level.max(HeadingLevel::H2);
        self.inline.html.push_str(&format!("<{level}{id}>{inner}"));
        Closer::Html(format!("{inner_end}</{level}>\n"))
    }

    /// Writes the quotes that a blockquote opens with, and begins whatever is left of it.
    fn begin_quotation(&mut self, tag: &Tag<'_>, span: &Span) -> Outcome<Closer> {
        self.end_passage_before(span.start);
        while let Some(index) = self.next_quote_in(span) {
            let proof = &self.annotated.proofs[index];
            if let Some(quoted) = &proof.citation.quoted {
                self.write_quote(index, shown_text(proof, quoted), span)?;
            } else {
                let (opening, closing) = self.inline.citations.frame(index);
                let attributes = self.passage_attributes(tag, span);
                let html = &mut self.inline.html;
                html.extend([&opening, "<blockquote", attributes, ">"]);
                return Ok(Closer::Html(closing));
            }
        }

        if self.inline.is_replaced(span) {
            return Ok(Closer::Nothing);
        }
        Ok(self.begin_plain(tag, span))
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

    /// Puts a figure in place of this code block, if it is a search.
    fn write_search(&mut self, block: &Span) -> Outcome<bool> {
        let proofs = self.annotated.proofs;
        let index = proofs.partition_point(|proof| proof.citation.span.start < block.start);
        let next = proofs.get(index).map(|proof| &proof.citation);
        let is_here = |it: &&Citation| it.kind == CitationKind::Search && it.span.start < block.end;
        let Some(citation) = next.filter(is_here) else {
            return Ok(false);
        };

        let text = match citation.search() {
            Some(search) => format!("grep {}", search.terms.arguments()),
            None => self.annotated.document.text.content[citation.span.clone()].to_owned(),
        };
        self.write_quote(index, &text, &citation.span)?;
        Ok(true)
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
            let attributes = self.passage_attributes(&Tag::Paragraph, &(from..span.start));
            self.inline.html.extend(["<p", attributes, ">", &words]);
            self.end_passage_before(span.start);
            self.inline.html.push_str("</p>");
        }

        let figure = self.inline.citations.figure(index, text)?;
        self.inline.html.push_str(&figure);
        self.inline.replaced_until = span.end;
        self.inline.settle(span.end, Some(index));

        let id = &self.annotated.citation_ids[index];
        self.inline.sections.open(id, "");
        self.inline.index(text, span.start);
        self.inline.sections.push_space();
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
        if holds_text || matches!(tag, TagEnd::HtmlBlock | TagEnd::CodeBlock) {
            self.end_passage_before(span.end);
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
        if holds_text {
            self.inline.sections.push_space();
        }
        if self.open.is_empty() {
            self.settle_block(span.end);
        }
    }

    /// Gives a sign to each citation before `offset` that is in no blockquote and no running text.
    fn settle_block(&mut self, offset: usize) {
        self.inline.settle(offset, None);
        self.place_passages_before(offset);
        self.end_passage_before(offset);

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

fn is_line_break(html: &str) -> bool {
    let name = html.trim_matches(['<', '>']).trim_end_matches([' ', '/']);
    name.eq_ignore_ascii_case("br")
}

/// A proved quote is shown as it was found. Any other loses the fence that it was written in.
fn shown_text<'a>(proof: &'a Proof, quoted: &'a str) -> &'a str {
    if proof.verdict == Verdict::Proved || proof.is_fenced {
        return quoted;
    }
    proof.citation.fenced_content().unwrap_or(quoted)
}
