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
    for (part, changes) in &section.parts {
        let mut block = format!("  In the {part}:\n");
        for (place, words) in changes {
            block += &grid::paragraph("    ", &placed(place, &terminal_passage(words)));
        }
        blocks.push(block);
    }
    blocks.join("\n")
}

fn placed(place: &str, words: &str) -> String {
    if place.is_empty() {
        words.to_owned()
    } else {
        format!("{place}: {words}")
    }
}

fn terminal_passage(passage: &WordDiff) -> String {
    let marked = |Words { change, text, .. }: &Words| match change {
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
    for (part, changes) in &section.parts {
        let item = |(place, words): &(String, WordDiff)| {
            format!("- {}\n", placed(&escaped(place), &markdown_passage(words)))
        };
        blocks.push(format!("In the {part}:\n"));
        blocks.push(changes.iter().map(item).collect());
    }
    blocks.join("\n")
}

fn markdown_passage(passage: &WordDiff) -> String {
    let marked = |Words { change, text, .. }: &Words| match change {
        WordChange::Kept => escaped(text),
        WordChange::Removed => format!("~~{}~~", escaped(text)),
        WordChange::Added => format!("**{}**", escaped(text)),
    };
    passage.iter().map(marked).collect::<Vec<_>>().join(" ")
}
