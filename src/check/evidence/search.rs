//! Looks for many quotes in one file, in time that grows with the file plus the quotes, and not with
//! their product.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem::Finder;

use super::fold::{Extent, Window, slide};
use crate::diagnostic::finding::Outcome;
use crate::source::file::SourceFile;
use crate::syntax::place::{LineRange, merged};
use crate::syntax::words::{self, folded, splits_word};

/// Up to here, a vectorised search for each quote beats one automaton for all.
const FEW: usize = 32;
/// An automaton takes dozens of bytes for each byte of quotes, so it holds only so much, and
/// nothing long.
const BYTES_PER_PASS: usize = 2 << 20;
const LONG: usize = 64 << 10;
/// Occurrences that cut a word may overlap, so each byte is compared with one quote only so often.
const MOST_COMPARISONS: usize = 64;

/// A quote, and where it is said to be.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    pub text: &'a str,
    /// Empty if any lines will do.
    pub lines: &'a [LineRange],
    /// The page on which it has to start, if it cites no lines.
    pub page: Option<u64>,
}

/// Which occurrences count.
#[derive(Clone, Copy, PartialEq)]
pub enum Bounds {
    WholeWords,
    Any,
}

/// Where a text occurs.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Position {
    pub lines: LineRange,
    /// The page on which it starts.
    pub page: u64,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Sighting {
    Nowhere,
    /// Only away from where it is cited, and first here.
    Elsewhere(Position),
    AsCited(Position),
}

/// One folded text, with every quote of it. Each quote is known by its index.
#[derive(Default)]
struct Needle {
    text: String,
    /// The quotes, until the text first occurs. Each says whether it cites a place.
    unseen: Vec<(usize, bool)>,
    /// The cited ranges and pages that no occurrence has reached yet, the earliest last.
    ranges_ahead: Vec<(LineRange, usize)>,
    pages_ahead: Vec<(u64, usize)>,
}

impl Needle {
    /// Where in the window an occurrence could next tell anything new.
    fn next_of_interest(&self, window: &Window) -> Option<usize> {
        if !self.unseen.is_empty() {
            return Some(0);
        }
        let range = self
            .ranges_ahead
            .last()
            .map(|(range, _)| window.start_of(range.first));
        let page = self
            .pages_ahead
            .last()
            .map(|(page, _)| window.start_of_page(*page));
        range.into_iter().chain(page).min()
    }

    fn is_open(&self) -> bool {
        !(self.unseen.is_empty() && self.ranges_ahead.is_empty() && self.pages_ahead.is_empty())
    }

    /// Occurrences come in order, so the first that starts in a range settles it: a later one would
    /// end no sooner.
    fn occurs(&mut self, window: &Window, start: usize, found: &mut [Sighting]) {
        let at = Position {
            lines: window.lines(start, start + self.text.len()),
            page: window.page(start),
        };

        for (quote, cites_place) in self.unseen.drain(..) {
            found[quote] = if cites_place {
                Sighting::Elsewhere(at)
            } else {
                Sighting::AsCited(at)
            };
        }
        while let Some((range, quote)) = self
            .ranges_ahead
            .pop_if(|(range, _)| range.first <= at.lines.first)
        {
            if at.lines.last <= range.last {
                found[quote] = Sighting::AsCited(at);
            }
        }
        while let Some((page, quote)) = self.pages_ahead.pop_if(|(page, _)| *page <= at.page) {
            if page == at.page {
                found[quote] = Sighting::AsCited(at);
            }
        }
    }

    fn search(&mut self, window: &Window, bounds: Bounds, found: &mut [Sighting]) {
        let text = self.text.clone();
        let finder = Finder::new(&text);
        let mut tries_left = MOST_COMPARISONS * window.text.len() / text.len();

        let mut from = 0;
        while let Some(of_interest) = self.next_of_interest(window) {
            from = from.max(of_interest);
            let Some(offset) = window.text.get(from..).and_then(|rest| finder.find(rest)) else {
                return;
            };

            let start = from + offset;
            if bounds.admit(window, start, start + text.len()) {
                self.occurs(window, start, found);
            } else if tries_left == 0 {
                return;
            } else {
                tries_left -= 1;
            }
            from = start + 1;
        }
    }
}

impl Bounds {
    /// An occurrence too near the edge of a window is judged in the window beside it.
    fn admit(self, window: &Window, start: usize, end: usize) -> bool {
        if self == Self::Any {
            return true;
        }

        let text = &window.text;
        let has_context = (window.is_first || start >= words::CONTEXT)
            && (window.is_last || end + words::CONTEXT <= text.len());
        has_context
            && !splits_word(&text[..start], &text[start..])
            && !splits_word(&text[..end], &text[end..])
    }
}

fn needles(quotes: &[Sought<'_>]) -> Vec<Needle> {
    let mut by_text: HashMap<String, Needle> = HashMap::new();
    for (index, quote) in quotes.iter().enumerate() {
        let needle = by_text.entry(folded(quote.text)).or_default();
        needle
            .unseen
            .push((index, !quote.lines.is_empty() || quote.page.is_some()));
        needle
            .ranges_ahead
            .extend(merged(quote.lines).into_iter().map(|range| (range, index)));
        if quote.lines.is_empty() {
            needle
                .pages_ahead
                .extend(quote.page.map(|page| (page, index)));
        }
    }
    by_text.remove("");

    let mut needles = Vec::new();
    for (text, mut needle) in by_text {
        needle.ranges_ahead.sort_unstable_by(|a, b| b.cmp(a));
        needle.pages_ahead.sort_unstable_by(|a, b| b.cmp(a));
        needles.push(Needle { text, ..needle });
    }
    needles
}

/// How long the file is, and where each quote was found.
pub fn find(
    file: &SourceFile<'_>,
    quotes: &[Sought<'_>],
    bounds: Bounds,
) -> Outcome<(Extent, Vec<Sighting>)> {
    let mut found = vec![Sighting::Nowhere; quotes.len()];
    let (mut singly, mut together): (Vec<Needle>, Vec<Needle>) = needles(quotes)
        .into_iter()
        .partition(|needle| needle.text.len() > LONG);

    while together.len() > FEW {
        let mut bytes = 0;
        let fitting = together.iter().take_while(|needle| {
            bytes += needle.text.len();
            bytes <= BYTES_PER_PASS
        });
        let mut group: Vec<Needle> = together.drain(..fitting.count()).collect();
        if !search_together(file, &mut group, bounds, &mut found)? {
            singly.append(&mut group);
        }
    }
    singly.append(&mut together);

    let longest = singly
        .iter()
        .map(|needle| needle.text.len())
        .max()
        .unwrap_or(0);
    let extent = slide(file, longest + 2 * words::CONTEXT, |window| {
        for needle in &mut singly {
            needle.search(window, bounds, &mut found);
        }
    })?;
    Ok((extent, found))
}

/// Returns whether it got through. Quotes that lie within each other can match many times at each
/// byte, so it may give up.
fn search_together(
    file: &SourceFile<'_>,
    needles: &mut [Needle],
    bounds: Bounds,
    found: &mut [Sighting],
) -> Outcome<bool> {
    let automaton = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(needles.iter().map(|needle| &needle.text));
    let Ok(automaton) = automaton else {
        return Ok(false);
    };

    let mut has_given_up = false;
    slide(
        file,
        automaton.max_pattern_len() + 2 * words::CONTEXT,
        |window| {
            if has_given_up {
                return;
            }

            let mut occurrences = automaton.find_overlapping_iter(&window.text);
            for occurrence in occurrences.by_ref().take(window.text.len() + needles.len()) {
                let needle = &mut needles[occurrence.pattern()];
                if needle.is_open() && bounds.admit(window, occurrence.start(), occurrence.end()) {
                    needle.occurs(window, occurrence.start(), found);
                }
            }
            has_given_up = occurrences.next().is_some();
        },
    )?;
    Ok(!has_given_up)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::capture::CHUNK;
    use crate::testing::seeded;

    fn range(first: u64, last: u64) -> LineRange {
        LineRange { first, last }
    }

    fn on_first_page(first: u64, last: u64) -> Position {
        Position {
            lines: range(first, last),
            page: 1,
        }
    }

    fn anywhere(text: &str) -> Sought<'_> {
        Sought {
            text,
            lines: &[],
            page: None,
        }
    }

    fn found_in(source: String, quotes: &[Sought<'_>], bounds: Bounds) -> Vec<Sighting> {
        find(&SourceFile::InMemory(source.into()), quotes, bounds)
            .unwrap()
            .1
    }

    #[test]
    fn a_quote_is_found_across_windows_with_its_true_lines() {
        let filler = "filler\n".repeat(CHUNK / 7 - 1);
        let source = format!("{filler}the needle\n\n  lies across\n{filler}{filler}");
        let quote = Sought {
            lines: &[range(1, 1)],
            ..anywhere("needle lies across")
        };

        let first = CHUNK as u64 / 7;
        assert_eq!(
            found_in(source, &[quote], Bounds::WholeWords),
            [Sighting::Elsewhere(on_first_page(first, first + 2))]
        );
    }

    #[test]
    fn the_edge_of_a_window_is_no_end_of_a_word() {
        for shift in 0..48 {
            let source = format!("{} unsafe {}", "x".repeat(CHUNK - shift), "y".repeat(CHUNK));
            let found = found_in(
                source,
                &["safe", "un", "unsafe"].map(anywhere),
                Bounds::WholeWords,
            );

            assert_eq!(
                found,
                [
                    Sighting::Nowhere,
                    Sighting::Nowhere,
                    Sighting::AsCited(on_first_page(1, 1))
                ],
                "{shift}"
            );
        }
    }

    #[test]
    fn a_quote_belongs_to_the_page_on_which_it_starts() {
        let on = |page: u64| Sought {
            page: Some(page),
            ..anywhere("b c")
        };
        let found = found_in(
            "a \x0cb \x0cc\n\x0cb c".to_owned(),
            &[on(2), on(3), on(4)],
            Bounds::WholeWords,
        );

        let at = |line: u64, page: u64| Position {
            lines: range(line, line),
            page,
        };
        assert_eq!(
            found,
            [
                Sighting::AsCited(at(1, 2)),
                Sighting::Elsewhere(at(1, 2)),
                Sighting::AsCited(at(2, 4))
            ]
        );
    }

    proptest! {
        #![proptest_config(seeded(200))]

        /// With few quotes or many, the answer is the one that folding the cited lines alone would give.
        #[test]
        fn the_search_agrees_with_the_definition(
            lines in prop::collection::vec("[ab \u{a0}]{0,4}", 1..12),
            quotes in prop::collection::vec(("[ab]{1,3}( [ab]{1,3})?", 0..12usize, 0..4usize), 1..90),
            whole_words: bool,
        ) {
            let ranges = |first: usize, more: usize| [range(first as u64 + 1, (first + more) as u64 + 1)];
            let cited: Vec<[LineRange; 1]> = quotes.iter().map(|(_, first, more)| ranges(*first, *more)).collect();
            let sought = quotes.iter().zip(&cited).map(|((text, ..), lines)| Sought { lines, ..anywhere(text) });
            let bounds = if whole_words { Bounds::WholeWords } else { Bounds::Any };
            let found = found_in(lines.join("\n"), &sought.collect::<Vec<_>>(), bounds);

            let padding = if whole_words { " " } else { "" };
            let holds = |lines: &[String], text: &str| {
                format!(" {} ", folded(&lines.join("\n"))).contains(&format!("{padding}{text}{padding}"))
            };
            for ((text, first, more), found) in quotes.iter().zip(found) {
                let part: Vec<String> = lines.iter().skip(*first).take(more + 1).cloned().collect();
                prop_assert_eq!(matches!(found, Sighting::AsCited(_)), holds(&part, text));
                prop_assert_eq!(found != Sighting::Nowhere, holds(&lines, text));
            }
        }
    }

    #[test]
    fn quotes_that_lie_within_each_other_are_all_settled() {
        let texts: Vec<String> = (1..=60)
            .map(|length| "a".repeat(length))
            .chain(["ab".into(), "ba".into()])
            .collect();
        let sought: Vec<Sought<'_>> = texts.iter().map(|text| anywhere(text)).collect();

        let found = found_in("a".repeat(10_000) + "b", &sought, Bounds::Any);
        assert_eq!(
            found,
            [
                vec![Sighting::AsCited(on_first_page(1, 1)); 61],
                vec![Sighting::Nowhere]
            ]
            .concat()
        );
    }
}
