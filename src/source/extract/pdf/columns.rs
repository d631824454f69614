//! Parts a page into its columns. Left to itself, the library takes short ones for a table, and
//! reads across them.

use std::ops::Range;

use pdfboss_output::TextSpan;

use super::strip::{self, Strip, is_running_text};

/// The parts of a page in the order of reading, each to be laid out by itself.
pub fn parts(strips: Vec<Strip>) -> Vec<Vec<TextSpan>> {
    let parts = unwoven(strips).into_iter().map(strip::spans);
    parts.flat_map(parted_at_jumps).collect()
}

/// Sorts out the columns that are drawn row by row.
fn unwoven(mut strips: Vec<Strip>) -> Vec<Vec<Strip>> {
    let mut parts = Vec::new();

    let mut at = 0;
    while at + 1 < strips.len() {
        let Some(gutter) = Gutter::between(&strips[at], &strips[at + 1]) else {
            at += 1;
            continue;
        };
        let rows = gutter.rows_around(&strips, at);
        if !gutter.parts_prose(&strips[rows.clone()]) {
            at = rows.end.max(at + 1);
            continue;
        }

        let rest = strips.split_off(rows.end);
        let woven = strips.split_off(rows.start).into_iter();
        let (left, right) = woven.partition(|strip| gutter.has_on_left(strip));
        parts.extend([strips, left]);
        parts.extend(unwoven(right));
        (strips, at) = (rest, 0);
    }

    parts.push(strips);
    parts
}

/// The gap between two lines that stand side by side.
struct Gutter {
    left: f32,
    right: f32,
}

impl Gutter {
    fn between(first: &Strip, second: &Strip) -> Option<Self> {
        let is_beside = first.rotate == second.rotate
            && first.right < second.left
            && (first.baseline - second.baseline).abs() < 1.5 * first.size;

        (is_beside && first.is_long() && second.is_long()).then_some(Self {
            left: first.right,
            right: second.left,
        })
    }

    /// The line on the right may be indented.
    fn has_on_left(&self, strip: &Strip) -> bool {
        strip.left < self.left.max(self.right - 3.0 * strip.size)
    }

    /// The strips round the one at `start` that go on down the page, and leave the gutter free.
    fn rows_around(&self, strips: &[Strip], start: usize) -> Range<usize> {
        let is_free = |strip: &Strip| !self.has_on_left(strip) || strip.right < self.right;
        let follows = |pair: &&[Strip]| {
            let (above, below) = (&pair[0], &pair[1]);
            let fall = (above.baseline - below.baseline) / above.size.max(below.size);
            above.rotate == below.rotate && (-1.5..5.0).contains(&fall) && pair.iter().all(is_free)
        };

        let before = strips[..=start].windows(2).rev().take_while(follows);
        let after = strips[start..].windows(2).take_while(follows);
        start - before.count()..start + 1 + after.count()
    }

    /// Whether `rows` are two columns of running text, and no table.
    fn parts_prose(&self, rows: &[Strip]) -> bool {
        let crosses = |pair: &&[Strip]| self.has_on_left(&pair[0]) && !self.has_on_left(&pair[1]);
        let side = |is_left| {
            rows.iter()
                .filter(move |it| self.has_on_left(it) == is_left)
        };
        let width = |is_left| {
            side(is_left)
                .map(|it| it.right - it.left)
                .fold(0.0, f32::max)
        };
        let (left, right) = (width(true), width(false));

        rows.windows(2).filter(crosses).count() >= 2
            && left.min(right) > 0.7 * left.max(right)
            && is_running_text(side(true))
            && is_running_text(side(false))
    }
}

/// Parts the text where it goes on at the top of the next column.
fn parted_at_jumps(mut spans: Vec<TextSpan>) -> Vec<Vec<TextSpan>> {
    /// A page that jumps more often than this is not drawn in the order of reading.
    const MOST_COLUMNS: usize = 3;
    /// A table's cell is seldom this long.
    const SHORTEST_LINE: usize = 25;

    let starts_column = |at: &usize| {
        let before = &spans[at - 1];
        let first = &spans[*at];
        let is_up_and_right = first.y > before.y + first.size && first.x > before.end_x;

        let line = spans[*at..].iter().take_while(|span| span.y == first.y);
        is_up_and_right && line.map(|span| span.text.len()).sum::<usize>() >= SHORTEST_LINE
    };

    let starts: Vec<usize> = (1..spans.len()).filter(starts_column).collect();
    if starts.len() >= MOST_COLUMNS {
        return vec![spans];
    }

    let mut parts: Vec<_> = starts.iter().rev().map(|at| spans.split_off(*at)).collect();
    parts.push(spans);
    parts.reverse();
    parts
}
