//! Paths with lines, in code spans and in prose. Some are ports or times of day, which only the
//! source can tell.

use super::lines_in_words::{leading_lines, lines_of_what_follows, lines_phrase};
use super::names::SourceNames;
use super::reference::{Citation, CitationKind, Reference};
use crate::diagnostic::text::{Span, Spans};
use crate::syntax::document::Document;
use crate::syntax::markdown::CodeSpan;
use crate::syntax::place::{LineRange, Place};
use crate::syntax::revision::{is_abbreviated_commit_id, is_commit_id};

/// No path is longer, and looking no further keeps the search linear.
const LONGEST_PATH: usize = 512;

/// The anchors in code spans. `is_prose` says whether an offset lies outside quotes and code blocks.
pub fn in_code(
    document: &Document,
    names: &dyn SourceNames,
    is_prose: impl Fn(usize) -> bool,
) -> Vec<Citation> {
    let code_spans = &document.outline.code_spans;

    let mut citations = Vec::new();
    for (index, code) in code_spans.iter().enumerate() {
        if !is_prose(code.span.start) || code.text.contains("://") {
            continue;
        }

        let whole = Place::parse(&code.text);
        let may_hold_more = whole.path.contains([' ', ':', '#']) && !names.has_file(&whole.path);
        let anchor = code_span(document, code, whole, code_spans.get(index + 1), names);
        if !may_hold_more || anchor.as_ref().is_some_and(has_revision) {
            citations.extend(anchor);
            continue;
        }
        let mut inner = within_code(&document.text.content, code, names);
        if inner.is_empty() {
            citations.extend(anchor);
        }
        citations.append(&mut inner);
    }
    citations
}

fn has_revision(anchor: &Citation) -> bool {
    matches!(
        anchor.reference,
        Reference::Written {
            revision: Some(_),
            ..
        }
    )
}

/// `whole` is all of the span, read as a place.
fn code_span(
    document: &Document,
    code: &CodeSpan,
    whole: Place,
    next: Option<&CodeSpan>,
    names: &dyn SourceNames,
) -> Option<Citation> {
    let content = &document.text.content;
    let anchor = |span: Span, reference| Some(Citation::new(CitationKind::Anchor, span, reference));

    if let Some(continued) = continued(document, code) {
        return Some(continued);
    }

    // The revision may stand in the same span as the path.
    let (place, inner_revision) = match code.text.split_once('@') {
        Some((path, revision)) if is_abbreviated_commit_id(revision.trim()) => {
            (Place::parse(path), Some(revision.trim().to_owned()))
        }
        _ => (whole, None),
    };

    if !place.is_partial()
        && let Some((lines, span)) = lines_beside(content, code.span.clone())
        && names.has_file(&place.path)
    {
        return anchor(span, Reference::InProse(Place { lines, ..place }));
    }

    let revision = inner_revision.or_else(|| revision_after(content, code, next));
    if !place.is_partial() && revision.is_none() {
        return None;
    }
    anchor(code.span.clone(), Reference::Written { place, revision })
}

/// The code span as a further range of the anchor before it.
fn continued(document: &Document, code: &CodeSpan) -> Option<Citation> {
    let lines = continued_lines(&code.text)?;
    let starts = &document.outline.paragraph_starts;
    let paragraph = *starts[..starts.partition_point(|start| *start <= code.span.start)].last()?;

    Some(Citation::new(
        CitationKind::Anchor,
        code.span.clone(),
        Reference::Continued { lines, paragraph },
    ))
}

/// `:70-90`. One number alone is more likely a port.
fn continued_lines(code: &str) -> Option<Vec<LineRange>> {
    let lines = LineRange::parse_list(code.trim().strip_prefix(':')?)?;
    let is_one_number = code.trim()[1..]
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b':');
    (!is_one_number).then_some(lines)
}

/// What follows an `@` after a code span: the `next` span, or a bare commit ID.
fn revision_after(content: &str, code: &CodeSpan, next: Option<&CodeSpan>) -> Option<String> {
    let rest = content[code.span.end..]
        .trim_start()
        .strip_prefix('@')?
        .trim_start();
    if let Some(next) = next.filter(|next| next.span.start == content.len() - rest.len()) {
        return Some(next.text.clone());
    }

    let word = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    is_commit_id(word).then(|| word.to_owned())
}

/// The lines that the words round a path give it: `:70` or `, lines 70-90` after it, or `line 70 of`
/// before it. Also gives the span of all that.
fn lines_beside(content: &str, path: Span) -> Option<(Vec<LineRange>, Span)> {
    let after = &content[path.end..];
    let following = match after.strip_prefix(':') {
        Some(rest) => leading_lines(rest).map(|(lines, length)| (lines, length + 1)),
        None => lines_phrase(after),
    };
    if let Some((lines, length)) = following {
        return Some((lines, path.start..path.end + length));
    }

    let (lines, start) = lines_of_what_follows(&content[..path.start])?;
    Some((lines, start..path.end))
}

/// The anchors outside backticks, such as src/agent.py:70. `taken` holds code spans and URLs.
pub fn in_prose(
    document: &Document,
    taken: &Spans,
    is_prose: impl Fn(usize) -> bool,
) -> Vec<Citation> {
    let counts = |mark: usize| !taken.contains(mark) && is_prose(mark);
    let places = places_within(&document.text.content, document.body.clone(), counts);
    places.into_iter().map(among_words).collect()
}

/// The anchors on attribution lines that are neither a path in a code span nor a link.
pub fn in_attributions(document: &Document, taken: &Spans, lines: &Spans) -> Vec<Citation> {
    let outline = &document.outline;
    let links: Spans = outline.links.iter().map(|link| link.span.clone()).collect();
    let counts = |offset: usize| lines.contains(offset) && !links.contains(offset);

    let mut citations = Vec::new();
    for line in lines.iter() {
        let is_word = |mark: usize| counts(mark) && !taken.contains(mark);
        let places = places_within(&document.text.content, line, is_word);
        citations.extend(places.into_iter().map(among_words));
    }
    for code in outline
        .code_spans
        .iter()
        .filter(|code| counts(code.span.start))
    {
        citations.extend(continued(document, code));
    }
    citations
}

/// The anchors in a code span that holds other text too, as a line that grep printed does.
fn within_code(content: &str, code: &CodeSpan, names: &dyn SourceNames) -> Vec<Citation> {
    let content = &content[..code.span.end];
    let mut places = places_within(content, code.span.clone(), |_| true);

    let text = content[code.span.start..].trim_start_matches(['`', ' ']);
    let start = content.len() - text.len();
    let path = text.split([' ', ',']).next().unwrap_or(text);
    if let Some((lines, length)) = lines_phrase(&text[path.len()..]) {
        let place = Place {
            lines,
            ..Place::whole(path)
        };
        places.push((place, start..start + path.len() + length));
    }

    places.retain(|(place, _)| names.has_file(&place.path));
    places.into_iter().map(among_words).collect()
}

fn among_words((place, span): (Place, Span)) -> Citation {
    let reference = Reference::InProse(place);
    Citation::new(CitationKind::Anchor, span, reference)
}

/// Each path with lines or a section in `within`, whose `:` or `#` stands where it `counts`.
fn places_within(
    content: &str,
    within: Span,
    counts: impl Fn(usize) -> bool,
) -> Vec<(Place, Span)> {
    let mut places = Vec::new();
    let mut done = within.start;

    for mark in memchr::memchr2_iter(b':', b'#', content[within.clone()].as_bytes()) {
        let mark = within.start + mark;
        let may_open_lines = matches!(
            content.as_bytes().get(mark + 1),
            Some(b'0'..=b'9' | b'L' | b'p' | b'c')
        );
        if !may_open_lines || mark < done || !counts(mark) {
            continue;
        }

        if let Some((place, span)) = place_around(content, done, mark) {
            done = span.end;
            places.push((place, span));
        }
    }
    places
}

/// The path that `text` ends in. Brackets that close within it, as in `app/(chat)/[id].tsx`, are a
/// part of it, and one that stays open is the sentence's.
fn path_ending(text: &str) -> &str {
    let mut depth = 0;
    for (at, c) in text.char_indices().rev() {
        match c {
            ')' | ']' | '}' => depth += 1,
            '(' | '[' | '{' if depth > 0 => depth -= 1,
            _ if c.is_whitespace() || "([{<>\"'“‘|*,;—`=".contains(c) => {
                return &text[at + c.len_utf8()..];
            }
            _ => {}
        }
    }
    text
}

fn unescaped(path: &str) -> String {
    let mut path = path.to_owned();
    for escaped in ["\\_", "\\[", "\\]", "\\(", "\\)"] {
        path = path.replace(escaped, &escaped[1..]);
    }
    path
}

/// The place whose lines or section start at the `:` or `#` at `mark`.
fn place_around(content: &str, earliest: usize, mark: usize) -> Option<(Place, Span)> {
    let before = &content[content
        .floor_char_boundary(mark.saturating_sub(LONGEST_PATH))
        .max(earliest)..mark];
    let path = path_ending(before);

    // The target of a relative link is no path of the source.
    let is_link_target = before[..before.len() - path.len()].ends_with("](");
    if !path.contains(char::is_alphabetic) || is_link_target {
        return None;
    }

    let after = &content[mark..content.floor_char_boundary(mark + LONGEST_PATH)];
    let (mut place, length) = match after
        .strip_prefix("#page=")
        .or_else(|| after.strip_prefix("#cell="))
    {
        Some(number) => {
            let length = after.len()
                - number
                    .trim_start_matches(|c: char| c.is_ascii_digit())
                    .len();
            (Place::parse(&format!("{path}{}", &after[..length])), length)
        }
        None if after.starts_with(':') || after.starts_with("#L") => {
            let (lines, length) = leading_lines(&after[1..])?;
            (
                Place {
                    lines,
                    ..Place::parse(path)
                },
                length + 1,
            )
        }
        None => return None,
    };

    // Emphasis may enclose it, and Markdown may have made the author escape a mark.
    let closing = after[length..]
        .bytes()
        .take_while(|byte| *byte == b'_')
        .count();
    let emphasis = closing.min(place.path.bytes().take_while(|byte| *byte == b'_').count());
    place.path = unescaped(&place.path[emphasis..]);

    let span = mark - path.len() + emphasis..mark + length;
    place.is_partial().then_some((place, span))
}
