//! What the text of a link says of its target.

use crate::syntax::place::{LineRange, Place, Section};

/// The file or the lines that a link's text seems to name.
#[derive(Clone, PartialEq, Debug)]
pub struct LinkText {
    /// Only the source can tell a path from a word such as `Node.js`.
    pub path: Option<String>,
    pub section: Option<Section>,
    pub lines: Vec<LineRange>,
}

impl LinkText {
    /// Reads `a.py`, `a.py:4-6`, `a.py, lines 4-6`, `lines 4-6`, `L4` and `:4`. Prose names nothing.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.split(" @").next()?.trim();
        if text.is_empty() || text.contains("://") {
            return None;
        }

        let only_lines = match text.strip_prefix(':') {
            Some(lines) => LineRange::parse_list(lines),
            None => whole_phrase(text),
        };
        if let Some(lines) = only_lines {
            return Some(Self {
                path: None,
                section: None,
                lines,
            });
        }

        let place = match text.split_once([' ', ',']) {
            Some((path, rest)) if let Some(lines) = whole_phrase(rest) => Place {
                lines,
                ..Place::whole(path)
            },
            _ => Place::parse(text),
        };
        Some(Self {
            path: Some(place.path.trim_end_matches('/').to_owned()),
            section: place.section,
            lines: place.lines,
        })
    }
}

fn whole_phrase(text: &str) -> Option<Vec<LineRange>> {
    let (lines, length) = lines_phrase(text)?;
    text[length..]
        .trim_end_matches(')')
        .is_empty()
        .then_some(lines)
}

/// The lines that `text` starts by naming, as in `, lines 70-90`, ` (L70)` and ` at line 7`, and
/// the length of those words.
pub(super) fn lines_phrase(text: &str) -> Option<(Vec<LineRange>, usize)> {
    let rest = text
        .strip_prefix(',')
        .unwrap_or(text)
        .trim_start_matches([' ', '(', '#']);
    let rest = rest
        .strip_prefix("at ")
        .or_else(|| rest.strip_prefix("on "))
        .unwrap_or(rest);

    let words = ["lines ", "line ", "Lines ", "Line "];
    let after_word = words.into_iter().find_map(|word| rest.strip_prefix(word));
    let numbers = after_word.or_else(|| rest.starts_with('L').then_some(rest))?;

    let (lines, length) = leading_lines(numbers)?;
    Some((lines, text.len() - numbers.len() + length))
}

/// The ranges that `text` starts with in a sentence, and their length.
pub(super) fn leading_lines(text: &str) -> Option<(Vec<LineRange>, usize)> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_names_a_path_or_lines() {
        for (text, path, lines) in [
            ("src/a.py:4-6 @ abc", Some("src/a.py"), "4-6"),
            ("a.py, lines 4 to 6", Some("a.py"), "4-6"),
            ("a.py (L4)", Some("a.py"), "4"),
            ("lines 4–6", None, "4-6"),
            (":4", None, "4"),
            ("the main loop", Some("the main loop"), ""),
        ] {
            let named = LinkText::parse(text).unwrap();
            assert_eq!(named.path.as_deref(), path);
            assert_eq!(
                named.lines,
                LineRange::parse_list(lines).unwrap_or_default(),
                "{text}"
            );
        }
    }
}
