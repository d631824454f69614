//! Drops page numbers and running heads, which would stand inside each sentence that crosses a page.
//!
//! Only what says nothing new is dropped: a page's number, and words that an earlier page had in
//! its margin. `flow` moves the rest out of the way.

use std::collections::{HashMap, HashSet};

use super::line::{BodyType, Line, Page};

/// How many lines deep a head or a foot may be.
const MARGIN_LINES: usize = 2;

pub fn drop_repeated(pages: &mut [Page], body: &BodyType) {
    let margins: Vec<Vec<usize>> = pages.iter().map(|page| in_margins(page, body)).collect();
    let numbering = Numbering::of(pages, &margins);

    let mut seen = HashSet::new();
    for (index, (page, margin)) in pages.iter_mut().zip(&margins).enumerate() {
        for position in margin {
            let line = &mut page.lines[*position];
            let words = numbering.without_number(&line.text, index);

            // The same words lower down are a heading, or the head of a table that goes on.
            let place = (line.baseline / body.pitch).round() as i32;
            if words.is_empty() || !seen.insert((words, place)) {
                line.text.clear();
            }
        }
        page.lines.retain(|line| !line.text.is_empty());
    }
}

/// The positions of the lines that a gap parts from the rest of the page, at its top or bottom.
pub fn in_margins(page: &Page, body: &BodyType) -> Vec<usize> {
    let lines = &page.lines;
    let mut order: Vec<usize> = (0..lines.len())
        .filter(|at| lines[*at].is_on_page)
        .collect();
    order.sort_by(|a, b| lines[*a].baseline.total_cmp(&lines[*b].baseline));

    let mut margins = before_gap(lines, &order, body).to_vec();
    order.reverse();
    margins.extend(before_gap(lines, &order, body));

    margins.retain(|at| lines[*at].size <= 1.25 * body.size);
    margins.sort_unstable();
    margins.dedup();
    margins
}

/// The start of `order`, which goes inwards from one edge, up to a gap that is near that edge.
fn before_gap<'a>(lines: &[Line], order: &'a [usize], body: &BodyType) -> &'a [usize] {
    let mut depth = 1;
    for (count, pair) in (1..).zip(order.windows(2)) {
        let distance = (lines[pair[0]].baseline - lines[pair[1]].baseline).abs();
        if body.is_gap(distance) {
            return &order[..count];
        }

        depth += usize::from(distance > 0.5 * body.size);
        if depth > MARGIN_LINES {
            break;
        }
    }

    // A page's number may be set close to the text, or be all that the page has.
    match order.first() {
        Some(outermost) if number_of(&lines[*outermost].text).is_some() => &order[..1],
        _ => &[],
    }
}

/// The differences between a page's printed number and its index that several pages share. A
/// thesis has two: one for its preface, and one for the rest.
struct Numbering(HashSet<i64>);

impl Numbering {
    fn of(pages: &[Page], margins: &[Vec<usize>]) -> Self {
        let mut counts: HashMap<i64, usize> = HashMap::new();
        for (index, (page, margin)) in pages.iter().zip(margins).enumerate() {
            let words = margin.iter().flat_map(|at| page.lines[*at].text.split(' '));
            let offsets: HashSet<i64> = words.filter_map(|word| offset(word, index)).collect();
            for offset in offsets {
                *counts.entry(offset).or_default() += 1;
            }
        }

        let enough = if pages.len() <= 3 { 2 } else { 3 };
        counts.retain(|_, count| *count >= enough);

        // Counting from 1 on the first page needs no proof.
        Self(counts.into_keys().chain([1]).collect())
    }

    /// The words of a margin's line on the page at `index`, less that page's number.
    fn without_number(&self, text: &str, index: usize) -> String {
        let is_number = |word: &str| offset(word, index).is_some_and(|by| self.0.contains(&by));
        let is_ornament = |word: &str| !word.contains(char::is_alphanumeric);

        let words = text.split(' ');
        let words: Vec<&str> = words
            .filter(|word| !is_number(word) && !is_ornament(word))
            .collect();
        match words.as_slice() {
            // Such a line is a part of a formula or a listing.
            [] if !text.split(' ').any(is_number) => text.to_owned(),
            ["Page" | "page"] | ["Page" | "page", "of", _] => String::new(),
            _ => words.join(" "),
        }
    }
}

fn offset(word: &str, index: usize) -> Option<i64> {
    Some(number_of(word)? - index as i64)
}

/// Reads `17`, `-17-`, `xiv`, and the `12:17` of a journal's twelfth article.
fn number_of(word: &str) -> Option<i64> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

    let word = word.rsplit(':').next()?.trim_matches(['-', '–']);
    if let Ok(number) = word.parse::<u32>() {
        return Some(number.into());
    }

    let units = word.trim_start_matches('x');
    let tens = word.len() - units.len();
    let number = 10 * tens + UNITS.iter().position(|unit| *unit == units)?;
    (number > 0).then_some(number as i64)
}
