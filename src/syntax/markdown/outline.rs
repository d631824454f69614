//! The blocks, headings, links and code spans of a Markdown body, by position.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, RefDefs, Tag, TagEnd};

use super::alerts;
use super::dialect::{Definitions, defined_in, options};
use super::inline::bare_urls;
use super::stretches::{self, MAX_MARKS};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::{Span, Spans, Text};

/// The most headings, links, code spans and quotations, for each of which the checks keep several
/// hundred bytes.
const MAX_PARTS: usize = 400_000;
/// Deeper quotations are recorded as one, which keeps reading them linear.
pub const MAX_QUOTATION_DEPTH: usize = 16;

/// Where the parts of a document stand. Each list is in the document's order.
#[derive(Default, Debug)]
pub struct Outline {
    /// Outside quotations.
    pub headings: Vec<Heading>,
    pub code_blocks: Spans,
    /// Those blocks one by one.
    pub code: Vec<CodeBlock>,
    /// Every quotation, each before those inside it.
    pub quotations: Vec<Quotation>,
    pub quoted: Spans,
    /// The quotations that are alerts in the author's own voice, and hold no quote.
    pub alerts: Spans,
    /// Where each `<blockquote>` tag starts.
    pub html_quotations: Vec<usize>,
    /// Where each paragraph, heading, list item and table row starts.
    pub paragraph_starts: Vec<usize>,
    pub code_spans: Vec<CodeSpan>,
    pub links: Vec<Link>,
    /// Each URL that is spelt out, even in code.
    pub urls: Spans,
    pub definitions: Definitions,
}

#[derive(Debug)]
pub struct Heading {
    pub level: usize,
    pub text: String,
    pub span: Span,
}

impl Heading {
    /// As a type names it: `## Run identity`.
    pub fn written(&self) -> String {
        format!("{} {}", "#".repeat(self.level), self.text)
    }
}

/// A blockquote, whatever it holds.
#[derive(Debug)]
pub struct Quotation {
    pub span: Span,
    /// 1 for the outermost.
    pub depth: usize,
}

#[derive(Debug)]
pub struct CodeBlock {
    /// The first word after its fence, in lower case.
    pub language: String,
    pub content: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct CodeSpan {
    pub text: String,
    pub span: Span,
}

/// A link or an image.
#[derive(Debug)]
pub struct Link {
    pub url: String,
    pub span: Span,
}

/// Reads the `body` of a document.
pub fn outline(text: &Text, body: Span) -> Outcome<Outline> {
    let source = &text.content[body.clone()];
    let past_limit = |offset: usize, message: String| {
        let at = body.start + offset;
        text.locate(
            at..at,
            Finding::new(Code::LimitExceeded, message, "shorten it"),
        )
    };

    let stretches = stretches::of(source).map_err(|offset| {
        let limit = format!("{MAX_MARKS} line breaks, Markdown marks and table cells");
        past_limit(
            offset,
            format!("what starts here is past the limit of {limit}"),
        )
    })?;

    // A reference may be defined in another stretch than the one that uses it.
    let mut elsewhere = Definitions::new();
    if stretches.len() > 1 {
        for stretch in &stretches {
            let parser = Parser::new_ext(&source[stretch.clone()], options());
            note_definitions(&mut elsewhere, parser.reference_definitions());
        }
    }

    let mut builder = OutlineBuilder::default();
    for stretch in stretches {
        let resolve = Some(defined_in(&elsewhere));
        let parser =
            Parser::new_with_broken_link_callback(&source[stretch.clone()], options(), resolve);
        note_definitions(
            &mut builder.outline.definitions,
            parser.reference_definitions(),
        );

        let start = body.start + stretch.start;
        for (event, span) in parser.into_offset_iter() {
            builder.read(event, start + span.start..start + span.end);
            if builder.parts > MAX_PARTS {
                let limit = format!("{MAX_PARTS} headings, links, code spans and quotations");
                return Err(past_limit(
                    stretch.start,
                    format!("the document is past the limit of {limit}"),
                )
                .into());
            }
        }
    }

    let urls = bare_urls(source).map(|url| body.start + url.start..body.start + url.end);
    builder.outline.urls = urls.collect();
    Ok(builder.finish(&text.content))
}

fn note_definitions(definitions: &mut Definitions, found: &RefDefs<'_>) {
    /// Each use copies the URL. A longer one is still checked where its definition spells it out.
    const LONGEST_URL: usize = 2048;

    for (label, link) in found.iter() {
        if link.dest.len() <= LONGEST_URL {
            definitions
                .entry(label.to_lowercase())
                .or_insert_with(|| link.dest.to_string());
        }
    }
}

#[derive(Default)]
struct OutlineBuilder {
    outline: Outline,
    open_code: Option<CodeBlock>,
    /// How many quotations are open.
    depth: usize,
    open_heading: Option<Heading>,
    /// What counts against [`MAX_PARTS`].
    parts: usize,
}

impl OutlineBuilder {
    fn read(&mut self, event: Event<'_>, span: Span) {
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(TagEnd::BlockQuote(_)) => self.depth -= 1,
            Event::End(TagEnd::Heading(_)) => {
                if let Some(mut heading) = self.open_heading.take() {
                    heading.text.truncate(heading.text.trim_end().len());
                    self.outline.headings.push(heading);
                }
            }
            Event::End(TagEnd::CodeBlock) => self.outline.code.extend(self.open_code.take()),
            Event::Code(code) => {
                self.parts += 1;
                self.add_to_heading(&code);
                let text = code.into_string();
                self.outline.code_spans.push(CodeSpan { text, span });
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                for (offset, _) in html.to_ascii_lowercase().match_indices("<blockquote") {
                    self.parts += 1;
                    self.outline.html_quotations.push(span.start + offset);
                }
            }
            Event::Text(words) => match &mut self.open_code {
                Some(code) => code.content.push_str(&words),
                None => self.add_to_heading(&words),
            },
            Event::SoftBreak => self.add_to_heading(" "),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, span: Span) {
        if matches!(
            tag,
            Tag::Paragraph | Tag::Heading { .. } | Tag::Item | Tag::TableHead | Tag::TableRow
        ) {
            self.outline.paragraph_starts.push(span.start);
        }

        match tag {
            Tag::BlockQuote(_) => {
                self.depth += 1;
                if self.depth <= MAX_QUOTATION_DEPTH + 1 {
                    self.parts += 1;
                    let depth = self.depth;
                    self.outline.quotations.push(Quotation { span, depth });
                }
            }
            Tag::CodeBlock(kind) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split_whitespace().next(),
                    CodeBlockKind::Indented => None,
                };
                self.parts += 1;
                self.open_code = Some(CodeBlock {
                    language: language.unwrap_or_default().to_lowercase(),
                    content: String::new(),
                    span,
                });
            }
            Tag::Heading { level, .. } if self.depth == 0 => {
                self.parts += 1;
                self.open_heading = Some(Heading {
                    level: level as usize,
                    text: String::new(),
                    span,
                });
            }
            Tag::Link {
                link_type: LinkType::Email,
                ..
            } => {}
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                // A short reference can bring in a long URL, which then counts as several.
                self.parts += 1 + dest_url.len() / 256;
                let url = dest_url.into_string();
                self.outline.links.push(Link { url, span });
            }
            _ => {}
        }
    }

    fn add_to_heading(&mut self, words: &str) {
        if let Some(heading) = &mut self.open_heading {
            heading.text.push_str(words);
        }
    }

    fn finish(self, content: &str) -> Outline {
        let quotations = self.outline.quotations.iter();
        let outermost = quotations.filter(|quotation| quotation.depth == 1);
        let spans = outermost.map(|quotation| quotation.span.clone());

        Outline {
            code_blocks: self.outline.code.iter().map(|it| it.span.clone()).collect(),
            alerts: alerts::among(content, spans.clone()),
            quoted: spans.collect(),
            ..self.outline
        }
    }
}

/// The content of the first fenced block in `source`.
pub fn first_fenced_block(source: &str) -> Option<String> {
    let mut events = Parser::new(source);
    events.find(|event| {
        matches!(
            event,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
        )
    })?;

    let mut content = String::new();
    while let Some(Event::Text(text)) = events.next() {
        content.push_str(&text);
    }
    Some(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline_of(source: String) -> Outcome<Outline> {
        outline(&Text::new("f", source.as_str()), 0..source.len())
    }

    #[test]
    fn a_large_document_is_read_in_stretches_as_it_would_be_whole() {
        let filler = format!("{}\n\n", "&".repeat(10_000)).repeat(80);
        let outline = outline_of(format!(
            "[a][late]\n\n{filler}```\n# Code\n{filler}# Code\n```\n# Real\n\n[late]: url"
        ))
        .unwrap();
        assert_eq!(
            outline
                .headings
                .iter()
                .map(Heading::written)
                .collect::<Vec<_>>(),
            ["# Real"]
        );
        assert_eq!(outline.links[0].url, "url");
    }

    #[test]
    fn what_would_fill_the_memory_is_past_a_limit() {
        let padded_table = |width: usize| {
            format!(
                "{}|\n{}|\n{}\n",
                "|a".repeat(width),
                "|-".repeat(width),
                "a\n".repeat(1000)
            )
        };
        for source in [
            "[".repeat(MAX_MARKS + 1),
            padded_table(2000),
            padded_table(200).repeat(100),
            "`a`\n\n".repeat(MAX_PARTS + 1),
        ] {
            assert!(
                outline_of(source)
                    .unwrap_err()
                    .worst_message()
                    .contains("limit")
            );
        }
    }
}
