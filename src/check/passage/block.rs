//! Cuts a body into the blocks that a reader sees.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::places::SpeltPlaces;
use crate::diagnostic::text::Span;
use crate::syntax::document::Document;
use crate::syntax::markdown;

/// Stands in a block's words for the path, the lines and the commit of a citation.
const PLACE: char = '\u{fffc}';

/// One piece of a document, as plain text on one line.
#[derive(Clone, Debug)]
pub struct Block {
    pub kind: BlockKind,
    /// It starts where the parser starts its outermost element.
    pub span: Span,
    /// The heading that it is or stands under, or its key in the front matter.
    pub heading: String,
    /// The header row of its table, if it is a row.
    pub columns: String,
    pub text: String,
    /// The text less what changes when a citation moves.
    pub words: String,
    /// The text less HTML, and less the quotation marks of its code.
    pub prose: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BlockKind {
    Description,
    Scope,
    Axis,
    UnassessedAxis,
    /// A paragraph, list item, table row, footnote or alert, or a blockquote that names no source.
    Prose,
    Heading,
    /// A source's words, with their attribution.
    Quote,
    /// A header row, a code block or a comment.
    Other,
}

impl Block {
    /// A block that cites nothing.
    pub(super) fn plain(kind: BlockKind, span: Span, heading: &str, text: &str) -> Self {
        let text = on_one_line(text);
        Self {
            kind,
            span,
            heading: heading.to_owned(),
            columns: String::new(),
            words: text.clone(),
            prose: text.clone(),
            text,
        }
    }

    /// The name of the assessed axis that it states, with which its text starts.
    pub fn axis(&self) -> Option<&str> {
        let (name, _) = self.text.split_once(':')?;
        (self.kind == BlockKind::Axis).then_some(name)
    }
}

/// The blocks of the body, in order.
pub(super) fn in_body(document: &Document, cuts: &[usize]) -> Vec<Block> {
    let places = SpeltPlaces::of(document);
    let mut reader = BlockReader {
        content: &document.text.content,
        places: &places,
        cuts,
        blocks: Vec::new(),
        open: None,
        columns: String::new(),
        quotation_depth: 0,
        item_depth: 0,
    };
    let definitions = &document.outline.definitions;
    for (event, span) in markdown::events(reader.content, document.body.clone(), definitions) {
        reader.read(event, span);
    }

    let mut blocks = reader.blocks;
    for quote in &places.quotes {
        let mut block = Block::plain(BlockKind::Quote, quote.span.clone(), "", &quote.words);
        block.text = on_one_line(&format!("{} {}", quote.words, quote.attribution));
        blocks.push(block);
    }
    blocks.sort_by_key(|block| block.span.start);

    let mut heading = String::new();
    for block in &mut blocks {
        if block.kind == BlockKind::Heading {
            heading.clone_from(&block.text);
        }
        block.heading = clipped(&heading);
    }
    blocks
}

/// Every block below it holds a copy, so a huge title would take quadratic memory.
fn clipped(title: &str) -> String {
    title.chars().take(200).collect()
}

struct BlockReader<'a> {
    content: &'a str,
    places: &'a SpeltPlaces,
    cuts: &'a [usize],
    blocks: Vec<Block>,
    open: Option<Block>,
    /// The last header row.
    columns: String,
    /// A blockquote is one block, whatever it holds.
    quotation_depth: usize,
    /// The paragraphs of a list item or a footnote are one block.
    item_depth: usize,
}

impl BlockReader<'_> {
    fn read(&mut self, event: Event<'_>, span: Span) {
        match event {
            Event::Start(tag) => self.start(&tag, span),
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::Emphasis | TagEnd::Strong) => {
                if let Some(block) = &mut self.open {
                    block.span.end = span.end;
                }
            }
            Event::End(tag) => self.end(tag),
            _ if self.places.is_quoted(span.start) => self.close(),
            Event::Text(text) => self.add(&text, &text, span),
            Event::Code(code) => self.add(&code, &code.replace(['"', '“', '”'], "'"), span),
            Event::Html(html) | Event::InlineHtml(html) => self.add(&html, "", span),
            Event::SoftBreak | Event::HardBreak if self.is_cut(&span) => self.close(),
            Event::SoftBreak | Event::HardBreak => self.add(" ", " ", span),
            // Footnotes are renumbered as others come and go, so a label is no word.
            Event::FootnoteReference(label) => {
                let block = self.block_at(&span);
                block.text.extend(["[^", &label, "]"]);
            }
            _ => {}
        }
    }

    fn is_cut(&self, line_break: &Span) -> bool {
        let next = self.cuts.partition_point(|cut| *cut < line_break.start + 1);
        self.cuts
            .get(next)
            .is_some_and(|cut| *cut <= line_break.end)
    }

    fn start(&mut self, tag: &Tag<'_>, span: Span) {
        let kind = match tag {
            Tag::TableCell => return self.separate(" | "),
            Tag::HtmlBlock if is_comment(&self.content[span.clone()]) => BlockKind::Other,
            Tag::Paragraph
            | Tag::BlockQuote(_)
            | Tag::Item
            | Tag::FootnoteDefinition(_)
            | Tag::TableRow
            | Tag::HtmlBlock => BlockKind::Prose,
            Tag::Heading { .. } => BlockKind::Heading,
            Tag::TableHead | Tag::CodeBlock(_) => BlockKind::Other,
            _ => return,
        };

        let continues_item = matches!(tag, Tag::Paragraph) && self.item_depth > 0;
        if self.quotation_depth > 0 || continues_item {
            self.separate(" ");
        } else {
            self.close();
            let mut block = Block::plain(kind, span.start..span.start, "", "");
            if matches!(tag, Tag::TableRow) {
                block.columns.clone_from(&self.columns);
            }
            self.open = Some(block);
        }

        match tag {
            Tag::BlockQuote(_) => self.quotation_depth += 1,
            Tag::Item | Tag::FootnoteDefinition(_) => self.item_depth += 1,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::BlockQuote(_) => self.quotation_depth -= 1,
            TagEnd::Item | TagEnd::FootnoteDefinition => self.item_depth -= 1,
            TagEnd::Paragraph if self.item_depth > 0 => return,
            TagEnd::TableHead => {
                self.columns = clipped(self.open.as_ref().map_or("", |head| &head.text));
            }
            TagEnd::Paragraph
            | TagEnd::Heading(_)
            | TagEnd::TableRow
            | TagEnd::CodeBlock
            | TagEnd::HtmlBlock => {}
            _ => return,
        }

        if self.quotation_depth == 0 {
            self.close();
        }
    }

    /// Adds `text`, which the Markdown at `span` shows.
    fn add(&mut self, text: &str, prose: &str, span: Span) {
        let places = self.places;
        // An entity, or a code span that is wrapped, is not spelt as it is shown.
        let spelt_at = self.content[span.clone()].find(text);
        let block = self.block_at(&span);

        block.text.push_str(text);
        block.prose.push_str(prose);
        for (index, character) in text.char_indices() {
            let offset = span.start + spelt_at.map_or(0, |start| start + index);
            if !places.contains(offset) {
                block.words.push(character);
            } else if !block.words.ends_with(PLACE) {
                block.words.push(PLACE);
            }
        }
    }

    /// The open block, extended over `span`. What follows a quote in its blockquote opens one.
    fn block_at(&mut self, span: &Span) -> &mut Block {
        let new = || Block::plain(BlockKind::Prose, span.clone(), "", "");
        let block = self.open.get_or_insert_with(new);
        block.span.end = span.end;
        block
    }

    fn separate(&mut self, separator: &str) {
        if let Some(block) = &mut self.open
            && !block.text.is_empty()
        {
            block.text.push_str(separator);
            block.words.push_str(separator);
            block.prose.push_str(separator);
        }
    }

    fn close(&mut self) {
        if let Some(block) = self.open.take()
            && !block.text.trim().is_empty()
        {
            self.blocks.push(Block {
                text: on_one_line(&block.text),
                words: on_one_line(&block.words),
                prose: on_one_line(&block.prose),
                ..block
            });
        }
    }
}

fn is_comment(html: &str) -> bool {
    let inside = html.trim().strip_prefix("<!--");
    let parts = inside.and_then(|inside| inside.split_once("-->"));
    parts.is_some_and(|(_, after)| after.is_empty())
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
