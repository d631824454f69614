//! The statements that stand in front matter: the description and the comparison.

use super::block::{Block, BlockKind};
use crate::check::types::profile::{AxisAnswer, COMPARISON_KEY, MemoryProfile};
use crate::syntax::document::Document;

/// The description, the scope and each axis that is stated, in the order in which they stand.
pub(super) fn blocks(document: &Document) -> Vec<Block> {
    let front_matter = &document.front_matter;
    let mut blocks = Vec::new();
    let mut add = |kind, path: &[&str], text: &str| {
        if let Some(span) = front_matter.span_of(path.iter().copied())
            && !text.trim().is_empty()
        {
            blocks.push(Block::plain(kind, span, path[0], text));
        }
    };

    let description = document.value("description").unwrap_or_default();
    add(BlockKind::Description, &["description"], description);

    let profile = MemoryProfile::read(front_matter);
    let scope = profile.scope.as_deref().unwrap_or_default();
    add(BlockKind::Scope, &[COMPARISON_KEY, "scope"], scope);

    for answer in &profile.cells {
        let path = answer.path();
        let Some((name, above)) = path.split_last() else {
            continue;
        };
        let axes = above
            .iter()
            .try_fold(front_matter, |node, key| node.get(key));
        if axes.is_none_or(|axes| axes.get(name).is_none()) {
            continue;
        }

        let kind = if answer.assessment.is_assessed() {
            BlockKind::Axis
        } else {
            BlockKind::UnassessedAxis
        };
        add(kind, &path, &sentences(answer));
    }

    blocks.sort_by_key(|block| block.span.start);
    blocks
}

/// `lineage: authored [wired] (OBJ-1). A person writes it.`
fn sentences(answer: &AxisAnswer) -> String {
    let summary = answer.summary_with_basis();
    format!("{}: {summary}{}", answer.axis, support_of(answer))
}

/// What follows an axis's values: its records and its note, and those of each value that has its own.
pub fn support_of(answer: &AxisAnswer) -> String {
    let mut text = support(&answer.records, &answer.note);
    for evidence in &answer.evidence {
        text += &match &evidence.basis {
            Some(basis) => format!("{} [{basis}]", evidence.value),
            None => evidence.value.clone(),
        };
        text += &support(&evidence.records, &evidence.note);
    }
    text
}

fn support(records: &[String], note: &str) -> String {
    if records.is_empty() {
        format!(". {note} ")
    } else {
        format!(" ({}). {note} ", records.join(", "))
    }
}
