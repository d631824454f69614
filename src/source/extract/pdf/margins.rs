//! Drops page numbers and running heads, which would stand inside each sentence that crosses a page.
//!
//! A line in a margin is dropped only if other pages show what it is. `flow` moves the rest, such
//! as a title page's notice, out of the way.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::line::{BodyType, Line, Page};
use super::typing::narrow;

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
    let margins: Vec<Vec<usize>> = pages.iter().map(|page| in_margins(page, body)).collect();
    let marginals = marginals(pages, &margins, body);

    let mut with_words: HashMap<(&str, i32), usize> = HashMap::new();
    let mut with_number: HashMap<i32, usize> = HashMap::new();
    for line in &marginals {
        *with_words.entry((&line.words, line.height)).or_default() += 1;
        *with_number.entry(line.height).or_default() += usize::from(line.has_number);
    }

    let enough = enough_of(pages);
    let areas = text_areas(pages, &margins, body);
    let mut first_page_heads = Vec::new();
    for line in &marginals {
        // Where more pages have their text, the same words are a heading that comes again.
        let repeats = with_words[&(line.words.as_str(), line.height)];
        let with_text = areas.iter().filter(|area| area.contains(&line.height));
        let is_repeated = repeats >= enough && repeats > with_text.count();

        // A head may name its section, and is then known by the page's number beside it.
        let is_running = is_repeated || (line.has_number && with_number[&line.height] >= enough);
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

fn height_of(line: &Line, body: &BodyType) -> i32 {
    (line.baseline / body.pitch).round() as i32
}

/// The heights that each page's text takes up, without its margins.
fn text_areas(pages: &[Page], margins: &[Vec<usize>], body: &BodyType) -> Vec<RangeInclusive<i32>> {
    let area = |(page, margin): (&Page, &Vec<usize>)| {
        let lines = page.lines.iter().enumerate();
        let lines = lines.filter(|(at, line)| line.is_on_page && margin.binary_search(at).is_err());
        let heights = lines.map(|(_, line)| height_of(line, body));
        Some(heights.clone().min()?..=heights.max()?)
    };
    pages.iter().zip(margins).filter_map(area).collect()
}

fn marginals(pages: &[Page], margins: &[Vec<usize>], body: &BodyType) -> Vec<Marginal> {
    let numbering = Numbering::of(pages, margins);

    let mut marginals = Vec::new();
    for (page, positions) in margins.iter().enumerate() {
        let lines = || positions.iter().map(|at| &pages[page].lines[*at]);
        let mut rests: Vec<_> = lines()
            .map(|line| numbering.without_number(line, page))
            .collect();

        // A page has one number. If that stands alone, any other belongs to its words.
        if rests.iter().flatten().any(String::is_empty) {
            for rest in &mut rests {
                rest.take_if(|words| !words.is_empty());
            }
        }

        for ((&position, line), rest) in positions.iter().zip(lines()).zip(rests) {
            marginals.push(Marginal {
                page,
                position,
                has_number: rest.is_some(),
                words: rest.unwrap_or_else(|| line.text.clone()),
                height: height_of(line, body),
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
struct Numbering {
    offsets: HashSet<i64>,
    /// Those of them that most pages share.
    prevailing: HashSet<i64>,
}

impl Numbering {
    fn of(pages: &[Page], margins: &[Vec<usize>]) -> Self {
        let mut counts: HashMap<i64, usize> = HashMap::new();
        for (index, (page, margin)) in pages.iter().zip(margins).enumerate() {
            let words = margin.iter().flat_map(|at| page.lines[*at].text.split(' '));
            let words = words.flat_map(|word| [word, word.trim_start_matches(char::is_alphabetic)]);
            let offsets: HashSet<i64> = words.filter_map(|word| offset(word, index)).collect();
            for offset in offsets {
                *counts.entry(offset).or_default() += 1;
            }
        }

        counts.retain(|_, count| *count >= enough_of(pages));

        let prevailing = counts.iter().filter(|(_, count)| 2 * **count > pages.len());
        Self {
            prevailing: prevailing.map(|(offset, _)| *offset).collect(),
            // Counting from 1 on the first page needs no proof.
            offsets: counts.into_keys().chain([1]).collect(),
        }
    }

    /// The other words of a line on the page at `index`, if that page's number starts or ends it.
    fn without_number(&self, line: &Line, index: usize) -> Option<String> {
        let text = &line.text;
        let mut words: Vec<&str> = text.split(' ').collect();
        words.retain(|word| word.contains(char::is_alphanumeric));

        // A head keeps its distance from the number. "Example prompt 2" does not, and counts itself.
        let is_spread = line.width() > 0.75 * line.size * (text.chars().count() + 2) as f32;
        let is_in = |offsets: &HashSet<i64>, word: &str| {
            offset(word, index).is_some_and(|by| offsets.contains(&by))
        };
        let is_alone = |word| is_in(&self.offsets, word);
        let offsets = if is_spread {
            &self.offsets
        } else {
            &self.prevailing
        };
        let is_number = |word| is_in(offsets, word);

        match words.as_slice() {
            [number]
            | ["Page" | "page", number]
            | ["Page" | "page", number, "of", _]
            | [number, "of", _]
                if is_alone(*number) =>
            {
                Some(String::new())
            }
            [_, _] if !is_spread && text.split(' ').count() == 2 => None,
            [number, rest @ ..] | [rest @ .., number] if is_number(*number) => Some(rest.join(" ")),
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

    let word: String = word.chars().map(narrow).collect();
    let word = word.rsplit(':').next()?.trim_matches(['-', '–']);
    if let Ok(number) = word.parse::<u32>() {
        return Some(number.into());
    }

    let units = word.trim_start_matches('x');
    let tens = word.len() - units.len();
    let number = 10 * tens + UNITS.iter().position(|unit| *unit == units)?;
    (number > 0).then_some(number as i64)
}
