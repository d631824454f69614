//! `AAS-<date>-<slug>-<nn>`.

use std::fmt;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RunId(String);

impl RunId {
    pub const LAST_NUMBER: u8 = 99;

    pub fn new(date: Date, slug: &str, number: u8) -> Option<Self> {
        Self::parse(&format!("AAS-{date}-{slug}-{number:02}"))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let rest = text.strip_prefix("AAS-")?;
        parse_date(rest.get(..10)?)?;
        let (slug, number) = rest[10..].strip_prefix('-')?.rsplit_once('-')?;
        let numbered = number.len() == 2 && number.bytes().all(|byte| byte.is_ascii_digit());
        (numbered && is_slug(slug)).then(|| Self(text.to_owned()))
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

    pub fn number(&self) -> u8 {
        self.0[self.0.len() - 2..].parse().unwrap_or(0)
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
    let dashed = text.len() == 10 && text.as_bytes()[4] == b'-' && text.as_bytes()[7] == b'-';
    text.parse().ok().filter(|_| dashed)
}

pub fn is_slug(text: &str) -> bool {
    text.split('-').all(|word| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    })
}

/// The ASCII letters and digits of `name`, or nothing if it has none.
pub fn slug_of(name: &str) -> Option<String> {
    let words: Vec<&str> = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    (!words.is_empty()).then(|| words.join("-").to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_has_a_date_a_slug_and_a_number() {
        let id = RunId::parse("AAS-2026-03-14-note-keeper-2-07").unwrap();
        assert_eq!(
            (id.date(), id.slug(), id.number()),
            ("2026-03-14", "note-keeper-2", 7)
        );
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
        assert_eq!(
            slug_of(" Note Keeper (v2)").as_deref(),
            Some("note-keeper-v2")
        );
        assert_eq!(slug_of("記憶"), None);
    }
}
