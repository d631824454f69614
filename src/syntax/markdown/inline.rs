//! Code spans, links and bare URLs within a line.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub use super::dialect::Definitions;
use super::dialect::defined_in;
use crate::diagnostic::text::Span;

/// A piece of one line of Markdown.
#[derive(Debug)]
pub enum Inline {
    /// With escapes and entities decoded. Underscores stay, because `__init__.py` is no emphasis.
    Words(String),
    Code(String),
    Link {
        url: String,
        text: Vec<Inline>,
    },
}

/// Reads one line alone, so that nothing around it can change its meaning.
pub fn inlines(line: &str, definitions: &Definitions) -> Vec<Inline> {
    let parser = Parser::new_with_broken_link_callback(
        line,
        Options::empty(),
        Some(defined_in(definitions)),
    );

    let mut pieces = Vec::new();
    let mut open_link: Option<(String, Vec<Inline>)> = None;
    for (event, span) in parser.into_offset_iter() {
        let current = match &mut open_link {
            Some((_, text)) => text,
            None => &mut pieces,
        };
        let is_underscored = line.as_bytes().get(span.start) == Some(&b'_');

        match event {
            Event::Code(code) => current.push(Inline::Code(code.into_string())),
            Event::Text(words) => add_words(current, &words),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_underscored => {
                add_words(current, "_")
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_underscored => {
                add_words(current, "__")
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                open_link = Some((dest_url.into_string(), Vec::new()))
            }
            Event::End(TagEnd::Link) => {
                if let Some((url, text)) = open_link.take() {
                    pieces.push(Inline::Link { url, text });
                }
            }
            _ => {}
        }
    }
    pieces
}

fn add_words(pieces: &mut Vec<Inline>, words: &str) {
    match pieces.last_mut() {
        Some(Inline::Words(earlier)) => earlier.push_str(words),
        _ => pieces.push(Inline::Words(words.to_owned())),
    }
}

/// What a reader sees of some pieces.
pub fn plain_text(pieces: &[Inline]) -> String {
    let mut plain = String::new();
    for piece in pieces {
        match piece {
            Inline::Words(text) | Inline::Code(text) => plain.push_str(text),
            Inline::Link { text, .. } => plain.push_str(&plain_text(text)),
        }
    }
    plain
}

/// Each URL that `source` spells out, as far as a forge would link it.
pub fn bare_urls(source: &str) -> impl Iterator<Item = Span> {
    let mut done = 0;
    memchr::memmem::find_iter(source.as_bytes(), "://").filter_map(move |colon| {
        let before = source.get(done..colon)?;
        let start = done
            + before
                .trim_end_matches(|c: char| c.is_ascii_alphabetic())
                .len();
        if start == colon {
            return None;
        }

        let (url, scanned) = url_at(&source[start..]);
        done = start + scanned;
        Some(start..start + url.len())
    })
}

/// The URL that `text` starts with, and how far it was scanned, punctuation after it included.
pub fn url_at(text: &str) -> (&str, usize) {
    let mut open_brackets = 0;
    let is_end = |c: char| match c {
        '(' | '[' => {
            open_brackets += 1;
            false
        }
        ')' | ']' if open_brackets > 0 => {
            open_brackets -= 1;
            false
        }
        ')' | ']' | '<' | '>' | '"' | '`' | '|' | '”' | '’' | '»' | '—' => true,
        _ => c.is_whitespace(),
    };

    let end = text.find(is_end).unwrap_or(text.len());
    let url = text[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_', '~', '\'']);
    (url, end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_url_ends_where_a_reader_would_end_it() {
        let source =
            "(see https://h/a(b)/c#L1). Or **HTTP://h/d**, <https://h/e>; “ftp://h/f” and ://g";
        let urls: Vec<&str> = bare_urls(source).map(|span| &source[span]).collect();

        assert_eq!(
            urls,
            [
                "https://h/a(b)/c#L1",
                "HTTP://h/d",
                "https://h/e",
                "ftp://h/f"
            ]
        );
    }

    #[test]
    fn underscores_are_kept_and_other_marks_are_not() {
        let pieces = inlines(
            "**a** [src/__init__.py](u) \\- &mdash;",
            &Definitions::new(),
        );
        assert_eq!(plain_text(&pieces), "a src/__init__.py - —");
    }
}
