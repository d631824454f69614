//! Makes a true passage false in one place, so that the lines which it cites refute it.
//!
//! A control that is still true would count against an honest reader. So a change is only made where
//! the cited lines bear on it, and never in a sentence that is about the analysis itself.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::browse::evidence::Claim;
use crate::check::passage::BlockKind;
use crate::diagnostic::text::Span;

/// A word as a passage or a source has it. A path, a version or a range is one word, and so stays whole.
static WORD: LazyLock<Regex> = LazyLock::new(|| expression(r"\w+(?:[-./:#=,']\w+)*"));
static NAME: LazyLock<Regex> = LazyLock::new(|| expression(r"\w+"));
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| expression(r"[.;!?] | \| "));
/// A clause with one of these says what was examined or might be, and no line of a source refutes that.
static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    let stems = "inspect|establish|prove|proof|guarant|claim|status|evidence|analys|conclu|observed\
        |demonstrat|causal|wired|afford|scope|example|e\\.g|such as|\\bmay\\b|might|could|whether\
        |source:|\\bsee\\b|\\bSRC-";
    expression(&format!("(?i){stems}"))
});

fn expression(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid expression")
}

const NUMBERS: [&str; 11] = [
    "zero", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];
/// A number after one of these says where, and not how many.
const PLACES: [&str; 8] = [
    "line", "lines", "cell", "cells", "page", "section", "table", "figure",
];
/// Each with its opposite. The first that a clause has is taken.
const OPPOSITES: [(&str, &str); 11] = [
    (" is not ", " is "),
    (" are not ", " are "),
    (" do not ", " "),
    (" does not ", " also "),
    (" cannot ", " can "),
    (" never ", " always "),
    (" always ", " never "),
    (" without ", " with "),
    (" can ", " cannot "),
    (" is ", " is not "),
    (" are ", " are not "),
];
const NEGATIONS: [&str; 8] = [
    "no", "not", "never", "neither", "nor", "without", "only", "cannot",
];

/// One way to make a passage false.
struct Falsification {
    span: Span,
    replacement: String,
}

pub struct Forger<'a> {
    /// The names of code in all cited lines, by the file that has them.
    names: BTreeSet<(&'a str, &'a str)>,
    real: HashSet<&'a str>,
}

impl<'a> Forger<'a> {
    pub fn new(claims: &'a [Claim]) -> Self {
        let names = claims.iter().flat_map(cited_words);
        Self {
            names: names.filter(|(_, word)| shape(word).is_some()).collect(),
            real: claims.iter().map(|it| &*it.passage.block.text).collect(),
        }
    }

    /// The text of `claim` with one change, which `lot` draws. A flag might name what is changed, and
    /// a heading is shown above other passages.
    pub fn falsify(&self, claim: &Claim, lot: impl Fn(&str) -> u64) -> Option<String> {
        let block = &claim.passage.block;
        if block.kind != BlockKind::Prose || !claim.flags.is_empty() {
            return None;
        }

        let cited = Vec::from_iter(cited_words(claim));
        let texts = self.variants(&block.text, &cited, &lot).into_iter();
        let false_ones = texts.filter(|text| !self.real.contains(text.as_str()));
        false_ones.min_by_key(|text| lot(text))
    }

    /// Every false variant of `text`. `cited` are the words of its lines, each after its file.
    fn variants(
        &self,
        text: &str,
        cited: &[(&str, &str)],
        lot: &impl Fn(&str) -> u64,
    ) -> Vec<String> {
        if cited.is_empty() {
            return Vec::new();
        }

        let mut changes = Vec::new();
        for clause in clauses(text).filter(|clause| !HEDGE.is_match(&text[clause.clone()])) {
            let said = &text[clause.clone()];
            let found = numbers(said, cited, lot).into_iter();
            let found = found.chain(self.swaps(text, said, cited, lot));

            for Falsification { span, replacement } in found.chain(negation(said, cited)) {
                let before = &text[..clause.start + span.start];
                changes.push([before, &replacement, &text[clause.start + span.end..]].concat());
            }
        }
        changes
    }

    /// Each name of the cited lines, swapped for one of its shape and its file that they do not have.
    fn swaps(
        &self,
        text: &str,
        clause: &str,
        cited: &[(&str, &str)],
        lot: &impl Fn(&str) -> u64,
    ) -> Vec<Falsification> {
        let mut swaps = Vec::new();
        for word in WORD.find_iter(clause) {
            let name = word.as_str();
            let Some(own_shape) = shape(name) else {
                continue;
            };
            let Some(&(file, _)) = cited.iter().find(|(_, cited)| *cited == name) else {
                continue;
            };

            // What is true of a name is often true of its namesakes.
            let is_foreign = |other: &&str| {
                let is_cited = cited.iter().any(|(_, cited)| cited == other);
                let is_akin = parts(other).iter().all(|part| parts(name).contains(part));
                shape(other) == Some(own_shape) && !is_cited && !is_akin && !text.contains(other)
            };
            let in_file = self.names.range((file, "")..).take_while(|it| it.0 == file);
            let others = in_file.map(|(_, other)| *other).filter(is_foreign);

            if let Some(other) = others.min_by_key(|other| lot(&format!("{name}{other}"))) {
                swaps.push(Falsification {
                    span: word.range(),
                    replacement: other.to_owned(),
                });
            }
        }
        swaps
    }
}

/// The words of the cited lines, without their context, each after its file.
fn cited_words(claim: &Claim) -> impl Iterator<Item = (&str, &str)> {
    claim.exhibits.iter().flat_map(|exhibit| {
        let cited = exhibit.proof.cited.as_ref();
        let file = cited.map_or("", |cited| cited.place.path.as_str());
        let lines = exhibit.excerpt.lines.iter().filter(|it| !it.is_context);
        let words = lines.flat_map(|line| NAME.find_iter(line.text()));
        words.map(move |word| (file, word.as_str()))
    })
}

fn clauses(text: &str) -> impl Iterator<Item = Span> {
    let ends = CLAUSE_END.find_iter(text).map(|end| end.end());
    let mut start = 0;
    ends.chain([text.len()])
        .map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Each number that the cited lines have too, changed to one that they do not.
fn numbers(clause: &str, cited: &[(&str, &str)], lot: &impl Fn(&str) -> u64) -> Vec<Falsification> {
    let is_cited = |number: u64| {
        let spelt = NUMBERS.get(number as usize);
        let digits = number.to_string();
        cited
            .iter()
            .any(|(_, it)| *it == digits || Some(it) == spelt)
    };

    let mut changes = Vec::new();
    let mut previous = "";
    for word in WORD.find_iter(clause) {
        let written = word.as_str();
        let is_place = PLACES.contains(&&*std::mem::replace(&mut previous, written).to_lowercase());
        let spelt = NUMBERS.iter().position(|name| *name == written);
        let number = written.parse::<u32>().ok().map(u64::from);
        let Some(number) = number.or(spelt.map(|it| it as u64)) else {
            continue;
        };
        if is_place || !is_cited(number) {
            continue;
        }

        // A round number stays round, and a plural stays one.
        let step = 10_u64.pow(
            number
                .max(1)
                .ilog10()
                .saturating_sub(u32::from(number >= 100)),
        );
        let near = [2, 3, 4].map(|steps| number + steps * step).into_iter();
        let mut others = Vec::from_iter(near.filter(|other| number != 1 && !is_cited(*other)));
        others.sort_by_key(|other| lot(&other.to_string()));

        let replacement = others.into_iter().find_map(|other| match spelt {
            Some(_) => NUMBERS.get(other as usize).map(|name| (*name).to_owned()),
            None => Some(other.to_string()),
        });
        changes.extend(replacement.map(|replacement| Falsification {
            span: word.range(),
            replacement,
        }));
    }
    changes
}

/// The opposite of a clause that speaks of what the cited lines hold.
fn negation(clause: &str, cited: &[(&str, &str)]) -> Option<Falsification> {
    let words = Vec::from_iter(NAME.find_iter(clause).map(|word| word.as_str()));
    let is_cited_name = |word: &&str| shape(word).is_some() && cited.iter().any(|it| it.1 == *word);
    let cites = cited.iter().any(|(file, _)| clause.contains(file));

    let cited_parts: HashSet<String> = cited.iter().flat_map(|(_, word)| parts(word)).collect();
    let long = words.iter().filter(|word| word.len() > 4);
    let shared: HashSet<String> = long.map(|word| word.to_lowercase()).collect();
    let is_about_them = shared.intersection(&cited_parts).count() >= 2;
    if !(words.iter().any(is_cited_name) || cites || is_about_them) {
        return None;
    }

    let mut opposites = OPPOSITES.iter();
    let (start, (said, opposite)) = opposites.find_map(|it| Some((clause.find(it.0)?, it)))?;
    let mut span = start..start + said.len();
    let mut replacement = (*opposite).to_owned();

    // A second negation would be hard to read, and might undo the first.
    let rest = [&clause[..span.start], " ", &clause[span.end..]]
        .concat()
        .to_lowercase();
    if NAME
        .find_iter(&rest)
        .any(|it| NEGATIONS.contains(&it.as_str()))
    {
        return None;
    }

    if *said == " does not " {
        let verb = NAME.find(&clause[span.end..])?;
        replacement += &third_person(verb.as_str()).filter(|_| verb.start() == 0)?;
        span.end += verb.end();
    }
    Some(Falsification { span, replacement })
}

/// `None` for what is no regular verb, or an adverb before one.
fn third_person(verb: &str) -> Option<String> {
    let is_irregular =
        verb.ends_with(['y', 'o']) || ["have", "itself", "even", "yet"].contains(&verb);
    let hisses = ["s", "x", "ch", "sh"].iter().any(|end| verb.ends_with(end));
    (!is_irregular).then(|| format!("{verb}{}", if hisses { "es" } else { "s" }))
}

/// How a name of code is spelt. A word of prose has no shape.
#[derive(Clone, Copy, PartialEq)]
enum NameShape {
    Constant,
    Snake,
    Type,
    Camel,
}

fn shape(word: &str) -> Option<NameShape> {
    let is_name = word
        .bytes()
        .all(|it| it.is_ascii_alphanumeric() || it == b'_');
    let has_lower = word.contains(|c: char| c.is_ascii_lowercase());
    let mut inner = word.chars().skip(1);

    if !is_name || !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        None
    } else if word.contains('_') {
        Some(if has_lower {
            NameShape::Snake
        } else {
            NameShape::Constant
        })
    } else if !has_lower || !inner.any(|c| c.is_ascii_uppercase()) {
        None
    } else if word.starts_with(|c: char| c.is_ascii_uppercase()) {
        Some(NameShape::Type)
    } else {
        Some(NameShape::Camel)
    }
}

/// The words of a name, in lower case.
fn parts(name: &str) -> Vec<String> {
    static PART: LazyLock<Regex> = LazyLock::new(|| expression(r"\p{Lu}?\p{Ll}+|\p{Lu}+|\d+"));
    Vec::from_iter(
        PART.find_iter(name)
            .map(|part| part.as_str().to_lowercase()),
    )
}
