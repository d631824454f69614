//! Cuts a large body into stretches of whole blocks, because the parser keeps about a hundred bytes for each mark.

use pulldown_cmark::{Event, Parser};

use super::options;
use crate::diagnostic::text::Span;

/// The most line breaks and marks that are parsed at once.
pub const MAX_MARKS: usize = 1_500_000;
/// No 16 MiB of text weighs as much as this. Only tables of mostly padding do, which take minutes to read.
const MAX_TOTAL: usize = 20_000_000;
const FIRST_TRY: usize = 256 << 10;

/// Stretches that each parse alone as they would in the whole, or else where a single block has too many marks.
pub fn of(source: &str) -> Result<Vec<Span>, usize> {
    let total = weight(source);
    if total <= MAX_MARKS {
        return Ok(Vec::from([Span {
            start: 0,
            end: source.len(),
        }]));
    }
    if total > MAX_TOTAL {
        return Err(0);
    }
    let (mut stretches, mut start) = (Vec::new(), 0);
    while start < source.len() {
        // Wide tables can make a few small blocks too heavy together, so a second try starts from one line.
        let length = first_stretch(&source[start..], FIRST_TRY)
            .or_else(|| first_stretch(&source[start..], 0))
            .ok_or(start)?;
        stretches.push(start..start + length);
        start += length;
    }
    Ok(stretches)
}

/// The length of the whole blocks in a window that starts at `size` bytes, and doubles until it holds one.
fn first_stretch(source: &str, size: usize) -> Option<usize> {
    let least = source.floor_char_boundary(size);
    let window = &source[..source[least..]
        .find('\n')
        .map_or(source.len(), |newline| least + newline + 1)];
    if weight(window) > MAX_MARKS {
        return None;
    }
    // The window's last block may go on beyond it, so that one opens the next stretch.
    match if window.len() == source.len() {
        window.len()
    } else {
        last_block(window)
    } {
        0 => first_stretch(source, window.len() * 2),
        length => Some(length),
    }
}

/// Where the line starts on which the last outermost block does.
fn last_block(window: &str) -> usize {
    let (mut depth, mut last) = (0, 0);
    for (event, span) in Parser::new_ext(window, options()).into_offset_iter() {
        last = if depth == 0 { span.start } else { last };
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    window[..last].rfind('\n').map_or(0, |newline| newline + 1)
}

/// At least the number of line breaks, marks and table cells. It is exact only where that matters.
fn weight(source: &str) -> usize {
    let bytes = source.as_bytes();
    let count = |mark: u8, bytes: &[u8]| memchr::memchr_iter(mark, bytes).count();
    let at_most =
        bytes.len() + count(b'|', bytes).saturating_mul(count(b'\n', bytes) + count(b'\r', bytes));
    if at_most <= MAX_MARKS {
        return at_most;
    }
    // A table's short rows are padded to its width, so each line weighs as much as the widest since a blank one.
    let (mut cells, mut widest) = (0, 0);
    for line in source.lines().flat_map(|line| line.split('\r')) {
        widest = if line.trim_ascii().is_empty() {
            0
        } else {
            count(b'|', line.as_bytes()).max(widest)
        };
        cells += widest;
    }
    let opens_item = |pair: &&[u8]| matches!(pair, [b'-' | b'+' | b'.' | b')', b' ' | b'\t']);
    let is_mark = |byte: &&u8| {
        matches!(
            byte,
            b'\n' | b'\r' | b'*' | b'_' | b'[' | b']' | b'<' | b'>' | b'`' | b'!' | b'&' | b'\\'
        )
    };
    cells + bytes.iter().filter(is_mark).count() + bytes.windows(2).filter(opens_item).count()
}
