//! Text with each run of Unicode white space folded to one space, seen through a window that slides
//! over a file.
//!
//! This works on bytes, because a source need not be UTF-8. It counts lines and pages as it folds,
//! since every proof passes through here and a second look at each byte would show.

use crate::diagnostic::finding::Outcome;
use crate::source::file::SourceFile;
use crate::source::lines::FORM_FEED;
use crate::syntax::place::LineRange;

/// How long a file is.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Extent {
    pub lines: u64,
    pub pages: u64,
}

/// A stretch of a file's folded text.
pub struct Window {
    pub text: Vec<u8>,
    /// Whether the file starts with this window, and whether it ends with it.
    pub is_first: bool,
    pub is_last: bool,
    lines: Starts,
    pages: Starts,
    after_space: bool,
    /// The start of a character that the end of a chunk cut in two.
    unfinished: Vec<u8>,
}

/// Where lines or pages start in a window, each with its number. Of several that start at one
/// offset, all but the last are blank, and are left out.
struct Starts(Vec<(usize, u64)>);

impl Starts {
    fn new() -> Self {
        Self(vec![(0, 1)])
    }

    fn last(&self) -> (usize, u64) {
        self.0.last().copied().unwrap_or((0, 1))
    }

    fn add(&mut self, offset: usize) {
        let (_, number) = self.last();
        self.0.pop_if(|(start, _)| *start == offset);
        self.0.push((offset, number + 1));
    }

    fn index_at(&self, offset: usize) -> usize {
        self.0.partition_point(|(start, _)| *start <= offset) - 1
    }

    fn number_at(&self, offset: usize) -> u64 {
        self.0[self.index_at(offset)].1
    }

    /// Where the first one with this number or a higher one starts.
    fn start_of(&self, number: u64) -> Option<usize> {
        let index = self.0.partition_point(|(_, other)| *other < number);
        self.0.get(index).map(|(start, _)| *start)
    }

    fn drop_before(&mut self, offset: usize) {
        self.0.drain(..self.index_at(offset));
        for (start, _) in &mut self.0 {
            *start = start.saturating_sub(offset);
        }
    }
}

/// Shows `each` the whole file, in windows that share `overlap` bytes.
pub fn slide(
    file: &SourceFile<'_>,
    overlap: usize,
    mut each: impl FnMut(&Window),
) -> Outcome<Extent> {
    let mut window = Window::new();
    let mut last_byte = b'\n';
    let mut kept = 0;
    file.read(&mut |chunk| {
        // Waiting for as much new text as was kept makes the overlap cost at most a second look at
        // each byte.
        if window.text.len() > kept + overlap {
            each(&window);
            kept = window.keep_last(overlap);
        }
        last_byte = chunk.last().copied().unwrap_or(last_byte);
        window.push(chunk);
    })?;

    window.text.append(&mut window.unfinished);
    window.is_last = true;
    each(&window);

    // A last newline starts no line, and a last form feed no page.
    let (_, lines) = window.lines.last();
    let (page_start, pages) = window.pages.last();
    Ok(Extent {
        lines: lines - u64::from(last_byte == b'\n'),
        pages: pages - u64::from(page_start == window.text.len()),
    })
}

/// The length of the non-ASCII white space that `bytes` start with, or `None` if more bytes are
/// needed to tell.
fn wide_space(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [0xc2, 0x85 | 0xa0, ..] => Some(2),
        [0xe1, 0x9a, 0x80, ..]
        | [0xe2, 0x80, 0x80..=0x8a | 0xa8 | 0xa9 | 0xaf, ..]
        | [0xe2, 0x81, 0x9f, ..]
        | [0xe3, 0x80, 0x80, ..] => Some(3),
        [0xc2 | 0xe1..=0xe3] | [0xe1..=0xe3, 0x80..=0xbf] => None,
        _ => Some(0),
    }
}

impl Window {
    fn new() -> Self {
        Self {
            text: Vec::new(),
            is_first: true,
            is_last: false,
            lines: Starts::new(),
            pages: Starts::new(),
            after_space: false,
            unfinished: Vec::new(),
        }
    }

    fn push(&mut self, chunk: &[u8]) {
        if self.unfinished.is_empty() {
            return self.fold(chunk);
        }
        let joined = [&self.unfinished, chunk].concat();
        self.fold(&joined);
    }

    fn fold(&mut self, chunk: &[u8]) {
        let mut length = self.text.len();
        let mut after_space = self.after_space;
        self.text.resize(length + chunk.len(), 0);

        let text = &mut self.text[..];
        let mut index = 0;
        while let Some(&byte) = chunk.get(index) {
            // Most bytes are the visible ones of ASCII.
            if byte.is_ascii_graphic() {
                text[length] = byte;
                length += 1;
                index += 1;
                after_space = false;
                continue;
            }

            let mut is_space = matches!(byte, b'\t'..=b'\r' | b' ');
            let mut width = 1;
            if byte >= 0xc2 {
                let Some(wide) = wide_space(&chunk[index..]) else {
                    break;
                };
                is_space = wide > 0;
                width = wide.max(1);
            }

            text[length] = if is_space { b' ' } else { byte };
            length += usize::from(!(is_space && after_space));
            after_space = is_space;
            index += width;

            match byte {
                b'\n' => self.lines.add(length),
                FORM_FEED => self.pages.add(length),
                _ => {}
            }
        }

        self.text.truncate(length);
        self.after_space = after_space;
        self.unfinished = chunk[index..].to_vec();
    }

    /// Returns how many bytes were kept.
    fn keep_last(&mut self, bytes: usize) -> usize {
        let cut = self.text.len().saturating_sub(bytes);
        self.lines.drop_before(cut);
        self.pages.drop_before(cut);
        self.text.drain(..cut);
        self.is_first = false;
        self.text.len()
    }

    /// The lines of the file that the bytes `start..end` of the window came from.
    pub fn lines(&self, start: usize, end: usize) -> LineRange {
        LineRange {
            first: self.lines.number_at(start),
            last: self.lines.number_at(end.saturating_sub(1).max(start)),
        }
    }

    pub fn page(&self, offset: usize) -> u64 {
        self.pages.number_at(offset)
    }

    /// Where the first line numbered `line` or higher starts, or else the end of the window.
    pub fn start_of(&self, line: u64) -> usize {
        self.lines.start_of(line).unwrap_or(self.text.len())
    }

    /// The same for a page.
    pub fn start_of_page(&self, page: u64) -> usize {
        self.pages.start_of(page).unwrap_or(self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::words::folded;

    fn extent(text: &str) -> Extent {
        slide(&SourceFile::InMemory(text.into()), 0, |_| {}).unwrap()
    }

    #[test]
    fn white_space_is_exactly_unicodes_even_when_cut_in_two() {
        for c in ('\0'..='\u{3100}').filter(|c| *c != 'x') {
            let text = format!("x{c}{c}x");
            let mut window = Window::new();
            text.as_bytes().chunks(1).for_each(|byte| window.push(byte));

            assert_eq!(window.text, folded(&text).as_bytes(), "{c:?}");
        }
    }

    #[test]
    fn only_a_newline_ends_a_line_and_a_last_line_needs_none() {
        for (text, lines) in [
            ("", 0),
            ("a", 1),
            ("a\n", 1),
            ("a\r\n\nb", 3),
            ("a\rb\x0cc\u{2028}d\n", 1),
        ] {
            assert_eq!(extent(text).lines, lines, "{text:?}");
        }
    }

    #[test]
    fn a_form_feed_ends_a_page_and_a_last_page_needs_none() {
        for (text, pages) in [
            ("a\n", 1),
            ("a\n\x0c", 1),
            ("a\x0cb", 2),
            ("a\n\x0c\x0cb\n\x0c\n", 3),
        ] {
            assert_eq!(extent(text).pages, pages, "{text:?}");
        }
    }
}
