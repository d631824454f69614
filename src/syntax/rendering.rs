//! What a forge shows of some Markdown.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The characters that a reader sees, white space aside.
pub fn visible_text(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_MATH;

    let mut visible = String::new();
    let mut images = 0;
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Text(text) | Event::Code(text) if images == 0 => visible.push_str(&text),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph) => {
                visible.push('\n')
            }
            _ => {}
        }
    }
    visible
}

/// One line as Markdown that shows its own characters. Most lines need no escape, and get none.
pub fn as_prose(line: &str) -> String {
    if visible_text(line).trim_end() == line {
        return line.to_owned();
    }

    let mut escaped = String::new();
    for c in line.chars() {
        if "\\`*_[<&~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Whether the lines of a quote, less their `>`, show as their own characters on GitHub.
pub fn renders_verbatim(lines: &str) -> bool {
    let is_code = lines
        .lines()
        .all(|line| line.trim().is_empty() || line.starts_with("    "));
    if is_code {
        return true;
    }

    let is_alert = lines.trim_start().starts_with("[!");
    // The attribution follows, so a last backslash is a line break.
    if is_alert || has_emoji_name(lines) || lines.ends_with('\\') {
        return false;
    }

    let visible = visible_text(lines);
    visible.split_whitespace().eq(lines.split_whitespace())
}

/// GitHub turns `:smile:` into a picture.
fn has_emoji_name(text: &str) -> bool {
    let is_name = |word: &&str| {
        let is_name_byte =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_+-".contains(&byte);
        !word.is_empty() && word.bytes().all(is_name_byte)
    };

    let pieces: Vec<&str> = text.split(':').collect();
    pieces
        .windows(3)
        .any(|run| is_name(&run[1]) && !run[0].ends_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_and_indented_code_show_as_they_are() {
        for text in [
            "It keeps 5 * 3 notes,\nat 12:30:45.",
            "snake_case_name",
            "    Vec<String> __init__",
        ] {
            assert!(renders_verbatim(text), "{text}");
        }
    }

    #[test]
    fn markup_does_not() {
        for text in [
            "Vec<String>",
            "__init__",
            "# x",
            "- x",
            "a `b`",
            "&amp;",
            "a \\",
            "\\[",
            "$a$",
            "~~a~~",
            ":smile:",
            "[a](b)",
            "[!NOTE]\nx",
        ] {
            assert!(!renders_verbatim(text), "{text}");
        }
    }
}
