//! Record IDs such as `OBJ-1`: each is declared once, and always written out.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::{Span, Spans};
use crate::diagnostic::wording::quote_for_message;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;
use crate::syntax::markdown::inline::bare_urls;

const KINDS: [&str; 7] = ["SRC", "CMP", "OBJ", "RTE", "CLM", "ABS", "BAP"];
const LENSES: [&str; 2] = ["MEM", "EPI"];
/// Emphasis, code and link marks, which may stand round an ID.
const DECORATION: [char; 5] = ['`', '*', '_', '[', ']'];

/// The declared IDs, each with the place of its declaration.
pub type Declared<'a> = HashMap<&'a str, usize>;

struct Mention<'a> {
    id: &'a str,
    record_kind: &'a str,
    span: Span,
}

impl Mention<'_> {
    fn is_proposal(&self) -> bool {
        LENSES.contains(&&self.id[..3])
    }
}

/// A report may propose records, and mention those of the result that it cannot declare.
pub fn check(document: &Document, kind: DocumentKind) -> (Declared<'_>, Findings) {
    let content = document.text.content.as_str();
    let mentions = mentions(document);
    let [register, records, reconciliation] =
        ["Source register", "Shared records", "Reconciliation"]
            .map(|title| document.section(title).unwrap_or_default());
    let (mut declared, mut findings) = (Declared::new(), Findings::default());
    let mut refuse = |span: Span, code: Code, message: String, help: &str| {
        findings.push(
            document
                .text
                .locate(span, Finding::new(code, message, help)),
        )
    };
    for mention in &mentions {
        let (id, start) = (mention.id, mention.span.start);
        if let Some(length) = shorthand(mention, &content[mention.span.end..]) {
            let span = start..mention.span.end + length;
            refuse(
                span.clone(),
                Code::RecordShorthand,
                format!(
                    "{} abbreviates record IDs",
                    quote_for_message(&content[span])
                ),
                "write each ID out: `OBJ-1, OBJ-2, OBJ-3`",
            );
        }
        if mention.is_proposal() && kind != DocumentKind::Report {
            if !reconciliation.contains(&start) {
                let help =
                    "use the ID of the record that it became, and say so under Reconciliation";
                refuse(
                    mention.span.clone(),
                    Code::RecordProposal,
                    format!("`{id}` is a proposal, and stands outside Reconciliation"),
                    help,
                );
            }
        } else if mention.record_kind == "SRC" && register.contains(&start) {
            declared.entry(id).or_insert(start);
        } else if records.contains(&start)
            && (mention.record_kind != "SRC" || kind == DocumentKind::Report)
            && opens_line(&content[..start])
        {
            let first = *declared.entry(id).or_insert(start);
            if first != start {
                let message = format!(
                    "`{id}` is already declared on line {}",
                    document.text.line_of(first)
                );
                let help = "a line of Shared records that starts with an ID declares it; reword or renumber one of the two";
                refuse(mention.span.clone(), Code::RecordDuplicate, message, help);
            }
        }
    }
    let mut reported = HashSet::new();
    let undeclared = mentions.iter().filter(|mention| {
        kind != DocumentKind::Report && !mention.is_proposal() && !declared.contains_key(mention.id)
    });
    for mention in undeclared.filter(|mention| reported.insert(mention.id)) {
        let help = if mention.record_kind == "SRC" {
            "list it under Source register"
        } else {
            "declare it by starting a line of Shared records with it"
        };
        refuse(
            mention.span.clone(),
            Code::RecordUndeclared,
            format!("`{}` is used but never declared", mention.id),
            help,
        );
    }
    (declared, findings)
}

fn mentions(document: &Document) -> Vec<Mention<'_>> {
    let content = document.text.content.as_str();
    let hyphens = memchr::memchr_iter(b'-', &content.as_bytes()[document.body.clone()])
        .map(|at| document.body.start + at);
    let urls: Spans = bare_urls(content).collect();
    let mut done = 0;
    let mention = |hyphen: usize| {
        let start = hyphen.checked_sub(3).filter(|start| *start >= done)?;
        let (prefix, rest) = (content.get(start..hyphen)?, &content[hyphen + 1..]);
        let (record_kind, length) = match prefix {
            _ if KINDS.contains(&prefix) => (prefix, number_length(rest)?),
            _ if LENSES.contains(&prefix) => {
                leading_id(rest).or_else(|| Some((prefix, proposal_length(rest)?)))?
            }
            _ => return None,
        };
        done = hyphen + 1 + length;
        let stands_alone = !content[..start].ends_with(char::is_alphanumeric)
            && document.is_own(start)
            && !urls.contains(start);
        stands_alone.then(|| Mention {
            id: &content[start..done],
            record_kind,
            span: start..done,
        })
    };
    hyphens.filter_map(mention).collect()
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

/// The kind and the length of the ID that `text` starts with.
fn leading_id(text: &str) -> Option<(&str, usize)> {
    let bare = LENSES
        .iter()
        .find_map(|lens| text.strip_prefix(lens)?.strip_prefix('-'))
        .unwrap_or(text);
    let record_kind = bare
        .get(..3)
        .filter(|record_kind| KINDS.contains(record_kind))?;
    Some((
        record_kind,
        text.len() - bare.len() + 4 + number_length(bare[3..].strip_prefix('-')?)?,
    ))
}

/// How much of the text after an ID turns it into a range or an abbreviated list.
fn shorthand(mention: &Mention<'_>, after: &str) -> Option<usize> {
    let (space_before, rest) = skip_spaces(after.trim_start_matches(DECORATION));
    let joiner = ["-", "–", "—", "...", "..", "…", "/", ","]
        .into_iter()
        .find(|joiner| rest.starts_with(joiner))?;
    let (space_after, rest) = skip_spaces(&rest[joiner.len()..]);
    let next = rest.trim_start_matches(DECORATION);
    let (is_tight, is_spaced) = (!space_before && !space_after, space_before && space_after);
    let abbreviation = || {
        Some(
            1 + number_length(
                next.strip_prefix(&mention.record_kind[..1])
                    .or_else(|| next.strip_prefix('-'))?,
            )?,
        )
    };
    let length = match (joiner, leading_id(next)) {
        // OBJ-1, OBJ-2 and OBJ-1/OBJ-2 are written out.
        ("/" | ",", Some(_)) => None,
        // OBJ-1, O2
        (",", None) => abbreviation(),
        // OBJ-1 – OBJ-3
        (_, Some((record_kind, length))) if record_kind == mention.record_kind => Some(length),
        // OBJ-1–RTE-3, but not the prose in RTE-1 — CMP-1 writes it.
        ("-" | "–" | "—", Some((_, length))) if !is_spaced => Some(length),
        // OBJ-1–3 and OBJ-1/2, but not OBJ-1 — 3 files.
        (_, None) if is_tight => number_length(next).or_else(abbreviation),
        _ => None,
    };
    Some(after.len() - next.len() + length?)
}

/// Whether `text` starts with spaces, and what follows them.
fn skip_spaces(text: &str) -> (bool, &str) {
    (text.starts_with(' '), text.trim_start_matches(' '))
}

/// Whether only the marks of a list item, a table row or a heading stand between the last line break and here.
fn opens_line(before: &str) -> bool {
    let mut rest = before
        .trim_end_matches(DECORATION)
        .trim_end_matches([' ', '\t']);
    rest = rest
        .strip_suffix('|')
        .unwrap_or(rest.trim_end_matches('#'))
        .trim_end_matches([' ', '\t']);
    loop {
        let numbered = rest
            .strip_suffix(['.', ')'])
            .filter(|number| number.ends_with(|c: char| c.is_ascii_digit()));
        let numbered = numbered.map(|number| number.trim_end_matches(|c: char| c.is_ascii_digit()));
        match numbered.or_else(|| rest.strip_suffix(['-', '+', '*'])) {
            Some(outer) => rest = outer.trim_end_matches([' ', '\t']),
            None => return rest.ends_with('\n'),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::file::File;

    fn codes(records: &str, prose: &str) -> Vec<Code> {
        let text = format!(
            "---\na: 1\n---\n## Source register\nSRC-1\n## Shared records\n- OBJ-1\n- OBJ-2\n- RTE-1\n\n{records}\n## Other\n{prose}\n## Reconciliation\nMEM-OBJ-1"
        );
        let document = File::new("f.md", text).document().unwrap();
        check(&document, DocumentKind::Result)
            .1
            .iter()
            .map(|finding| finding.code)
            .collect()
    }

    #[test]
    fn a_record_is_declared_by_opening_a_line() {
        for line in [
            "CMP-1 — x",
            "1. **CMP-1**",
            "| `CMP-1` | x |",
            "#### CMP-1",
            "Text\n  CMP-1",
            "* - CMP-1",
        ] {
            assert_eq!(codes(line, "CMP-1"), [], "{line}");
        }
        for line in [
            "See CMP-1",
            "| x | CMP-1 |",
            "> CMP-1",
            "```\nCMP-1\n```",
            "v1. CMP-1",
        ] {
            assert_eq!(codes(line, "CMP-1"), [Code::RecordUndeclared], "{line}");
        }
        assert_eq!(
            codes("RTE-1 again\nSRC-1 twice\nSRC-1", ""),
            [Code::RecordDuplicate]
        );
    }

    #[test]
    fn ids_are_written_out() {
        for prose in [
            "OBJ-1–OBJ-2",
            "OBJ-1 - OBJ-2",
            "`OBJ-1`–`OBJ-2`",
            "OBJ-1-2",
            "OBJ-1..2",
            "OBJ-1/2",
            "OBJ-1, O2",
            "OBJ-1—RTE-1",
        ] {
            assert_eq!(codes("", prose), [Code::RecordShorthand], "{prose}");
        }
        for prose in [
            "OBJ-1/OBJ-2",
            "RTE-1 — OBJ-1",
            "OBJ-1 — 3 files",
            "OBJ-1, S3",
            "OBJ-1, 2 more",
            "XOBJ-9 OBJ-9a",
            "https://example.org/OBJ-9",
            "MEM-BASED",
        ] {
            assert_eq!(codes("", prose), [], "{prose}");
        }
    }

    #[test]
    fn a_proposal_stands_only_in_reconciliation() {
        assert_eq!(
            codes("", "MEM-OBJ-1 EPI-2 MEM-O1 EPI-CLM-A1"),
            [Code::RecordProposal; 4]
        );
    }
}
