//! Markdown as the words that a reader sees, and how two such texts differ.

use pulldown_cmark::{Event, Options, Parser, TagEnd};
use serde::Serialize;
use similar::{Algorithm, DiffTag};

/// Past this many words a passage is shown as replaced whole, since a diff takes quadratic time.
const MOST_WORDS_TO_ALIGN: usize = 20_000;
/// The same limit for the paragraphs of a document.
const MOST_PARAGRAPHS_TO_ALIGN: usize = 20_000;

/// Words that were all kept, all removed or all added. They have no space at either end.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Words {
    pub change: WordChange,
    pub text: String,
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

/// The blocks of `markdown` as plain text, each on one line. Wrapping, emphasis and link targets are dropped.
pub fn paragraphs(markdown: &str) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let mut current = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                current.push_str(&text);
            }
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock
                | TagEnd::TableHead
                | TagEnd::TableRow,
            )
            | Event::Start(pulldown_cmark::Tag::List(_)) => {
                let words: Vec<&str> = current.split_whitespace().collect();
                if !words.is_empty() {
                    paragraphs.push(words.join(" "));
                }
                current.clear();
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                current.push(' ');
            }
            _ => {}
        }
    }
    paragraphs
}

/// The passages in which the paragraphs `new` differ from `old`, in order.
pub fn changed_passages(old: &[String], new: &[String]) -> Vec<WordDiff> {
    if old == new {
        return Vec::new();
    }
    if old.len() + new.len() > MOST_PARAGRAPHS_TO_ALIGN {
        return vec![word_diff(&old.join(" "), &new.join(" "))];
    }

    let mut passages = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Patience, old, new) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }

        let before = &old[old_range];
        let after = &new[new_range];
        if before.len() == after.len() {
            passages.extend(before.iter().zip(after).map(|(a, b)| word_diff(a, b)));
        } else {
            passages.push(word_diff(&before.join(" "), &after.join(" ")));
        }
    }

    passages.retain(|passage| passage.iter().any(|words| words.change != WordChange::Kept));
    passages
}

/// How the words of `new` differ from those of `old`.
pub fn word_diff(old: &str, new: &str) -> WordDiff {
    let old: Vec<&str> = old.split_whitespace().collect();
    let new: Vec<&str> = new.split_whitespace().collect();

    let mut builder = WordDiffBuilder::default();
    if old.len() + new.len() > MOST_WORDS_TO_ALIGN {
        builder.replace(&old, &new);
        return builder.finish();
    }

    let operations = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    for (index, operation) in operations.iter().enumerate() {
        let (tag, old_range, new_range) = operation.as_tag_tuple();

        // A lone "the" between two changes is chance, and keeping it would chop both sentences up.
        let is_between_changes = index > 0 && index + 1 < operations.len();
        let is_chance = is_between_changes && old_range.len() == 1;
        if tag == DiffTag::Equal && !is_chance {
            builder.keep(&old[old_range]);
        } else {
            builder.replace(&old[old_range], &new[new_range]);
        }
    }
    builder.finish()
}

/// Gathers neighbouring changes into one removal and one addition.
#[derive(Default)]
struct WordDiffBuilder<'a> {
    passage: WordDiff,
    removed: Vec<&'a str>,
    added: Vec<&'a str>,
}

impl<'a> WordDiffBuilder<'a> {
    fn replace(&mut self, old: &[&'a str], new: &[&'a str]) {
        self.removed.extend(old);
        self.added.extend(new);
    }

    fn keep(&mut self, words: &[&str]) {
        let removed = std::mem::take(&mut self.removed);
        let added = std::mem::take(&mut self.added);

        self.push(WordChange::Removed, &removed);
        self.push(WordChange::Added, &added);
        self.push(WordChange::Kept, words);
    }

    fn push(&mut self, change: WordChange, words: &[&str]) {
        if !words.is_empty() {
            let text = words.join(" ");
            self.passage.push(Words { change, text });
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

    fn marked(old: &str, new: &str) -> Vec<String> {
        let mark = |words: &Words| match words.change {
            WordChange::Kept => words.text.clone(),
            WordChange::Removed => format!("[-{}-]", words.text),
            WordChange::Added => format!("{{+{}+}}", words.text),
        };
        changed_passages(&paragraphs(old), &paragraphs(new))
            .iter()
            .map(|passage| passage.iter().map(mark).collect::<Vec<_>>().join(" "))
            .collect()
    }

    #[test]
    fn only_the_paragraphs_that_changed_are_shown() {
        assert_eq!(
            marked(
                "# T\n\nIt keeps notes.\n\nSame.",
                "# T\n\nIt indexes notes.\n\nSame.\n\n- More."
            ),
            ["It [-keeps-] {+indexes+} notes.", "{+More.+}"]
        );
    }

    #[test]
    fn wrapping_emphasis_and_link_targets_are_no_change() {
        assert!(marked("One *two*\r\n[three](a).", "One\ntwo [three](b).").is_empty());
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
