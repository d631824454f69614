//! Turns untrusted text into something that is safe to show.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

pub const NOT_IN_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
const LONGEST_VALUE: usize = 200;
const LONGEST_CREDENTIALS: usize = 4096;

/// A value from a file or the command line, as a message names it: on one line, clipped, in backticks.
pub fn quote_for_message(value: impl AsRef<str>) -> String {
    let value = without_credentials(value.as_ref());
    format!("`{}`", printable(&clipped(&value, LONGEST_VALUE)))
}

/// `a`, `b` or `c`.
pub fn listed<T: AsRef<str>>(values: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let values: Vec<String> = values.into_iter().map(quote_for_message).collect();
    match values.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => values.concat(),
    }
}

pub fn counted(count: usize, noun: impl Display) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The option that `word` probably misspells.
pub fn near_miss<'a>(word: &str, options: &[&'a str]) -> Option<&'a str> {
    let word = clipped(word, LONGEST_VALUE);
    let distance = |option: &str| strsim::damerau_levenshtein(&word, option);
    options
        .iter()
        .copied()
        .min_by_key(|option| distance(option))
        .filter(|option| distance(option) <= option.len().div_ceil(3))
}

/// Names the option that `word` probably misspells, or else all of them.
pub fn suggestion(word: &str, options: &[&str]) -> String {
    near_miss(word, options).map_or_else(
        || format!("use {}", listed(options, "or")),
        |option| format!("did you mean `{option}`?"),
    )
}

pub fn clipped(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Whether a terminal would obey `c`, or reorder text because of it.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes control characters, line breaks among them. Tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) {
            let _ = write!(escaped, "{}", c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// Drops the user and password from every URL in `text`. An SSH user without a password is no secret, and stays.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    if !text.contains("://") || !text.contains('@') {
        return text.into();
    }
    let mut clean = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("://") {
        clean.extend([before, "://"]);
        let word = after[..after.floor_char_boundary(LONGEST_CREDENTIALS)]
            .split(|c: char| c == '`' || c.is_whitespace())
            .next()
            .unwrap_or_default();
        let authority = word.split(['/', '?', '#']).next().unwrap_or(word);
        // What follows a colon is a port, or else a password, and that may hold a slash.
        let is_password = |(_, rest): (&str, &str)| {
            !authority.contains(['@', ']']) && !rest.bytes().all(|byte| byte.is_ascii_digit())
        };
        let end = if authority.split_once(':').is_some_and(is_password) {
            word.find('@').map_or(0, |at| at + 1)
        } else {
            authority.len()
        };
        rest = match after[..end].rfind('@') {
            Some(at) if after[..at].contains(':') || !before.ends_with("ssh") => &after[at + 1..],
            _ => after,
        };
    }
    (clean + rest).into()
}

/// A Markdown code span that holds `text` on one line, whatever backticks it has.
pub fn code_span(text: &str) -> String {
    let text = printable(text);
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A fenced Markdown block in which `text` is inert.
pub fn code_block(text: &str) -> String {
    let fence = "`".repeat((longest_backtick_run(text) + 1).max(3));
    let lines: Vec<Cow<'_, str>> = text.lines().map(printable).collect();
    format!("{fence}text\n{}\n{fence}", lines.join("\n"))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// One word of a POSIX shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    if !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./:=@,+".contains(c))
    {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shown_value_is_one_short_harmless_line() {
        assert_eq!(
            quote_for_message("a\n\x1b[2J\u{9b}\tb"),
            "`a\\n\\u{1b}[2J\\u{9b}\tb`"
        );
        assert!(quote_for_message("é".repeat(9000)).chars().count() < 210);
    }

    #[test]
    fn credentials_leave_urls_and_nothing_else_does() {
        let text =
            "https://me:p@ss@host/a@b https://token@host ssh://git@host/x ssh://u:p@host me@host";
        assert_eq!(
            without_credentials(text),
            "https://host/a@b https://host ssh://git@host/x ssh://host me@host"
        );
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

    #[test]
    fn a_password_may_hold_a_slash_but_a_port_is_no_password() {
        assert_eq!(
            without_credentials("https://u:a/b@host/x https://host:8443/@scope/x"),
            "https://host/x https://host:8443/@scope/x"
        );
    }

    #[test]
    fn an_address_in_a_query_is_no_user() {
        assert_eq!(
            without_credentials("https://example.org?by=a@b.c"),
            "https://example.org?by=a@b.c"
        );
    }
}
