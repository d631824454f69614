//! The `{{TODO: …}}` marks that keep a draft from being published.

use std::collections::HashSet;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::{Spans, Text};
use crate::model::file::File;

pub const OPENING: &str = "{{TODO";

/// Each placeholder in the file's own words. One in code or a quotation is just text.
pub fn check(file: &File) -> Findings {
    let mut findings = Findings::default();
    let mut offsets = memchr::memmem::find_iter(file.bytes(), OPENING).peekable();
    if offsets.peek().is_none() {
        return findings;
    }
    let document = file.document().ok();
    let code: Spans = document
        .iter()
        .flat_map(|document| &document.outline.code_spans)
        .map(|code| code.span.clone())
        .collect();
    // The memory input is free text in any encoding; this stand-in keeps its offsets.
    let ascii = || {
        file.bytes()
            .iter()
            .map(|byte| {
                if byte.is_ascii() {
                    char::from(*byte)
                } else {
                    '?'
                }
            })
            .collect::<String>()
    };
    let text = file
        .text()
        .unwrap_or_else(|_| Text::new(&file.path, ascii()).into());
    for at in offsets.filter(|at| {
        !code.contains(*at)
            && document
                .as_ref()
                .is_none_or(|document| document.is_own(*at))
    }) {
        let finding = Finding::new(
            Code::Placeholder,
            "this placeholder is not filled in",
            "replace it, braces and all, with what it asks for",
        );
        findings.push(text.locate(at..at + OPENING.len(), finding));
    }
    findings
}

/// Drops what else was found on a line that is still a placeholder, because filling it in is the whole repair.
pub fn without_echoes(findings: Findings) -> Findings {
    let place = |finding: &Finding| (finding.path.clone(), finding.line);
    let unfilled: HashSet<_> = findings
        .iter()
        .filter(|finding| finding.code == Code::Placeholder)
        .map(place)
        .collect();
    findings
        .into_iter()
        .filter(|finding| finding.code == Code::Placeholder || !unfilled.contains(&place(finding)))
        .collect()
}
