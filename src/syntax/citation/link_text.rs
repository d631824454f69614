//! What the text of a link says of its target.

use super::lines_in_words::lines_phrase;
use crate::syntax::paths;
use crate::syntax::place::{LineRange, Place, Section};

/// The file or the lines that a link's text seems to name.
#[derive(Clone, PartialEq, Debug)]
pub struct LinkText {
    /// Only the source can tell a path from a word such as `Node.js`.
    pub path: Option<String>,
    pub section: Option<Section>,
    pub lines: Vec<LineRange>,
    /// The words that name them, where the text has other words too.
    pub excerpt: Option<String>,
}

impl LinkText {
    /// Reads the text of a link to the path `target`. Lines count among other words too, as in
    /// `the loop at a.py:4`, unless spaces in the target leave open where a path would start.
    pub fn parse(text: &str, target: &str) -> Option<Self> {
        let whole = Self::whole(text)?;
        let has_words = whole.path.as_ref().is_some_and(|path| path.contains(' '));
        if !has_words || target.contains(' ') {
            return Some(whole);
        }

        let excerpt = place_among(text, target).or_else(|| trailing_lines(text));
        let Some(excerpt) = excerpt else {
            return Some(whole);
        };
        Some(Self {
            excerpt: Some(excerpt.to_owned()),
            ..Self::whole(excerpt)?
        })
    }

    /// Reads `a.py`, `a.py:4-6`, `a.py, lines 4-6`, `lines 4-6`, `L4` and `:4`.
    fn whole(text: &str) -> Option<Self> {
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
                excerpt: None,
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
            excerpt: None,
        })
    }
}

/// The word that is a path with lines or a section. Of several, one that names `target` counts.
fn place_among<'a>(text: &'a str, target: &str) -> Option<&'a str> {
    let mut first = None;
    for word in text.split_whitespace() {
        let word = word.trim_start_matches('(');
        let word = word.trim_end_matches([')', ',', ';', '.', ':']);
        let place = Place::parse(word);
        if !place.is_partial() {
            continue;
        }

        if paths::ends_in(target, &place.path) {
            return Some(word);
        }
        if paths::extension(&place.path).is_some() {
            first.get_or_insert(word);
        }
    }
    first
}

/// The `lines 4-6` that `text` ends in.
fn trailing_lines(text: &str) -> Option<&str> {
    let (before, _) = text.rsplit_once("line")?;
    let phrase = text[before.len()..].trim_end_matches(')');

    let starts_word = before.ends_with([' ', '(']);
    (starts_word && whole_phrase(phrase).is_some()).then_some(phrase)
}

fn whole_phrase(text: &str) -> Option<Vec<LineRange>> {
    let (lines, length) = lines_phrase(text)?;
    text[length..]
        .trim_end_matches(')')
        .is_empty()
        .then_some(lines)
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
            let named = LinkText::parse(text, "src/a.py").unwrap();
            assert_eq!(named.path.as_deref(), path);
            assert_eq!(
                named.lines,
                LineRange::parse_list(lines).unwrap_or_default(),
                "{text}"
            );
        }
    }
}
