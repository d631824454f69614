//! Random edits of a source. A citation that `revise` carries cites the same text afterwards, and
//! every other has a placeholder.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use regex::Regex;

use super::seeded;
use super::support::{Kb, commit};

const FILE: &str = "src/data.py";

#[derive(Clone, Debug)]
enum Edit {
    Insert(Index, u8),
    Remove(Index),
    Replace(Index, u8),
    Move(Index, Index),
}

/// There are few different lines, so that many have a twin.
fn line(number: u8) -> String {
    format!("value_{number} = step({number})")
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        (any::<Index>(), 0..24_u8).prop_map(|(at, number)| Edit::Insert(at, number)),
        any::<Index>().prop_map(Edit::Remove),
        (any::<Index>(), 0..24_u8).prop_map(|(at, number)| Edit::Replace(at, number)),
        any::<(Index, Index)>().prop_map(|(from, to)| Edit::Move(from, to)),
    ]
}

fn edited(lines: &[String], edits: &[Edit]) -> Vec<String> {
    let mut lines = lines.to_vec();
    for edit in edits {
        let count = lines.len();
        match edit {
            Edit::Insert(at, number) => lines.insert(at.index(count + 1), line(*number)),
            Edit::Remove(at) => drop(lines.remove(at.index(count))),
            Edit::Replace(at, number) => lines[at.index(count)] = line(*number),
            Edit::Move(from, to) => {
                let moved = lines.remove(from.index(count));
                lines.insert(to.index(count), moved);
            }
        }
    }
    lines
}

fn occurrences(lines: &[String], text: &[String]) -> usize {
    lines.windows(text.len()).filter(|it| *it == text).count()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_citation_is_carried_to_its_own_text_or_marked(
        numbers in prop::collection::vec(0..16_u8, 12..24),
        edits in prop::collection::vec(edit(), 1..6),
        is_renamed: bool,
    ) {
        let before: Vec<String> = numbers.into_iter().map(line).collect();
        let after = edited(&before, &edits);
        let kb = Kb::new();
        let revision = kb.add_to_source(FILE, before.join("\n"));

        // Every range of up to three lines is cited, by an anchor and by a quote.
        let mut cited: Vec<&[String]> = Vec::new();
        let mut claims = String::new();
        for first in 0..before.len() {
            for last in first..before.len().min(first + 3) {
                let place = format!("`{FILE}:{}-{}`", first + 1, last + 1);
                let text = &before[first..=last];
                let quote = text.join("\n> ");
                claims += &format!("CLAIM {place}\n\nCLAIM\n\n> {quote}\n> --- {place} @ `{revision}`\n\n");
                cited.extend([text, text]);
            }
        }
        kb.with_claim(&format!("{claims}CLAIM")).aas("publish", &[]).ok();
        commit(&kb.root);

        fs::remove_file(kb.source.join(FILE)).unwrap();
        let path = if is_renamed { "src/moved.py" } else { FILE };
        kb.add_to_source(path, after.join("\n"));
        let result = kb.revise(&["--latest"]).text_of("result.md");

        let place = Regex::new(r"`([a-z/.]+):(\d+)(?:-(\d+))?`").unwrap();
        let claims: Vec<&str> = result.split("CLAIM").skip(1).collect();
        prop_assert_eq!(claims.len(), cited.len() + 1);

        for (claim, text) in claims.into_iter().zip(cited) {
            if claim.contains("{{TODO") {
                let has_no_twin = |line| occurrences(&before, line) == 1 && occurrences(&after, line) == 1;
                let is_unique = occurrences(&after, text) == 1 && text.chunks(1).any(has_no_twin);
                prop_assert!(!is_unique || claim.contains("deleted"), "needlessly marked: {claim}");
                continue;
            }

            let found = place.captures(claim).unwrap();
            let first: usize = found[2].parse().unwrap();
            let last = found.get(3).map_or(first, |last| last.as_str().parse().unwrap());
            prop_assert_eq!(&found[1], path);
            prop_assert_eq!(&after[first - 1..last], text);
        }
    }
}
