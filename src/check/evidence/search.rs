//! Looks for many quotes in one file, in time that grows with the file plus the quotes, not their product.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem;

use super::fold::{Window, folded, slide};
use crate::io::source::SourceFile;
use crate::model::finding::Outcome;
use crate::model::lines::{LineRange, merged};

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
    AsCited,
}

/// One folded text, and the quotes of it that have not yet been found as cited.
struct Needle {
    text: String,
    pending: Vec<(usize, Vec<LineRange>)>,
}

impl Needle {
    /// Records an occurrence, and returns the next line from which another could still help.
    fn occurs(&mut self, at: LineRange, found: &mut [Found]) -> Option<u64> {
        self.pending.retain(|(quote, cited)| {
            let as_cited =
                cited.is_empty() || cited.iter().any(|range| range.first <= at.first && at.last <= range.last);
            if as_cited || found[*quote] == Found::Nowhere {
                found[*quote] = if as_cited { Found::AsCited } else { Found::Elsewhere(at) };
            }
            !as_cited && cited.last().is_some_and(|range| range.first > at.first)
        });
        self.pending
            .iter()
            .flat_map(|(_, cited)| cited)
            .map(|range| range.first)
            .filter(|first| *first > at.first)
            .min()
    }

    fn search(&mut self, window: &Window, found: &mut [Found]) {
        let mut from = 0;
        while !self.pending.is_empty()
            && let Some(start) = memmem::find(&window.text[from..], self.text.as_bytes()).map(|at| from + at)
            && let Some(line) = self.occurs(window.lines(start, start + self.text.len()), found)
        {
            from = window.start_of(line);
        }
    }
}

/// The file's number of lines, and where each quote was found.
pub fn find(file: &SourceFile<'_>, quotes: &[Sought<'_>]) -> Outcome<(u64, Vec<Found>)> {
    let mut by_text: HashMap<String, Vec<(usize, Vec<LineRange>)>> = HashMap::new();
    for (index, quote) in quotes.iter().enumerate() {
        by_text.entry(folded(quote.text)).or_default().push((index, merged(quote.lines)));
    }
    let needles =
        by_text.into_iter().filter(|(text, _)| !text.is_empty()).map(|(text, pending)| Needle { text, pending });
    let (mut singly, mut together): (Vec<Needle>, Vec<Needle>) = needles.partition(|needle| needle.text.len() > LONG);
    let mut found = vec![Found::Nowhere; quotes.len()];
    while together.len() > FEW {
        let mut bytes = 0;
        let fitting = together.iter().take_while(|needle| {
            bytes += needle.text.len();
            bytes <= BYTES_PER_PASS
        });
        let mut group: Vec<Needle> = together.drain(..fitting.count()).collect();
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(group.iter().map(|needle| &needle.text));
        let Ok(automaton) = automaton else {
            singly.append(&mut group);
            continue;
        };
        slide(file, automaton.max_pattern_len(), |window| {
            for occurrence in automaton.find_overlapping_iter(&window.text) {
                let needle = &mut group[occurrence.pattern()];
                if !needle.pending.is_empty() {
                    needle.occurs(window.lines(occurrence.start(), occurrence.end()), &mut found);
                }
            }
        })?;
    }
    singly.append(&mut together);
    let overlap = singly.iter().map(|needle| needle.text.len()).max().unwrap_or(0);
    let line_count =
        slide(file, overlap, |window| singly.iter_mut().for_each(|needle| needle.search(window, &mut found)))?;
    Ok((line_count, found))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::io::capture::CHUNK;
    use crate::testing::seeded;

    fn range(first: u64, last: u64) -> LineRange {
        LineRange { first, last }
    }

    #[test]
    fn a_quote_is_found_across_windows_with_its_true_lines() {
        let filler = "filler\n".repeat(CHUNK / 7 - 1);
        let file = SourceFile::Blob(format!("{filler}the needle\n\n  lies across\n{filler}{filler}").into());
        let first = CHUNK as u64 / 7;
        let (count, found) = find(&file, &[Sought { text: "needle lies across", lines: &[range(1, 1)] }]).unwrap();
        assert_eq!((count, found), (3 * first, vec![Found::Elsewhere(range(first, first + 2))]));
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
            let (_, found) = find(&SourceFile::Blob(lines.join("\n").into()), &sought).unwrap();
            for ((text, first, more), found) in quotes.iter().zip(found) {
                let part: Vec<&str> = lines.iter().skip(*first).take(more + 1).map(String::as_str).collect();
                prop_assert_eq!(found == Found::AsCited, folded(&part.join("\n")).contains(text));
                prop_assert_eq!(found != Found::Nowhere, folded(&lines.join("\n")).contains(text));
            }
        }
    }
}
