//! Edits to the `**Label:** value` lines of a document.

use super::document::Document;
use crate::diagnostic::text::{Span, Text};

/// An edit that gives the section a line `**<label>:** <value>`, in place of the one that it has.
pub fn set_line(
    document: &Document,
    section: &str,
    label: &str,
    value: &str,
) -> Option<(Span, String)> {
    let (text, section) = (&document.text, document.section(section)?);
    let Some(old) = document.labelled(section.clone(), label).pop() else {
        return Some(new_paragraph(
            text,
            section,
            &format!("**{label}:** {value}"),
        ));
    };
    let line = text.line_around(old.span.start);
    let start = line.start + text.content[line.clone()].find(":**")? + ":**".len();
    Some((
        start..line.start + text.content[line].trim_end().len(),
        format!(" {value}"),
    ))
}

/// An edit that adds a paragraph at the end of a section.
pub fn new_paragraph(text: &Text, section: Span, paragraph: &str) -> (Span, String) {
    let last_word = text.content[..section.end].trim_end().len();
    let end = text.line_around(last_word).end;
    (end..end, format!("{0}{0}{paragraph}", text.line_ending()))
}
