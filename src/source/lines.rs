//! A source file as numbered lines and pages. Only `\n` ends a line, as on a forge, and only a form
//! feed ends a page.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memrchr};

use super::capture::CHUNK;
use super::file::SourceFile;
use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::without_mark;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{counted, quote_for_message};
use crate::syntax::place::{Place, covers, merged};

/// What parts the pages of a PDF's text. Anywhere else it is white space.
pub const FORM_FEED: u8 = 0x0c;
/// A longer line comes in pieces, each with the same number.
const LONGEST_LINE: usize = 16 << 20;

/// The line and the page of some point in a file.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub line: u64,
    pub page: u64,
}

impl Cursor {
    pub const START: Self = Self { line: 1, page: 1 };

    pub fn after(self, bytes: &[u8]) -> Self {
        Self {
            line: self.line + memchr_iter(b'\n', bytes).count() as u64,
            page: self.page + page_breaks(bytes),
        }
    }
}

fn page_breaks(bytes: &[u8]) -> u64 {
    memchr_iter(FORM_FEED, bytes).count() as u64
}

/// The page of the first word of `text`, which starts on `page`. The break that ends one page
/// stands at the head of the next page's first line.
pub fn page_of_words(page: u64, text: &[u8]) -> u64 {
    page + page_breaks(&text[..text.len() - text.trim_ascii_start().len()])
}

/// One line as the file has it, without its ending. What is shown comes from `excerpt.rs` instead.
#[derive(Clone, Copy)]
pub struct RawLine<'a> {
    pub number: u64,
    /// The page on which `bytes` start.
    pub page: u64,
    pub bytes: &'a [u8],
}

impl RawLine<'_> {
    /// The part of it that stands on each page.
    pub fn by_page(self) -> impl Iterator<Item = Self> {
        let parts = self.bytes.split(|byte| *byte == FORM_FEED);
        let number = self.number;
        (self.page..).zip(parts).map(move |(page, bytes)| Self {
            number,
            page,
            bytes,
        })
    }
}

/// Some whole lines of a file, with their endings.
#[derive(Clone, Copy)]
pub struct LineBlock<'a> {
    pub start: Cursor,
    pub bytes: &'a [u8],
}

impl<'a> LineBlock<'a> {
    pub fn lines(mut self) -> impl Iterator<Item = RawLine<'a>> {
        let has_pages = memchr(FORM_FEED, self.bytes).is_some();
        std::iter::from_fn(move || {
            if self.bytes.is_empty() {
                return None;
            }
            let length = memchr(b'\n', self.bytes).map_or(self.bytes.len(), |end| end + 1);
            let line = RawLine {
                number: self.start.line,
                page: self.start.page,
                bytes: without_ending(self.bytes.split_off(..length)?),
            };

            self.start.line += 1;
            if has_pages {
                self.start.page += page_breaks(line.bytes);
            }
            Some(line)
        })
    }
}

/// A line with its form feeds as the white space that they are.
pub fn without_form_feeds(line: &str) -> Cow<'_, str> {
    let form_feed = char::from(FORM_FEED);
    if line.contains(form_feed) {
        line.trim_matches(form_feed).replace(form_feed, " ").into()
    } else {
        line.into()
    }
}

fn without_ending(line: &[u8]) -> &[u8] {
    match line.strip_suffix(b"\n") {
        Some(line) => line.strip_suffix(b"\r").unwrap_or(line),
        None => line,
    }
}

/// Passes on the whole file in blocks of about [`CHUNK`] bytes, less any byte-order mark.
pub fn each_block(file: &SourceFile<'_>, mut each: impl FnMut(LineBlock<'_>)) -> Outcome<()> {
    let mut is_start = true;
    let mut pass_on = |start: Cursor, mut bytes: &[u8]| {
        if std::mem::take(&mut is_start) {
            bytes = without_mark(bytes);
        }
        each(LineBlock { start, bytes });
    };

    let mut start = Cursor::START;
    if let SourceFile::InMemory(bytes) = file
        && bytes.len() <= CHUNK
    {
        pass_on(start, bytes);
        return Ok(());
    }

    let mut pending = Vec::new();
    file.read(&mut |chunk| {
        pending.extend_from_slice(chunk);
        let end = match memrchr(b'\n', chunk) {
            Some(newline) => newline + 1,
            // A piece ends before the first byte of a character, so that it is text by itself.
            None if pending.len() > LONGEST_LINE => {
                let starts_character = |byte: &u8| !matches!(byte, 0x80..0xc0);
                chunk.iter().rposition(starts_character).unwrap_or(0)
            }
            None => return,
        };

        let whole = pending.len() - chunk.len() + end;
        pass_on(start, &pending[..whole]);
        start = start.after(&pending[..whole]);
        pending.drain(..whole);
    })?;
    pass_on(start, &pending);
    Ok(())
}

/// Passes on each line, and returns how many there are.
pub fn each_line(file: &SourceFile<'_>, each: impl FnMut(RawLine<'_>)) -> Outcome<u64> {
    each_line_up_to(file, u64::MAX, each)
}

/// The lines after `last` are only counted, which is many times faster.
fn each_line_up_to(
    file: &SourceFile<'_>,
    last: u64,
    mut each: impl FnMut(RawLine<'_>),
) -> Outcome<u64> {
    let mut count = 0;
    each_block(file, |block| {
        block
            .lines()
            .take_while(|line| line.number <= last)
            .for_each(&mut each);
        if let Some((_, before_end)) = block.bytes.split_last() {
            count = block.start.after(before_end).line;
        }
    })?;
    Ok(count)
}

/// Like [`each_line`], for the lines at `place`, whose text `file` is. A range that runs past the
/// end is read as far as it goes.
pub fn each_line_at(
    file: &SourceFile<'_>,
    place: &Place,
    mut each: impl FnMut(RawLine<'_>),
) -> Outcome<u64> {
    if place.lines.iter().any(|range| !range.fits(u64::MAX)) {
        let help = "count from 1, and give the lower number first";
        return Err(Finding::new(Code::CitedLines, "no file has such lines", help).into());
    }

    let ranges = merged(&place.lines);
    let last = match ranges.last() {
        Some(range) if place.page().is_none() => range.last,
        _ => u64::MAX,
    };

    let mut pages = 1;
    let count = each_line_up_to(file, last, |line| {
        let is_named = ranges.is_empty() || covers(&ranges, line.number);
        if let Some(page) = place.page() {
            for part in line.by_page() {
                pages = part.page;
                let is_only_the_break = part.bytes.is_empty() && !line.bytes.is_empty();
                if is_named && part.page == page && !is_only_the_break {
                    each(part);
                }
            }
        } else if is_named {
            each(line);
        }
    })?;

    if place.lines.iter().any(|range| range.first > count) {
        return Err(too_few(place, count, "line").into());
    }
    if !(1..=pages).contains(&place.page().unwrap_or(1)) {
        return Err(too_few(place, pages, "page").into());
    }
    Ok(count)
}

/// Says how many lines or pages there are, to somebody who asked for more.
pub fn too_few(place: &Place, count: u64, unit: &str) -> Finding {
    let name = quote_for_message(place.whole_text().to_string());
    let message = format!("{name} has {} only", counted(count, unit));
    let help = format!("ask for {unit}s that it has, counting from 1");
    Finding::new(Code::CitedLines, message, help)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::capture::Capture;

    fn lines_of(file: &SourceFile<'_>) -> Vec<String> {
        let mut lines = Vec::new();
        let count = each_line(file, |line| {
            lines.push(String::from_utf8_lossy(line.bytes).into_owned());
            assert_eq!(line.number, lines.len() as u64);
        });

        assert_eq!(count.unwrap(), lines.len() as u64);
        lines
    }

    #[test]
    fn only_a_newline_ends_a_line() {
        let file = SourceFile::InMemory("\u{feff}a\r\n\nb\rc\x0cd".into());
        assert_eq!(lines_of(&file), ["a", "", "b\rc\x0cd"]);
        assert!(lines_of(&SourceFile::InMemory(Vec::new())).is_empty());
    }

    #[test]
    fn the_lines_after_a_place_are_still_counted() {
        let long = "x\n".repeat(CHUNK);
        for (text, count) in [("a\nb\n", 2), ("a\nb\n\nd", 4), (&long, CHUNK as u64)] {
            let file = SourceFile::InMemory(text.into());
            let mut shown = Vec::new();
            let counted = each_line_at(&file, &Place::parse("f:2"), |line| shown.push(line.number));
            assert_eq!((shown, counted.unwrap()), (vec![2], count));
        }
    }

    #[test]
    fn a_streamed_file_has_the_lines_that_it_would_have_in_memory() {
        let across_chunks = "x".repeat(2 * CHUNK - "first\n\r".len());
        let text = format!("first\n{across_chunks}\r\nlast");
        let stored = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&stored, &text).unwrap();

        let capture = Capture::open(stored.path(), "f", None).unwrap();
        let streamed = lines_of(&SourceFile::Streamed(&capture));
        assert!(streamed == ["first", &across_chunks, "last"]);
    }
}
