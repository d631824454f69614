//! Reads the lines of each page.

use pdfboss_core::{Document, Error};
use pdfboss_output::{Block, FontCache, ReadingOrder, SkippedTextKind};

use super::line::{Doubt, Line, Page};
use super::line_numbers::LineNumbers;
use super::strip::{self, Strip};
use super::{columns, hidden, scripts, typing};
use crate::source::extract::extracted::Unreadable;

const MOST_PAGES: usize = 5000;
/// How near to its end a whole PDF has its last marker.
const END_MARKER_WITHIN: usize = 4096;

/// The library passes over much damage. A text that lacks pages would invite a false claim of
/// absence, so here that is refused.
pub fn read(bytes: Vec<u8>) -> Result<Vec<Page>, Unreadable> {
    if !has_end_marker(&bytes) {
        return Err(damaged("its end is missing, as after a broken download"));
    }

    let document = Document::load(bytes).map_err(unreadable)?;
    if document.is_locked() {
        return Err(unreadable(Error::Encrypted));
    }

    let declared = document.page_count();
    let found = document.flattened_page_count();
    if declared > found {
        return Err(damaged(&format!(
            "only {found} of its {declared} pages are there"
        )));
    }
    if found > MOST_PAGES {
        return Err(Unreadable(format!(
            "is past the limit of {MOST_PAGES} pages"
        )));
    }

    // One page at a time, and on one thread: each further thread would reserve a heap of its own.
    let fonts = FontCache::default();
    let mut numbers = LineNumbers::default();
    (0..found)
        .map(|index| read_page(&document, index, &fonts, &mut numbers))
        .collect()
}

fn has_end_marker(bytes: &[u8]) -> bool {
    let end = bytes
        .iter()
        .rposition(|byte| *byte != 0)
        .map_or(0, |last| last + 1);
    let tail = &bytes[end.saturating_sub(END_MARKER_WITHIN)..end];
    tail.windows(5).any(|window| window == b"%%EOF")
}

fn read_page(
    document: &Document,
    index: usize,
    fonts: &FontCache,
    numbers: &mut LineNumbers,
) -> Result<Page, Unreadable> {
    let page = document.page(index).map_err(unreadable)?;
    let (mut spans, report) =
        pdfboss_text::extract_spans_reporting_cached(document, &page, fonts, ReadingOrder::Content)
            .map_err(unreadable)?;

    let mut skipped = report.skipped.iter();
    if let Some(contents) = skipped.find(|part| part.kind == SkippedTextKind::PageContents) {
        return Err(damaged(&format!("page {}: {}", index + 1, contents.cause)));
    }

    let mut doubts = hidden::leave_out(&mut spans, document, &page);
    if !report.is_complete() {
        doubts.push(Doubt::Unread);
    }

    let mut strips = strip::strips(spans);
    if strips.iter().any(Strip::has_struck_words) {
        doubts.push(Doubt::Struck);
    }
    scripts::mark(&mut strips);
    numbers.drop_from(&mut strips);
    let blocks: Vec<Block> = columns::parts(strips)
        .iter()
        .flat_map(|part| pdfboss_output::page_layout(part, report.order).blocks)
        .collect();

    let heights = page.crop_box.y0..=page.crop_box.y1;
    let mut lines = Vec::new();
    for pieces in blocks.iter().flat_map(rows) {
        if let Some(mut line) = line_of(&pieces) {
            line.is_on_page = heights.contains(&line.baseline);
            lines.push(line);
        }
    }

    Ok(Page { lines, doubts })
}

/// The block's lines, each in one piece, or in one for each cell of a table's row.
fn rows(block: &Block) -> Vec<Vec<&pdfboss_output::Line>> {
    match block {
        Block::Heading { lines, .. } | Block::Paragraph { lines, .. } => {
            lines.iter().map(|line| vec![line]).collect()
        }
        Block::List { items, .. } => {
            let lines = items.iter().flat_map(|item| &item.lines);
            lines.map(|line| vec![line]).collect()
        }
        Block::Table { rows, .. } => rows
            .iter()
            .map(|cells| cells.iter().filter_map(|cell| cell.line.as_ref()).collect())
            .collect(),
    }
}

/// `None` for a line that is blank.
fn line_of(pieces: &[&pdfboss_output::Line]) -> Option<Line> {
    let mut printed = String::new();
    for piece in pieces {
        printed.extend(piece.inlines.iter().map(|inline| inline.text.as_str()));
        printed.push(' ');
    }

    let text = typing::typed(&printed);
    if text.is_empty() {
        return None;
    }

    let first = pieces.first()?;
    Some(Line {
        text,
        baseline: first.y,
        left: first.x,
        right: pieces.last()?.end_x,
        size: first.size,
        is_on_page: true,
    })
}

fn unreadable(error: Error) -> Unreadable {
    match error {
        Error::Encrypted => Unreadable::because("is encrypted, and needs a password"),
        error => damaged(&error.to_string()),
    }
}

fn damaged(cause: &str) -> Unreadable {
    Unreadable(format!("is damaged: {cause}"))
}
