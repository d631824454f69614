//! The ID of a run, `AAS-<date>-<slug>-<nn>`, and the slug in it.

use std::fmt;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A well-formed run ID, which is safe to use as a folder's name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RunId(String);

impl RunId {
    /// The most runs that one slug can have on one day.
    pub const LAST_NUMBER: u8 = 99;

    pub fn new(date: Date, slug: &str, number: u8) -> Option<Self> {
        Self::parse(&format!("AAS-{date}-{slug}-{number:02}"))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let rest = text.strip_prefix("AAS-")?;
        let (date, rest) = rest.split_at_checked("YYYY-MM-DD".len())?;
        let (slug, number) = rest.strip_prefix('-')?.rsplit_once('-')?;

        let is_number = number.len() == 2 && number.bytes().all(|byte| byte.is_ascii_digit());
        let is_valid = parse_date(date).is_some() && is_slug(slug) && is_number;
        is_valid.then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn date(&self) -> &str {
        &self.0[4..14]
    }

    pub fn slug(&self) -> &str {
        &self.0[15..self.0.len() - 3]
    }

    /// The slug as somebody chose it, without the random part that makes an ID unique.
    pub fn plain_slug(&self) -> &str {
        without_random_part(self.slug())
    }

    pub fn number(&self) -> u8 {
        self.0[self.0.len() - 2..].parse().unwrap_or(0)
    }

    /// Whether this run was surely opened before `other`. Each slug has its own numbers.
    pub fn is_before(&self, other: &Self) -> bool {
        let is_same_series = self.date() == other.date() && self.slug() == other.slug();
        self.date() < other.date() || (is_same_series && self.number() < other.number())
    }

    /// Orders runs from the oldest, even where their slugs differ.
    pub fn age(&self) -> (&str, u8, &str) {
        (self.date(), self.number(), self.slug())
    }
}

impl TryFrom<String> for RunId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a run ID")
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Reads a real day written as `YYYY-MM-DD`, and no other ISO 8601 form.
pub fn parse_date(text: &str) -> Option<Date> {
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] => text.parse().ok(),
        _ => None,
    }
}

/// Whether `text` is lower-case letters and digits, joined by single hyphens.
pub fn is_slug(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    text.split('-')
        .all(|word| !word.is_empty() && word.bytes().all(is_allowed))
}

/// The letters and digits of `name` in ASCII, or `None` if it has none.
pub fn slug_of(name: &str) -> Option<String> {
    let mut ascii = String::new();
    for character in name.nfc() {
        if character.is_alphanumeric() {
            // A soft sign becomes an apostrophe, which must not split its word.
            let letters = deunicode::deunicode_char(character).unwrap_or(" ");
            ascii.push_str(&letters.replace(['\'', '"'], ""));
        } else if !is_combining_mark(character) {
            ascii.push(' ');
        }
    }

    let words: Vec<&str> = ascii
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    (!words.is_empty()).then(|| words.join("-").to_ascii_lowercase())
}

/// `slug` with a last word of `x` and seven hex digits of `random`, in place of any that it has.
pub fn with_random_part(slug: &str, random: u64) -> String {
    format!("{}-x{:07x}", without_random_part(slug), random & 0xfff_ffff)
}

fn without_random_part(slug: &str) -> &str {
    let is_random =
        |digits: &str| digits.len() == 7 && digits.bytes().all(|b| b.is_ascii_hexdigit());

    match slug.rsplit_once("-x") {
        Some((plain, digits)) if is_random(digits) => plain,
        _ => slug,
    }
}

/// Whether `rest`, which follows an ID, makes that the start of a longer one. A slug may end in a
/// number.
pub fn continues_a_name(rest: &str) -> bool {
    let rest = rest.strip_prefix('-').unwrap_or(rest);
    rest.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_has_a_date_a_slug_and_a_number() {
        let id = RunId::parse("AAS-2026-03-14-note-keeper-2-07").unwrap();
        assert_eq!(id.date(), "2026-03-14");
        assert_eq!(id.slug(), "note-keeper-2");
        assert_eq!(id.number(), 7);
    }

    #[test]
    fn near_misses_are_not_ids() {
        for text in [
            "AAS-2026-02-30-x-01",
            "AAS-2026-03-14-01",
            "AAS-2026-03-14-X-01",
            "AAS-2026-03-14-a--b-01",
            "AAS-2026-03-14-x-100",
            "AAS-2026-03-14-../x-01",
            "AAS-2026-03-1é-x-01",
        ] {
            assert_eq!(RunId::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_slug_keeps_letters_and_digits() {
        for (name, slug) in [
            (" Note Keeper (v2)", "note-keeper-v2"),
            ("Mémoire", "memoire"),
            ("Me\u{301}moire", "memoire"),
            ("Straße", "strasse"),
            ("Письмо", "pismo"),
            ("🦜 Chain™", "chain"),
        ] {
            assert_eq!(slug_of(name).as_deref(), Some(slug), "{name}");
        }
        assert_eq!(slug_of("?! 🦜"), None);
    }
}
