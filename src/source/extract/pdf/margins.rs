//! Drops page numbers and running heads, which would stand inside each sentence that crosses a page.
//!
//! A line in a margin is dropped only if other pages show what it is. `flow` moves the rest, such
//! as a title page's notice, out of the way.

use std::collections::{HashMap, HashSet};

use super::line::{BodyType, Line, Page};

/// How many lines deep a head or a foot may be.
const MARGIN_LINES: usize = 2;

/// A line in a margin.
struct Marginal {
    page: usize,
    position: usize,
    /// Without the page's number.
    words: String,
    has_number: bool,
    /// The same words at another height are a heading, or the head of a table that goes on.
    height: i32,
}

pub fn drop_repeated(pages: &mut [Page], body: &BodyType) {
    let marginals = marginals(pages, body);

    let mut with_words: HashMap<(&str, i32), usize> = HashMap::new();
    let mut with_number: HashMap<i32, usize> = HashMap::new();
    for line in &marginals {
        *with_words.entry((&line.words, line.height)).or_default() += 1;
        *with_number.entry(line.height).or_default() += usize::from(line.has_number);
    }

    let enough = enough_of(pages);
    let mut first_page_heads = Vec::new();
    for line in &marginals {
        // A head may name its section, and is then known by the page's number beside it.
        let is_running = with_words[&(line.words.as_str(), line.height)] >= enough
            || (line.has_number && with_number[&line.height] >= enough);
        if !is_running && !line.words.is_empty() {
            continue;
        }

        let printed = &mut pages[line.page].lines[line.position];
        if line.page == 0 && !line.words.is_empty() {
            first_page_heads.push(printed.clone());
        }
        printed.text.clear();
    }

    for page in pages.iter_mut() {
        page.lines.retain(|line| !line.text.is_empty());
    }
    // Before the title they interrupt nothing, and they may say where the paper appeared.
    if let Some(first) = pages.first_mut() {
        first.lines.splice(0..0, first_page_heads);
    }
}

/// On how many pages something has to stand to be taken for a pattern.
fn enough_of(pages: &[Page]) -> usize {
    if pages.len() <= 5 { 2 } else { 3 }
}

fn marginals(pages: &[Page], body: &BodyType) -> Vec<Marginal> {
    let margins: Vec<Vec<usize>> = pages.iter().map(|page| in_margins(page, body)).collect();
    let numbering = Numbering::of(pages, &margins);

    let mut marginals = Vec::new();
    for (page, positions) in margins.into_iter().enumerate() {
        for position in positions {
            let line = &pages[page].lines[position];
            let words = numbering.without_number(&line.text, page);
            marginals.push(Marginal {
                page,
                position,
                has_number: words.is_some(),
                words: words.unwrap_or_else(|| line.text.clone()),
                height: (line.baseline / body.pitch).round() as i32,
            });
        }
    }
    marginals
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

        counts.retain(|_, count| *count >= enough_of(pages));

        // Counting from 1 on the first page needs no proof.
        Self(counts.into_keys().chain([1]).collect())
    }

    /// The other words of a line on the page at `index`, if that page's number starts or ends it.
    fn without_number(&self, text: &str, index: usize) -> Option<String> {
        let is_number = |word: &str| offset(word, index).is_some_and(|by| self.0.contains(&by));

        let mut words: Vec<&str> = text.split(' ').collect();
        words.retain(|word| word.contains(char::is_alphanumeric));

        match words.as_slice() {
            ["Page" | "page", number] | ["Page" | "page", number, "of", _] | [number, "of", _]
                if is_number(number) =>
            {
                Some(String::new())
            }
            [number, rest @ ..] | [rest @ .., number] if is_number(number) => Some(rest.join(" ")),
            // A head that fills its line runs into the number.
            [_, .., last] if is_number(last.trim_start_matches(char::is_alphabetic)) => {
                Some(text.trim_end_matches(char::is_numeric).to_owned())
            }
            _ => None,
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
