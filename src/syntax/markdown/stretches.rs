//! Cuts a large body into stretches of whole blocks, because the parser keeps about a hundred bytes
//! for each mark.

use pulldown_cmark::{Event, Parser};

use super::dialect::{Definitions, defined_in, options};
use crate::diagnostic::text::Span;

/// The most line breaks and marks that are parsed at once.
pub const MAX_MARKS: usize = 1_500_000;
/// No 16 MiB of text weighs as much as this. Only tables of mostly padding do, which take minutes
/// to read.
const MAX_TOTAL: usize = 20_000_000;
const FIRST_TRY: usize = 256 << 10;

/// The events of the `body` of a document that has been parsed, each with its span in `content`.
pub fn events<'a>(
    content: &'a str,
    body: Span,
    definitions: &'a Definitions,
) -> impl Iterator<Item = (Event<'a>, Span)> {
    let stretches = of(&content[body.clone()]).unwrap_or_default();
    stretches.into_iter().flat_map(move |stretch| {
        let start = body.start + stretch.start;
        let source = &content[start..start + stretch.len()];
        Parser::new_with_broken_link_callback(source, options(), Some(defined_in(definitions)))
            .into_offset_iter()
            .map(move |(event, span)| (event, start + span.start..start + span.end))
    })
}

/// Stretches that each parse alone as they would in the whole, or else where a single block has too
/// many marks.
pub fn of(source: &str) -> Result<Vec<Span>, usize> {
    let total = weight(source);
    if total <= MAX_MARKS {
        let whole = 0..source.len();
        return Ok(vec![whole]);
    }
    if total > MAX_TOTAL {
        return Err(0);
    }

    let mut stretches = Vec::new();
    let mut start = 0;
    while start < source.len() {
        // Wide tables can make a few small blocks too heavy together, so a second try starts from
        // one line.
        let rest = &source[start..];
        let length = first_stretch(rest, FIRST_TRY)
            .or_else(|| first_stretch(rest, 0))
            .ok_or(start)?;

        stretches.push(start..start + length);
        start += length;
    }
    Ok(stretches)
}

/// The length of the whole blocks in a window that starts at `size` bytes, and doubles until it
/// holds one.
fn first_stretch(source: &str, size: usize) -> Option<usize> {
    let least = source.floor_char_boundary(size);
    let window = match source[least..].find('\n') {
        Some(newline) => &source[..=least + newline],
        None => source,
    };
    if weight(window) > MAX_MARKS {
        return None;
    }
    if window.len() == source.len() {
        return Some(window.len());
    }

    // The window's last block may go on beyond it, so that one opens the next stretch.
    match last_block(window) {
        0 => first_stretch(source, window.len() * 2),
        length => Some(length),
    }
}

/// Where the line starts on which the last outermost block does.
fn last_block(window: &str) -> usize {
    let mut depth = 0;
    let mut last = 0;
    for (event, span) in Parser::new_ext(window, options()).into_offset_iter() {
        if depth == 0 {
            last = span.start;
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }

    window[..last].rfind('\n').map_or(0, |newline| newline + 1)
}

/// At least the number of line breaks, marks and table cells. It is exact only where that matters.
fn weight(source: &str) -> usize {
    let bytes = source.as_bytes();
    let line_breaks = count(b'\n', bytes) + count(b'\r', bytes);
    let at_most = bytes.len() + count(b'|', bytes).saturating_mul(line_breaks);
    if at_most <= MAX_MARKS {
        return at_most;
    }

    let marks = bytes
        .iter()
        .filter(|byte| b"\n\r*_[]<>`!&\\".contains(byte));
    let list_items = bytes
        .windows(2)
        .filter(|pair| matches!(pair, [b'-' | b'+' | b'.' | b')', b' ' | b'\t']));
    table_cells(source) + marks.count() + list_items.count()
}

/// A table's short rows are padded to its width, so each line has as many cells as the widest since
/// a blank one.
fn table_cells(source: &str) -> usize {
    let mut cells = 0;
    let mut widest = 0;
    for line in source.lines().flat_map(|line| line.split('\r')) {
        if line.trim_ascii().is_empty() {
            widest = 0;
        }
        widest = widest.max(count(b'|', line.as_bytes()));
        cells += widest;
    }
    cells
}

fn count(mark: u8, bytes: &[u8]) -> usize {
    memchr::memchr_iter(mark, bytes).count()
}
