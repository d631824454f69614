//! A source file as numbered lines. Only `\n` ends a line, as on a forge.

use std::borrow::Cow;

use memchr::{memchr_iter, memrchr, memrchr_iter};

use super::capture::CHUNK;
use super::file::SourceFile;
use crate::diagnostic::finding::Outcome;

/// What parts the pages of a PDF's text. Anywhere else it is white space.
pub const FORM_FEED: u8 = 0x0c;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A longer line comes in pieces, each with the same number.
const LONGEST_LINE: usize = 16 << 20;

/// Some whole lines of a file, with their endings.
#[derive(Clone, Copy)]
pub struct LineBlock<'a> {
    /// The number of the first line, from 1.
    pub first: u64,
    pub bytes: &'a [u8],
}

impl<'a> LineBlock<'a> {
    /// Each line with its number, and without its ending.
    pub fn lines(self) -> impl Iterator<Item = (u64, &'a [u8])> {
        let mut rest = self.bytes;
        let lines = std::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
            let line = rest.split_off(..length)?;
            Some(without_ending(line))
        });
        (self.first..).zip(lines)
    }

    /// Its last `count` lines, or all if it has no more.
    pub fn last_lines(self, count: usize) -> Self {
        let Some(further) = count.checked_sub(1) else {
            return Self { bytes: &[], ..self };
        };

        let unended = self.bytes.strip_suffix(b"\n").unwrap_or(self.bytes);
        let newline_before = memrchr_iter(b'\n', unended).nth(further);
        let (dropped, bytes) = self.bytes.split_at(newline_before.map_or(0, |at| at + 1));
        Self {
            first: self.first + count_line_breaks(dropped),
            bytes,
        }
    }
}

fn count_line_breaks(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// How many pages end in `bytes`.
pub fn count_page_breaks(bytes: &[u8]) -> u64 {
    memchr_iter(FORM_FEED, bytes).count() as u64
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
    let mut pass_on = |first: u64, mut bytes: &[u8]| {
        if std::mem::take(&mut is_start) {
            bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        }
        each(LineBlock { first, bytes });
    };

    if let SourceFile::InMemory(bytes) = file
        && bytes.len() <= CHUNK
    {
        pass_on(1, bytes);
        return Ok(());
    }

    let mut first = 1;
    let mut pending = Vec::new();
    file.read(&mut |chunk| {
        pending.extend_from_slice(chunk);
        let whole = match memrchr(b'\n', chunk) {
            Some(newline) => pending.len() - chunk.len() + newline + 1,
            None if pending.len() > LONGEST_LINE => pending.len(),
            None => return,
        };

        pass_on(first, &pending[..whole]);
        first += count_line_breaks(&pending[..whole]);
        pending.drain(..whole);
    })?;
    pass_on(first, &pending);
    Ok(())
}

/// Passes on each line with its number, and returns how many there are.
pub fn each_line(file: &SourceFile<'_>, mut each: impl FnMut(u64, &[u8])) -> Outcome<u64> {
    let mut count = 0;
    each_block(file, |block| {
        for (number, line) in block.lines() {
            each(number, line);
            count = number;
        }
    })?;
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::capture::Capture;

    fn lines_of(file: &SourceFile<'_>) -> Vec<String> {
        let mut lines = Vec::new();
        let count = each_line(file, |number, line| {
            lines.push(String::from_utf8_lossy(line).into_owned());
            assert_eq!(number, lines.len() as u64);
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
