//! How two texts differ, word by word.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use similar::{Algorithm, DiffTag};

/// Past this many words a passage is shown as replaced whole, since a diff takes quadratic time.
const MOST_WORDS_TO_ALIGN: usize = 20_000;
/// The same limit for the blocks of a document.
const MOST_BLOCKS_TO_ALIGN: usize = 20_000;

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
    let as_one = |old, new| Wording::joined(old).changed_to(&Wording::joined(new));

    let old_keys: Vec<_> = old.iter().map(Wording::key).collect();
    let new_keys: Vec<_> = new.iter().map(Wording::key).collect();
    if old.len() + new.len() > MOST_BLOCKS_TO_ALIGN {
        return as_one(old, new).into_iter().collect();
    }

    let mut changes = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
        let (_, old_range, new_range) = operation.as_tag_tuple();
        let before = &old[old_range];
        let after = &new[new_range];

        if before.len() == after.len() {
            let pairs = before.iter().zip(after);
            changes.extend(pairs.filter_map(|(old, new)| old.changed_to(new)));
        } else {
            changes.extend(as_one(before, after));
        }
    }
    changes
}

/// How the words of `new` differ from those of `old`.
pub fn word_diff(old: &str, new: &str) -> WordDiff {
    let old = words_of(old);
    let new = words_of(new);

    let mut builder = WordDiffBuilder::default();
    if old.len() + new.len() > MOST_WORDS_TO_ALIGN {
        builder.replace(&old, &new);
        return builder.finish();
    }

    let old_texts: Vec<&str> = old.iter().map(|word| word.text).collect();
    let new_texts: Vec<&str> = new.iter().map(|word| word.text).collect();
    let operations = similar::capture_diff_slices(Algorithm::Patience, &old_texts, &new_texts);
    for (index, operation) in operations.iter().enumerate() {
        let (tag, old_range, new_range) = operation.as_tag_tuple();

        // A lone "the" between two changes is chance, and keeping it would chop both sentences up.
        let is_between_changes = index > 0 && index + 1 < operations.len();
        let is_chance = is_between_changes && old_range.len() == 1;
        if tag == DiffTag::Equal && !is_chance {
            builder.keep(&new[new_range]);
        } else {
            builder.replace(&old[old_range], &new[new_range]);
        }
    }
    builder.finish()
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

/// Gathers neighbouring changes into one removal and one addition.
#[derive(Default)]
struct WordDiffBuilder<'a> {
    passage: WordDiff,
    removed: Vec<DiffedWord<'a>>,
    added: Vec<DiffedWord<'a>>,
}

impl<'a> WordDiffBuilder<'a> {
    fn replace(&mut self, old: &[DiffedWord<'a>], new: &[DiffedWord<'a>]) {
        self.removed.extend(old);
        self.added.extend(new);
    }

    fn keep(&mut self, words: &[DiffedWord<'_>]) {
        let removed = std::mem::take(&mut self.removed);
        let added = std::mem::take(&mut self.added);

        self.push(WordChange::Removed, &removed);
        self.push(WordChange::Added, &added);
        self.push(WordChange::Kept, words);
    }

    fn push(&mut self, change: WordChange, words: &[DiffedWord<'_>]) {
        for run in words.chunk_by(|_, next| !next.opens_block) {
            let texts: Vec<&str> = run.iter().map(|word| word.text).collect();
            self.passage.push(Words {
                change,
                text: texts.join(" "),
                kind: run[0].kind,
                opens_block: run[0].opens_block,
            });
        }
    }

    fn finish(mut self) -> WordDiff {
        self.keep(&[]);
        self.passage
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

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
