//! The blocks, headings, links and code spans of a Markdown body, by position.

use std::collections::HashMap;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::code::Code;
use super::finding::{Finding, Outcome};
use super::text::{Span, Spans, Text};

/// The parser keeps about a hundred bytes for each mark, so a document of nothing but marks needs its own limit.
const MAX_MARKS: usize = 1_500_000;
/// Deeper quotations are recorded as one, which keeps reading them linear.
pub const MAX_QUOTATION_DEPTH: usize = 16;

#[derive(Default, Debug)]
pub struct Outline {
    /// Outside quotations.
    pub headings: Vec<Heading>,
    pub code_blocks: Spans,
    /// Every quotation, each before those inside it.
    pub quotations: Vec<Quotation>,
    pub quoted: Spans,
    pub code_spans: Vec<CodeSpan>,
    pub links: Vec<Link>,
    /// The targets of reference links, by lower-case label.
    pub definitions: HashMap<String, String>,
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

#[derive(Debug)]
pub struct Quotation {
    pub span: Span,
    /// 1 for the outermost.
    pub depth: usize,
}

#[derive(Debug)]
pub struct CodeSpan {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Link {
    pub url: String,
    pub span: Span,
}

/// The dialect of the forges that show these documents.
fn options() -> Options {
    Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES
}

pub fn outline(text: &Text, body: Span) -> Outcome<Outline> {
    let source = &text.content[body.clone()];
    if source.len() > MAX_MARKS && count_marks(source) > MAX_MARKS {
        let message = format!("the document is past the limit of {MAX_MARKS} line breaks and Markdown marks");
        return Err(Finding::new(Code::LimitExceeded, message, "shorten it").at(&text.path).into());
    }
    let parser = Parser::new_ext(source, options());
    let definitions = parser.reference_definitions().iter();
    let definitions = definitions.map(|(label, link)| (label.to_lowercase(), link.dest.to_string())).collect();
    let mut outline = Outline { definitions, ..Outline::default() };
    let (mut code_blocks, mut depth, mut heading) = (Vec::new(), 0, None::<Heading>);
    for (event, span) in parser.into_offset_iter() {
        let span = body.start + span.start..body.start + span.end;
        match event {
            Event::Start(Tag::BlockQuote(_)) => {
                depth += 1;
                if depth <= MAX_QUOTATION_DEPTH + 1 {
                    outline.quotations.push(Quotation { span, depth });
                }
            }
            Event::End(TagEnd::BlockQuote(_)) => depth -= 1,
            Event::Start(Tag::CodeBlock(_)) => code_blocks.push(span),
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                heading = Some(Heading { level: level as usize, text: String::new(), span });
            }
            Event::End(TagEnd::Heading(_)) => outline.headings.extend(heading.take()),
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                outline.links.push(Link { url: dest_url.into_string(), span });
            }
            Event::Code(code) => {
                heading.iter_mut().for_each(|heading| heading.text.push_str(&code));
                outline.code_spans.push(CodeSpan { text: code.into_string(), span });
            }
            Event::Text(words) => heading.iter_mut().for_each(|heading| heading.text.push_str(&words)),
            Event::SoftBreak => heading.iter_mut().for_each(|heading| heading.text.push(' ')),
            _ => {}
        }
    }
    for heading in &mut outline.headings {
        heading.text.truncate(heading.text.trim_end().len());
    }
    outline.code_blocks = code_blocks.into_iter().collect();
    outline.quoted = outline.quotations.iter().map(|quotation| quotation.span.clone()).collect();
    Ok(outline)
}

fn count_marks(source: &str) -> usize {
    let bytes = source.as_bytes();
    let opens_item = |pair: &&[u8]| matches!(pair, [b'-' | b'+' | b'.' | b')', b' ' | b'\t']);
    bytes.iter().filter(|byte| b"\n\r*_[]<>`!&\\|".contains(byte)).count() + bytes.windows(2).filter(opens_item).count()
}

/// The content of the first fenced block in `source`.
pub fn first_fenced_block(source: &str) -> Option<String> {
    let is_fenced = |event: &Event<'_>| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    let mut events = Parser::new(source).skip_while(|event| !is_fenced(event));
    events.next()?;
    Some(
        events.map_while(|event| if let Event::Text(text) = event { Some(text.into_string()) } else { None }).collect(),
    )
}

/// A piece of one line of Markdown.
#[derive(Debug)]
pub enum Inline {
    Words(String),
    Code(String),
    Link(String),
}

/// Reads one line alone, so that nothing around it can change its meaning.
pub fn inlines(line: &str, definitions: &HashMap<String, String>) -> Vec<Inline> {
    let defined = |link: pulldown_cmark::BrokenLink<'_>| {
        definitions.get(&link.reference.to_lowercase()).map(|url| (url.clone().into(), "".into()))
    };
    let (mut pieces, mut in_link) = (Vec::new(), false);
    for event in Parser::new_with_broken_link_callback(line, Options::empty(), Some(defined)) {
        match event {
            Event::Code(code) => pieces.push(Inline::Code(code.into_string())),
            Event::Start(Tag::Link { dest_url, .. }) => {
                pieces.push(Inline::Link(dest_url.into_string()));
                in_link = true;
            }
            Event::End(TagEnd::Link) => in_link = false,
            Event::Text(words) if !in_link => match pieces.last_mut() {
                Some(Inline::Words(earlier)) => earlier.push_str(&words),
                _ => pieces.push(Inline::Words(words.into_string())),
            },
            _ => {}
        }
    }
    pieces
}

/// Each web address that `source` spells out, as far as a forge would link it.
pub fn bare_urls(source: &str) -> impl Iterator<Item = Span> {
    let mut done = 0;
    memchr::memmem::find_iter(source.as_bytes(), "://").filter_map(move |colon| {
        let start =
            source.get(done..colon).and_then(|before| before.strip_suffix("https").or(before.strip_suffix("http")))?;
        let start = done + start.len();
        let rest = &source[start..];
        let (mut open, mut end) = (0, rest.len());
        for (at, c) in rest.char_indices() {
            match c {
                '(' | '[' => open += 1,
                ')' | ']' if open > 0 => open -= 1,
                _ if c.is_whitespace() || ")]<>\"`|".contains(c) => {
                    end = at;
                    break;
                }
                _ => {}
            }
        }
        done = start + end;
        Some(start..start + rest[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_', '~', '\'']).len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_url_ends_where_a_reader_would_end_it() {
        let source = "(see https://h/a(b)/c#L1). Or **http://h/d**, <https://h/e>; ftp://h/f";
        assert_eq!(
            bare_urls(source).map(|span| &source[span]).collect::<Vec<_>>(),
            ["https://h/a(b)/c#L1", "http://h/d", "https://h/e"]
        );
    }

    #[test]
    fn a_document_of_nothing_but_marks_is_past_a_limit() {
        let text = Text::new("f", "[".repeat(MAX_MARKS + 1));
        assert!(outline(&text, 0..text.content.len()).unwrap_err().gist().contains("limit"));
    }
}
