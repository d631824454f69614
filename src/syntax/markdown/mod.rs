//! The blocks, headings, links and code spans of a Markdown body, by position.

pub mod inline;
mod stretches;

use std::collections::HashMap;

use pulldown_cmark::{
    BrokenLink, CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd,
};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::{Span, Spans, Text};

/// The most headings, links, code spans and quotations, for each of which the checks keep several hundred bytes.
const MAX_PARTS: usize = 400_000;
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
    /// What counts against [`MAX_PARTS`].
    parts: usize,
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

/// Resolves a reference whose definition lies outside the text that is being parsed.
fn defined_in<'a>(
    definitions: &HashMap<String, String>,
) -> impl FnMut(BrokenLink<'a>) -> Option<(CowStr<'a>, CowStr<'a>)> {
    |link| {
        definitions
            .get(&link.reference.to_lowercase())
            .map(|url| (url.clone().into(), "".into()))
    }
}

fn note_definitions(definitions: &mut HashMap<String, String>, of: &pulldown_cmark::RefDefs<'_>) {
    /// Each use copies the URL. One that is longer is still checked where its definition spells it out.
    const LONGEST_URL: usize = 2048;
    for (label, link) in of.iter().filter(|(_, link)| link.dest.len() <= LONGEST_URL) {
        definitions
            .entry(label.to_lowercase())
            .or_insert_with(|| link.dest.to_string());
    }
}

pub fn outline(text: &Text, body: Span) -> Outcome<Outline> {
    let source = &text.content[body.clone()];
    let too_much = |at: usize, message: String| {
        text.locate(
            body.start + at..body.start + at,
            Finding::new(Code::LimitExceeded, message, "shorten it"),
        )
    };
    let too_heavy = |at: usize| {
        too_much(
            at,
            format!(
                "what starts here is past the limit of {} line breaks, Markdown marks and table cells",
                stretches::MAX_MARKS
            ),
        )
    };
    let stretches = stretches::of(source).map_err(too_heavy)?;
    let (mut outline, mut elsewhere, mut code_blocks) =
        (Outline::default(), HashMap::new(), Vec::new());
    for stretch in stretches.iter().filter(|_| stretches.len() > 1) {
        note_definitions(
            &mut elsewhere,
            Parser::new_ext(&source[stretch.clone()], options()).reference_definitions(),
        );
    }
    for stretch in stretches {
        let parser = Parser::new_with_broken_link_callback(
            &source[stretch.clone()],
            options(),
            Some(defined_in(&elsewhere)),
        );
        note_definitions(&mut outline.definitions, parser.reference_definitions());
        let start = body.start + stretch.start;
        outline.read(
            parser
                .into_offset_iter()
                .map(|(event, span)| (event, start + span.start..start + span.end)),
            &mut code_blocks,
        );
        if outline.parts > MAX_PARTS {
            let message = format!(
                "the document is past the limit of {MAX_PARTS} headings, links, code spans and quotations"
            );
            return Err(too_much(stretch.start, message).into());
        }
    }
    outline.code_blocks = code_blocks.into_iter().collect();
    outline.quoted = outline
        .quotations
        .iter()
        .map(|quotation| quotation.span.clone())
        .collect();
    Ok(outline)
}

impl Outline {
    fn read<'a>(
        &mut self,
        events: impl Iterator<Item = (Event<'a>, Span)>,
        code_blocks: &mut Vec<Span>,
    ) {
        let (mut depth, mut heading) = (0, None::<Heading>);
        for (event, span) in events {
            match event {
                _ if self.parts > MAX_PARTS => return,
                Event::Start(Tag::BlockQuote(_)) => {
                    depth += 1;
                    if depth <= MAX_QUOTATION_DEPTH + 1 {
                        self.parts += 1;
                        self.quotations.push(Quotation { span, depth });
                    }
                }
                Event::End(TagEnd::BlockQuote(_)) => depth -= 1,
                Event::Start(Tag::CodeBlock(_)) => code_blocks.push(span),
                Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                    self.parts += 1;
                    heading = Some(Heading {
                        level: level as usize,
                        text: String::new(),
                        span,
                    });
                }
                Event::End(TagEnd::Heading(_)) => {
                    self.headings.extend(heading.take().map(|heading| Heading {
                        text: heading.text.trim_end().to_owned(),
                        ..heading
                    }));
                }
                Event::Start(Tag::Link {
                    link_type: LinkType::Email,
                    ..
                }) => {}
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    // A short reference can bring in a long URL, which then counts as several.
                    self.parts += 1 + dest_url.len() / 256;
                    self.links.push(Link {
                        url: dest_url.into_string(),
                        span,
                    });
                }
                Event::Code(code) => {
                    self.parts += 1;
                    heading
                        .iter_mut()
                        .for_each(|heading| heading.text.push_str(&code));
                    self.code_spans.push(CodeSpan {
                        text: code.into_string(),
                        span,
                    });
                }
                Event::Text(words) => heading
                    .iter_mut()
                    .for_each(|heading| heading.text.push_str(&words)),
                Event::SoftBreak => heading
                    .iter_mut()
                    .for_each(|heading| heading.text.push(' ')),
                _ => {}
            }
        }
    }
}

/// The content of the first fenced block in `source`.
pub fn first_fenced_block(source: &str) -> Option<String> {
    let is_fenced = |event: &Event<'_>| {
        matches!(
            event,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
        )
    };
    let mut events = Parser::new(source).skip_while(|event| !is_fenced(event));
    events.next()?;
    Some(
        events
            .map_while(|event| {
                if let Event::Text(text) = event {
                    Some(text.into_string())
                } else {
                    None
                }
            })
            .collect(),
    )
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
            "[".repeat(stretches::MAX_MARKS + 1),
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
