//! Sets the report of changes for a terminal, or for a pull request.

use super::outline::{ChangeOutline, ChangeSection};
use crate::cli::render::grid;
use crate::cli::render::markdown_text::{self, escaped};
use crate::compare::prose::{WordChange, WordDiff, Words};

/// Plain text, with changed words marked as `git diff --word-diff` does.
pub fn terminal(outline: &ChangeOutline) -> String {
    let mut blocks: Vec<String> = outline.sections.iter().map(terminal_section).collect();
    let summary = format!("Since {}: {}", outline.since, outline.summary);
    blocks.push(grid::paragraph("", &summary));
    blocks.join("\n")
}

fn terminal_section(section: &ChangeSection) -> String {
    let fact = |(label, value): &(&str, String)| vec![(*label).to_owned(), value.clone()];
    let facts: Vec<_> = section.facts.iter().map(fact).collect();
    let mut blocks = vec![grid::paragraph("", &section.heading) + &grid::indented(2, &facts)];

    if !section.axes.is_empty() {
        blocks.push(grid::with_headings(2, &section.axes));
    }
    if !section.records.is_empty() {
        let record = |(id, words): &(String, WordDiff)| vec![id.clone(), terminal_passage(words)];
        let records: Vec<_> = section.records.iter().map(record).collect();
        blocks.push("  In the records:\n".to_owned() + &grid::indented(4, &records));
    }
    if !section.prose.is_empty() {
        let passage = |words: &WordDiff| grid::paragraph("    ", &terminal_passage(words));
        let passages: Vec<_> = section.prose.iter().map(passage).collect();
        blocks.push("  In the review:\n".to_owned() + &passages.join("\n"));
    }
    blocks.join("\n")
}

fn terminal_passage(passage: &WordDiff) -> String {
    let marked = |Words { change, text }: &Words| match change {
        WordChange::Kept => text.clone(),
        WordChange::Removed => format!("[-{text}-]"),
        WordChange::Added => format!("{{+{text}+}}"),
    };
    passage.iter().map(marked).collect::<Vec<_>>().join(" ")
}

/// Markdown, with removed words struck out and added ones in bold.
pub fn markdown(outline: &ChangeOutline) -> String {
    let mut blocks = vec![
        format!("## Reviews since {}\n", escaped(&outline.since)),
        escaped(&outline.summary) + "\n",
    ];
    blocks.extend(outline.sections.iter().map(markdown_section));
    blocks.join("\n")
}

fn markdown_section(section: &ChangeSection) -> String {
    let fact = |(label, value): &(&str, String)| format!("- {label}: {}\n", escaped(value));
    let mut blocks = vec![
        format!("### {}\n", escaped(&section.heading)),
        section.facts.iter().map(fact).collect(),
    ];

    if !section.axes.is_empty() {
        blocks.push(markdown_text::table(&section.axes));
    }
    if !section.records.is_empty() {
        let record = |(id, words): &(String, WordDiff)| {
            format!("- {}: {}\n", escaped(id), markdown_passage(words))
        };
        blocks.push("In the records:\n".to_owned());
        blocks.push(section.records.iter().map(record).collect());
    }
    if !section.prose.is_empty() {
        let passage = |words: &WordDiff| format!("> {}\n", markdown_passage(words));
        blocks.push("In the review:\n".to_owned());
        blocks.extend(section.prose.iter().map(passage));
    }
    blocks.join("\n")
}

fn markdown_passage(passage: &WordDiff) -> String {
    let marked = |Words { change, text }: &Words| match change {
        WordChange::Kept => escaped(text),
        WordChange::Removed => format!("~~{}~~", escaped(text)),
        WordChange::Added => format!("**{}**", escaped(text)),
    };
    passage.iter().map(marked).collect::<Vec<_>>().join(" ")
}
