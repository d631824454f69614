//! What the text of a link says of its target.

use super::lines_in_words::lines_phrase;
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
