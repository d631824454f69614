//! Rejoins the words that the end of a line has broken, and keeps the hyphens that are real.
//!
//! Only the document's own words tell `adap-tation` from `behavior-shaping`, so no dictionary is
//! needed, and names and terms of art come out as their authors write them.

use std::collections::BTreeMap;

use super::line::Page;

/// Words that are more often the first syllable of another than the first half of a compound.
const SYLLABLES: [&str; 19] = [
    "any", "are", "can", "con", "for", "fur", "her", "how", "inter", "man", "not", "out", "over",
    "some", "the", "there", "trans", "under", "with",
];
/// Those that are more often an ending than the second half of one.
const ENDINGS: [&str; 12] = [
    "able", "ables", "ability", "ally", "fully", "ingly", "ization", "less", "ments", "ness",
    "ship", "wise",
];
/// And those that nearly always take a hyphen.
const COMPOUNDING: [&str; 5] = ["cross", "half", "non", "self", "well"];

/// The rest of each broken word moves up to its start, so that it is on the page where it starts.
pub fn rejoin(pages: &mut [Page]) {
    let mut lines: Vec<&mut String> = pages
        .iter_mut()
        .flat_map(|page| &mut page.lines)
        .map(|line| &mut line.text)
        .collect();
    let vocabulary = WordCounts::of(&lines);

    let mut previous = 0;
    for next in 1..lines.len() {
        let (word, rest) = lines[next].split_once(' ').unwrap_or((lines[next], ""));
        let joint = vocabulary.joint(last_word(lines[previous]), word);

        if joint != Joint::Space {
            let word = word.to_owned();
            *lines[next] = rest.to_owned();
            if joint == Joint::WithoutHyphen {
                lines[previous].pop();
            }
            lines[previous].push_str(&word);
        }
        if !lines[next].is_empty() {
            previous = next;
        }
    }
}

/// What stands between the last word of a line and the first of the next.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Joint {
    Space,
    /// Nothing: the line ends in a real hyphen, a dash or a slash.
    AsPrinted,
    WithoutHyphen,
}

/// How often each word, and each pair of words round a hyphen, stands whole. All in lower case.
struct WordCounts {
    counts: BTreeMap<String, usize>,
    /// False where line ends break only at real hyphens, as word processors have it.
    breaks_words: bool,
}

impl WordCounts {
    fn of(lines: &[&mut String]) -> Self {
        let mut counts = BTreeMap::new();
        let mut starts_broken = false;
        for line in lines {
            let words = line.split(' ').skip(usize::from(starts_broken));
            for word in words.filter(|word| !word.ends_with('-')) {
                count_parts(&word.to_lowercase(), &mut counts);
            }
            starts_broken = line.ends_with('-');
        }

        let mut vocabulary = Self {
            counts,
            breaks_words: true,
        };
        vocabulary.breaks_words = !vocabulary.breaks_only_at_hyphens(lines);
        vocabulary
    }

    fn breaks_only_at_hyphens(&self, lines: &[&mut String]) -> bool {
        let known: Vec<Joint> = lines
            .windows(2)
            .filter_map(|pair| self.known(&Halves::of(pair[0].strip_suffix('-')?, pair[1])))
            .collect();
        known.len() >= 3 && !known.contains(&Joint::WithoutHyphen)
    }

    fn count(&self, word: &str) -> usize {
        self.counts.get(word).copied().unwrap_or(0)
    }

    fn joint(&self, end: &str, start: &str) -> Joint {
        let Some(stem) = end.strip_suffix('-') else {
            // A dash or a slash that has no space before it has none after it.
            let stem = end.strip_suffix(['–', '—', '/']);
            let is_attached = stem.is_some_and(|stem| stem.contains(char::is_alphanumeric));
            return if is_attached && start.starts_with(char::is_alphanumeric) {
                Joint::AsPrinted
            } else {
                Joint::Space
            };
        };
        if !stem.contains(char::is_alphanumeric) || !start.starts_with(char::is_alphanumeric) {
            return Joint::Space;
        }

        let halves = Halves::of(stem, start);
        if halves.left.is_empty() || halves.right.is_empty() {
            return Joint::AsPrinted;
        }
        self.known(&halves)
            .unwrap_or_else(|| self.guessed(stem, start, &halves))
    }

    /// How the document writes these halves elsewhere, if it does.
    fn known(&self, Halves { left, right }: &Halves) -> Option<Joint> {
        if left.is_empty() || right.is_empty() {
            return None;
        }

        let closed = self.count(&format!("{left}{right}"));
        let hyphenated = self.count(&format!("{left}-{right}"));
        match (closed, hyphenated) {
            (0, 0) => None,
            _ if closed >= hyphenated => Some(Joint::WithoutHyphen),
            _ => Some(Joint::AsPrinted),
        }
    }

    fn guessed(&self, stem: &str, start: &str, halves: &Halves) -> Joint {
        let left = &halves.left;

        // As in "short- and long-term".
        if matches!(start, "and" | "or") && self.count(left) > 0 {
            return Joint::Space;
        }

        // TeX never breaks a word that has a hyphen, except at one.
        let has_other_hyphen = stem.contains('-') || start.trim_end_matches('-').contains('-');
        let changes_case =
            stem.ends_with(char::is_uppercase) != start.starts_with(char::is_uppercase);
        let is_one_letter = left.chars().count() == 1;
        if !self.breaks_words || changes_case || is_one_letter {
            return Joint::AsPrinted;
        }
        if self.has_word_like(halves) {
            return Joint::WithoutHyphen;
        }

        if has_other_hyphen || self.looks_like_compound(halves) {
            Joint::AsPrinted
        } else {
            Joint::WithoutHyphen
        }
    }

    fn looks_like_compound(&self, Halves { left, right }: &Halves) -> bool {
        if SYLLABLES.contains(&left.as_str()) || ENDINGS.contains(&right.as_str()) {
            return false;
        }

        // A break after a whole long word seldom leaves more than an ending, unless it is a hyphen.
        let is_word = |half: &str| half.len() >= 3 && self.count(half) > 0;
        let are_long = left.len() >= 4 && right.len() >= 7;
        COMPOUNDING.contains(&left.as_str()) || (is_word(left) && (is_word(right) || are_long))
    }

    /// Whether some word goes on past the break as these halves do, like `backing` for `back-ings`.
    fn has_word_like(&self, Halves { left, right }: &Halves) -> bool {
        let mut start = left.clone();
        start.extend(right.chars().take(4));

        let mut later = self.counts.range(start.clone()..);
        later
            .next()
            .is_some_and(|(word, _)| word.starts_with(&start))
    }
}

/// The letters on each side of a hyphen, in lower case.
struct Halves {
    left: String,
    right: String,
}

impl Halves {
    fn of(before: &str, after: &str) -> Self {
        let is_other = |c: char| !c.is_alphabetic();
        let left = before.rsplit(is_other).next().unwrap_or_default();
        let right = after.split(is_other).next().unwrap_or_default();

        Self {
            left: left.to_lowercase(),
            right: right.to_lowercase(),
        }
    }
}

fn count_parts(word: &str, counts: &mut BTreeMap<String, usize>) {
    for compound in word.split(|c: char| !c.is_alphabetic() && c != '-') {
        let parts: Vec<&str> = compound.split('-').collect();
        let singles = parts.iter().map(|part| (*part).to_owned());
        let pairs = parts.windows(2).map(|pair| pair.join("-"));

        for entry in singles.chain(pairs) {
            *counts.entry(entry).or_default() += 1;
        }
    }
}

fn last_word(line: &str) -> &str {
    line.rsplit(' ').next().unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::extract::pdf::line::Line;

    /// `text` rejoined, with `|` for the end of a line.
    fn rejoined(text: &str) -> String {
        let line = |text: &str| Line {
            text: text.to_owned(),
            baseline: 0.0,
            left: 0.0,
            right: 0.0,
            size: 0.0,
            is_on_page: true,
        };
        let mut pages = [Page {
            lines: text.split('|').map(line).collect(),
            ..Page::default()
        }];

        rejoin(&mut pages);
        pages[0].text().trim_end().replace('\n', "|")
    }

    #[test]
    fn the_documents_own_words_decide() {
        for (printed, expected) in [
            ("an adap-|tation, and", "an adaptation,|and"),
            ("re-use, or re-|use it", "re-use, or re-use|it"),
            ("reuse, or re-|use it", "reuse, or reuse|it"),
            (
                "a key, a value, a key-|value",
                "a key, a value, a key-value",
            ),
            (
                "a set, a data, datasets, data-|set",
                "a set, a data, datasets, dataset",
            ),
            ("state-of-|the-art", "state-of-the-art"),
            ("LLM-|based GPT-|4 self-|made", "LLM-based|GPT-4|self-made"),
            (
                "short or long: short-|and long-term",
                "short or long: short-|and long-term",
            ),
            ("so—|and a -|b and/|or", "so—and|a -|b and/or"),
            ("in-|compre-|hensible", "incomprehensible"),
        ] {
            assert_eq!(rejoined(printed), expected);
        }
    }

    #[test]
    fn a_document_that_never_breaks_a_word_keeps_every_hyphen() {
        let text = rejoined("aa-bb aa-|bb aa-|bb aa-|bb zigzag-|shaped");
        assert!(text.ends_with("zigzag-shaped"), "{text}");
    }
}
