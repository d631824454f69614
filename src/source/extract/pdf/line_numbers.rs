//! Drops the numbers in the margin of a manuscript, which would stand inside each sentence.

use std::collections::HashSet;

use super::strip::{Strip, is_running_text};

/// Where the pages so far have had their numbers. A later page may have too few to tell by.
#[derive(Default)]
pub struct LineNumbers {
    margins: Vec<Band>,
}

/// Numbers that stand below one another.
struct Band {
    left: f32,
    right: f32,
    /// Each with the position of its strip, from the top down.
    numbers: Vec<(usize, u32)>,
}

impl LineNumbers {
    pub fn drop_from(&mut self, strips: &mut Vec<Strip>) {
        let mut dropped = HashSet::new();
        for band in bands(strips) {
            let is_known = self
                .margins
                .iter()
                .any(|it| it.meets(band.left, band.right));
            let is_pattern = || band.counts_on() && is_running_text(words(strips));
            let is_numbering = if is_known { band.rises() } else { is_pattern() };
            if !is_numbering || !band.is_beside_the_text(strips) {
                continue;
            }

            dropped.extend(band.numbers.iter().map(|(position, _)| *position));
            if !is_known {
                self.margins.push(band);
            }
        }

        let mut positions = 0..;
        strips.retain(|_| positions.next().is_some_and(|at| !dropped.contains(&at)));
    }
}

fn number_of(strip: &Strip) -> Option<u32> {
    let text = strip.text();
    let is_number = strip.rotate == 0 && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_number)
}

fn words(strips: &[Strip]) -> impl Iterator<Item = &Strip> {
    let upright = strips.iter().filter(|strip| strip.rotate == 0);
    upright.filter(|strip| number_of(strip).is_none() && !strip.text().is_empty())
}

fn bands(strips: &[Strip]) -> Vec<Band> {
    let mut numbers: Vec<(usize, u32)> = (0..strips.len())
        .filter_map(|at| Some((at, number_of(&strips[at])?)))
        .collect();
    numbers.sort_by(|(a, _), (b, _)| strips[*a].left.total_cmp(&strips[*b].left));

    let mut bands: Vec<Band> = Vec::new();
    for (at, number) in numbers {
        let Strip { left, right, .. } = strips[at];
        match bands.last_mut() {
            Some(band) if band.meets(left, right) => {
                band.right = band.right.max(right);
                band.numbers.push((at, number));
            }
            _ => bands.push(Band {
                left,
                right,
                numbers: vec![(at, number)],
            }),
        }
    }

    for band in &mut bands {
        let height = |(at, _): &(usize, u32)| strips[*at].baseline;
        band.numbers.sort_by(|a, b| height(b).total_cmp(&height(a)));
    }
    bands
}

impl Band {
    fn meets(&self, left: f32, right: f32) -> bool {
        left < self.right && self.left < right
    }

    fn steps(&self) -> impl Iterator<Item = i64> {
        let pairs = self.numbers.windows(2);
        pairs.map(|pair| i64::from(pair[1].1) - i64::from(pair[0].1))
    }

    /// The page's own number may stand among them, so this and the next ask only for most.
    fn rises(&self) -> bool {
        2 * self.steps().filter(|step| *step > 0).count() + 1 >= self.numbers.len()
    }

    /// Whether it numbers three lines or more, or else every fifth or tenth.
    fn counts_on(&self) -> bool {
        let count = self.numbers.len();
        let is_step = |by| 2 * self.steps().filter(|step| *step == by).count() >= count;
        (count >= 3 && is_step(1)) || is_step(5) || is_step(10)
    }

    /// A table's numbers have a head or a caption above them, and a list's have the text.
    fn is_beside_the_text(&self, strips: &[Strip]) -> bool {
        let long = || words(strips).filter(|strip| strip.is_long());
        let in_the_way = words(strips).filter(|strip| self.meets(strip.left, strip.right));
        let in_the_way = in_the_way.count();

        // Between two columns, a title or a wide figure crosses them.
        let before = long().filter(|strip| strip.right <= self.left).count();
        let after = long().filter(|strip| strip.left >= self.right).count();
        let is_in_gutter = 2 * in_the_way < before.min(after).min(self.numbers.len());

        in_the_way == 0 || is_in_gutter
    }
}
