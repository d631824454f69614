//! The HTML of a citation: a figure for a quote, and a button with a panel for any other.

use std::collections::HashMap;

use serde::Serialize;

use crate::diagnostic::finding::Outcome;
use crate::site::evidence::Panel;
use crate::site::html::{escaped, push_text};
use crate::site::templates::Templates;

/// The ID on its page of the citation at this position among the proofs.
pub fn citation_id(index: usize) -> String {
    format!("Citation-{}", index + 1)
}

/// What a button opens.
#[derive(Serialize)]
pub struct PanelView<'a> {
    id: String,
    evidence: &'a Panel,
}

#[derive(Serialize)]
struct Figure<'a> {
    id: String,
    text_html: String,
    is_flowing: bool,
    evidence: &'a Panel,
}

/// Writes the citations of one document, each known by its position among the proofs.
pub struct CitationWriter<'a> {
    evidence: &'a [Panel],
    templates: &'a Templates,
    pub panels: Vec<PanelView<'a>>,
    /// Citations of the same lines share a panel.
    panel_of: HashMap<&'a Panel, usize>,
}

impl<'a> CitationWriter<'a> {
    pub fn new(evidence: &'a [Panel], templates: &'a Templates) -> Self {
        Self {
            evidence,
            templates,
            panels: Vec::new(),
            panel_of: HashMap::new(),
        }
    }

    /// The tag that opens a citation's button.
    pub fn open_button(&mut self, index: usize) -> String {
        format!("<button {}>", self.button_attributes(index))
    }

    /// A button with only the verdict's sign, for a citation whose own words cannot be one.
    pub fn sign(&mut self, index: usize) -> String {
        let attributes = self.button_attributes(index);
        let label = self.evidence[index].label;
        format!(r#"<button {attributes} aria-label="{label}"></button>"#)
    }

    fn button_attributes(&mut self, index: usize) -> String {
        let evidence = &self.evidence[index];
        let position = *self.panel_of.entry(evidence).or_insert_with(|| {
            let id = format!("Panel-{}", self.panels.len() + 1);
            self.panels.push(PanelView { id, evidence });
            self.panels.len() - 1
        });

        let id = citation_id(index);
        let panel = &self.panels[position].id;
        let Panel { verdict, label, .. } = evidence;
        format!(
            r#"type="button" class="cite {verdict}" id="{id}" data-proof="{verdict}" popovertarget="{panel}" title="{label}""#
        )
    }

    /// Whether two citations say the same of the same place, as a link and its text may.
    pub fn are_alike(&self, first: usize, second: usize) -> bool {
        let first = &self.evidence[first];
        let second = &self.evidence[second];
        first.verdict == second.verdict && first.place == second.place
    }

    /// A quote, which is never read as Markdown.
    pub fn figure(&self, index: usize, text: &str) -> Outcome<String> {
        let figure = Figure {
            id: citation_id(index),
            text_html: quoted_html(text),
            is_flowing: is_one_paragraph(text),
            evidence: &self.evidence[index],
        };
        self.templates.render("quote.html", &figure)
    }

    /// The tags that go round a quotation which is no quote, and so is written as Markdown.
    pub fn frame(&self, index: usize) -> (String, String) {
        let id = citation_id(index);
        let Panel { verdict, label, .. } = &self.evidence[index];
        let remarks = escaped(&self.evidence[index].remarks.join(" "));

        let opening = format!(
            r#"<figure class="quote framed {verdict}" id="{id}" data-proof="{verdict}"><blockquote>"#
        );
        let closing = format!(
            r#"</blockquote><figcaption><p><span class="verdict {verdict}">{label}.</span> <span class="quiet">{remarks}</span></p></figcaption></figure>"#
        );
        (opening, closing)
    }
}

/// Whether its line breaks are only where a page ended them, and not those of a list or a table.
fn is_one_paragraph(text: &str) -> bool {
    let mut later_lines = text.lines().skip(1);
    later_lines.all(|line| line.trim_start().starts_with(char::is_alphabetic))
}

/// Every character is kept, but the indentation that all lines share takes up no room.
fn quoted_html(text: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let written = text.lines().filter(|line| !line.trim().is_empty());
    let shared = written.map(indentation).min().unwrap_or(0);

    let mut html = String::new();
    for line in text.split_inclusive('\n') {
        let (spaces, rest) = line.split_at(shared.min(indentation(line)));
        if !spaces.is_empty() {
            html.push_str(&format!("<span hidden>{spaces}</span>"));
        }
        push_text(&mut html, rest);
    }
    html
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_lines_and_a_sentence_flows() {
        assert!(is_one_paragraph("- It holds\ntwo files."));
        assert!(!is_one_paragraph("It holds:\n- one\n- two"));
        assert!(!is_one_paragraph("One.\n\nTwo."));
    }

    #[test]
    fn only_shared_indentation_is_hidden() {
        assert_eq!(
            quoted_html("  a<\n\n    b"),
            "<span hidden>  </span>a&lt;\n\n<span hidden>  </span>  b"
        );
        assert_eq!(quoted_html("a\n  b"), "a\n  b");
    }
}
