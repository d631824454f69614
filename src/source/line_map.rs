//! Where the lines of one text stand in a later version of it.

use gix::diff::blob::{Algorithm, Hunk, InternedInput, diff_with_slider_heuristics};
use memchr::memmem::Finder;

use crate::syntax::place::LineRange;

/// Two versions of a text, and the diff between them.
pub struct LineMap {
    pub earlier: LineText,
    pub later: LineText,
    /// In order, with lines counted from 0.
    hunks: Vec<Hunk>,
}

/// A text in which a line feed stands before and after every line, whatever its own line ends are.
pub struct LineText {
    text: Vec<u8>,
    /// Where those line feeds are.
    breaks: Vec<usize>,
}

impl LineText {
    fn of(bytes: &[u8]) -> Self {
        let mut text = vec![b'\n'];
        let mut breaks = vec![0];

        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            text.extend_from_slice(line.strip_suffix(b"\r").unwrap_or(line));
            breaks.push(text.len());
            text.push(b'\n');
        }
        Self { text, breaks }
    }

    pub fn count(&self) -> u64 {
        self.breaks.len() as u64 - 1
    }

    /// The lines of `range`, with the line feeds round them.
    fn block(&self, range: LineRange) -> Option<&[u8]> {
        let range = range.closed(self.count());
        if !range.fits(self.count()) {
            return None;
        }

        let start = self.breaks[range.first as usize - 1];
        Some(&self.text[start..=self.breaks[range.last as usize]])
    }

    /// One line, without its end.
    pub fn line(&self, number: u64) -> Option<&[u8]> {
        let block = self.block(LineRange {
            first: number,
            last: number,
        })?;
        Some(&block[1..block.len() - 1])
    }

    /// The page on which a line's first word stands.
    pub fn page_of(&self, number: u64) -> Option<u64> {
        let line = self.line(number)?;
        let leading_space = line.len() - line.trim_ascii_start().len();
        let before = &self.text[..=self.breaks[number as usize - 1] + leading_space];

        Some(1 + memchr::memchr_iter(b'\x0c', before).count() as u64)
    }

    /// The first line of `block`, if that occurs exactly once.
    fn only_place_of(&self, block: &[u8]) -> Option<u64> {
        let finder = Finder::new(block);
        let start = finder.find(&self.text)?;
        if finder.find(&self.text[start + 1..]).is_some() {
            return None;
        }

        Some(self.breaks.partition_point(|at| *at <= start) as u64)
    }
}

impl LineMap {
    pub fn between(earlier: &[u8], later: &[u8]) -> Self {
        let earlier = LineText::of(earlier);
        let later = LineText::of(later);

        let input = InternedInput::new(&earlier.text[1..], &later.text[1..]);
        let diff = diff_with_slider_heuristics(Algorithm::Histogram, &input);
        let hunks = diff.hunks().collect();

        Self {
            earlier,
            later,
            hunks,
        }
    }

    /// Where exactly the lines of `range` stand now. `None` if they were edited, and if there is
    /// doubt which of several copies they have become.
    pub fn carry(&self, range: LineRange) -> Option<LineRange> {
        let range = range.closed(self.earlier.count());
        let block = self.earlier.block(range)?;

        // A text that has no twin is known wherever it goes, also where a diff sees a deletion.
        if self.earlier.only_place_of(block).is_some()
            && let Some(first) = self.later.only_place_of(block)
        {
            let last = first + (range.last - range.first);
            return Some(LineRange { first, last });
        }

        // Any other is known by a neighbour that has stayed with it.
        let with_previous = LineRange {
            first: range.first - 1,
            ..range
        };
        let with_next = LineRange {
            last: range.last + 1,
            ..range
        };
        if self.is_untouched(with_previous) || self.is_untouched(with_next) {
            return self.counterpart(range);
        }
        None
    }

    /// The lines that have taken the place of `range`. `None` if nothing has.
    pub fn counterpart(&self, range: LineRange) -> Option<LineRange> {
        let range = range.closed(self.earlier.count());
        self.earlier.block(range)?;

        let (first, _) = self.successors(range.first);
        let (_, last) = self.successors(range.last);
        (first <= last).then_some(LineRange { first, last })
    }

    /// Whether any line of `range`, in the later text, is new.
    pub fn has_new_line(&self, range: LineRange) -> bool {
        self.hunks.iter().any(|hunk| {
            let Hunk { after, .. } = hunk;
            !after.is_empty()
                && u64::from(after.start) < range.last
                && range.first <= u64::from(after.end)
        })
    }

    /// Whether these lines exist, and no hunk changes one of them or comes between two.
    fn is_untouched(&self, range: LineRange) -> bool {
        let next = self.hunks.get(self.hunks_before(range.first));

        range.fits(self.earlier.count())
            && next.is_none_or(|hunk| u64::from(hunk.before.start) >= range.last)
    }

    /// The first and the last of the later lines that stand for `line`.
    fn successors(&self, line: u64) -> (u64, u64) {
        let passed = self.hunks_before(line);
        if let Some(hunk) = self.hunks.get(passed)
            && u64::from(hunk.before.start) < line
        {
            return (u64::from(hunk.after.start) + 1, u64::from(hunk.after.end));
        }

        let shifted = match self.hunks[..passed].last() {
            Some(hunk) => line - u64::from(hunk.before.end) + u64::from(hunk.after.end),
            None => line,
        };
        (shifted, shifted)
    }

    /// How many hunks end before `line`.
    fn hunks_before(&self, line: u64) -> usize {
        self.hunks
            .partition_point(|hunk| u64::from(hunk.before.end) < line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a line.
    fn map(earlier: &str, later: &str) -> LineMap {
        let lines = |words: &str| words.replace(' ', "\n");
        LineMap::between(lines(earlier).as_bytes(), lines(later).as_bytes())
    }

    fn carried(earlier: &str, later: &str, range: &str) -> Option<String> {
        let range = LineRange::parse(range).unwrap();
        map(earlier, later).carry(range).map(|new| new.to_string())
    }

    #[test]
    fn lines_follow_their_text() {
        assert_eq!(carried("a b c", "x y a b c", "2-3").unwrap(), "4-5");
        assert_eq!(carried("a b c d e", "c d e a b", "1-2").unwrap(), "4-5");
        assert_eq!(carried("a b c", "x a b c", "2+").unwrap(), "3-4");
        assert_eq!(carried("a b c", "a\r b\r c\r ", "1-3").unwrap(), "1-3");
    }

    #[test]
    fn an_edit_or_an_insertion_breaks_a_range() {
        assert_eq!(carried("a b c", "a B c", "1-3"), None);
        assert_eq!(carried("a b c", "a b x c", "2-3"), None);
        assert_eq!(carried("a b c", "a b c", "3-4"), None);
        assert_eq!(carried("a b c", "a b c", "0"), None);
    }

    #[test]
    fn a_repeated_line_needs_a_neighbour() {
        assert_eq!(carried("f r g r", "x f r g r", "4").unwrap(), "5");
        assert_eq!(carried("f r g r", "g r", "2"), None);
        assert_eq!(carried("f r g r h", "x r y r z", "2"), None);
    }

    #[test]
    fn edited_lines_have_a_counterpart_and_deleted_ones_none() {
        let second = LineRange::parse("2").unwrap();

        let edited = map("a b c", "x a B1 B2 c").counterpart(second);
        assert_eq!(edited, LineRange::parse("3-4"));
        assert_eq!(map("a b c", "a c").counterpart(second), None);
    }
}
