//! Moves figures, tables and footnotes out of a sentence that goes on in the next column or page.
//!
//! They go to the end of a paragraph on their own page, so nothing is lost and every line keeps its
//! page. What stands inside a sentence within one column, such as a formula, belongs there.

use std::collections::HashSet;
use std::ops::Range;

use super::line::{BodyType, Line, Page, is_same_size};
use super::margins;

pub fn close_gaps(pages: &mut [Page], body: &BodyType) {
    let blocks: Vec<Paragraph<'_>> = (0..pages.len())
        .flat_map(|index| blocks_of(&pages[index], index, body))
        .collect();

    // Each page's lines that are in the way, by their positions.
    let mut in_the_way = vec![HashSet::new(); pages.len()];
    for start in 0..blocks.len() {
        for block in interruption(&blocks[start..], body) {
            in_the_way[block.page].extend(block.positions.clone());
        }
    }

    for (page, positions) in pages.iter_mut().zip(&in_the_way) {
        page.lines = rearranged(&page.lines, positions, body);
    }
}

/// Lines of one size that follow each other down a column without a gap. It is never empty.
struct Paragraph<'a> {
    page: usize,
    positions: Range<usize>,
    lines: &'a [Line],
    is_in_margin: bool,
}

fn blocks_of<'a>(page: &'a Page, index: usize, body: &BodyType) -> Vec<Paragraph<'a>> {
    let margins = margins::in_margins(page, body);
    let follows = |above: &Line, below: &Line| {
        let distance = above.baseline - below.baseline;
        let is_next = distance > 0.0 && !body.is_gap(distance);
        is_next && is_same_size(above.size, below.size) && above.shares_column_with(below)
    };

    let mut blocks = Vec::new();
    let mut start = 0;
    for lines in page.lines.chunk_by(follows) {
        let positions = start..start + lines.len();
        start = positions.end;
        blocks.push(Paragraph {
            page: index,
            is_in_margin: positions
                .clone()
                .all(|at| margins.binary_search(&at).is_ok()),
            positions,
            lines,
        });
    }
    blocks
}

impl Paragraph<'_> {
    fn first(&self) -> &Line {
        &self.lines[0]
    }

    fn last(&self) -> &Line {
        &self.lines[self.lines.len() - 1]
    }

    /// Whether it starts like `Figure 3:` or `TABLE II`, and not like `Figure 3 shows`.
    fn is_caption(&self) -> bool {
        const KINDS: [&str; 5] = ["figure", "fig.", "table", "algorithm", "listing"];

        let mut words = self.first().text.split(' ');
        let (Some(kind), Some(number)) = (words.next(), words.next()) else {
            return false;
        };
        let goes_on = words
            .next()
            .is_some_and(|word| word.starts_with(char::is_lowercase));

        KINDS.contains(&kind.to_lowercase().as_str())
            && number.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
            && (number.ends_with([':', '.']) || !goes_on)
    }

    /// Whether it is running text, or the last few words of a paragraph.
    fn is_prose(&self, body: &BodyType) -> bool {
        let first = self.first();
        let is_last_words = first.text.starts_with(char::is_lowercase) && first.ends_sentence();
        let is_running_head = self.is_in_margin
            && self.lines.len() == 1
            && !first.text.starts_with(char::is_lowercase)
            && !first.ends_sentence();

        body.has_size_of(first)
            && !self.is_caption()
            && !is_running_head
            && (is_last_words || body.is_filled_by(first) || self.is_mostly_filled(body))
    }

    fn is_mostly_filled(&self, body: &BodyType) -> bool {
        let filled = self.lines.iter().filter(|line| body.is_filled_by(line));
        2 * filled.count() >= self.lines.len()
    }
}

/// The blocks between the first of `blocks` and the rest of its last sentence, if that is elsewhere.
fn interruption<'a>(blocks: &'a [Paragraph<'a>], body: &BodyType) -> &'a [Paragraph<'a>] {
    let [broken, rest @ ..] = blocks else {
        return &[];
    };
    let end = broken.last();
    let is_unfinished = !end.ends_sentence() && !end.text.ends_with(':') && body.is_filled_by(end);
    if !broken.is_prose(body) || !is_unfinished {
        return &[];
    }

    let mut near = rest
        .iter()
        .take_while(|block| block.page <= broken.page + 1);
    let Some(count) = near.position(|block| block.is_prose(body)) else {
        return &[];
    };
    let between = &rest[..count];
    let sequel = &rest[count];

    let is_elsewhere = sequel.page != broken.page || !end.shares_column_with(sequel.first());
    // Without a caption, text of the body's size or more may be a formula or a heading.
    let is_beside_the_text = between.iter().any(Paragraph::is_caption)
        || between.iter().all(|block| {
            block.is_in_margin || !block.first().is_on_page || is_smaller(block.first(), body)
        });

    if is_elsewhere && is_beside_the_text {
        between
    } else {
        &[]
    }
}

fn is_smaller(line: &Line, body: &BodyType) -> bool {
    line.size < body.size && !body.has_size_of(line)
}

/// The page's lines, with those at `positions` moved to the next end of a paragraph, or else to the
/// last. On a page that has none, they stay.
fn rearranged(lines: &[Line], positions: &HashSet<usize>, body: &BodyType) -> Vec<Line> {
    let staying = (0..lines.len()).filter(|at| !positions.contains(at));
    let sentence_ends: Vec<usize> = staying.filter(|at| lines[*at].ends_sentence()).collect();

    // A full line that ends in a full stop may end in "e.g.", so a short one is the better sign.
    let mut ends = sentence_ends.clone();
    ends.retain(|at| !body.is_filled_by(&lines[*at]));
    if ends.is_empty() {
        ends = sentence_ends;
    }

    let place_of = |at: usize| {
        if !positions.contains(&at) {
            return (at, false);
        }
        let next = ends.partition_point(|end| *end < at);
        let end = ends.get(next).or(ends.last());
        (end.copied().unwrap_or(at), true)
    };

    let mut order: Vec<usize> = (0..lines.len()).collect();
    order.sort_by_key(|at| place_of(*at));
    order.into_iter().map(|at| lines[at].clone()).collect()
}
