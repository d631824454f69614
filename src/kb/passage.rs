//! The lines that a citation points at, with their neighbours and with the quoted words marked.

use std::collections::BTreeMap;

use crate::check::evidence::proof::{Proof, Verdict};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::source::file::SourceFile;
use crate::source::lines::each_line;
use crate::source::tree::SourceTree;
use crate::syntax::place::{LineRange, merged};

/// How much of a file a passage shows.
#[derive(Clone, Copy)]
pub struct Framing {
    /// The lines before and after each cited range.
    pub context: u64,
    /// The most cited lines.
    pub most_lines: u64,
    /// The most bytes of a line beside the quoted words, which are never cut.
    pub width: usize,
}

/// What one citation points at. It has no lines if the citation names none, or is not proved.
#[derive(Clone, Default, Debug)]
pub struct Passage {
    /// In order. The numbers jump where several ranges are cited.
    pub lines: Vec<PassageLine>,
    /// How many cited lines follow the last that is shown.
    pub lines_left_out: u64,
}

/// One line of a [`Passage`].
#[derive(Clone, Debug)]
pub struct PassageLine {
    pub number: u64,
    /// Without its ending, and with `…` where a long line is cut. It may hold control characters.
    pub text: String,
    /// False for context.
    pub is_cited: bool,
    /// The bytes of `text` that are quoted. Empty if none is.
    pub marked: Span,
}

/// The passage of each proof, in their order. Each cited file is read once.
pub fn of_tree(tree: &SourceTree, proofs: &[&Proof], framing: Framing) -> Outcome<Vec<Passage>> {
    let mut by_file: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, proof) in proofs.iter().enumerate() {
        if let Some(cited) = &proof.cited
            && !proved_lines(proof).is_empty()
        {
            by_file.entry(&cited.place.path).or_default().push(index);
        }
    }

    let mut passages = vec![Passage::default(); proofs.len()];
    for (path, indices) in by_file {
        let citing: Vec<&Proof> = indices.iter().map(|index| proofs[*index]).collect();
        let found = of_file(&tree.file(path)?, &citing, framing)?;
        for (index, passage) in indices.into_iter().zip(found) {
            passages[index] = passage;
        }
    }
    Ok(passages)
}

/// The passage of each proof, in their order. They all cite `file`, which is read once.
pub fn of_file(
    file: &SourceFile<'_>,
    proofs: &[&Proof],
    framing: Framing,
) -> Outcome<Vec<Passage>> {
    let frames: Vec<Frame<'_>> = proofs
        .iter()
        .map(|proof| Frame::of(proof, framing))
        .collect();
    let needed: Vec<LineRange> = frames.iter().flat_map(Frame::needed_lines).collect();
    let lines = read_lines(file, &merged(&needed))?;

    Ok(frames.iter().map(|frame| frame.fill(&lines)).collect())
}

/// The lines that a proof vouches for: where a quote really is, and otherwise those cited.
pub fn proved_lines(proof: &Proof) -> Vec<LineRange> {
    match (proof.found, &proof.cited) {
        (Some(found), _) => vec![found],
        (None, Some(cited)) if proof.verdict == Verdict::Proved => merged(&cited.place.lines),
        _ => Vec::new(),
    }
}

/// Some lines of a file, by number.
type Lines = BTreeMap<u64, String>;

/// `ranges` are in order, and do not overlap.
fn read_lines(file: &SourceFile<'_>, mut ranges: &[LineRange]) -> Outcome<Lines> {
    let mut lines = Lines::new();
    each_line(file, |number, line| {
        while ranges.first().is_some_and(|range| range.last < number) {
            ranges = &ranges[1..];
        }
        if ranges.first().is_some_and(|range| range.first <= number) {
            *lines.entry(number).or_default() += &*String::from_utf8_lossy(line);
        }
    })?;
    Ok(lines)
}

/// Which lines one passage shows.
struct Frame<'a> {
    proof: &'a Proof,
    framing: Framing,
    /// The cited lines, as far as they fit.
    cited: Vec<LineRange>,
    lines_left_out: u64,
}

impl<'a> Frame<'a> {
    fn of(proof: &'a Proof, framing: Framing) -> Self {
        let mut cited = Vec::new();
        let mut room = framing.most_lines;
        let mut lines_left_out = 0;

        for LineRange { first, last } in proved_lines(proof) {
            let length = last - first + 1;
            let fitting = length.min(room);
            if fitting > 0 {
                let last = first + fitting - 1;
                cited.push(LineRange { first, last });
            }
            room -= fitting;
            lines_left_out += length - fitting;
        }

        Self {
            proof,
            framing,
            cited,
            lines_left_out,
        }
    }

    /// The cited lines with their context. None follows where cited lines are left out.
    fn shown_lines(&self) -> Vec<LineRange> {
        let widen = |range: &LineRange| LineRange {
            first: range.first.saturating_sub(self.framing.context).max(1),
            last: range.last.saturating_add(self.framing.context),
        };
        let mut shown = merged(&self.cited.iter().map(widen).collect::<Vec<_>>());

        if self.lines_left_out > 0
            && let Some(shown) = shown.last_mut()
            && let Some(cited) = self.cited.last()
        {
            shown.last = cited.last;
        }
        shown
    }

    /// A quote can only be marked where all of it is read, however little is shown.
    fn needed_lines(&self) -> Vec<LineRange> {
        let mut needed = self.shown_lines();
        needed.extend(self.proof.found);
        needed
    }

    fn fill(&self, lines: &Lines) -> Passage {
        let marks = self.marks(lines).unwrap_or_default();
        let mut passage = Passage {
            lines: Vec::new(),
            lines_left_out: self.lines_left_out,
        };

        for shown in self.shown_lines() {
            for (&number, line) in lines.range(shown.first..=shown.last) {
                let marked = marks.get(&number).cloned().unwrap_or_default();
                let (text, marked) = clipped_round(line, marked, self.framing.width);
                let holds_line = |range: &LineRange| (range.first..=range.last).contains(&number);
                passage.lines.push(PassageLine {
                    number,
                    text,
                    is_cited: self.cited.iter().any(holds_line),
                    marked,
                });
            }
        }
        passage
    }

    /// The quoted bytes of each line that has some.
    fn marks(&self, lines: &Lines) -> Option<BTreeMap<u64, Span>> {
        let found = self.proof.found?;
        let quote = self.proof.citation.quoted.as_deref()?;
        let lines = lines.range(found.first..=found.last);

        let texts: Vec<&str> = lines.clone().map(|(_, line)| line.as_str()).collect();
        let quoted = locate(&texts.join("\n"), quote)?;

        let mut marks = BTreeMap::new();
        let mut line_start = 0;
        for (&number, line) in lines {
            let indentation = line.len() - line.trim_start().len();
            let start = quoted.start.saturating_sub(line_start).max(indentation);
            let end = quoted
                .end
                .saturating_sub(line_start)
                .min(line.trim_end().len());
            if start < end {
                marks.insert(number, start..end);
            }
            line_start += line.len() + 1;
        }
        Some(marks)
    }
}

/// Where `quote` stands in `text`, whatever white space parts its words.
fn locate(text: &str, quote: &str) -> Option<Span> {
    let folded = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let haystack = folded(text);
    let needle = folded(quote);

    let stands_alone = |start: &usize| {
        !haystack[..*start].ends_with(char::is_alphanumeric)
            && !haystack[start + needle.len()..].starts_with(char::is_alphanumeric)
    };
    let mut starts = haystack.match_indices(&needle).map(|(start, _)| start);
    let start = starts
        .find(stands_alone)
        .or_else(|| haystack.find(&needle))?;

    // Folding keeps every visible character, so counting them leads back into `text`.
    let count_visible = |text: &str| text.chars().filter(|c| *c != ' ').count();
    let mut visible = text
        .char_indices()
        .filter(|(_, c)| !c.is_whitespace())
        .skip(count_visible(&haystack[..start]))
        .take(count_visible(&needle))
        .map(|(offset, c)| offset..offset + c.len_utf8());
    let first = visible.next()?;
    Some(first.start..visible.last().map_or(first.end, |last| last.end))
}

/// A line cut down to `marked` and about `width` bytes beside it, and where the mark then is.
fn clipped_round(line: &str, marked: Span, width: usize) -> (String, Span) {
    if line.len() - marked.len() <= width {
        return (line.to_owned(), marked);
    }

    let start = line.floor_char_boundary(marked.start.saturating_sub(width / 2));
    let room_after = width.saturating_sub(marked.start - start);
    let end = line.floor_char_boundary(marked.end + room_after);
    let head = if start > 0 { "…" } else { "" };
    let tail = if end < line.len() { "…" } else { "" };

    let moved = |offset: usize| offset - start + head.len();
    let text = format!("{head}{}{tail}", &line[start..end]);
    (text, moved(marked.start)..moved(marked.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_located_across_white_space_and_as_whole_words() {
        let text = "unsafe é,\n\t safe \u{a0}é, so";
        let found = locate(text, "safe\né").unwrap();
        assert_eq!(&text[found], "safe \u{a0}é");
        assert_eq!(locate(text, "safer"), None);
    }

    #[test]
    fn a_long_line_keeps_all_its_quoted_words() {
        let line = format!("{0}the quoted words{0}", "é".repeat(100));
        let (text, marked) = clipped_round(&line, 200..216, 8);

        assert_eq!(text, "…ééthe quoted wordséé…");
        assert_eq!(&text[marked], "the quoted words");
        assert_eq!(clipped_round(&line, 0..0, 5), ("éé…".to_owned(), 0..0));
    }
}
