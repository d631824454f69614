//! Text with each run of Unicode white space folded to one space, seen through a window that slides over a file.
//!
//! This works on bytes, because a source need not be UTF-8.

use crate::diagnostic::finding::Outcome;
use crate::source::file::SourceFile;
use crate::syntax::place::LineRange;

pub fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
pub struct Window {
    pub text: Vec<u8>,
    /// Where lines start in `text`, each with the number of line breaks before it.
    starts: Vec<(usize, u64)>,
    breaks: u64,
    after_space: bool,
    /// The start of a character that the end of a chunk cut in two.
    unfinished: Vec<u8>,
}

/// Shows `each` the whole file in windows that share `overlap` bytes, and counts its lines.
pub fn slide(file: &SourceFile<'_>, overlap: usize, mut each: impl FnMut(&Window)) -> Outcome<u64> {
    let (mut window, mut last_byte) = (
        Window {
            starts: vec![(0, 0)],
            ..Window::default()
        },
        b'\n',
    );
    let mut kept = 0;
    file.read(&mut |chunk| {
        // Waiting for as much new text as was kept makes the overlap cost at most a second look at each byte.
        if window.text.len() > kept + overlap {
            each(&window);
            kept = window.keep_last(overlap);
        }
        last_byte = chunk.last().copied().unwrap_or(last_byte);
        window.push(chunk);
    })?;
    window.text.append(&mut window.unfinished);
    each(&window);
    Ok(window.breaks + u64::from(last_byte != b'\n'))
}

/// The length of the non-ASCII white space that `bytes` start with, or nothing if more bytes are needed to tell.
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
    fn push(&mut self, chunk: &[u8]) {
        let joined: Vec<u8>;
        let chunk = if self.unfinished.is_empty() {
            chunk
        } else {
            joined = [&std::mem::take(&mut self.unfinished), chunk].concat();
            &joined
        };
        // Every byte is written, and kept by moving on, so that white space costs no branch.
        let (mut length, mut index, mut after_space) = (self.text.len(), 0, self.after_space);
        self.text.resize(length + chunk.len(), 0);
        while let Some(&byte) = chunk.get(index) {
            let (mut is_space, mut width) = (matches!(byte, b'\t'..=b'\r' | b' '), 1);
            if byte >= 0xc2 {
                let Some(wide) = wide_space(&chunk[index..]) else {
                    break;
                };
                (is_space, width) = (wide > 0, wide.max(1));
            }
            self.text[length] = if is_space { b' ' } else { byte };
            length += usize::from(!(is_space && after_space));
            (after_space, index) = (is_space, index + width);
            if byte == b'\n' {
                self.breaks += 1;
                self.starts.pop_if(|(start, _)| *start == length);
                self.starts.push((length, self.breaks));
            }
        }
        self.text.truncate(length);
        (self.after_space, self.unfinished) = (after_space, chunk[index..].to_vec());
    }

    fn keep_last(&mut self, bytes: usize) -> usize {
        let cut = self.text.len().saturating_sub(bytes);
        self.starts.drain(..self.line_index(cut));
        self.starts
            .iter_mut()
            .for_each(|(start, _)| *start = start.saturating_sub(cut));
        self.text.drain(..cut);
        self.text.len()
    }

    fn line_index(&self, offset: usize) -> usize {
        self.starts.partition_point(|(start, _)| *start <= offset) - 1
    }

    /// The lines of the file that the bytes `start..end` of the window came from.
    pub fn lines(&self, start: usize, end: usize) -> LineRange {
        let line = |offset: usize| self.starts[self.line_index(offset)].1 + 1;
        LineRange {
            first: line(start),
            last: line(end.saturating_sub(1).max(start)),
        }
    }

    /// Where the first line numbered `line` or higher starts, or else the end of the window.
    pub fn start_of(&self, line: u64) -> usize {
        let index = self.starts.partition_point(|(_, breaks)| breaks + 1 < line);
        self.starts
            .get(index)
            .map_or(self.text.len(), |(start, _)| *start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_is_exactly_unicodes_even_when_cut_in_two() {
        for c in ('\0'..='\u{3100}').filter(|c| *c != 'x') {
            let text = format!("x{c}{c}x");
            let mut window = Window {
                starts: vec![(0, 0)],
                ..Window::default()
            };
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
            assert_eq!(
                slide(&SourceFile::InMemory(text.into()), 0, |_| {}).unwrap(),
                lines,
                "{text:?}"
            );
        }
    }
}
