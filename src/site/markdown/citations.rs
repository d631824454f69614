//! The HTML of a citation: a figure for a quote, and a button with a panel for any other.

use serde::Serialize;

use crate::diagnostic::finding::Outcome;
use crate::site::evidence::Panel;
use crate::site::html::{escaped, push_text};
use crate::site::templates::Templates;

/// What a button opens.
#[derive(Serialize)]
pub struct PanelView<'a> {
    id: String,
    citation: &'a str,
    evidence: &'a Panel,
}

#[derive(Serialize)]
struct Figure<'a> {
    id: &'a str,
    text_html: String,
    evidence: &'a Panel,
}

/// Writes the citations of one document, each known by its position among the proofs.
pub struct CitationWriter<'a> {
    evidence: &'a [Panel],
    ids: &'a [String],
    templates: &'a Templates,
    pub panels: Vec<PanelView<'a>>,
}

impl<'a> CitationWriter<'a> {
    pub fn new(evidence: &'a [Panel], ids: &'a [String], templates: &'a Templates) -> Self {
        Self {
            evidence,
            ids,
            templates,
            panels: Vec::new(),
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
        let id = &self.ids[index];
        let panel = format!("Panel-{}", index + 1);
        self.panels.push(PanelView {
            id: panel.clone(),
            citation: id,
            evidence,
        });

        let sign = evidence.sign.name();
        let Panel { verdict, label, .. } = evidence;
        format!(
            r#"type="button" class="cite {sign}" id="{id}" data-proof="{verdict}" popovertarget="{panel}" title="{label}""#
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
            id: &self.ids[index],
            text_html: quoted_html(text),
            evidence: &self.evidence[index],
        };
        self.templates.render("quote.html", &figure)
    }

    /// The tags that go round a quotation which is no quote, and so is written as Markdown. The
    /// caller opens the `blockquote`.
    pub fn frame(&self, index: usize) -> (String, String) {
        let id = &self.ids[index];
        let Panel { verdict, label, .. } = &self.evidence[index];
        let remarks = escaped(&self.evidence[index].remarks.join(" "));

        let opening =
            format!(r#"<figure class="quote framed {verdict}" id="{id}" data-proof="{verdict}">"#);
        let closing = format!(
            r##"</blockquote><figcaption><p><span class="verdict {verdict}">{label}.</span> <span class="quiet">{remarks}</span><a class="self" href="#{id}" aria-label="Link to this citation"></a></p></figcaption></figure>"##
        );
        (opening, closing)
    }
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
    fn only_shared_indentation_is_hidden() {
        assert_eq!(
            quoted_html("  a<\n\n    b"),
            "<span hidden>  </span>a&lt;\n\n<span hidden>  </span>  b"
        );
        assert_eq!(quoted_html("a\n  b"), "a\n  b");
    }
}
