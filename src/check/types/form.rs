//! The `memory-comparison` that a draft starts with.

use super::profile::COMPARISON_KEY;
use super::vocabulary::{Term, VOCABULARY};
use crate::diagnostic::text::{Span, Spans};
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;
use crate::syntax::yaml::Node;

/// The form with every axis uninspected, as whole lines of YAML.
///
/// Only a report's form defines the words, since whatever stands in a result is published with it.
pub fn blank(kind: DocumentKind) -> String {
    let is_private = kind == DocumentKind::Report;

    let mut lines = vec![format!("{COMPARISON_KEY}:")];
    if is_private {
        lines.push(format!("  # Memory: {}", VOCABULARY.memory));
    }
    lines.push(
        "  scope: \"{{TODO: which stores and routes count as this system's memory, and which do not}}\""
            .to_owned(),
    );
    if is_private {
        lines.push("  # An assessment is one of:".to_owned());
        lines.extend(definitions("  #   ", &VOCABULARY.assessments));
        lines.push(format!("  # {}", VOCABULARY.requirements));
        lines.push("  # The basis is the weakest that any of the values has:".to_owned());
        lines.extend(definitions("  #   ", &VOCABULARY.bases));
    }

    lines.push("  axes:".to_owned());
    for axis in &VOCABULARY.axes {
        let name = &axis.name;
        let mut prompt = axis.question.clone();

        lines.push(format!("    {name}:"));
        if is_private {
            lines.extend(definitions("      # ", &axis.values));
            lines.extend(axis.remark.iter().map(|remark| format!("      # {remark}")));
        } else {
            prompt += &format!(" See `aas explain {name}`.");
        }
        lines.push(format!(
            "      assessment: uninspected\n      basis: null\n      values: []\n      records: []\n      \
             note: \"{{{{TODO: {prompt}}}}}\""
        ));
    }
    lines.join("\n") + "\n"
}

fn definitions(prefix: &str, words: &[Term]) -> Vec<String> {
    let line = |word: &Term| format!("{prefix}{}: {}", word.name, word.meaning);
    words.iter().map(line).collect()
}

/// A document's comparison as whole lines of YAML, if it can stand in another document.
///
/// A report's comments are left out. They define every word, and would be published with a result.
pub fn copy_of(document: &Document) -> Option<String> {
    let text = &document.text;
    let entries = document.front_matter.entries()?;
    let index = entries
        .iter()
        .position(|entry| entry.key == COMPARISON_KEY)?;

    let start = entries[index].key_span.start;
    let following = match entries.get(index + 1) {
        Some(next) => next.key_span.start,
        None => document.body.start - 1,
    };
    let end = text.line_around(following).start;
    if text.line_around(start).start != start || end < start {
        return None;
    }
    let lines = without_comments(document, start..end);

    // It may lean on an anchor outside itself, and then it cannot be moved.
    let alone = File::new("", format!("---\n{lines}---\n"));
    alone.document().is_ok().then_some(lines)
}

/// The lines of `span`, in a document's front matter, less those that are only a comment.
fn without_comments(document: &Document, span: Span) -> String {
    let mut scalars = Vec::new();
    collect_scalars(&document.front_matter, &mut scalars);
    let scalars: Spans = scalars.into_iter().collect();

    let mut kept = String::new();
    for (start, line) in document.text.lines(span) {
        let bare = line.trim_start();
        // A line of a long note may start with `#` as well.
        let is_comment =
            bare.starts_with('#') && !scalars.contains(start + line.len() - bare.len());
        if !is_comment {
            kept.extend([line, "\n"]);
        }
    }
    kept
}

fn collect_scalars(node: &Node, spans: &mut Vec<Span>) {
    if node.text().is_some() {
        spans.push(node.span.clone());
    }
    for item in node.items().unwrap_or_default() {
        collect_scalars(item, spans);
    }
    for entry in node.entries().unwrap_or_default() {
        collect_scalars(&entry.value, spans);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::types::profile::{Assessment, MemoryProfile};
    use crate::model::file::File;
    use crate::syntax::document::split;

    #[test]
    fn only_the_private_form_defines_the_values() {
        let report = blank(DocumentKind::Report);
        let result = blank(DocumentKind::Result);

        for word in VOCABULARY.axes.iter().flat_map(|axis| &axis.values) {
            assert!(report.contains(&word.meaning), "{}", word.name);
            assert!(!result.contains(&word.meaning), "{}", word.name);
        }
        assert!(result.contains("`aas explain lineage`"));
    }

    #[test]
    fn both_forms_leave_every_axis_uninspected() {
        for kind in [DocumentKind::Report, DocumentKind::Result] {
            let file = File::new("f.md", format!("---\n{}---\n", blank(kind)));
            let profile = MemoryProfile::read(&file.document().unwrap().front_matter);

            for cell in profile.cells {
                assert_eq!(cell.assessment, Assessment::Uninspected);
            }
        }
    }

    #[test]
    fn comments_go_but_the_lines_of_a_note_stay() {
        let yaml = "a:\n  # gone\n  b: |\n    #1 stays\n  # gone\n  c: \"x\n    #2 stays\"\n  d: e\n  # gone\n";
        let document = File::new("f.md", format!("---\n{yaml}---\n"))
            .document()
            .unwrap();

        let (head, _) = split(&document.text).unwrap();
        assert_eq!(
            without_comments(&document, head),
            yaml.replace("  # gone\n", "")
        );
    }
}
