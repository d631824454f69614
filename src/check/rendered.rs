//! Refuses what a forge would show as other evidence than was checked.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser};
use regex::Regex;

use super::evidence::proof::Proof;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::io::view::View;
use crate::model::path::BasePath;
use crate::syntax::document::Document;

/// Versions of CommonMark disagree on whether these start a block of HTML, and so on where a code
/// block after them ends. A quote could hide from the checker in one that GitHub does not see.
static DISPUTED_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\A</?(source|search|textarea)\b").expect("the tests use this pattern")
});

pub fn check(
    view: &View<'_>,
    document: &Document,
    stands_at: &BasePath,
    proofs: &[Proof],
) -> Findings {
    let text = &document.text;
    let mut findings = Findings::default();
    let mut refuse = |span, message: &str, help: &str| {
        findings.push(text.locate(span, Finding::new(Code::QuoteMalformed, message, help)));
    };

    for offset in memchr::memchr_iter(b'<', text.content.as_bytes()) {
        let starts_line = || {
            text.content[..offset]
                .trim_end_matches(is_block_mark)
                .ends_with('\n')
        };
        if offset >= document.body.start
            && starts_line()
            && !document.outline.code_blocks.contains(offset)
            && let Some(tag) = DISPUTED_TAG.find(&text.content[offset..])
        {
            let message =
                "forges disagree on what follows this tag, so a quote after it cannot be checked";
            refuse(
                offset..offset + tag.end(),
                message,
                "put the tag in backticks, or remove it",
            );
        }
    }

    // HTML can set a second quote on the line, or hide the reference that was checked.
    for proof in proofs
        .iter()
        .filter(|proof| proof.citation.quoted.is_some())
    {
        let span = proof.citation.reference_span.clone();
        let line = text.content[span.clone()].trim_end();
        let is_html = |event| matches!(event, Event::InlineHtml(_));
        if line.contains('<') && Parser::new(line.trim_end_matches("<br>")).any(is_html) {
            refuse(
                span,
                "this attribution holds HTML",
                "keep only the source on this line",
            );
        }
    }

    // With Git's attribute `ident`, a checkout has the file's ID where the forge shows other text.
    if let Some(offset) = memchr::memmem::find(text.content.as_bytes(), b"$Id: ")
        && let Ok(Some(blob)) = view.tracked(stands_at).map(|tracked| tracked.staged)
        && text.content.contains(&blob.to_string())
    {
        let message =
            "Git has rewritten this keyword, so these are not the bytes that were committed";
        refuse(
            offset..offset + 3,
            message,
            "remove the attribute `ident` from this file",
        );
    }
    findings
}

/// Indentation, and the marks of lists and quotations.
fn is_block_mark(c: char) -> bool {
    c.is_ascii_digit() || " \t>-+*.)".contains(c)
}
