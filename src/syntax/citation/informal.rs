//! Whether a line cites the source as a person might, in no particular form.
//!
//! The line is reduced to the words that a reader sees, so that backticks, emphasis, escapes,
//! entities and tags make no difference. What is left to ask is where a name of the source stands.

use super::names::SourceNames;
use crate::syntax::identity::Identity;
use crate::syntax::markdown::inline::{Definitions, Inline, inlines, plain_text};
use crate::syntax::permalink::{self, Permalink};
use crate::syntax::place::{LineRange, Place};
use crate::syntax::revision::is_abbreviated_commit_id;

/// An attribution stands at one end of its line, so no more than this of each end is read.
const READ_OF_EACH_END: usize = 2048;
const DASHES: [char; 6] = ['-', '–', '—', '―', '‒', '~'];

const LABELS: [&str; 15] = [
    "source",
    "sources",
    "src",
    "from",
    "see",
    "via",
    "cf",
    "ref",
    "reference",
    "cite",
    "citation",
    "file",
    "path",
    "evidence",
    "origin",
];
/// Words that may stand in an attribution beside what it names.
const FILLERS: [&str; 20] = [
    "", "at", "in", "of", "on", "the", "and", "line", "lines", "section", "page", "p", "pp",
    "cell", "commit", "revision", "rev", "quoted", "verbatim", "ibid",
];

#[derive(Clone, PartialEq, Debug)]
enum Word {
    /// A path, a `SRC` record, a permalink or the frozen revision.
    Source(Option<Place>),
    /// Names the source only where nothing else could be meant: `Makefile`, or the repository's URL.
    MaybeSource(Option<Place>),
    /// One hyphen, which may also open an item of a list.
    Hyphen,
    Dash,
    /// `Source:`
    Label,
    /// Any other word before a colon.
    MaybeLabel,
    Filler,
    Prose,
}

/// The words of one line.
pub struct LineOfWords {
    words: Vec<Word>,
    is_list_item: bool,
}

/// That a line cites the source, with the place that it seems to mean.
pub struct Mention(pub Option<Place>);

impl LineOfWords {
    pub fn read(line: &str, definitions: &Definitions, names: &dyn SourceNames) -> Self {
        let line = line.trim();
        let mut reader = WordReader {
            names,
            words: Vec::new(),
        };

        if line.len() <= 2 * READ_OF_EACH_END {
            reader.markdown(line, definitions);
        } else {
            reader.markdown(
                &line[..line.floor_char_boundary(READ_OF_EACH_END)],
                definitions,
            );
            reader.words.push(Word::Prose);
            reader.markdown(
                &line[line.floor_char_boundary(line.len() - READ_OF_EACH_END)..],
                definitions,
            );
        }
        Self {
            words: reader.words,
            is_list_item: opens_item(line),
        }
    }

    /// Whether it is only a dash or a label, so that the attribution goes on in the next line.
    pub fn only_leads_in(&self) -> bool {
        self.words.iter().any(Word::leads_in)
            && self
                .words
                .iter()
                .all(|word| word.leads_in() || *word == Word::Filler)
    }

    pub fn followed_by(mut self, next: Self) -> Self {
        self.words.extend(next.words);
        self
    }

    /// Whether it opens an item of a list, or a footnote.
    pub fn is_list_item(&self) -> bool {
        self.is_list_item || self.words.first() == Some(&Word::Hyphen)
    }

    /// A source after a dash or a label. In mid-line, nothing but the attribution may follow.
    pub fn after_dash_or_label(&self) -> Option<Mention> {
        if let Some(mention) = self.opening_with_dash_or_label() {
            return Some(mention);
        }

        let prose_end = self
            .words
            .iter()
            .rposition(|word| *word == Word::Prose)
            .map_or(0, |last| last + 1);
        let ending = &self.words[prose_end..];
        let lead_in = ending.iter().position(Word::leads_in)?;
        mention(&ending[lead_in..], true)
    }

    fn opening_with_dash_or_label(&self) -> Option<Mention> {
        match self.words.first()? {
            Word::Dash | Word::Label => {
                // Nothing else could be meant by a word that follows the dash or the label at once.
                let before_prose = self.words.split(|word| *word == Word::Prose).next()?;
                mention(before_prose, true).or_else(|| mention(&self.words, false))
            }
            _ => None,
        }
    }

    /// A source at its end.
    pub fn at_end(&self) -> Option<Mention> {
        mention(
            self.words.rsplit(|word| *word == Word::Prose).next()?,
            false,
        )
    }

    /// A source that stands alone on the line, or a line that opens as an attribution does.
    pub fn alone(&self) -> Option<Mention> {
        if self.words.contains(&Word::Prose) {
            self.opening_with_dash_or_label()
        } else {
            mention(&self.words, true)
        }
    }
}

/// Whether `line` starts with a bullet, a number or a footnote's label.
fn opens_item(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_number = |digits: &str| digits.parse::<u32>().is_ok();

    matches!(first, "*" | "+")
        || first.strip_suffix(['.', ')']).is_some_and(is_number)
        || (first.starts_with("[^") && first.ends_with("]:"))
}

fn mention(words: &[Word], counts_doubtful: bool) -> Option<Mention> {
    let mut places = words.iter().filter_map(|word| match word {
        Word::Source(place) => Some(place),
        Word::MaybeSource(place) if counts_doubtful => Some(place),
        _ => None,
    });

    let first = places.next()?.clone();
    Some(Mention(first.or_else(|| places.find_map(Clone::clone))))
}

impl Word {
    fn leads_in(&self) -> bool {
        matches!(
            self,
            Self::Hyphen | Self::Dash | Self::Label | Self::MaybeLabel
        )
    }
}

struct WordReader<'a> {
    names: &'a dyn SourceNames,
    words: Vec<Word>,
}

impl WordReader<'_> {
    fn markdown(&mut self, line: &str, definitions: &Definitions) {
        // A first word keeps the line from being read as a block, which would swallow its dash.
        for piece in inlines(&format!("\u{a0} {line}"), definitions) {
            match piece {
                Inline::Words(words) => self.prose(&words),
                Inline::Code(code) => self.code(&code),
                Inline::Link { url, text } => match self.link(&url) {
                    Some(word) => self.words.push(word),
                    None => self.code(&plain_text(&text)),
                },
            }
        }
    }

    /// A code span may be one path with spaces in it, or a whole attribution.
    fn code(&mut self, code: &str) {
        match self.source(code.trim(), true) {
            Some(word) => self.words.push(word),
            None => self.prose(code),
        }
    }

    fn prose(&mut self, words: &str) {
        for word in words.split_whitespace() {
            if let Some(source) = self.decorated_source(word) {
                self.words.push(source);
                continue;
            }

            // A dash, a label or an `@` needs no space round it.
            let spaced = word
                .replace('—', " — ")
                .replace("--", " -- ")
                .replace('@', " ")
                .replace('(', " (");
            for part in spaced.split_whitespace() {
                self.part_of_word(part);
            }
        }
    }

    fn part_of_word(&mut self, part: &str) {
        let bare = undecorated(part);
        let after_dash = bare.trim_start_matches(DASHES);
        match bare.len() - after_dash.len() {
            0 => {}
            1 => self.words.push(Word::Hyphen),
            _ => self.words.push(Word::Dash),
        }
        if after_dash.is_empty() {
            // A table's row or a heading is no attribution, whatever it names.
            self.words
                .extend(part.contains(['|', '#']).then_some(Word::Prose));
            return;
        }

        if let Some(source) = self.decorated_source(after_dash) {
            self.words.push(source);
        } else if let Some((label, rest)) = after_dash.split_once(':')
            && let Some(source) = self.decorated_source(rest)
        {
            self.words.extend([plain_word(label, true), source]);
        } else {
            let has_colon = part.trim_end_matches(['*', '_']).ends_with(':');
            self.words.push(plain_word(after_dash, has_colon));
        }
    }

    /// Underscores may be emphasis, or part of the path.
    fn decorated_source(&self, word: &str) -> Option<Word> {
        let bare = undecorated(word);
        let with_underscores = word.trim_matches(|c| c != '_' && is_decoration(c));
        let with_dot = word
            .trim_end_matches(is_decoration)
            .trim_start_matches(|c| c != '.' && is_decoration(c));

        self.source(bare, false).or_else(|| {
            let mut others = [with_underscores, with_dot]
                .into_iter()
                .filter(|other| *other != bare);
            others.find_map(|other| self.source(other, false))
        })
    }

    fn source(&self, word: &str, is_code: bool) -> Option<Word> {
        if word.is_empty() {
            return None;
        }
        if is_source_record(word) || self.names.is_revision(word) {
            return Some(Word::Source(None));
        }
        if word.contains('/')
            && let Some(link) = self.link(word)
        {
            return Some(link);
        }

        let place = Place::parse(word);
        let looks_like_path = is_code || place.is_partial() || place.path.contains(['/', '.']);
        if self.names.has_file(&place.path) {
            return Some(if looks_like_path {
                Word::Source(Some(place))
            } else {
                Word::MaybeSource(Some(place))
            });
        }

        // A path that the source lacks still cites it, if it is written as a path is.
        let is_clearly_path =
            place.is_partial() || (place.path.contains('/') && place.path.contains('.'));
        if is_clearly_path && !word.contains(' ') && self.names.resembles_path(&place.path) {
            return Some(Word::Source(Some(place)));
        }
        (word == "README" && self.names.has_file("README.md"))
            .then(|| Word::MaybeSource(Some(Place::whole("README.md"))))
    }

    fn link(&self, url: &str) -> Option<Word> {
        let identities = self.names.identities();
        if let Some(link) = Permalink::parse(url, &identities) {
            let is_file = !link.place.path.is_empty();
            if is_file || identities.contains(&&link.repository) {
                return Some(Word::Source(is_file.then_some(link.place)));
            }
        }

        let page = Identity::new(url.split('#').next().unwrap_or(url));
        let is_own =
            |identity: &&Identity| **identity == page || permalink::leads_into(url, identity);
        identities
            .iter()
            .any(is_own)
            .then_some(Word::MaybeSource(None))
    }
}

fn is_decoration(c: char) -> bool {
    !c.is_alphanumeric() && !DASHES.contains(&c) && c != '+'
}

fn undecorated(word: &str) -> &str {
    word.trim_matches(is_decoration)
}

fn is_source_record(word: &str) -> bool {
    word.strip_prefix("SRC-")
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn plain_word(word: &str, has_colon: bool) -> Word {
    let lower = undecorated(word).to_lowercase();
    let is_label = LABELS.contains(&lower.as_str());
    let is_number = LineRange::parse_list(word).is_some()
        || word.chars().all(|c| c.is_ascii_digit() || c == '.');

    if has_colon {
        if is_label {
            Word::Label
        } else {
            Word::MaybeLabel
        }
    } else if is_label
        || is_number
        || is_abbreviated_commit_id(word)
        || FILLERS.contains(&lower.as_str())
    {
        Word::Filler
    } else {
        Word::Prose
    }
}

/// `html` with its tags turned into what they mean to an attribution: a line break, a dash, a link's
/// address, or nothing.
pub fn without_tags(html: &str) -> String {
    let mut plain = String::new();
    let mut rest = html;
    while let Some((before, after)) = rest.split_once('<') {
        plain.push_str(before);
        let tag = after
            .find(['<', '>'])
            .filter(|end| after[*end..].starts_with('>'))
            .map(|end| &after[..end]);
        match tag.and_then(|tag| Some((tag, meaning_of_tag(tag)?))) {
            Some((tag, meaning)) => {
                plain.push_str(&meaning);
                rest = &after[tag.len() + 1..];
            }
            None => {
                plain.push('<');
                rest = after;
            }
        }
    }
    plain + rest
}

fn meaning_of_tag(tag: &str) -> Option<String> {
    let name = tag
        .trim_end_matches('/')
        .split_whitespace()
        .next()?
        .to_ascii_lowercase();
    if !name
        .trim_start_matches('/')
        .chars()
        .all(|c| c.is_ascii_alphanumeric())
    {
        return None;
    }

    let attribute = |key: &str| {
        let (_, value) = tag.split_once(key)?;
        value
            .trim_start_matches(['"', '\''])
            .split(['"', '\'', ' '])
            .next()
    };
    Some(match name.as_str() {
        "cite" | "footer" | "figcaption" => "\n— ".to_owned(),
        "blockquote" => attribute("cite=").map_or(String::new(), |url| format!("\n— {url}\n")),
        "a" => attribute("href=").map_or(String::new(), |url| format!(" {url} ")),
        "br" | "p" | "/p" | "div" | "/div" => "\n".to_owned(),
        _ => String::new(),
    })
}
