//! Finds the sentence that a citation is offered for.

use crate::diagnostic::text::Span;
use crate::diagnostic::wording::clipped;
use crate::syntax::citation::{Citation, CitationKind};
use crate::syntax::document::Document;
use crate::syntax::rendering::visible_text;
use crate::syntax::words::folded;

/// How many bytes on either side of a citation are looked at.
const REACH: usize = 2000;
const LONGEST_CLAIM: usize = 500;
const ABBREVIATIONS: [&str; 7] = ["al.", "cf.", "e.g.", "eq.", "fig.", "i.e.", "vs."];

/// The sentence that holds an anchor or a link, or the last few before a quote, as a reader sees it.
pub fn of(document: &Document, citation: &Citation) -> String {
    let sentence = if citation.kind == CitationKind::Quote || !document.is_own(citation.span.start)
    {
        sentences_before(document, citation.span.start)
    } else {
        Some(sentence_around(document, citation.span.clone()))
    };

    let markdown = sentence.map_or("", |span| &document.text.content[span]);
    let shown = visible_text(&folded(markdown));
    clipped(shown.trim(), LONGEST_CLAIM).into_owned()
}

/// The end of the document's own paragraph before the line of `offset`. Its last sentence alone is
/// often just "See RTE-1."
fn sentences_before(document: &Document, offset: usize) -> Option<Span> {
    let text = &document.text;
    let mut end = text.line_around(offset).start;

    let earliest = document.body.start.max(offset.saturating_sub(4 * REACH));
    while end > earliest {
        let line = text.line_around(end - 1);
        let last_word_end = line.start + text.content[line.clone()].trim_end().len();
        if last_word_end > line.start && document.is_own(last_word_end - 1) {
            let last = text.content.floor_char_boundary(last_word_end - 1);
            let paragraph = block_around(document, &(last..last_word_end));
            return Some(last_sentences(
                &text.content,
                paragraph.start..last_word_end,
            ));
        }
        end = line.start;
    }
    None
}

/// As many whole sentences from the end of `block` as make a claim, and at least one.
fn last_sentences(content: &str, block: Span) -> Span {
    let mut starts = sentence_ends(content, block.clone());
    starts.retain(|start| *start < block.end);
    starts.insert(0, block.start);

    let fitting = starts
        .iter()
        .find(|start| block.end - **start <= LONGEST_CLAIM);
    let start = fitting.or(starts.last()).unwrap_or(&block.start);
    *start..block.end
}

fn sentence_around(document: &Document, span: Span) -> Span {
    let content = &document.text.content;
    let block = block_around(document, &span);
    if content[block.clone()].trim_start().starts_with('|') {
        return block;
    }

    let ends = sentence_ends(content, block.clone());
    let mut earlier = ends.iter().copied().rfind(|end| *end <= span.start);
    // A citation that opens its sentence with a bracket belongs to the sentence before.
    if let Some(start) = earlier
        && content[start..span.start].trim() == "("
    {
        earlier = ends.iter().copied().rfind(|end| *end < start);
    }

    let later = ends.iter().copied().find(|end| *end >= span.end);
    earlier.unwrap_or(block.start)..later.unwrap_or(block.end)
}

/// The paragraph, list item, heading or table row that holds `span`, as far as [`REACH`].
fn block_around(document: &Document, span: &Span) -> Span {
    let text = &document.text;
    let content = &text.content;
    let earliest = document.body.start.max(span.start.saturating_sub(REACH));
    let latest = document.body.end.min(span.end + REACH);
    let continues = |above: &Span, below: &Span| {
        is_open(&content[above.clone()]) && is_continuation(&content[below.clone()])
    };

    let mut first = text.line_around(span.start);
    while first.start > earliest {
        let above = text.line_around(first.start - 1);
        if !continues(&above, &first) {
            break;
        }
        first = above;
    }

    let mut last = text.line_around(span.end);
    while last.end < latest
        && let Some(newline) = content[last.end..].find('\n')
    {
        let below = text.line_around(last.end + newline + 1);
        if !continues(&last, &below) {
            break;
        }
        last = below;
    }

    let start = content.floor_char_boundary(first.start.max(earliest).min(span.start));
    start..content.floor_char_boundary(last.end.min(latest).max(span.end))
}

/// Whether the next line may continue this one.
fn is_open(line: &str) -> bool {
    let line = line.trim_start();
    !line.is_empty() && !line.starts_with(['#', '|', '>']) && !line.starts_with("```")
}

/// Whether this line may continue the one before.
fn is_continuation(line: &str) -> bool {
    let marker = line.split_whitespace().next().unwrap_or_default();
    let is_numbered = marker
        .strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u32>().is_ok());
    is_open(line) && !is_numbered && !["-", "*", "+"].contains(&marker)
}

/// The offset after each word of `block` that ends a sentence.
fn sentence_ends(content: &str, block: Span) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut offset = block.start;
    let mut is_in_code = false;

    for piece in content[block].split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        is_in_code ^= word.matches('`').count() % 2 == 1;

        let bare = word
            .trim_start_matches('(')
            .trim_end_matches([')', '"', '”', '*', '_']);
        let is_abbreviation = ABBREVIATIONS.contains(&bare.to_lowercase().as_str());
        if bare.ends_with(['.', '?', '!', '。']) && !is_in_code && !is_abbreviation {
            ends.push(offset + word.len());
        }
        offset += piece.len();
    }
    ends
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::file::File;
    use crate::testing::seeded;

    const AT: &str = "`a.py:1`";

    fn text_of(body: &str, find: impl Fn(&Document, Span) -> Option<Span>) -> String {
        let content = format!("---\na: 1\n---\n{}", body.replace("AT", AT));
        let document = File::new("f.md", content.as_str()).document().unwrap();

        let start = content.find(AT).unwrap();
        let sentence = find(&document, start..start + AT.len()).unwrap_or_default();
        folded(&content[sentence]).replace(AT, "AT")
    }

    fn around(body: &str) -> String {
        text_of(body, |document, span| Some(sentence_around(document, span)))
    }

    fn before(body: &str) -> String {
        text_of(body, |document, span| {
            sentences_before(document, span.start)
        })
    }

    #[test]
    fn an_anchor_is_claimed_by_its_sentence() {
        for (body, claim) in [
            ("One. It asks\r\n(AT) twice. Last.", "It asks (AT) twice."),
            ("One. It asks. (AT) \n\nLast.", "It asks. (AT)"),
            ("It has `a. b`, e.g. AT. Last.", "It has `a. b`, e.g. AT."),
            ("- one\n- it asks\n  AT\n- last", "- it asks AT"),
            ("| a |\n|-|\n| Asks. | AT |\n| z |", "| Asks. | AT |"),
            ("# Title\nAT", "AT"),
        ] {
            assert_eq!(around(body), claim);
        }
    }

    #[test]
    fn a_quote_is_claimed_by_the_last_words_of_the_author() {
        assert_eq!(before("One. It\nsays:\n\n> first\n\n> AT"), "One. It says:");
        assert_eq!(
            before(&("long ".repeat(200) + ". It is so.\n> AT")),
            "It is so."
        );
        assert_eq!(before("> AT"), "");
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn the_sentence_always_holds_its_citation(
            head in "(é|\\. |\n|\r\n|> |- |\\||`|\\(|# ){0,12}",
            tail in "(é|\\. |\n|\r\n|> |- |\\||`|\\(|# ){0,12}",
        ) {
            let body = format!("{head}AT{tail}");
            prop_assert!(around(&body).contains("AT"));
            prop_assert!(!before(&body).contains("AT"));
        }
    }
}
