//! Code spans, links and bare URLs within a line.

use std::collections::HashMap;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::defined_in;
use crate::diagnostic::text::Span;

/// A piece of one line of Markdown.
#[derive(Debug)]
pub enum Inline {
    Words(String),
    Code(String),
    Link(String),
}

/// Reads one line alone, so that nothing around it can change its meaning.
pub fn inlines(line: &str, definitions: &HashMap<String, String>) -> Vec<Inline> {
    let (mut pieces, mut in_link) = (Vec::new(), false);
    for event in
        Parser::new_with_broken_link_callback(line, Options::empty(), Some(defined_in(definitions)))
    {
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
        let rest = &source[start..];
        let (mut open, mut end) = (0, rest.len());
        for (at, c) in rest.char_indices() {
            match c {
                '(' | '[' => open += 1,
                ')' | ']' if open > 0 => open -= 1,
                _ if c.is_whitespace() || ")]<>\"`|”’»".contains(c) => {
                    end = at;
                    break;
                }
                _ => {}
            }
        }
        done = start + end;
        Some(
            start
                ..start
                    + rest[..end]
                        .trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_', '~', '\''])
                        .len(),
        )
    })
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
}
