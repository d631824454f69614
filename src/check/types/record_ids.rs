//! Finds record IDs such as `OBJ-1` in a document's own words.

use crate::diagnostic::text::{Span, Spans};
use crate::syntax::document::Document;
use crate::syntax::markdown::inline::bare_urls;

const KINDS: [&str; 7] = ["SRC", "CMP", "OBJ", "RTE", "CLM", "ABS", "BAP"];
/// The prefixes of proposals.
const LENSES: [&str; 2] = ["MEM", "EPI"];
/// The length of a kind or a lens.
const PREFIX: usize = 3;
/// Emphasis, code and link marks, which may stand round an ID.
const DECORATION: [char; 5] = ['`', '*', '_', '[', ']'];

/// One occurrence of a record's ID.
#[derive(Clone, Debug)]
pub struct RecordMention<'a> {
    pub id: &'a str,
    /// `OBJ` for `OBJ-1` and for `MEM-OBJ-1`.
    pub record_kind: &'a str,
    /// The ID itself.
    pub span: Span,
}

/// Whether `id` is a lens's proposal, such as `MEM-OBJ-1`, and not yet a record of the result.
pub fn is_proposal(id: &str) -> bool {
    without_lens(id).len() < id.len()
}

/// Every ID in the body, outside code blocks, quotations and URLs, in order.
pub fn mentions(document: &Document) -> Vec<RecordMention<'_>> {
    let mut mentions = mentions_within(
        &document.text.content,
        document.body.clone(),
        &document.outline.urls,
    );
    mentions.retain(|mention| document.is_own(mention.span.start));
    mentions
}

/// Every ID in plain text, in order.
pub fn in_text(text: &str) -> Vec<&str> {
    let mentions = mentions_within(text, 0..text.len(), &bare_urls(text).collect());
    mentions.iter().map(|mention| mention.id).collect()
}

fn mentions_within<'a>(content: &'a str, within: Span, urls: &Spans) -> Vec<RecordMention<'a>> {
    let body = &content.as_bytes()[within.clone()];

    let mut mentions = Vec::new();
    let mut done = 0;
    for hyphen in memchr::memchr_iter(b'-', body) {
        let hyphen = within.start + hyphen;
        let Some(mention) = around_hyphen(content, hyphen) else {
            continue;
        };
        let start = mention.span.start;
        if start < done {
            continue;
        }

        done = mention.span.end;
        let is_inside_word = content[..start].ends_with(char::is_alphanumeric);
        if !is_inside_word && !urls.contains(start) {
            mentions.push(mention);
        }
    }
    mentions
}

/// The ID whose first hyphen is at `hyphen`.
fn around_hyphen(content: &str, hyphen: usize) -> Option<RecordMention<'_>> {
    let start = hyphen.checked_sub(PREFIX)?;
    let prefix = content.get(start..hyphen)?;
    // Most hyphens are in ordinary words, and this spares them the search of both lists.
    if !prefix.as_bytes()[0].is_ascii_uppercase() {
        return None;
    }
    let rest = &content[hyphen + 1..];

    let (record_kind, length) = if KINDS.contains(&prefix) {
        (prefix, number_length(rest)?)
    } else if LENSES.contains(&prefix) {
        leading_id(rest).or_else(|| Some((prefix, proposal_length(rest)?)))?
    } else {
        return None;
    };

    let span = start..hyphen + 1 + length;
    Some(RecordMention {
        id: &content[span.clone()],
        record_kind,
        span,
    })
}

/// A proposal may be named freely after its lens: `MEM-1`, `MEM-O1`, `EPI-CLM-A1`.
fn proposal_length(text: &str) -> Option<usize> {
    let name = text
        .bytes()
        .take(16)
        .take_while(|byte| byte.is_ascii_uppercase() || *byte == b'-')
        .count();
    Some(name + number_length(&text[name..])?)
}

/// The length of the number that `text` starts with, unless it runs on into a word.
fn number_length(text: &str) -> Option<usize> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0 && !text[digits..].starts_with(char::is_alphanumeric)).then_some(digits)
}

fn without_lens(text: &str) -> &str {
    LENSES
        .iter()
        .find_map(|lens| text.strip_prefix(lens)?.strip_prefix('-'))
        .unwrap_or(text)
}

/// The kind and the length of the ID that `text` starts with.
fn leading_id(text: &str) -> Option<(&str, usize)> {
    let (record_kind, rest) = without_lens(text).split_at_checked(PREFIX)?;
    if !KINDS.contains(&record_kind) {
        return None;
    }

    let number = rest.strip_prefix('-')?;
    let before_number = text.len() - number.len();
    Some((record_kind, before_number + number_length(number)?))
}

/// How much of the text after an ID turns it into a range or an abbreviated list.
pub fn shorthand_length(mention: &RecordMention<'_>, after: &str) -> Option<usize> {
    let (space_before, rest) = skip_spaces(after.trim_start_matches(DECORATION));
    let joiner = ["-", "–", "—", "...", "..", "…", "/", ","]
        .into_iter()
        .find(|joiner| rest.starts_with(joiner))?;
    let (space_after, rest) = skip_spaces(&rest[joiner.len()..]);
    let next = rest.trim_start_matches(DECORATION);

    let is_tight = !space_before && !space_after;
    let is_spaced = space_before && space_after;
    let length = match (joiner, leading_id(next)) {
        // OBJ-1, OBJ-2 and OBJ-1/OBJ-2 are written out.
        ("/" | ",", Some(_)) => None,
        // OBJ-1, O2
        (",", None) => abbreviation_length(mention, next),
        // OBJ-1 – OBJ-3
        (_, Some((record_kind, length))) if record_kind == mention.record_kind => Some(length),
        // OBJ-1–RTE-3, but not the prose in RTE-1 — CMP-1 writes it.
        ("-" | "–" | "—", Some((_, length))) if !is_spaced => Some(length),
        // OBJ-1–3 and OBJ-1/2, but not OBJ-1 — 3 files.
        (_, None) if is_tight => number_length(next).or_else(|| abbreviation_length(mention, next)),
        _ => None,
    };
    Some(after.len() - next.len() + length?)
}

/// The length of the `O2` or `-2` that `text` starts with, after an `OBJ`.
fn abbreviation_length(mention: &RecordMention<'_>, text: &str) -> Option<usize> {
    let initial = &mention.record_kind[..1];
    let number = text.strip_prefix(initial).or(text.strip_prefix('-'))?;
    Some(1 + number_length(number)?)
}

/// Whether `text` starts with spaces, and what follows them.
fn skip_spaces(text: &str) -> (bool, &str) {
    (text.starts_with(' '), text.trim_start_matches(' '))
}

/// Whether only the marks of a list item, a table row or a heading follow the last line break.
pub fn opens_line(before: &str) -> bool {
    const BLANK: [char; 2] = [' ', '\t'];

    let undecorated = before.trim_end_matches(DECORATION).trim_end_matches(BLANK);
    let mut rest = undecorated
        .strip_suffix('|')
        .unwrap_or(undecorated.trim_end_matches('#'))
        .trim_end_matches(BLANK);
    while let Some(outer) = without_list_mark(rest) {
        rest = outer.trim_end_matches(BLANK);
    }
    rest.ends_with('\n')
}

/// `text` without the bullet or the `1.` that it ends with.
fn without_list_mark(text: &str) -> Option<&str> {
    let Some(numbered) = text.strip_suffix(['.', ')']) else {
        return text.strip_suffix(['-', '+', '*']);
    };
    let outer = numbered.trim_end_matches(|c: char| c.is_ascii_digit());
    (outer.len() < numbered.len()).then_some(outer)
}
