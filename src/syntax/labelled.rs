//! Edits to the `**Label:** value` lines of a document.

use super::document::Document;
use crate::diagnostic::text::{Span, Text};

const LABEL_END: &str = ":**";

/// An edit that gives the section a line `**<label>:** <value>`, in place of the one that it has.
/// `None` if there is no such section.
pub fn set_line(
    document: &Document,
    section: &str,
    label: &str,
    value: &str,
) -> Option<(Span, String)> {
    let text = &document.text;
    let section = document.section(section)?;
    let Some(old) = document.labelled(section.clone(), label).pop() else {
        let line = format!("**{label}:** {value}");
        return Some(new_paragraph(text, section, &line));
    };

    let line = text.line_around(old.span.start);
    let written = &text.content[line.clone()];
    let start = line.start + written.find(LABEL_END)? + LABEL_END.len();
    let end = line.start + written.trim_end().len();
    Some((start..end, format!(" {value}")))
}

/// An edit that adds a paragraph at the end of a section.
pub fn new_paragraph(text: &Text, section: Span, paragraph: &str) -> (Span, String) {
    let after_last_word = text.content[..section.end].trim_end().len();
    let end = text.line_around(after_last_word).end;

    let blank_line = text.line_ending().repeat(2);
    (end..end, blank_line + paragraph)
}
