//! A file's text, and places in it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use super::credentials::masked;
use super::encoding::without_mark;
use super::finding::{Finding, Snippet};

/// Bytes of a [`Text`].
pub type Span = Range<usize>;

/// The characters of a file, which can put a finding at any of them.
#[derive(Debug)]
pub struct Text {
    /// The file that findings name.
    pub path: String,
    pub content: String,
    newlines: OnceCell<Vec<usize>>,
}

impl Text {
    pub fn new(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            content: content.into(),
            newlines: OnceCell::new(),
        }
    }

    /// Where the text starts, after any byte-order mark.
    pub fn start(&self) -> usize {
        self.content.len() - without_mark(self.content.as_bytes()).len()
    }

    /// The line ending of the first line, which new lines imitate.
    pub fn line_ending(&self) -> &'static str {
        match self.content.split_once('\n') {
            Some((first, _)) if first.ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    fn newlines(&self) -> &[usize] {
        self.newlines
            .get_or_init(|| memchr::memchr_iter(b'\n', self.content.as_bytes()).collect())
    }

    /// The line of `offset`, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.newlines().partition_point(|newline| *newline < offset) + 1
    }

    /// The line that holds `offset`, without its ending.
    pub fn line_around(&self, offset: usize) -> Span {
        let newlines = self.newlines();
        let index = self.line_of(offset) - 1;

        let start = match index.checked_sub(1) {
            Some(previous) => newlines[previous] + 1,
            None => self.start(),
        };
        let end = newlines.get(index).copied().unwrap_or(self.content.len());
        let line = self.content[start..end.max(start)].trim_end_matches('\r');
        start..start + line.len()
    }

    /// Each line of `span` with its offset, without its ending.
    pub fn lines(&self, span: Span) -> impl Iterator<Item = (usize, &str)> {
        let mut next = span.start;
        self.content[span].split_inclusive('\n').map(move |line| {
            let start = next;
            next += line.len();
            (start, line.trim_end_matches(['\n', '\r']))
        })
    }

    /// Puts `finding` at `span` of this file, with an excerpt.
    pub fn locate(&self, span: Span, finding: Finding) -> Finding {
        let excerpt = Some(self.excerpt(span.clone()));
        Finding {
            line: Some(self.line_of(span.start)),
            excerpt,
            ..finding.at(&self.path)
        }
    }

    fn excerpt(&self, span: Span) -> Snippet {
        const BEFORE: usize = 60;
        const WIDTH: usize = 140;

        let line = self.line_around(span.start);
        let boundary = |offset: usize| {
            self.content
                .floor_char_boundary(offset.clamp(line.start, line.end))
        };
        let from = if line.len() <= WIDTH {
            line.start
        } else {
            boundary(span.start.saturating_sub(BEFORE))
        };
        let to = boundary(from + WIDTH);

        // Clipping could cut a secret so that it is no longer recognised, so more than is shown is judged.
        let around = &self.content[boundary(from.saturating_sub(WIDTH))..boundary(to + WIDTH)];
        if let Cow::Owned(text) = masked(around) {
            return Snippet {
                marked: 0..text.len(),
                text,
            };
        }

        let head = if from > line.start { "…" } else { "" };
        let tail = if to < line.end { "…" } else { "" };
        let inside = |offset: usize| head.len() + boundary(offset).clamp(from, to) - from;
        Snippet {
            text: format!("{head}{}{tail}", &self.content[from..to]),
            marked: inside(span.start)..inside(span.end.max(span.start)),
        }
    }

    /// The content with each span replaced. The spans must not overlap.
    pub fn replaced(&self, mut edits: Vec<(Span, String)>) -> String {
        edits.sort_by_key(|(span, _)| span.start);

        let mut edited = String::with_capacity(self.content.len());
        let mut done = 0;
        for (span, replacement) in edits {
            edited.extend([&self.content[done..span.start.max(done)], &replacement]);
            done = span.end.max(done);
        }
        edited + &self.content[done..]
    }
}

/// Those of the ordered `items` that start within `span`.
pub fn starting_in<'a, T>(items: &'a [T], span: &Span, span_of: impl Fn(&T) -> &Span) -> &'a [T] {
    let before = |offset| items.partition_point(|item| span_of(item).start < offset);
    &items[before(span.start)..before(span.end)]
}

/// The last of the ordered `items` to start by `offset`.
pub fn last_from<T>(items: &[T], offset: usize, span_of: impl Fn(&T) -> &Span) -> Option<&T> {
    items[..items.partition_point(|item| span_of(item).start <= offset)].last()
}

/// The same, if it reaches over `offset`.
pub fn last_round<T>(items: &[T], offset: usize, span_of: impl Fn(&T) -> &Span) -> Option<&T> {
    last_from(items, offset, &span_of).filter(|item| span_of(item).contains(&offset))
}

/// Spans that do not overlap, in order.
#[derive(Default, Debug)]
pub struct Spans(Vec<Span>);

impl Spans {
    pub fn contains(&self, offset: usize) -> bool {
        self.0
            .get(self.0.partition_point(|span| span.end <= offset))
            .is_some_and(|span| span.start <= offset)
    }

    pub fn iter(&self) -> impl Iterator<Item = Span> {
        self.0.iter().cloned()
    }
}

impl FromIterator<Span> for Spans {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let mut spans: Vec<Span> = spans.into_iter().collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        Self(spans)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_clipped_around_its_mark() {
        let text = Text::new(
            "f",
            format!("a\r\n{}HERE{}\r\n", "é".repeat(500), "é".repeat(500)),
        );
        let at = text.content.find("HERE").unwrap();
        let excerpt = text.excerpt(at..at + 4);
        assert_eq!(&excerpt.text[excerpt.marked], "HERE");
        assert!(excerpt.text.len() < 150 && text.line_of(at) == 2);
    }

    #[test]
    fn an_excerpt_never_shows_a_password() {
        let text = Text::new(
            "f",
            format!("url: https://me:hunter2{}@host/x", "2".repeat(130)),
        );
        assert_eq!(text.excerpt(0..3).text, "url: https://[redacted]@host/x");
    }

    #[test]
    fn spans_merge() {
        let spans: Spans = [5..9, 0..2, 6..7].into_iter().collect();
        assert_eq!(
            (0..10)
                .filter(|offset| spans.contains(*offset))
                .collect::<Vec<_>>(),
            [0, 1, 5, 6, 7, 8]
        );
    }
}
