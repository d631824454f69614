//! Turns untrusted text into something that is safe to show.

use std::borrow::Cow;
use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

use super::credentials::masked;

/// What has to be percent-encoded in the path of a URI.
pub const NOT_IN_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
const LONGEST_VALUE: usize = 200;

/// A value from a file or the command line, as a message names it: on one line, clipped, and in
/// backticks.
pub fn quote_for_message(value: impl AsRef<str>) -> String {
    format!("`{}`", printable(&clipped(value.as_ref(), LONGEST_VALUE)))
}

/// The values as a phrase: `a`, `b` or `c`.
pub fn listed<T: AsRef<str>>(values: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let values: Vec<String> = values.into_iter().map(quote_for_message).collect();
    match values.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => values.concat(),
    }
}

/// `a`, `b` and `c`, or of a long list the first few and how many more.
pub fn some_of<T: AsRef<str>>(values: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 20;
    let values = Vec::from_iter(values);
    if values.len() <= MOST {
        return listed(values, "and");
    }

    let first: Vec<String> = values[..MOST].iter().map(quote_for_message).collect();
    format!("{} and {} more", first.join(", "), values.len() - MOST)
}

/// "1 file", or "2 files".
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: impl Display) -> String {
    let plural = if count == N::from(1) { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// The option that `word` probably misspells.
pub fn near_miss<'a>(word: &str, options: &[&'a str]) -> Option<&'a str> {
    let word = clipped(word, LONGEST_VALUE);
    let distance = |option: &str| strsim::damerau_levenshtein(&word, option);

    let nearest = options
        .iter()
        .copied()
        .min_by_key(|option| distance(option))?;
    (distance(nearest) <= nearest.len().div_ceil(3)).then_some(nearest)
}

/// Names the option that `word` probably misspells, or else all of them.
pub fn suggestion(word: &str, options: &[&str]) -> String {
    match near_miss(word, options) {
        Some(option) => format!("did you mean `{option}`?"),
        None => format!("use {}", listed(options, "or")),
    }
}

/// At most so many characters of `text`, with an ellipsis if there were more. Secrets are masked
/// first, since half of one is no longer recognised.
pub fn clipped(text: &str, characters: usize) -> Cow<'_, str> {
    let text = masked(text);
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text,
    }
}

/// Whether a terminal would obey `c`, or reorder text because of it.
pub fn is_unprintable(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || (c.is_control() && c != '\t')
}

/// Escapes control characters, line breaks among them. Tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }

    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// A Markdown code span that holds `text` on one line, whatever backticks it has.
pub fn code_span(text: &str) -> String {
    let text = printable(text);
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);

    let needs_padding =
        text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let padding = if needs_padding { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A fenced Markdown block in which `text` is inert.
pub fn code_block(text: &str) -> String {
    let fence = "`".repeat((longest_backtick_run(text) + 1).max(3));
    let lines: Vec<Cow<'_, str>> = text.lines().map(printable).collect();
    format!("{fence}text\n{}\n{fence}", lines.join("\n"))
}

fn longest_backtick_run(text: &str) -> usize {
    if !text.contains('`') {
        return 0;
    }
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// One word of a POSIX shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@,+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_value_is_one_short_harmless_line() {
        assert_eq!(
            quote_for_message("a\n\x1b[2J\u{9b}\tb"),
            "`a\\n\\u{1b}[2J\\u{9b}\tb`"
        );
        assert!(quote_for_message("é".repeat(9000)).chars().count() < 210);
    }

    #[test]
    fn code_outlasts_the_backticks_in_it() {
        assert_eq!(code_span("`a``"), "``` `a`` ```");
        assert_eq!(code_block("```\nx"), "````text\n```\nx\n````");
    }

    #[test]
    fn a_near_miss_gets_one_suggestion() {
        assert_eq!(
            suggestion("gaets", &["types", "gates"]),
            "did you mean `gates`?"
        );
        assert_eq!(
            suggestion("colour", &["types", "gates"]),
            "use `types` or `gates`"
        );
    }
}
