//! How two texts differ, word by word.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};
use serde::Serialize;

/// Words that were all kept, all removed or all added. They have no space at either end.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Words {
    pub change: WordChange,
    pub text: String,
    /// `None` for the author's prose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<WordKind>,
    /// They start a new paragraph, quote or attribution.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opens_block: bool,
}

/// Words that are set apart from the author's prose.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WordKind {
    /// A quote, or a block of code.
    Quoted,
    Attribution,
}

/// What became of some words.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WordChange {
    Kept,
    Removed,
    Added,
}

/// A stretch of text in which something changed, with the rest of its paragraphs. Join its parts with spaces.
pub type WordDiff = Vec<Words>;

/// Something that a document says.
#[derive(Clone, Default, Debug)]
pub(super) struct Wording {
    /// Its heading, its key or its ID.
    pub place: String,
    /// A line for each block. One tab before it means [`WordKind::Quoted`], and two an attribution.
    pub text: String,
    /// The text less what may differ without being a change.
    pub sense: String,
    pub links: Vec<String>,
}

/// What changed at one place of a document.
#[derive(Clone, Debug, Serialize)]
pub struct Rewording {
    pub place: String,
    pub words: WordDiff,
}

impl Wording {
    pub fn append(&mut self, more: &Self) {
        self.text.extend(["\n", &more.text]);
        self.sense.extend([" ", &more.sense]);
        self.links.extend_from_slice(&more.links);
    }

    fn joined(all: &[Self]) -> Self {
        let mut joined = all.first().cloned().unwrap_or_default();
        for wording in all.iter().skip(1) {
            joined.append(wording);
        }
        joined
    }

    fn key(&self) -> (&str, &[String]) {
        (self.sense.trim(), &self.links)
    }

    /// `None` if `new` says the same. A reader sees no link's target, so those are shown only where
    /// they differ.
    pub fn changed_to(&self, new: &Self) -> Option<Rewording> {
        if self.key() == new.key() {
            return None;
        }

        let shown = |wording: &Self| {
            let mut text = wording.text.clone();
            if self.links != new.links {
                text.extend(wording.links.iter().map(|url| format!(" <{url}>")));
            }
            text
        };
        let place = if new.place.is_empty() { self } else { new };
        Some(Rewording {
            place: place.place.clone(),
            words: word_diff(&shown(self), &shown(new)),
        })
    }
}

/// Each wording beside the one that has its place, with those that only `old` has at the end.
pub(super) fn paired<'a>(
    old: &'a [Wording],
    new: &'a [Wording],
) -> impl Iterator<Item = (Option<&'a Wording>, Option<&'a Wording>)> {
    let earlier: HashMap<&str, &Wording> = old.iter().map(|it| (&*it.place, it)).collect();
    let later: HashSet<&str> = new.iter().map(|it| &*it.place).collect();

    let kept = new
        .iter()
        .map(move |it| (earlier.get(&*it.place).copied(), Some(it)));
    let dropped = old.iter().filter(move |it| !later.contains(&*it.place));
    kept.chain(dropped.map(|it| (Some(it), None)))
}

/// What changed among wordings that each have a place of their own.
pub(super) fn changes_by_place(old: &[Wording], new: &[Wording]) -> Vec<Rewording> {
    let nothing = Wording::default();
    paired(old, new)
        .filter_map(|(old, new)| old.unwrap_or(&nothing).changed_to(new.unwrap_or(&nothing)))
        .collect()
}

/// What changed among wordings that are known only by their order.
pub(super) fn changes_in_order(old: &[Wording], new: &[Wording]) -> Vec<Rewording> {
    let mut changes = Vec::new();
    for (removed, added) in edits(old.iter().map(Wording::key), new.iter().map(Wording::key)) {
        let before = &old[removed];
        let after = &new[added];

        if before.len() == after.len() {
            let pairs = before.iter().zip(after);
            changes.extend(pairs.filter_map(|(old, new)| old.changed_to(new)));
        } else {
            changes.extend(Wording::joined(before).changed_to(&Wording::joined(after)));
        }
    }
    changes
}

/// How the words of `new` differ from those of `old`.
pub fn word_diff(old: &str, new: &str) -> WordDiff {
    let old = words_of(old);
    let new = words_of(new);

    let mut joined: Vec<Replacement> = Vec::new();
    for (removed, added) in edits(old.iter().map(|it| it.text), new.iter().map(|it| it.text)) {
        match joined.last_mut() {
            // A lone "the" between two changes is chance, and keeping it would chop both sentences up.
            Some(last) if added.start == last.1.end + 1 => {
                *last = (last.0.start..removed.end, last.1.start..added.end);
            }
            _ => joined.push((removed, added)),
        }
    }

    let mut diff = WordDiff::new();
    let mut done = 0;
    for (removed, added) in joined {
        push_words(&mut diff, WordChange::Kept, &new[done..added.start]);
        done = added.end;
        push_words(&mut diff, WordChange::Removed, &old[removed]);
        push_words(&mut diff, WordChange::Added, &new[added]);
    }
    push_words(&mut diff, WordChange::Kept, &new[done..]);
    diff
}

/// The positions of some old items, and of the new ones that take their place.
type Replacement = (Range<usize>, Range<usize>);

/// Git's algorithm gives up on the shortest diff where finding that would take quadratic time.
fn edits<T: Eq + Hash + Default>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<Replacement> {
    let mut input = InternedInput::default();
    input.update_before(old);
    input.update_after(new);

    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let wide = |range: Range<u32>| range.start as usize..range.end as usize;
    let hunks = diff.hunks();
    hunks.map(|it| (wide(it.before), wide(it.after))).collect()
}

#[derive(Clone, Copy)]
struct DiffedWord<'a> {
    text: &'a str,
    kind: Option<WordKind>,
    opens_block: bool,
}

fn words_of(wording: &str) -> Vec<DiffedWord<'_>> {
    let mut words = Vec::new();
    for block in wording.lines() {
        let kind = match block.as_bytes() {
            [b'\t', b'\t', ..] => Some(WordKind::Attribution),
            [b'\t', ..] => Some(WordKind::Quoted),
            _ => None,
        };
        for (index, text) in block.split_whitespace().enumerate() {
            let opens_block = index == 0 && !words.is_empty();
            words.push(DiffedWord {
                text,
                kind,
                opens_block,
            });
        }
    }
    words
}

fn push_words(diff: &mut WordDiff, change: WordChange, words: &[DiffedWord<'_>]) {
    for run in words.chunk_by(|_, next| !next.opens_block) {
        let texts: Vec<&str> = run.iter().map(|word| word.text).collect();
        diff.push(Words {
            change,
            text: texts.join(" "),
            kind: run[0].kind,
            opens_block: run[0].opens_block,
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn one_edit_of_a_very_long_text_is_shown_alone() {
        let half = "a b c ".repeat(5_000);
        let diff = word_diff(&format!("{half}old {half}"), &format!("{half}new {half}"));

        let changed = diff.iter().filter(|it| it.change != WordChange::Kept);
        assert_eq!(Vec::from_iter(changed.map(|it| &it.text)), ["old", "new"]);
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_word_diff_holds_both_texts(old in "([a-d] ){0,12}", new in "([a-d] ){0,12}") {
            let passage = word_diff(&old, &new);
            let without = |change| {
                let parts = passage.iter().filter(|words| words.change != change);
                parts.map(|words| format!("{} ", words.text)).collect::<String>()
            };

            prop_assert_eq!(without(WordChange::Added), old);
            prop_assert_eq!(without(WordChange::Removed), new);
        }
    }
}
