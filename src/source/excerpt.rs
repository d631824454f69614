//! Lines of a source as they are shown, whether in a terminal, in JSON or on a page.

use std::collections::BTreeMap;

use super::file::SourceFile;
use super::lines::{self, page_of_words};
use super::tree::SourceTree;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::syntax::place::{LineRange, Place, covers, merged};
use crate::syntax::words::locate;

/// One line of a source. Only [`each_line`] makes one, so its text has always passed the screen.
#[derive(Clone, PartialEq, Debug)]
pub struct ExcerptLine {
    pub number: u64,
    /// The page of its first word.
    pub page: u64,
    /// It was not asked for, and stands near a line that was.
    pub is_context: bool,
    text: String,
    marked: Span,
}

impl ExcerptLine {
    /// Without its ending, and with `…` where it is clipped. It may hold control characters.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What precedes the quoted words, those words, and what follows them.
    pub fn parts(&self) -> [&str; 3] {
        let Span { start, end } = self.marked;
        [
            &self.text[..start],
            &self.text[start..end],
            &self.text[end..],
        ]
    }

    /// Marks the bytes `marked`, and keeps only about `width` more beside them.
    pub fn clipped_round(&self, marked: Span, width: usize) -> Self {
        let line = &self.text;
        let mut kept = 0..line.len();
        if line.len() - marked.len() > width {
            kept.start = line.floor_char_boundary(marked.start.saturating_sub(width / 2));
            let room_after = width.saturating_sub(marked.start - kept.start);
            kept.end = line.floor_char_boundary(marked.end + room_after);
        }

        let head = if kept.start > 0 { "…" } else { "" };
        let tail = if kept.end < line.len() { "…" } else { "" };
        let moved = |offset: usize| offset - kept.start + head.len();
        Self {
            marked: moved(marked.start)..moved(marked.end),
            text: [head, &line[kept], tail].concat(),
            ..*self
        }
    }
}

/// Passes on the lines at `place`, whose text `file` is, and returns how many lines that has.
pub fn each_line(
    file: &SourceFile<'_>,
    place: &Place,
    mut each: impl FnMut(ExcerptLine),
) -> Outcome<u64> {
    lines::each_line_at(&file.screened(), place, |line| {
        each(ExcerptLine {
            number: line.number,
            page: page_of_words(line.page, line.bytes),
            is_context: false,
            text: String::from_utf8_lossy(line.bytes).into_owned(),
            marked: 0..0,
        });
    })
}

/// What an excerpt is to show.
pub struct Focus<'a> {
    /// Some lines, or else a page or a cell.
    pub place: Place,
    /// The words to mark there.
    pub quote: Option<&'a str>,
}

/// How much an excerpt shows.
#[derive(Clone, Copy)]
pub struct Framing {
    /// The lines before and after each cited range.
    pub context: u64,
    /// The most cited lines.
    pub most_lines: u64,
    /// The most bytes of a line beside the quoted words, which are never cut.
    pub width: usize,
}

/// Cited lines, with their neighbours and with the quoted words marked.
#[derive(Clone, Default, Debug)]
pub struct Excerpt {
    /// All the cited lines, shown or not.
    pub cited: Vec<LineRange>,
    /// In order. The numbers jump where several ranges are cited.
    pub lines: Vec<ExcerptLine>,
    /// How many cited lines follow the last that is shown.
    pub lines_left_out: u64,
}

impl Excerpt {
    /// One for each focus, and an empty one for each `None`. Many are made at once, so that each
    /// file or cell is opened only once.
    pub fn of_each<'a>(
        tree: &SourceTree,
        foci: impl Iterator<Item = Option<Focus<'a>>>,
        framing: Framing,
    ) -> Outcome<Vec<Self>> {
        let foci: Vec<_> = foci.collect();
        let mut by_text: BTreeMap<_, Vec<(usize, &Focus<'_>)>> = BTreeMap::new();
        for (index, focus) in foci.iter().enumerate() {
            if let Some(focus) = focus {
                let text = (&focus.place.path, focus.place.cell());
                by_text.entry(text).or_default().push((index, focus));
            }
        }

        let mut excerpts = vec![Self::default(); foci.len()];
        for group in by_text.into_values() {
            let (indices, foci): (Vec<usize>, Vec<_>) = group.into_iter().unzip();
            for (index, excerpt) in indices.into_iter().zip(of_text(tree, &foci, framing)?) {
                excerpts[index] = excerpt;
            }
        }
        Ok(excerpts)
    }

    /// Each line, after the number of lines that are skipped just before it.
    pub fn with_gaps(&self) -> impl Iterator<Item = (u64, &ExcerptLine)> {
        let mut previous = None;
        self.lines.iter().map(move |line| {
            let previous = previous.replace(line.number);
            (previous.map_or(0, |number| line.number - number - 1), line)
        })
    }
}

/// The excerpts of `foci`, which all lie in one file or cell.
fn of_text(tree: &SourceTree, foci: &[&Focus<'_>], framing: Framing) -> Outcome<Vec<Excerpt>> {
    let mut needed = foci[0].place.whole_text();
    let file = tree.text(&needed)?;

    let mut excerpts = Vec::new();
    let mut shown = Vec::new();
    for (focus, cited) in foci.iter().zip(cited_lines(&file, foci)?) {
        let (ranges, lines_left_out) = framed(&cited, framing);
        needed.lines.extend(&ranges);
        // A quote can only be marked where all of it is read, however little is shown.
        if focus.quote.is_some() {
            needed.lines.extend(&cited);
        }
        shown.push(ranges);
        excerpts.push(Excerpt {
            cited,
            lines: Vec::new(),
            lines_left_out,
        });
    }

    let mut read: BTreeMap<u64, ExcerptLine> = BTreeMap::new();
    if !needed.lines.is_empty() {
        each_line(&file, &needed, |piece| match read.get_mut(&piece.number) {
            Some(line) => line.text += &piece.text,
            None => drop(read.insert(piece.number, piece)),
        })?;
    }
    let within = |range: &LineRange| read.range(range.first..=range.last).map(|(_, line)| line);

    for ((excerpt, focus), shown) in excerpts.iter_mut().zip(foci).zip(shown) {
        let cited = excerpt.cited.iter().flat_map(within);
        let mut marks = focus
            .quote
            .and_then(|quote| marks(cited, quote))
            .unwrap_or_default();
        for line in shown.iter().flat_map(within) {
            let marked = marks.remove(&line.number).unwrap_or_default();
            excerpt.lines.push(ExcerptLine {
                is_context: !covers(&excerpt.cited, line.number),
                ..line.clipped_round(marked, framing.width)
            });
        }
    }
    Ok(excerpts)
}

/// The lines of each focus, in order. The file is measured only if one does not say where it ends.
fn cited_lines(file: &SourceFile<'_>, foci: &[&Focus<'_>]) -> Outcome<Vec<Vec<LineRange>>> {
    let mut cited: Vec<_> = foci
        .iter()
        .map(|focus| merged(&focus.place.lines))
        .collect();
    let is_open = |lines: &Vec<LineRange>| lines.last().is_none_or(|it| it.last == LineRange::OPEN);
    if !cited.iter().any(is_open) {
        return Ok(cited);
    }

    let mut pages: BTreeMap<u64, LineRange> = BTreeMap::new();
    let count = lines::each_line(file, |line| {
        for part in line
            .by_page()
            .filter(|it| !it.bytes.trim_ascii().is_empty())
        {
            pages
                .entry(part.page)
                .or_insert(LineRange::single(line.number))
                .last = line.number;
        }
    })?;

    for (lines, focus) in cited.iter_mut().zip(foci) {
        if lines.is_empty() {
            lines.extend(match focus.place.page() {
                Some(page) => pages.get(&page).copied(),
                None => Some(LineRange::ALL),
            });
        }
        lines.retain(|range| range.fits(count));
        lines
            .iter_mut()
            .for_each(|range| *range = range.closed(count));
    }
    Ok(cited)
}

/// The lines to show, and how many cited ones there is no room for. No context follows if there
/// are any, since it would be cited lines that pass for others.
fn framed(cited: &[LineRange], framing: Framing) -> (Vec<LineRange>, u64) {
    let mut shown = Vec::new();
    let mut room = framing.most_lines;
    let mut left_out = 0;
    let mut last = 0;
    for range in cited {
        let length = range.last - range.first + 1;
        let taken = length.min(room);
        if taken > 0 {
            last = range.first + taken - 1;
            shown.push(LineRange { last, ..*range }.widened(framing.context, framing.context));
        }
        room -= taken;
        left_out += length - taken;
    }

    let mut shown = merged(&shown);
    if let Some(range) = shown.last_mut().filter(|_| left_out > 0) {
        range.last = last;
    }
    (shown, left_out)
}

/// The quoted bytes of each line that has some.
fn marks<'a>(
    lines: impl Iterator<Item = &'a ExcerptLine> + Clone,
    quote: &str,
) -> Option<BTreeMap<u64, Span>> {
    let texts: Vec<&str> = lines.clone().map(ExcerptLine::text).collect();
    let quoted = locate(&texts.join("\n"), quote)?;

    let mut marks = BTreeMap::new();
    let mut line_start = 0;
    for ExcerptLine { number, text, .. } in lines {
        let indentation = text.len() - text.trim_start().len();
        let start = quoted.start.saturating_sub(line_start).max(indentation);
        let end = quoted.end.saturating_sub(line_start);
        let end = end.min(text.trim_end().len());
        if start < end {
            marks.insert(*number, start..end);
        }
        line_start += text.len() + 1;
    }
    Some(marks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_all_its_quoted_words() {
        let text = format!("{0}the quoted words{0}", "é".repeat(100));
        let mut lines = Vec::new();
        let file = SourceFile::InMemory(text.into());
        each_line(&file, &Place::whole("f"), |line| lines.push(line)).unwrap();

        let clipped = lines[0].clipped_round(200..216, 8);
        assert_eq!(clipped.parts(), ["…éé", "the quoted words", "éé…"]);
        assert_eq!(lines[0].clipped_round(0..0, 5).text(), "éé…");
    }
}
