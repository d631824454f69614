//! Users' text inside Markdown that is meant to be read as prose.

use crate::diagnostic::wording::printable;

/// What would end a code span or a table's cell, or begin a tag or a link.
const BREAKS: [char; 8] = [' ', '<', '>', '|', '`', '[', ']', '\\'];

/// `text` on one line, such that a forge shows its characters and makes nothing of them.
pub fn escaped(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let line = words.join(" ");

    let mut markdown = String::new();
    for piece in printable(&line).split_inclusive(BREAKS) {
        let word = piece.strip_suffix(BREAKS).unwrap_or(piece);
        if is_linked_by_forges(word) {
            markdown.extend(["`", word, "`"]);
        } else {
            push_escaped(&mut markdown, word);
        }
        push_escaped(&mut markdown, &piece[word.len()..]);
    }
    markdown
}

/// Addresses, mentions, references to issues and emoji, against which only a code span helps.
fn is_linked_by_forges(word: &str) -> bool {
    word.contains(['@', '#'])
        || word.trim_end_matches(':').contains(':')
        || word.to_ascii_lowercase().contains("www.")
}

fn push_escaped(markdown: &mut String, text: &str) {
    for (index, c) in text.char_indices() {
        let is_inside_word = text[..index].ends_with(char::is_alphanumeric)
            && text[index + c.len_utf8()..].starts_with(char::is_alphanumeric);
        // At the start of a line these would begin a list.
        let begins_block = match c {
            '-' | '+' | '=' => markdown.is_empty(),
            '.' | ')' => markdown.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };

        match c {
            '<' => markdown.push_str("&lt;"),
            '>' => markdown.push_str("&gt;"),
            '&' => markdown.push_str("&amp;"),
            '`' => markdown.push_str("&#96;"),
            '\\' => markdown.push_str("&#92;"),
            '_' if is_inside_word => markdown.push(c),
            '|' | '[' | ']' | '*' | '_' | '~' | '$' => markdown.extend(['\\', c]),
            _ if begins_block => markdown.extend(['\\', c]),
            _ => markdown.push(c),
        }
    }
}

/// A table of plain text, whose first row holds the headings.
pub fn table(rows: &[Vec<String>]) -> String {
    let line = |row: &Vec<String>| {
        let cells: Vec<String> = row.iter().map(|cell| escaped(cell)).collect();
        format!("| {} |\n", cells.join(" | "))
    };

    let Some((headings, body)) = rows.split_first() else {
        return String::new();
    };
    let rule = format!("|{}\n", "---|".repeat(headings.len()));
    line(headings) + &rule + &body.iter().map(line).collect::<String>()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;
    use crate::testing::seeded;

    /// The text that `markdown` shows, if it is nothing but paragraphs and tables.
    fn shown(markdown: &str) -> Option<String> {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
        let mut shown = String::new();
        for event in Parser::new_ext(markdown, options) {
            match event {
                Event::Text(text) | Event::Code(text) => shown += &text,
                Event::Start(Tag::Paragraph | Tag::Table(_) | Tag::TableHead | Tag::TableCell)
                | Event::End(_) => {}
                _ => return None,
            }
        }
        Some(shown)
    }

    #[test]
    fn what_a_forge_would_link_becomes_code() {
        assert_eq!(
            escaped("Note: ask @me, see #1 or https://example.org/a"),
            "Note: ask `@me,` see `#1` or `https://example.org/a`"
        );
    }

    proptest! {
        #![proptest_config(seeded(1024))]

        #[test]
        fn any_text_is_shown_as_it_is(text in "([ -/:-@\\[-`{-~]|[a1\n]|&lt;|www\\.){0,16}") {
            let expected = text.split_whitespace().collect::<Vec<_>>().join(" ");

            prop_assert_eq!(shown(&escaped(&text)), Some(expected.clone()));
            prop_assert_eq!(shown(&table(&[vec![text]])), Some(expected));
        }
    }
}
