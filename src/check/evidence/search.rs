//! Looks for many quotes in one file, in time that grows with the file plus the quotes, not their product.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem;

use super::fold::{Window, folded, slide};
use crate::diagnostic::finding::Outcome;
use crate::source::file::SourceFile;
use crate::syntax::place::{LineRange, merged};

/// Up to here, a vectorised search for each quote beats one automaton for all.
const FEW: usize = 32;
/// An automaton takes dozens of bytes for each byte of quotes, so it holds only so much, and nothing long.
const BYTES_PER_PASS: usize = 2 << 20;
const LONG: usize = 64 << 10;

pub struct Sought<'a> {
    pub text: &'a str,
    /// Empty if anywhere will do.
    pub lines: &'a [LineRange],
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Found {
    Nowhere,
    /// Only outside the cited lines, and first at these.
    Elsewhere(LineRange),
    AsCited(LineRange),
}

/// One folded text, with every quote of it.
#[derive(Default)]
struct Needle {
    text: String,
    /// The quotes, until the text first occurs. Each says whether it cites lines.
    unseen: Vec<(usize, bool)>,
    /// The cited ranges that no occurrence has reached yet, the earliest last.
    ahead: Vec<(LineRange, usize)>,
}

impl Needle {
    fn is_open(&self) -> bool {
        !self.unseen.is_empty() || !self.ahead.is_empty()
    }

    /// Occurrences come in order, so the first that starts in a range settles it: a later one would end no sooner.
    fn occurs(&mut self, at: LineRange, found: &mut [Found]) {
        for (quote, cites_lines) in self.unseen.drain(..) {
            found[quote] = if cites_lines {
                Found::Elsewhere(at)
            } else {
                Found::AsCited(at)
            };
        }
        while let Some((range, quote)) = self.ahead.pop_if(|(range, _)| range.first <= at.first) {
            if at.last <= range.last {
                found[quote] = Found::AsCited(at);
            }
        }
    }

    fn search(&mut self, window: &Window, found: &mut [Found]) {
        while self.is_open() {
            let from = self
                .ahead
                .last()
                .filter(|_| self.unseen.is_empty())
                .map_or(0, |(range, _)| window.start_of(range.first));
            let Some(start) =
                memmem::find(&window.text[from..], self.text.as_bytes()).map(|at| from + at)
            else {
                return;
            };
            self.occurs(window.lines(start, start + self.text.len()), found);
        }
    }
}

fn needles(quotes: &[Sought<'_>]) -> impl Iterator<Item = Needle> {
    let mut by_text: HashMap<String, Needle> = HashMap::new();
    for (index, quote) in quotes.iter().enumerate() {
        let needle = by_text.entry(folded(quote.text)).or_default();
        needle.unseen.push((index, !quote.lines.is_empty()));
        needle
            .ahead
            .extend(merged(quote.lines).into_iter().map(|range| (range, index)));
    }
    by_text
        .into_iter()
        .filter(|(text, _)| !text.is_empty())
        .map(|(text, mut needle)| {
            needle.ahead.sort_unstable_by(|a, b| b.cmp(a));
            Needle { text, ..needle }
        })
}

/// The file's number of lines, and where each quote was found.
pub fn find(file: &SourceFile<'_>, quotes: &[Sought<'_>]) -> Outcome<(u64, Vec<Found>)> {
    let (mut singly, mut together): (Vec<Needle>, Vec<Needle>) =
        needles(quotes).partition(|needle| needle.text.len() > LONG);
    let mut found = vec![Found::Nowhere; quotes.len()];
    while together.len() > FEW {
        let mut bytes = 0;
        let fitting = together.iter().take_while(|needle| {
            bytes += needle.text.len();
            bytes <= BYTES_PER_PASS
        });
        let mut group: Vec<Needle> = together.drain(..fitting.count()).collect();
        if !search_together(file, &mut group, &mut found)? {
            singly.append(&mut group);
        }
    }
    singly.append(&mut together);
    let overlap = singly
        .iter()
        .map(|needle| needle.text.len())
        .max()
        .unwrap_or(0);
    let line_count = slide(file, overlap, |window| {
        singly
            .iter_mut()
            .for_each(|needle| needle.search(window, &mut found))
    })?;
    Ok((line_count, found))
}

/// Returns whether it got through. Quotes that lie within each other can match many times at each byte, so it may give
/// up.
fn search_together(
    file: &SourceFile<'_>,
    needles: &mut [Needle],
    found: &mut [Found],
) -> Outcome<bool> {
    let automaton = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(needles.iter().map(|needle| &needle.text));
    let Ok(automaton) = automaton else {
        return Ok(false);
    };
    let mut is_going = true;
    slide(file, automaton.max_pattern_len(), |window| {
        let mut occurrences =
            automaton.find_overlapping_iter(if is_going { &window.text[..] } else { &[] });
        for occurrence in occurrences.by_ref().take(window.text.len() + needles.len()) {
            let needle = &mut needles[occurrence.pattern()];
            if needle.is_open() {
                needle.occurs(window.lines(occurrence.start(), occurrence.end()), found);
            }
        }
        is_going &= occurrences.next().is_none();
    })?;
    Ok(is_going)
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

    #[test]
    fn a_quote_is_found_across_windows_with_its_true_lines() {
        let filler = "filler\n".repeat(CHUNK / 7 - 1);
        let file = SourceFile::InMemory(
            format!("{filler}the needle\n\n  lies across\n{filler}{filler}").into(),
        );
        let first = CHUNK as u64 / 7;
        let (count, found) = find(
            &file,
            &[Sought {
                text: "needle lies across",
                lines: &[range(1, 1)],
            }],
        )
        .unwrap();
        assert_eq!(
            (count, found),
            (3 * first, vec![Found::Elsewhere(range(first, first + 2))])
        );
    }

    proptest! {
        #![proptest_config(seeded(200))]

        /// With few quotes or many, the answer is the one that folding the cited lines alone would give.
        #[test]
        fn the_search_agrees_with_the_definition(
            lines in prop::collection::vec("[ab \u{a0}]{0,4}", 1..12),
            quotes in prop::collection::vec(("[ab]{1,3}( [ab]{1,3})?", 0..12usize, 0..4usize), 1..90),
        ) {
            let cited: Vec<[LineRange; 1]> = quotes.iter().map(|(_, first, more)| [range(*first as u64 + 1, (first + more) as u64 + 1)]).collect();
            let sought: Vec<Sought<'_>> = quotes.iter().zip(&cited).map(|((text, ..), lines)| Sought { text, lines }).collect();
            let (_, found) = find(&SourceFile::InMemory(lines.join("\n").into()), &sought).unwrap();
            for ((text, first, more), found) in quotes.iter().zip(found) {
                let part: Vec<&str> = lines.iter().skip(*first).take(more + 1).map(String::as_str).collect();
                prop_assert_eq!(matches!(found, Found::AsCited(_)), folded(&part.join("\n")).contains(text));
                prop_assert_eq!(found != Found::Nowhere, folded(&lines.join("\n")).contains(text));
            }
        }
    }

    #[test]
    fn quotes_that_lie_within_each_other_are_all_settled() {
        let texts: Vec<String> = (1..=60)
            .map(|length| "a".repeat(length))
            .chain(["ab".into(), "ba".into()])
            .collect();
        let sought: Vec<Sought<'_>> = texts
            .iter()
            .map(|text| Sought { text, lines: &[] })
            .collect();
        let (_, found) = find(
            &SourceFile::InMemory(("a".repeat(10_000) + "b").into()),
            &sought,
        )
        .unwrap();
        assert_eq!(
            found,
            [vec![Found::AsCited(range(1, 1)); 61], vec![Found::Nowhere]].concat()
        );
    }
}
