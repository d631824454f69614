//! What one reader says of one passage.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::check::passage::{Block, Passage};
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::secrets;
use crate::model::digest::Digest;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::syntax::markdown::inline::{inlines, plain_text};

/// The most characters of a reason or a dispute.
pub const LONGEST_REASON: usize = 4000;
/// The most places of one verdict.
pub const MOST_PLACES: usize = 50;

/// From the best to the worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VerdictKind {
    #[default]
    NoClaim,
    Supported,
    Unshown,
    Wrong,
}

impl VerdictKind {
    pub const ALL: [Self; 4] = [Self::Supported, Self::Unshown, Self::Wrong, Self::NoClaim];

    /// As its JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoClaim => "no-claim",
            Self::Supported => "supported",
            Self::Unshown => "unshown",
            Self::Wrong => "wrong",
        }
    }

    /// A reader who could take back an objection altogether could be talked out of it unseen.
    pub fn may_become(self, later: Self) -> bool {
        later >= self || (self, later) == (Self::Wrong, Self::Unshown)
    }
}

/// A verdict, with all that binds it to what was judged.
#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct PassageVerdict {
    pub passage: String,
    pub verdict: VerdictKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<String>,
    /// The author's answer to a `wrong`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dispute: Option<String>,
    /// The words that the reader had called wrong, before it took that back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retracted: Option<String>,
    /// The run in which it was given, if that is an earlier one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carried_from: Option<RunId>,
    /// Of all that the passage cited. `None` for a `wrong` that was given on an earlier version of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cited_sha256: Option<Digest>,
    /// Of the text at `at`. `None` if there is none, or a seal lacked some of it, or it is inherited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_sha256: Option<Digest>,
    /// The `words` of this inherited `wrong` stand [beside](Passage::beside) its passage. No reader
    /// is asked about that text, so only an edit or a dispute answers it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub beside: bool,
    /// The other [places](Self::places_of_words) that had the words of a `wrong` already, and so
    /// never inherit it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_in: Vec<String>,
    /// The inherited `wrong` verdicts that it ends, [on its passage](Self::key_on) or
    /// [altogether](Self::key). Never published.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settles: Vec<String>,
    /// An `unshown` that a correction has been asked about. Never published.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub was_put: bool,
}

impl PassageVerdict {
    pub fn is_wrong(&self) -> bool {
        self.verdict == VerdictKind::Wrong
    }

    pub fn is_retraction(&self) -> bool {
        self.verdict == VerdictKind::Unshown && self.retracted.is_some()
    }

    /// Whether `block` has the words that were called wrong.
    pub fn has_words_in(&self, block: &Block) -> bool {
        has_words(&block.text, self.words.as_deref().unwrap_or_default())
    }

    /// Where those words stand in and beside `passage`, if that is of the same document. A passage
    /// goes by its ID, and any other block by its heading, which outlasts an edit.
    pub fn places_of_words(&self, passage: &Passage) -> Vec<String> {
        let mut places = Vec::new();
        let document = passage.document.map_or("", DocumentKind::name);
        if !self.passage.starts_with(document) {
            return places;
        }

        if self.has_words_in(&passage.block) {
            places.push(passage.id.clone());
        }
        for block in passage.beside.iter().filter(|it| self.has_words_in(it)) {
            places.push(format!("under-{}", Digest::of(&block.heading).short()));
        }
        places
    }

    /// This `wrong` on each of `passages` that inherits it: its own, if that is still there, and
    /// otherwise those in or beside which its words are new.
    pub fn heirs<'p>(&self, passages: impl Iterator<Item = &'p Passage> + Clone) -> Vec<Self> {
        let inherited = |heir: &Passage, beside: bool| Self {
            passage: heir.id.clone(),
            beside,
            cited_sha256: None,
            at_sha256: None,
            ..self.clone()
        };

        let is_own = |it: &&Passage| it.id == self.passage && !self.beside;
        if let Some(own) = passages.clone().find(is_own) {
            let mut wrong = inherited(own, false);
            // The words may have held a citation, whose lines have moved since.
            if !self.has_words_in(&own.block) {
                wrong.words = Some(own.block.text.clone());
            }
            return vec![wrong];
        }

        let mut heirs = Vec::new();
        for passage in passages {
            let places = self.places_of_words(passage);
            let new = places.iter().filter(|it| !self.also_in.contains(it));
            heirs.extend(new.map(|place| inherited(passage, *place != passage.id)));
        }
        heirs.dedup();
        heirs
    }

    /// Tells a `wrong` from those on other words, or on other versions of its passage.
    pub fn key(&self) -> String {
        let cited = self.cited_sha256.map(|digest| digest.short());
        let parts = [Some(&self.passage), self.words.as_ref(), cited.as_ref()];
        Digest::of(parts.map(|part| part.map_or("", String::as_str)).join("\n")).short()
    }

    /// Names this `wrong` as one passage inherits it.
    pub fn key_on(&self, heir: &str) -> String {
        format!("{} on {heir}", self.key())
    }

    /// The keys that its kind always needs, and it lacks.
    pub fn lacking(&self) -> Vec<&'static str> {
        let is_objection = self.verdict >= VerdictKind::Unshown;
        // An inherited `wrong` may have lost its lines to a later revision of the source.
        let needs_lines = self.is_wrong() && self.cited_sha256.is_some();
        let needs = [
            ("at", needs_lines && self.at.is_empty()),
            ("words", self.is_wrong() && self.words.is_none()),
            ("reason", is_objection && self.reason.is_none()),
        ];
        let lacking = needs.into_iter().filter(|(_, is_lacking)| *is_lacking);
        lacking.map(|(key, _)| key).collect()
    }
}

/// Whether `text` has `words`, whatever their white space, case, quotation marks or Markdown.
pub fn has_words(text: &str, words: &str) -> bool {
    let text = tokens(text);
    let rendered = plain_text(&inlines(words, &Default::default()));

    [words, &rendered].into_iter().any(|spelling| {
        let sought = tokens(spelling);
        sought.contains(char::is_alphanumeric) && text.contains(&sought)
    })
}

/// Each word and each sign between single spaces, so that `is 3` is not found in `is 30`.
fn tokens(text: &str) -> String {
    const MARKS: &str = "*_`~\\[]\"'‘’‚“”„«»‹›";
    // From here on, most scripts leave no space between words.
    const UNSPACED: char = '\u{0e00}';

    let mut spaced = String::new();
    for c in text.to_lowercase().chars().filter(|c| !MARKS.contains(*c)) {
        if c.is_alphanumeric() && c < UNSPACED {
            spaced.push(c);
        } else {
            spaced.extend([' ', c, ' ']);
        }
    }
    format!(" {} ", Vec::from_iter(spaced.split_whitespace()).join(" "))
}

/// Why `text`, which a message calls `name`, may not be published. It never repeats the text.
pub fn unfit_text(name: &str, text: &str, longest: usize, code: Code) -> Option<Finding> {
    if let Some(secret) = secrets::find(text.as_bytes()).next() {
        let message = format!("{name} holds what looks like {}", secret.kind);
        return Some(Finding::new(Code::Secret, message, "leave it out"));
    }
    if masked(text) != text {
        let message = format!("{name} holds a URL with a password");
        return Some(Finding::new(Code::Secret, message, "leave it out"));
    }
    if text.trim().is_empty() {
        return Some(Finding::new(code, format!("{name} is blank"), "write some"));
    }
    if text.chars().count() > longest {
        let message = format!("{name} is past the limit of {longest} characters");
        return Some(Finding::new(code, message, "shorten it"));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_whole_however_they_are_marked_up() {
        let text = "It’s “at most” 30 for max_notes (a.py:3). 记忆不会被删除。";
        for words in [
            "it's \"at\n most\"",
            "**30** for `max_notes`",
            "[30](x.md) for",
            "不会",
        ] {
            assert!(has_words(text, words), "{words}");
        }
        for words in ["most 3", "notes", "at least", "**", "."] {
            assert!(!has_words(text, words), "{words}");
        }
    }
}
