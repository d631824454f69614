//! The lines that a citation points at, with their neighbours and with the quoted words marked.

use std::collections::BTreeMap;

use crate::check::evidence::proof::{Cited, Proof, Verdict};
use crate::check::evidence::words::is_whole;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::source::file::SourceFile;
use crate::source::lines::{FORM_FEED, each_line};
use crate::source::tree::SourceTree;
use crate::syntax::place::{LineRange, Place, Section, merged};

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
    /// All the lines that it cites, or on which a quote really stands.
    pub cited: Vec<LineRange>,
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

/// The passage of each proof, in their order. Each cited file or cell is opened once.
pub fn of_tree(tree: &SourceTree, proofs: &[&Proof], framing: Framing) -> Outcome<Vec<Passage>> {
    let mut by_text: BTreeMap<(&str, Option<u64>), Vec<usize>> = BTreeMap::new();
    for (index, proof) in proofs.iter().enumerate() {
        if let Some(Cited { place, .. }) = &proof.cited
            && has_passage(proof)
        {
            let text = (place.path.as_str(), place.cell());
            by_text.entry(text).or_default().push(index);
        }
    }

    let mut passages = vec![Passage::default(); proofs.len()];
    for ((path, cell), indices) in by_text {
        let mut place = Place::whole(path);
        place.section = cell.map(Section::Cell);

        let citing: Vec<&Proof> = indices.iter().map(|index| proofs[*index]).collect();
        let found = of_file(&tree.text(&place)?, &citing, framing)?;
        for (index, passage) in indices.into_iter().zip(found) {
            passages[index] = passage;
        }
    }
    Ok(passages)
}

/// The passage of each proof, in their order. They all cite `file`, which may be a cell's text.
pub fn of_file(
    file: &SourceFile<'_>,
    proofs: &[&Proof],
    framing: Framing,
) -> Outcome<Vec<Passage>> {
    let mut page_map = None;
    let mut frames = Vec::new();
    for proof in proofs {
        let cited = proved_lines(proof, file, &mut page_map)?;
        frames.push(Frame::of(proof, cited, framing));
    }

    let needed: Vec<LineRange> = frames.iter().flat_map(Frame::needed_lines).collect();
    let lines = read_lines(file, &merged(&needed))?;
    Ok(frames.into_iter().map(|frame| frame.fill(&lines)).collect())
}

fn has_passage(proof: &Proof) -> bool {
    let names_a_part = proof
        .cited
        .as_ref()
        .is_some_and(|cited| cited.place.is_partial());
    proof.found.is_some() || (proof.verdict == Verdict::Proved && names_a_part)
}

/// The lines that a proof vouches for: where a quote really is, and otherwise those cited. The
/// file is measured, once, only for a citation that does not say where it ends.
fn proved_lines(
    proof: &Proof,
    file: &SourceFile<'_>,
    page_map: &mut Option<PageMap>,
) -> Outcome<Vec<LineRange>> {
    let place = match (proof.found, &proof.cited) {
        (Some(found), _) => return Ok(vec![found]),
        (None, Some(cited)) if has_passage(proof) => &cited.place,
        _ => return Ok(Vec::new()),
    };

    let lines = merged(&place.lines);
    if lines
        .last()
        .is_some_and(|range| range.last != LineRange::OPEN)
    {
        return Ok(lines);
    }

    let page_map = match page_map {
        Some(page_map) => page_map,
        None => page_map.insert(PageMap::of(file)?),
    };
    Ok(page_map.resolve(lines, place.page()))
}

/// Where a file and each of its pages end.
struct PageMap {
    line_count: u64,
    /// The lines with text of each page that has some.
    pages: BTreeMap<u64, LineRange>,
}

impl PageMap {
    fn of(file: &SourceFile<'_>) -> Outcome<Self> {
        let mut pages: BTreeMap<u64, LineRange> = BTreeMap::new();
        let mut page = 1;

        let line_count = each_line(file, |number, line| {
            for (index, piece) in line.split(|byte| *byte == FORM_FEED).enumerate() {
                page += u64::from(index > 0);
                if !piece.trim_ascii().is_empty() {
                    let first = pages.get(&page).map_or(number, |lines| lines.first);
                    pages.insert(
                        page,
                        LineRange {
                            first,
                            last: number,
                        },
                    );
                }
            }
        })?;
        Ok(Self { line_count, pages })
    }

    /// `lines` with their ends, or else the lines of `page`, or else all.
    fn resolve(&self, mut lines: Vec<LineRange>, page: Option<u64>) -> Vec<LineRange> {
        if lines.is_empty() {
            lines.extend(match page {
                Some(page) => self.pages.get(&page).copied(),
                None => Some(LineRange {
                    first: 1,
                    last: LineRange::OPEN,
                }),
            });
        }

        lines.retain(|range| range.fits(self.line_count));
        let closed = lines.iter().map(|range| range.closed(self.line_count));
        closed.collect()
    }
}

/// Some lines of a file, by number.
type LinesByNumber = BTreeMap<u64, String>;

/// `ranges` are in order, and do not overlap.
fn read_lines(file: &SourceFile<'_>, mut ranges: &[LineRange]) -> Outcome<LinesByNumber> {
    let mut lines = LinesByNumber::new();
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
    cited: Vec<LineRange>,
    /// As many of the cited lines as there is room for.
    fitting: Vec<LineRange>,
    lines_left_out: u64,
}

impl<'a> Frame<'a> {
    fn of(proof: &'a Proof, cited: Vec<LineRange>, framing: Framing) -> Self {
        let mut fitting = Vec::new();
        let mut room = framing.most_lines;
        let mut lines_left_out = 0;

        for &LineRange { first, last } in &cited {
            let length = last - first + 1;
            let taken = length.min(room);
            if taken > 0 {
                let last = first + taken - 1;
                fitting.push(LineRange { first, last });
            }
            room -= taken;
            lines_left_out += length - taken;
        }

        Self {
            proof,
            framing,
            cited,
            fitting,
            lines_left_out,
        }
    }

    /// The cited lines with their context. None follows where cited lines are left out.
    fn shown_lines(&self) -> Vec<LineRange> {
        let widen = |range: &LineRange| LineRange {
            first: range.first.saturating_sub(self.framing.context).max(1),
            last: range.last.saturating_add(self.framing.context),
        };
        let mut shown = merged(&self.fitting.iter().map(widen).collect::<Vec<_>>());

        if self.lines_left_out > 0
            && let Some(shown) = shown.last_mut()
            && let Some(cited) = self.fitting.last()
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

    fn fill(self, lines: &LinesByNumber) -> Passage {
        let marks = self.marks(lines).unwrap_or_default();
        let mut passage = Passage {
            cited: self.cited.clone(),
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
                    is_cited: self.fitting.iter().any(holds_line),
                    marked,
                });
            }
        }
        passage
    }

    /// The quoted bytes of each line that has some.
    fn marks(&self, lines: &LinesByNumber) -> Option<BTreeMap<u64, Span>> {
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

    let start = haystack
        .match_indices(&needle)
        .map(|(start, _)| start)
        .find(|start| is_whole(&haystack, &(*start..start + needle.len())))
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
