//! Lines as a sentence names them: "lines 70 to 90", "(L70)", "line 70 of". It may wrap anywhere.

use crate::syntax::place::LineRange;

const LINE_WORDS: [&str; 4] = ["lines", "line", "Lines", "Line"];

/// The lines that `text` starts by naming, as in `, lines 70-90`, ` (L70)` and ` at line 7`, and
/// the length of those words.
pub(super) fn lines_phrase(text: &str) -> Option<(Vec<LineRange>, usize)> {
    let rest = after_space(text.strip_prefix(',').unwrap_or(text));
    let rest = rest.trim_start_matches([' ', '(', '#']);
    let rest = after_word(rest, &["at", "on"]).unwrap_or(rest);

    let numbers = match after_word(rest, &LINE_WORDS) {
        Some(numbers) => numbers,
        None if rest.starts_with('L') => rest,
        None => return None,
    };
    let (lines, length) = leading_lines(numbers)?;
    Some((lines, text.len() - numbers.len() + length))
}

/// The lines that `text` ends by naming, as in `line 70 of `, and where those words start.
pub(super) fn lines_of_what_follows(text: &str) -> Option<(Vec<LineRange>, usize)> {
    let with_numbers = before_space(before_word(text, &["of", "in"])?);
    let before_numbers =
        with_numbers.trim_end_matches(|c: char| c.is_ascii_digit() || "-–".contains(c));
    let start = before_word(before_numbers, &LINE_WORDS)?.len();

    let lines = LineRange::parse_list(&with_numbers[before_numbers.len()..])?;
    Some((lines, start))
}

/// The ranges that `text` starts with in a sentence, and their length.
pub(super) fn leading_lines(text: &str) -> Option<(Vec<LineRange>, usize)> {
    let (mut lines, mut length) = unbroken_lines(text)?;

    // After a space, one number alone is more likely a part of the sentence.
    while let Some(rest) = after_separator(&text[length..])
        && let Some((more, more_length)) = unbroken_lines(rest)
        && more.iter().all(|range| range.first < range.last)
    {
        lines.extend(more);
        length = text.len() - rest.len() + more_length;
    }
    Some((lines, length))
}

/// The ranges that `text` starts with, as far as no space parts one from the next.
fn unbroken_lines(text: &str) -> Option<(Vec<LineRange>, usize)> {
    let belongs = |c: char| c.is_ascii_digit() || "LC,:+-–".contains(c);
    let run = text.split(|c| !belongs(c)).next()?;
    let run = run.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '+');
    if text[run.len()..].starts_with(char::is_alphanumeric) {
        return None;
    }
    let lines = LineRange::parse_list(run)?;

    // In `70 - 90` the second number ends the range, unless it is too small to.
    let spaced = [" - ", " – ", " to "]
        .into_iter()
        .find_map(|joiner| text[run.len()..].strip_prefix(joiner));
    if let ([only], Some(rest)) = (&lines[..], spaced) {
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        if let Some(end) =
            LineRange::parse(digits).filter(|end| only.first == only.last && end.first > only.last)
        {
            let range = LineRange {
                last: end.last,
                ..*only
            };
            return Some((vec![range], text.len() - rest.len() + digits.len()));
        }
    }
    Some((lines, run.len()))
}

/// What follows a comma, an "and", or both.
fn after_separator(text: &str) -> Option<&str> {
    let after_comma = text.strip_prefix(',').map(after_space);
    let rest = after_comma.unwrap_or_else(|| after_space(text));
    after_word(rest, &["and"]).or(after_comma)
}

/// What follows one of `words` and the space after it.
fn after_word<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let after = words.iter().find_map(|word| text.strip_prefix(word))?;
    let rest = after_space(after);
    (rest.len() < after.len()).then_some(rest)
}

/// What stands before one of `words`, if `text` ends in that word and a space.
fn before_word<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let trimmed = before_space(text);
    if trimmed.len() == text.len() {
        return None;
    }
    words.iter().find_map(|word| trimmed.strip_suffix(word))
}

/// `text` less the white space that it starts with, unless that ends the paragraph.
fn after_space(text: &str) -> &str {
    let rest = text.trim_start();
    match line_breaks(&text[..text.len() - rest.len()]) {
        0 => rest,
        1 if !rest.starts_with('#') => rest,
        _ => text,
    }
}

/// The same for the white space that it ends with.
fn before_space(text: &str) -> &str {
    let rest = text.trim_end();
    if line_breaks(&text[rest.len()..]) <= 1 {
        rest
    } else {
        text
    }
}

fn line_breaks(space: &str) -> usize {
    space.bytes().filter(|byte| *byte == b'\n').count()
}
