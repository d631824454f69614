//! The `{{TODO: …}}` marks that keep a draft from being published.

use std::collections::HashSet;
use std::rc::Rc;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::{Spans, Text};
use crate::model::file::File;

/// What every placeholder starts with.
pub const OPENING: &str = "{{TODO";

/// Each placeholder in the file's own words. One in code or a quotation is just text.
pub fn check(file: &File) -> Findings {
    let mut findings = Findings::default();
    let mut offsets = memchr::memmem::find_iter(file.bytes(), OPENING).peekable();
    if offsets.peek().is_none() {
        return findings;
    }

    let document = file.document().ok();
    let code_spans = document
        .iter()
        .flat_map(|document| &document.outline.code_spans);
    let code: Spans = code_spans.map(|code| code.span.clone()).collect();
    let is_own = |offset: usize| {
        !code.contains(offset)
            && document
                .as_ref()
                .is_none_or(|document| document.is_own(offset))
    };

    let text = file.text().unwrap_or_else(|_| as_ascii(file));
    for offset in offsets.filter(|offset| is_own(*offset)) {
        let help = "replace it, braces and all, with what it asks for";
        let finding = Finding::new(Code::Placeholder, "this placeholder is not filled in", help);
        findings.push(text.locate(offset..offset + OPENING.len(), finding));
    }
    findings
}

/// The memory input is free text in any encoding. This stand-in keeps its offsets.
fn as_ascii(file: &File) -> Rc<Text> {
    let ascii = |byte: &u8| {
        if byte.is_ascii() {
            char::from(*byte)
        } else {
            '?'
        }
    };
    let content: String = file.bytes().iter().map(ascii).collect();
    Rc::new(Text::new(file.path.as_str(), content))
}

/// Drops what else was found on a line that is still a placeholder, because filling it in is the
/// whole repair.
pub fn without_echoes(findings: Findings) -> Findings {
    let place = |finding: &Finding| (finding.path.clone(), finding.line);
    let is_placeholder = |finding: &Finding| finding.code == Code::Placeholder;

    let unfilled: HashSet<_> = findings
        .iter()
        .filter(|finding| is_placeholder(finding))
        .map(place)
        .collect();
    let is_echo =
        |finding: &Finding| !is_placeholder(finding) && unfilled.contains(&place(finding));
    findings
        .into_iter()
        .filter(|finding| !is_echo(finding))
        .collect()
}
