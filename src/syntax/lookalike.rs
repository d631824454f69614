//! Text that looks the same and is not: ligatures, curly quotes, invisible marks and normal forms.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Text reduced to what the eye sees, which remembers where each byte came from.
pub struct Plain {
    /// Each run of white space is one space.
    pub text: String,
    origins: Vec<Range<usize>>,
}

impl Plain {
    pub fn of(original: &str) -> Self {
        let mut plain = Self {
            text: String::new(),
            origins: Vec::new(),
        };
        for (start, c) in original.char_indices() {
            each_plain_char(c, |seen| {
                if seen != ' ' || !plain.text.ends_with(' ') {
                    plain.text.push(seen);
                    plain
                        .origins
                        .resize(plain.text.len(), start..start + c.len_utf8());
                }
            });
        }
        plain
    }

    /// Where in the original each occurrence of `sought` stands.
    pub fn find<'a>(&'a self, sought: &'a Self) -> impl Iterator<Item = Range<usize>> + 'a {
        let sought = sought.text.trim();
        let matches = self
            .text
            .match_indices(sought)
            .take_while(move |_| !sought.is_empty());
        matches.map(|(at, _)| self.origins[at].start..self.origins[at + sought.len() - 1].end)
    }
}

/// Passes on what `c` looks like, which may be nothing or several characters.
pub fn each_plain_char(c: char, mut each: impl FnMut(char)) {
    match c {
        _ if c.is_whitespace() => each(' '),
        _ if c.is_ascii() => each(c),
        _ if is_invisible(c) => {}
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '′' => each('\''),
        '“' | '”' | '„' | '‟' | '″' => each('"'),
        '\u{2010}'..='\u{2015}' | '−' => each('-'),
        _ => decompose_compatible(c, each),
    }
}

fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0e}' | '\u{fe0f}' | '\u{feff}'
    )
}

/// Names what sets `quote` apart from the text in `source` that looks just like it, if any does.
pub fn hidden_difference(quote: &str, source: &str) -> Option<String> {
    let real = &source[Plain::of(source).find(&Plain::of(quote)).next()?];
    let mut pairs = visible_chars(real).zip(visible_chars(quote));
    let (in_source, in_quote) = pairs.find(|(a, b)| a != b).or_else(|| {
        // All that both have agrees, so the quote ends in something that cannot be seen.
        let extra = visible_chars(quote).nth(visible_chars(real).count())?;
        Some((' ', extra))
    })?;

    Some(match (name(in_source), name(in_quote)) {
        (Some(name), _) => format!("the source has {name} where the quote has none"),
        (None, Some(name)) => format!("the quote has {name} where the source has none"),
        (None, None) => format!(
            "the source has {} where the quote has {}",
            code_point(in_source),
            code_point(in_quote)
        ),
    })
}

fn visible_chars(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

fn name(c: char) -> Option<String> {
    let mut parts = Vec::new();
    each_plain_char(c, |part| parts.push(part));

    let kind = match (c, &parts[..]) {
        _ if c.is_ascii() => return None,
        ('\u{ad}', _) => "a soft hyphen",
        (_, []) => "a zero-width character",
        (_, ['\'']) => "a curly apostrophe",
        (_, ['"']) => "a curly quotation mark",
        (_, ['-']) => "a typographic dash",
        ('\u{fb00}'..='\u{fb06}', _) => "a ligature",
        _ if parts.iter().any(|part| is_combining_mark(*part)) => {
            "an accent in another Unicode normal form"
        }
        (_, [same]) if *same == c => return None,
        _ => "a letter in another Unicode normal form",
    };
    Some(format!("{kind} ({})", code_point(c)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_found_whatever_its_marks() {
        let source = "First. The agent’s re\u{fb02}ec\u{ad}tion goes\n\x0con. Last.";
        let found: Vec<_> = Plain::of(source)
            .find(&Plain::of("The agent's reflection goes on."))
            .collect();

        assert_eq!(found.len(), 1);
        assert_eq!(
            &source[found[0].clone()],
            "The agent’s re\u{fb02}ec\u{ad}tion goes\n\x0con."
        );
    }

    #[test]
    fn a_difference_that_cannot_be_seen_is_named() {
        for (quote, source, named) in [
            (
                "a flow",
                "in a \u{fb02}ow of",
                "the source has a ligature (U+FB02)",
            ),
            ("reflect", "re\u{ad}flect", "the source has a soft hyphen"),
            ("a\u{200b}b", "ab", "the quote has a zero-width character"),
            ("ab\u{200b}", "ab", "the quote has a zero-width character"),
            ("can't", "can’t", "the source has a curly apostrophe"),
            (
                "caf\u{e9}",
                "cafe\u{301}",
                "the quote has an accent in another Unicode normal form",
            ),
        ] {
            let difference = hidden_difference(quote, source).unwrap();
            assert!(difference.starts_with(named), "{difference}");
        }
        assert_eq!(hidden_difference("a flaw", "a flow"), None);
    }
}
