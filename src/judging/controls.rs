//! Makes a true passage false in one place, so that the lines which it cites refute it.
//!
//! A control that is still true would count against an honest reader. So a clause is only changed if
//! the cited lines bear on it, and never if it is about the analysis itself.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::browse::evidence::Claim;
use crate::check::passage::BlockKind;
use crate::diagnostic::text::Span;

static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| expression(r"[.;!?] | \| "));
/// What was examined, or might be. No line of a source refutes that.
static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    expression(
        r"(?ix-u) inspect | establish | \bprove | proof | guarant | claim | status | evidence | analys
        | conclu | observed | demonstrat | causal | wired | afford | scope | boundary | describ
        | e\.g | such\ as | \bmay\b | might | could | whether | \bif\b | source: | \bsee\b | SRC-",
    )
});
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    expression(
        r"(?i-u)\b(no|not|never|neither|nor|none|without|only|cannot|but|rather|unless)\b|n't",
    )
});
/// Regular verbs that are never nouns.
const VERBS: &str = "accumulate|add|append|ask|assemble|choose|clear|compare|compute|concatenate\
    |contain|convert|create|delete|discard|enter|erase|evaluate|generate|include|inherit|initialize\
    |insert|invoke|keep|normalize|overwrite|parse|persist|preserve|receive|reject|remove|replace\
    |restore|retain|retrieve|select|send|skip|truncate";
/// Those that are verbs only before an object.
const VERBS_OR_NOUNS: &str = "build|call|change|check|drop|edit|filter|format|hold|import|load|make\
    |mark|place|print|rank|read|record|reset|return|run|save|set|sort|store|take|update|use|write";
static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    let object = "the|an?|its|it|each|every|all|both";
    expression(&format!(
        " (?:({VERBS})s|({VERBS_OR_NOUNS})s (?:{object})) "
    ))
});
static PASSIVE: LazyLock<Regex> = LazyLock::new(|| {
    expression(r" (?:is|are)( )(?:[a-z]+ed|kept|read|written|sent|held|built)(?-u:\b)")
});
static ANOTHER_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    expression(&format!(
        r", then |(,| and) ({VERBS}|{VERBS_OR_NOUNS})s(?-u:\b)"
    ))
});
static DENIAL: LazyLock<Regex> =
    LazyLock::new(|| expression(&format!(" (does not ({VERBS}|{VERBS_OR_NOUNS})) ")));

fn expression(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid expression")
}

/// "One" is as often a pronoun, and a larger number would need a plural.
const NUMBERS: [&str; 11] = [
    "zero", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];
/// A number after one of these says where, and not how many.
const PLACES: [&str; 7] = [
    "line", "lines", "cell", "page", "section", "table", "figure",
];
/// Each with its opposite.
const OPPOSITES: [(&str, &str); 8] = [
    (" is not ", " is "),
    (" are not ", " are "),
    (" do not ", " "),
    (" cannot ", " can "),
    (" never ", " always "),
    (" always ", " never "),
    (" without a ", " with a "),
    (" without an ", " with an "),
];

/// Some words of a clause, and what makes it false in their place.
type Falsification = (Span, String);

/// A name of code is only swapped for one that is spelt and used alike.
#[derive(Clone, Copy, PartialEq)]
enum NameRole {
    Constant,
    Type,
    Function,
    Variable,
}

impl NameRole {
    /// `None` for a word of prose.
    fn of(word: &str) -> Option<Self> {
        if word.len() < 5 || !is_code(word) {
            None
        } else if !word.contains(char::is_lowercase) {
            Some(Self::Constant)
        } else if word.starts_with(char::is_uppercase) {
            Some(Self::Type)
        } else if word.ends_with('(') {
            Some(Self::Function)
        } else {
            Some(Self::Variable)
        }
    }
}

fn is_code(word: &str) -> bool {
    let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
    word.contains('_') || (has_inner_capital && word.contains(char::is_lowercase))
}

/// What the cited lines of one passage hold.
#[derive(Default)]
struct CitedWords<'a> {
    files: HashSet<&'a str>,
    words: HashSet<&'a str>,
    stems: HashSet<String>,
}

impl<'a> CitedWords<'a> {
    fn of(claim: &'a Claim) -> Self {
        let mut cited = Self::default();
        let files = claim
            .exhibits
            .iter()
            .filter_map(|it| it.proof.cited.as_ref());
        cited.files.extend(files.map(|it| it.place.path.as_str()));

        for word in cited_words(claim) {
            cited.words.insert(word.trim_end_matches('('));
            cited.stems.extend(stems(word));
        }
        cited
    }

    /// Whether the clause cites them itself, or has some of their words.
    fn bear_on(&self, clause: &str) -> bool {
        let shared: HashSet<String> = stems(clause).filter(|it| self.stems.contains(it)).collect();
        let cites = self.files.iter().any(|file| clause.contains(file));
        shared.len() >= 2 || (cites && !self.words.is_empty())
    }
}

pub struct Forger<'a> {
    /// The names that the author uses and that some cited line has. Any other would stand out.
    names: BTreeMap<&'a str, NameRole>,
    /// How many passages have each text.
    real: HashMap<&'a str, usize>,
}

impl<'a> Forger<'a> {
    pub fn new(claims: &'a [Claim]) -> Self {
        let mut real: HashMap<&str, usize> = HashMap::new();
        for claim in claims {
            *real.entry(&claim.passage.block.text).or_default() += 1;
        }
        let used = real
            .keys()
            .flat_map(|text| words(text).map(|word| &text[word]));
        let used: HashSet<&str> = used.filter(|word| is_code(word)).collect();

        let mut names = BTreeMap::new();
        for word in claims.iter().flat_map(cited_words) {
            let name = word.trim_end_matches('(');
            if let Some(role) = NameRole::of(word).filter(|_| used.contains(name))
                && names.get(name) != Some(&NameRole::Function)
            {
                names.insert(name, role);
            }
        }
        Self { names, real }
    }

    /// The text of `claim` with one change, which `lot` draws. A flag might name what is changed, a
    /// heading is shown above other passages, and a twin would show the original.
    pub fn falsify(&self, claim: &Claim, lot: impl Fn(&str) -> u64) -> Option<String> {
        let block = &claim.passage.block;
        let has_twin = self.real.get(block.text.as_str()) > Some(&1);
        if block.kind != BlockKind::Prose || !claim.flags.is_empty() || has_twin {
            return None;
        }

        let cited = CitedWords::of(claim);
        let mut changes = Vec::new();
        for span in clauses(&block.text) {
            let clause = &block.text[span.clone()];
            if HEDGE.is_match(clause) {
                continue;
            }

            let mut own = numbers(clause, &cited);
            if cited.bear_on(clause) {
                own.extend(negations(clause));
                own.extend(self.swaps(clause, &block.text, &cited, &lot));
            }
            let in_text = |at: Span| span.start + at.start..span.start + at.end;
            changes.extend(own.into_iter().map(|(at, words)| (in_text(at), words)));
        }

        let id = &claim.passage.id;
        changes.sort_by_cached_key(|(at, words)| lot(&format!("{id}{}{words}", at.start)));
        let mut texts = changes
            .into_iter()
            .map(|(at, words)| [&block.text[..at.start], &words, &block.text[at.end..]].concat());
        texts.find(|text| !self.real.contains_key(text.as_str()))
    }

    /// Each name of the cited lines, swapped for one that neither they nor the passage have. What is
    /// denied of one name is likely to be false of another too, so such a clause is left alone.
    fn swaps(
        &self,
        clause: &str,
        passage: &str,
        cited: &CitedWords<'_>,
        lot: impl Fn(&str) -> u64,
    ) -> Vec<Falsification> {
        let mut swaps = Vec::new();
        if NEGATION.is_match(clause) {
            return swaps;
        }

        for word in words(clause) {
            let name = &clause[word.clone()];
            let Some(role) = self.names.get(name).filter(|_| cited.words.contains(name)) else {
                continue;
            };

            let alike = self.names.iter().filter(|(_, other)| *other == role);
            let others = alike.map(|(other, _)| *other);
            let foreign = others.filter(|it| !cited.words.contains(it) && !passage.contains(it));
            // A name that has nothing in common with it would make nonsense, and not an error.
            let is_akin =
                |other: &&str| stems(other).any(|stem| stems(name).any(|own| own == stem));
            let other = foreign
                .filter(is_akin)
                .min_by_key(|other| lot(&format!("{name}{other}")));
            swaps.extend(other.map(|other| (word, other.to_owned())));
        }
        swaps
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The words of a passage. A path, a version or a range is one word, and so stays whole.
fn words(text: &str) -> impl Iterator<Item = Span> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(is_in_word)?..];
        let start = text.len() - rest.len();

        rest = rest.trim_start_matches(is_in_word);
        while let Some(more) = rest.strip_prefix(['-', '.', '/', ':', '#', '=', ',', '\''])
            && more.starts_with(is_in_word)
        {
            rest = more.trim_start_matches(is_in_word);
        }
        Some(start..text.len() - rest.len())
    })
}

/// The words of the cited lines, without their context, each with the bracket that makes it a function.
fn cited_words(claim: &Claim) -> impl Iterator<Item = &str> {
    let lines = claim.exhibits.iter().flat_map(|it| &it.excerpt.lines);
    let cited = lines.filter(|line| !line.is_context);
    let pieces = cited.flat_map(|line| line.text().split_inclusive(|c| !is_in_word(c)));
    let words = pieces.filter(|piece| piece.starts_with(is_in_word));
    words.map(|word| word.trim_end_matches(|c| c != '(' && !is_in_word(c)))
}

/// The words of `text`, where `maxSteps`, `max_steps` and `MAX_STEPS` each count as two.
fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let part = &text[text.find(|c: char| c.is_lowercase() || c.is_uppercase())?..];
        let after_capital = part.strip_prefix(char::is_uppercase).unwrap_or(part);
        text = if after_capital.starts_with(char::is_lowercase) {
            after_capital.trim_start_matches(char::is_lowercase)
        } else {
            after_capital.trim_start_matches(char::is_uppercase)
        };
        Some(&part[..part.len() - text.len()])
    })
}

/// The start of each longer word, and of each part of a name.
fn stems(text: &str) -> impl Iterator<Item = String> {
    const COMMON: [&str; 10] = [
        "self", "this", "that", "with", "from", "into", "each", "then", "when", "have",
    ];
    let long = parts(text)
        .filter(|part| part.len() > 3)
        .map(str::to_lowercase);
    let telling = long.filter(|part| !COMMON.contains(&part.as_str()));
    telling.map(|part| part.trim_end_matches('s').chars().take(5).collect())
}

fn clauses(text: &str) -> impl Iterator<Item = Span> {
    let ends = CLAUSE_END.find_iter(text).map(|end| end.end());
    let mut start = 0;
    ends.chain([text.len()])
        .map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Each number that the cited lines have too, changed to one that they do not.
fn numbers(clause: &str, cited: &CitedWords<'_>) -> Vec<Falsification> {
    let spelt = |number: usize| NUMBERS.get(number).copied();
    let is_cited = |number: usize| {
        let is_spelt_out = spelt(number).is_some_and(|name| cited.words.contains(name));
        is_spelt_out || cited.words.contains(number.to_string().as_str())
    };

    let mut changes = Vec::new();
    let mut previous = "";
    for span in words(clause) {
        let word = &clause[span.clone()];
        let before = std::mem::replace(&mut previous, word);
        let written = match word.split_once('-') {
            Some((count, unit)) if unit.chars().all(char::is_lowercase) => count,
            _ => word,
        };

        let in_letters = NUMBERS.iter().position(|name| *name == written);
        let in_digits = written.parse::<u32>().ok().map(|it| it as usize);
        let Some(number) = in_letters
            .or(in_digits)
            .filter(|it| *it != 1 && is_cited(*it))
        else {
            continue;
        };
        if PLACES
            .iter()
            .any(|place| place.eq_ignore_ascii_case(before))
        {
            continue;
        }

        // A round number stays round.
        let step = [1000, 100, 10, 1]
            .into_iter()
            .find(|it| number >= *it && number % it == 0);
        for other in [2, 3].map(|steps| number + steps * step.unwrap_or(1)) {
            let words = match in_letters {
                Some(_) => spelt(other).map(str::to_owned),
                None => Some(other.to_string()),
            };
            let at = span.start..span.start + written.len();
            changes.extend(words.filter(|_| !is_cited(other)).map(|it| (at, it)));
        }
    }
    changes
}

/// Each way to say the opposite. A second negation would be hard to read, and might undo the first.
fn negations(clause: &str) -> Vec<Falsification> {
    let mut changes = Vec::new();
    for (said, opposite) in OPPOSITES {
        let found = clause.find(said);
        changes.extend(found.map(|at| (at..at + said.len(), opposite.to_owned())));
    }

    if let Some(gap) = PASSIVE.captures(clause).and_then(|found| found.get(1)) {
        changes.push((gap.range(), " not ".to_owned()));
    }
    if let Some(found) = DENIAL.captures(clause)
        && let Some(denial) = found.get(1)
    {
        changes.push((denial.range(), format!("{}s", &found[2])));
    }

    // A list of actions would not bear a negation, nor would a relative clause.
    if let Some(verb) = ACTION
        .captures(clause)
        .and_then(|it| it.get(1).or(it.get(2)))
        && !ANOTHER_ACTION.is_match(&clause[verb.end()..])
        && let before = &clause[..verb.start()]
        && ![", ", " and ", " or ", " then ", " that ", " also "]
            .iter()
            .any(|it| before.ends_with(it))
    {
        let denial = format!("does not {}", verb.as_str());
        changes.push((verb.start()..verb.end() + 1, denial));
    }

    changes.retain(|(at, _)| {
        !NEGATION.is_match(&clause[..at.start]) && !NEGATION.is_match(&clause[at.end..])
    });
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(clause: &str, changes: Vec<Falsification>) -> Vec<String> {
        let apply =
            |(at, words): Falsification| [&clause[..at.start], &words, &clause[at.end..]].concat();
        changes.into_iter().map(apply).collect()
    }

    #[test]
    fn a_negation_is_added_or_removed_only_where_it_reads_well() {
        for (clause, expected) in [
            ("It is not cached.", &["It is cached."][..]),
            ("Notes are cached.", &["Notes are not cached."]),
            ("It appends notes.", &["It does not append notes."]),
            ("It reads the file.", &["It does not read the file."]),
            ("A reset does not clear it.", &["A reset clears it."]),
            ("Model calls go out.", &[]),
            ("It asks, sorts the notes, and stops.", &[]),
            ("It appends notes, then stops.", &[]),
            ("No step appends notes.", &[]),
            ("It is not read, nor written.", &[]),
        ] {
            assert_eq!(applied(clause, negations(clause)), expected, "{clause}");
        }
    }

    #[test]
    fn a_path_is_one_word_and_a_name_has_parts() {
        let text = "See src/a.py:3-5, (größer) isn't -x.";
        let found = Vec::from_iter(words(text).map(|word| &text[word]));
        assert_eq!(found, ["See", "src/a.py:3-5", "größer", "isn't", "x"]);

        let found = Vec::from_iter(parts("maxSteps2 MAX_Über 步 a"));
        assert_eq!(found, ["max", "Steps", "MAX", "Über", "a"]);
    }

    #[test]
    fn only_a_cited_amount_is_changed_and_never_to_a_cited_one() {
        let cited = CitedWords {
            words: HashSet::from(["3", "5", "200", "500"]),
            ..CitedWords::default()
        };

        for (clause, expected) in [
            ("It keeps three.", &["It keeps six."][..]),
            ("A 200-token limit.", &["A 400-token limit."]),
            ("It keeps 7.", &[]),
            ("In line 3 of OBJ-3, a.py:3, 3-5 and v3.5.", &[]),
        ] {
            assert_eq!(
                applied(clause, numbers(clause, &cited)),
                expected,
                "{clause}"
            );
        }
    }
}
