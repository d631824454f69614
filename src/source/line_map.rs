//! Where the lines of one text stand in a later version of it.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Hunk, InternedInput, diff_with_slider_heuristics};

use super::lines::FORM_FEED;
use crate::syntax::place::LineRange;

/// Two versions of a text, and the diff between them.
pub struct LineMap {
    pub earlier: LineText,
    pub later: LineText,
    /// In order, with lines counted from 0.
    hunks: Vec<Hunk>,
    /// The two numbers of each line that occurs once in each text, in the earlier one's order.
    unique: Vec<(u64, u64)>,
}

/// One edit, with lines counted from 1. All but `removed` are lines of the later text.
pub struct LineEdit {
    pub kept_before: Range<u64>,
    pub removed: Range<u64>,
    pub added: Range<u64>,
    pub kept_after: Range<u64>,
}

/// A text in which a line feed stands before and after every line, whatever its own line ends are.
pub struct LineText {
    text: Vec<u8>,
    /// Where those line feeds are.
    breaks: Vec<usize>,
    form_feeds: Vec<usize>,
}

impl LineText {
    pub fn of(bytes: &[u8]) -> Self {
        let mut text = vec![b'\n'];
        let mut breaks = vec![0];

        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            text.extend_from_slice(line.strip_suffix(b"\r").unwrap_or(line));
            breaks.push(text.len());
            text.push(b'\n');
        }

        Self {
            form_feeds: memchr::memchr_iter(FORM_FEED, &text).collect(),
            text,
            breaks,
        }
    }

    pub fn count(&self) -> u64 {
        self.breaks.len() as u64 - 1
    }

    /// The lines of `range`, with the line feeds round them.
    pub fn block(&self, range: LineRange) -> Option<&[u8]> {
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
        let first_word = self.breaks[number as usize - 1] + leading_space;

        Some(1 + self.form_feeds.partition_point(|at| *at <= first_word) as u64)
    }

    /// The text of each page.
    pub fn pages(&self) -> impl Iterator<Item = &[u8]> {
        let pages = self.text.split(|byte| *byte == FORM_FEED);
        pages.map(<[u8]>::trim_ascii)
    }
}

impl LineMap {
    pub fn between(earlier: &[u8], later: &[u8]) -> Self {
        let earlier = LineText::of(earlier);
        let later = LineText::of(later);

        // The histogram algorithm reads the rest of the text again for each edit.
        let input = InternedInput::new(&earlier.text[1..], &later.text[1..]);
        let diff = diff_with_slider_heuristics(Algorithm::Myers, &input);

        Self {
            hunks: diff.hunks().collect(),
            unique: unique_lines(&input),
            earlier,
            later,
        }
    }

    /// Where exactly the lines of `range` stand now. `None` if they were edited, and if there is
    /// doubt which of several copies they have become.
    pub fn carry(&self, range: LineRange) -> Option<LineRange> {
        let range = range.closed(self.earlier.count());
        let block = self.earlier.block(range)?;

        // A line that has no twin is known wherever it goes, also where a diff sees a deletion.
        let next_unique = self.unique.partition_point(|(was, _)| *was < range.first);
        if let Some(&(was, is)) = self.unique.get(next_unique)
            && was <= range.last
        {
            let first = is.checked_sub(was - range.first)?;
            let last = is + (range.last - was);
            let later = LineRange { first, last };
            return (self.later.block(later)? == block).then_some(later);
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
    pub fn is_new(&self, range: LineRange) -> bool {
        let passed = (self.hunks).partition_point(|hunk| u64::from(hunk.after.end) < range.first);
        let mut touching = (self.hunks[passed..].iter())
            .take_while(|hunk| u64::from(hunk.after.start) < range.last);
        touching.any(|hunk| !hunk.after.is_empty())
    }

    /// The edits that change a line of `range`, or come between two. They remove no other line.
    pub fn edits_of(&self, range: LineRange) -> impl Iterator<Item = LineEdit> {
        let from_one = |line: u32| u64::from(line) + 1;

        let later_hunks = self.hunks_before(range.first)..self.hunks.len();
        let touches = move |index: &usize| u64::from(self.hunks[*index].before.start) < range.last;
        later_hunks.take_while(touches).map(move |index| {
            let Hunk { before, after } = &self.hunks[index];
            let previous = self.hunks[..index].last();
            let next = self.hunks.get(index + 1);

            let removed_end = from_one(before.end).min(range.last.saturating_add(1));
            let kept_end = next.map_or(self.later.count() + 1, |it| from_one(it.after.start));
            LineEdit {
                kept_before: previous.map_or(1, |it| from_one(it.after.end))..from_one(after.start),
                removed: from_one(before.start).max(range.first)..removed_end,
                added: from_one(after.start)..from_one(after.end),
                kept_after: from_one(after.end)..kept_end,
            }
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

fn unique_lines(input: &InternedInput<&[u8]>) -> Vec<(u64, u64)> {
    let kinds = input.interner.num_tokens() as usize;
    let mut earlier_counts = vec![0_u64; kinds];
    let mut later_counts = vec![0_u64; kinds];
    let mut later_numbers = vec![0; kinds];
    for token in &input.before {
        earlier_counts[token.0 as usize] += 1;
    }
    for (token, number) in input.after.iter().zip(1..) {
        later_counts[token.0 as usize] += 1;
        later_numbers[token.0 as usize] = number;
    }

    let lines = input.before.iter().map(|token| token.0 as usize).zip(1..);
    lines
        .filter(|(kind, _)| earlier_counts[*kind] == 1 && later_counts[*kind] == 1)
        .map(|(kind, number)| (number, later_numbers[kind]))
        .collect()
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
