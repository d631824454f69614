//! What an author tells the reader, piece by piece.
//!
//! Passages are read from the document alone, never from a source, so that every clone gives them
//! the same IDs.

mod block;
mod front_matter;
mod places;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

pub use self::block::{Block, BlockKind};
pub use self::front_matter::support_of;
use super::evidence::proof::Proof;
use super::types::record_ids::{self, RecordMention};
use super::types::records::Records;
use crate::diagnostic::text::{Span, starting_in};
use crate::model::digest::Digest;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;

/// A block that makes a statement of the author's own.
#[derive(Clone, Debug)]
pub struct Passage {
    /// Such as `result-3fa9c2d1e0b4`, and `result-3fa9c2d1e0b4-2` for the same words again.
    pub id: String,
    /// `None` for Markdown that belongs to no run.
    pub document: Option<DocumentKind>,
    pub line: usize,
    pub block: Block,
    /// The IDs that it names, each once.
    pub records: Vec<String>,
    /// The part of the body whose citations are its own: the headings just above it, itself, and
    /// all up to the next. So a quote, a search or a code block belongs to the passage before it.
    pub reach: Span,
    /// What else the author has written there, which is no passage: the headings above it, and the
    /// likes of a code block below it.
    pub beside: Vec<Block>,
}

impl Passage {
    /// Those of the document's `proofs` that belong to this passage.
    pub fn proofs<'a>(&self, proofs: &'a [Proof]) -> &'a [Proof] {
        starting_in(proofs, &self.reach, |proof| &proof.citation.span)
    }
}

/// All that a reader sees of a document, passage or not, in order. A block also ends at the line
/// break before each of the `cuts`.
pub fn blocks_cut_at(document: &Document, mut cuts: Vec<usize>) -> Vec<Block> {
    cuts.sort_unstable();

    let mut blocks = front_matter::blocks(document);
    blocks.extend(block::in_body(document, &cuts));
    blocks
}

/// The passages of a document, in order.
pub fn passages(document: &Document, kind: Option<DocumentKind>) -> Vec<Passage> {
    let records = Records::of(document, kind.unwrap_or(DocumentKind::Review));
    let run_identity = document.section("Run identity").unwrap_or_default();

    let mut repeats = Repeats::default();
    let mut passages: Vec<Passage> = Vec::new();
    let mut above = Vec::new();
    let mut headings_start = None;
    for block in blocks_cut_at(document, Vec::new()) {
        let start = headings_start.take().unwrap_or(block.span.start);
        let mentions = starting_in(&records.mentions, &block.span, |it| &it.span);
        let declares = |it: &RecordMention<'_>| records.declared_at(it.id) == Some(&it.span);
        let is_passage = match block.kind {
            BlockKind::Prose | BlockKind::Description | BlockKind::Scope | BlockKind::Axis => true,
            BlockKind::Heading => mentions.iter().any(declares),
            BlockKind::UnassessedAxis | BlockKind::Quote | BlockKind::Other => false,
        };
        if !is_passage || run_identity.contains(&block.span.start) {
            headings_start = (block.kind == BlockKind::Heading).then_some(start);
            match (block.kind, passages.last_mut()) {
                (BlockKind::Quote, _) => {}
                (BlockKind::Heading, _) | (_, None) => above.push(block),
                (_, Some(last)) => last.beside.push(block),
            }
            continue;
        }

        let named = if block.span.start < document.body.start {
            record_ids::in_text(&block.text)
        } else {
            mentions.iter().map(|mention| mention.id).collect()
        };
        passages.push(Passage {
            id: repeats.told_apart(id_of(kind, &block.words)),
            document: kind,
            line: document.text.line_of(block.span.start),
            records: distinct(named),
            reach: start..start,
            beside: std::mem::take(&mut above),
            block,
        });
    }
    if let Some(last) = passages.last_mut() {
        last.beside.extend(above);
    }

    share_out(document.body.clone(), &mut passages);
    passages
}

/// The ID of the first passage with these [words](Block::words). Audits store it and links share
/// it, so this recipe is part of the format.
pub fn id_of(kind: Option<DocumentKind>, words: &str) -> String {
    let prefix = kind.map_or("passage", DocumentKind::name);
    format!("{prefix}-{}", Digest::of(words).short())
}

/// How often each ID has been given.
#[derive(Default)]
pub struct Repeats(HashMap<String, usize>);

impl Repeats {
    /// `id` the first time, and then `id-2`.
    pub fn told_apart(&mut self, id: String) -> String {
        let count = self.0.entry(id.clone()).or_default();
        *count += 1;
        match count {
            1 => id,
            _ => format!("{id}-{count}"),
        }
    }
}

fn distinct(mut ids: Vec<&str>) -> Vec<String> {
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(*id));
    ids.into_iter().map(str::to_owned).collect()
}

/// Gives each part of the body to a passage. What stands before the first one in the body goes to
/// the description, or for want of one to that first passage.
fn share_out(body: Span, passages: &mut [Passage]) {
    let first_in_body = passages.partition_point(|it| it.block.span.start < body.start);
    let (in_front_matter, in_body) = passages.split_at_mut(first_in_body);

    let mut end = body.end;
    for passage in in_body.iter_mut().rev() {
        passage.reach.end = end;
        end = passage.reach.start;
    }

    let mut candidates = in_front_matter.iter_mut();
    if let Some(description) = candidates.find(|it| it.block.kind == BlockKind::Description) {
        description.reach = body.start..end;
    } else if let Some(first) = in_body.first_mut() {
        first.reach.start = body.start;
    }
}
