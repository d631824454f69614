//! The real text that a false quote most resembles.
//!
//! Short fragments of the quote propose places, and only those places are scored.

use std::ops::Range;

use memchr::memmem;

use super::fold::{Window, slide};
use crate::diagnostic::finding::Outcome;
use crate::source::file::SourceFile;
use crate::syntax::lookalike;
use crate::syntax::place::LineRange;
use crate::syntax::words::folded;

const FRAGMENTS: usize = 10;
const PLACES_PER_FRAGMENT: usize = 6;
/// Only this much of a quote is compared, and about this much of the real text is shown.
const COMPARED: usize = 2000;
const SHOWN: usize = 180;
const LEAST_SIMILARITY: f64 = 0.3;

/// The bytes of source that one check may still search for suggestions, counted once for each quote.
pub struct Budget(u64);

impl Default for Budget {
    fn default() -> Self {
        Self(256 << 20)
    }
}

impl Budget {
    /// The first quote always gets its suggestion, and none is free, so at most 256 do.
    fn spend(&mut self, size: u64) -> bool {
        let is_affordable = self.0 > 0;
        self.0 = self.0.saturating_sub(size.max(1 << 20));
        is_affordable
    }
}

pub struct Nearest {
    pub lines: LineRange,
    pub text: String,
    /// What sets it apart from the quote, if the eye cannot see that.
    pub hidden_difference: Option<String>,
    similarity: f64,
}

/// A suggestion for each of the first quotes, as far as the budget goes.
pub fn find<'a>(
    file: &SourceFile<'_>,
    quotes: impl Iterator<Item = &'a str>,
    budget: &mut Budget,
) -> Outcome<Vec<Option<Nearest>>> {
    let quotes: Vec<String> = quotes
        .take_while(|_| budget.spend(file.size()))
        .map(folded)
        .collect();
    let mut nearest: Vec<Option<Nearest>> = quotes.iter().map(|_| None).collect();
    if quotes.is_empty() {
        return Ok(nearest);
    }

    // A suggestion is printed, and is cut to a length that could make a secret unrecognisable.
    slide(&file.screened(), 2 * COMPARED, |window| {
        for (quote, best) in quotes.iter().zip(&mut nearest) {
            improve(window, &quote[..quote.floor_char_boundary(COMPARED)], best);
        }
    })?;
    Ok(nearest)
}

fn improve(window: &Window, quote: &str, best: &mut Option<Nearest>) {
    for start in proposed_starts(window, quote.as_bytes()) {
        // A quote with words added is longer than the real text, so its place spills over into the
        // lines beside it.
        let end = (start + quote.len()).min(window.text.len());
        let lines = window.lines(start, end);
        let without_last_line = start..window.start_of(lines.last);
        let without_first_line = window.start_of(lines.first + 1)..end;

        for place in [start..end, without_last_line, without_first_line] {
            if place.is_empty() {
                continue;
            }
            let similarity =
                strsim::sorensen_dice(quote, &String::from_utf8_lossy(&window.text[place.clone()]));
            if similarity
                > best
                    .as_ref()
                    .map_or(LEAST_SIMILARITY, |best| best.similarity)
            {
                *best = Some(describe(window, place, quote, similarity));
            }
        }
    }
}

/// Where the quote would start, if one of its fragments were where the window has it.
fn proposed_starts(window: &Window, quote: &[u8]) -> Vec<usize> {
    let width = (quote.len() / 3).clamp(3, 16).min(quote.len());

    let mut starts = Vec::new();
    for index in 0..FRAGMENTS {
        let offset = (quote.len() - width) * index / (FRAGMENTS - 1);
        let places = memmem::find_iter(&window.text, &quote[offset..offset + width]);
        starts.extend(
            places
                .take(PLACES_PER_FRAGMENT)
                .map(|place| place.saturating_sub(offset)),
        );
    }

    starts.sort_unstable();
    starts.dedup();
    starts
}

fn describe(window: &Window, place: Range<usize>, quote: &str, similarity: f64) -> Nearest {
    let start = place.start + usize::from(window.text[place.start] == b' ');
    let real = window.text[place].trim_ascii();
    let lines = window.lines(start, start + real.len());
    let agreeing = real
        .iter()
        .zip(quote.as_bytes())
        .take_while(|(a, b)| a == b)
        .count();

    // Characters that only look alike differ in length, so the place may be off at either end.
    let slack = quote.len() + SHOWN;
    let around = start.saturating_sub(slack)..(start + real.len() + slack).min(window.text.len());

    Nearest {
        lines,
        text: shown_text(window, lines, start + agreeing),
        hidden_difference: lookalike::hidden_difference(
            quote,
            &String::from_utf8_lossy(&window.text[around]),
        ),
        similarity,
    }
}

/// Whole lines if they are short, and otherwise the text round the first difference.
fn shown_text(window: &Window, lines: LineRange, difference: usize) -> String {
    let first = window.start_of(lines.first);
    let last = window.start_of(lines.last + 1);
    let from = if last - first <= SHOWN {
        first
    } else {
        difference.saturating_sub(SHOWN / 2).clamp(first, last)
    };
    let to = (from + SHOWN).min(last);

    let head = if from > first { "…" } else { "" };
    let tail = if to < last { "…" } else { "" };
    let text = String::from_utf8_lossy(&window.text[from..to]);
    format!("{head}{}{tail}", text.trim_matches([' ', '\u{fffd}']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nearest(source: &str, quote: &str) -> Option<(String, String)> {
        let found = find(
            &SourceFile::InMemory(source.into()),
            [quote].into_iter(),
            &mut Budget::default(),
        )
        .unwrap();
        found
            .into_iter()
            .flatten()
            .next()
            .map(|near| (near.lines.to_string(), near.text))
    }

    #[test]
    fn the_nearest_line_is_told_from_thousands_like_it() {
        let source: String = (1..=5000)
            .map(|n| format!("value_{n} = compute({n})\n"))
            .collect();
        assert_eq!(
            nearest(&source, "value_4321 = compote(4321)"),
            Some(("4321".into(), "value_4321 = compute(4321)".into()))
        );
        assert_eq!(nearest(&source, "wholly unlike it"), None);
    }

    #[test]
    fn a_long_quote_is_shown_where_it_goes_wrong() {
        let source: String = (1..=60).map(|n| format!("step number {n}\n")).collect();
        let (lines, text) = nearest(&source, &source.replace("number 40", "numbed 40")).unwrap();
        assert!(
            lines == "1-60" && text.contains("number 40") && text.starts_with('…'),
            "{lines} {text}"
        );
    }

    #[test]
    fn the_budget_bounds_how_many_quotes_get_a_suggestion() {
        let found = find(
            &SourceFile::InMemory("abcdef".into()),
            std::iter::repeat_n("abcdeg", 1000),
            &mut Budget::default(),
        )
        .unwrap();
        assert_eq!(found.len(), 256);
    }

    #[test]
    fn words_that_were_added_do_not_drag_in_the_next_line() {
        let source =
            "Before it.\nIt never makes the same mistake twice.\n\nThe lessons are plain text.\n";
        for quote in [
            "It never makes the same old, silly mistake twice.",
            "It truly never makes the same mistake twice.",
        ] {
            assert_eq!(nearest(source, quote).unwrap().0, "2", "{quote}");
        }
    }
}
