//! Lines of text with their places on the page, in points from its lower left corner.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// One page, with its lines in reading order.
#[derive(Default)]
pub struct Page {
    pub lines: Vec<Line>,
    pub doubts: Vec<Doubt>,
}

/// Why a page's text may not be what a reader sees.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Something on it that may hold text could not be read.
    Unread,
    Scan,
    Invisible,
    CutOff,
    PaintedOver,
    Struck,
}

/// One printed line, or one row of a table.
#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub baseline: f32,
    pub left: f32,
    pub right: f32,
    /// Its largest font size.
    pub size: f32,
    /// False where its coordinates are a figure's own, and say nothing of where it is printed.
    pub is_on_page: bool,
}

impl Page {
    pub fn text(&self) -> String {
        let lines = self.lines.iter().filter(|line| !line.text.is_empty());
        lines.flat_map(|line| [&line.text, "\n"]).collect()
    }
}

impl Line {
    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    /// Whether one of the two stands above the other.
    pub fn shares_column_with(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right
    }

    /// Whether it ends as a sentence does.
    pub fn ends_sentence(&self) -> bool {
        let is_mark = |c: char| c.is_numeric() && !c.is_ascii();
        let text = self.text.trim_end_matches(is_mark);
        let text = text.trim_end_matches(['"', '\'', ')', ']']);
        text.ends_with(['.', '?', '!', '。', '．', '？', '！'])
    }
}

/// How most of a document's text is set.
pub struct BodyType {
    pub size: f32,
    /// From one baseline to the next.
    pub pitch: f32,
    /// The widths of its columns. A paper in two may have an appendix in one.
    widths: Vec<f32>,
}

impl BodyType {
    pub fn of(pages: &[Page]) -> Self {
        let lines = || pages.iter().flat_map(|page| &page.lines);
        let sizes = lines().map(|line| (line.size, line.text.len()));
        let size = commonest(sizes, 0.1);

        let is_body = |line: &Line| is_same_size(line.size, size);
        let widths = lines().filter(|line| is_body(line));
        let widths = widths.map(|line| (line.width(), line.text.len()));

        let pairs = pages.iter().flat_map(|page| page.lines.windows(2));
        let pairs = pairs.filter(|pair| is_body(&pair[0]) && pair[0].baseline > pair[1].baseline);
        let pitches = pairs.map(|pair| (pair[0].baseline - pair[1].baseline, 1));

        Self {
            size,
            pitch: commonest(pitches, 0.5).max(size),
            widths: common(widths, 5.0),
        }
    }

    pub fn has_size_of(&self, line: &Line) -> bool {
        is_same_size(line.size, self.size)
    }

    /// Whether the line fills its column, as each of a paragraph's does but the last.
    pub fn is_filled_by(&self, line: &Line) -> bool {
        let mut shares = self.widths.iter().map(|width| line.width() / width);
        shares.any(|share| (0.85..1.1).contains(&share))
    }

    /// Whether a vertical distance is more than that between the lines of a paragraph.
    pub fn is_gap(&self, distance: f32) -> bool {
        distance > 1.3 * self.pitch
    }
}

/// Microtypography stretches a font a little from line to line.
pub fn is_same_size(a: f32, b: f32) -> bool {
    (a - b).abs() <= 0.04 * a.max(b)
}

fn commonest(values: impl Iterator<Item = (f32, usize)>, step: f32) -> f32 {
    common(values, step).first().copied().unwrap_or(0.0)
}

/// Of values with their weights, each to the nearest `step`: the heaviest, and then those that
/// have at least a fifth of its weight.
fn common(values: impl Iterator<Item = (f32, usize)>, step: f32) -> Vec<f32> {
    let mut weights: BTreeMap<i32, usize> = BTreeMap::new();
    for (value, weight) in values {
        *weights.entry((value / step).round() as i32).or_default() += weight;
    }

    let heaviest = weights.values().copied().max().unwrap_or(0);
    let mut weights: Vec<(i32, usize)> = weights.into_iter().collect();
    weights.retain(|(_, weight)| 5 * weight >= heaviest);
    weights.sort_by_key(|(_, weight)| Reverse(*weight));

    weights
        .iter()
        .map(|(steps, _)| *steps as f32 * step)
        .collect()
}
