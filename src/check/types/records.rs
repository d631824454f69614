//! The records of a document: each is declared once, and its ID is always written out.

use std::collections::{HashMap, HashSet};

use super::record_ids::{self, RecordMention, is_proposal, opens_line};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::quote_for_message;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;

/// The repair for a record that is cited but not declared.
pub const DECLARE_IT: &str = "declare it by starting a line of Shared records with it";
/// The repair for a proposal that a result cites as if it were a record.
pub const RENAME_IT: &str =
    "rename it to the ID of the record that it became, and say so under Reconciliation";

/// The record IDs in one document.
pub struct Records<'a> {
    document: &'a Document,
    pub kind: DocumentKind,
    /// Every occurrence of an ID, declarations included, in order.
    pub mentions: Vec<RecordMention<'a>>,
    /// Where the ID of each record's first declaration stands.
    declared: HashMap<&'a str, Span>,
    /// The mentions that would declare a record a second time.
    repeated: Vec<RecordMention<'a>>,
}

/// Where a record is declared.
#[derive(Clone, Debug)]
pub struct Declaration<'a> {
    pub id: &'a str,
    /// What is said of the record: its table row, or else all up to the next record or heading.
    pub span: Span,
}

impl<'a> Records<'a> {
    /// A report may propose records, and mention those of the result that it cannot declare.
    pub fn of(document: &'a Document, kind: DocumentKind) -> Self {
        let register = document.section("Source register").unwrap_or_default();
        let shared = document.section("Shared records").unwrap_or_default();
        let is_report = kind == DocumentKind::Report;
        let mentions = record_ids::mentions(document);

        let mut declared = HashMap::new();
        let mut repeated = Vec::new();
        for mention in &mentions {
            if is_proposal(mention.id) && !is_report {
                continue;
            }

            let start = mention.span.start;
            let is_source = mention.record_kind == "SRC";
            let is_registered = is_source && register.contains(&start);
            let opens_record = shared.contains(&start)
                && (is_report || !is_source)
                && opens_line(&document.text.content[..start]);
            if opens_record && declared.contains_key(mention.id) {
                repeated.push(mention.clone());
            } else if opens_record || is_registered {
                declared.entry(mention.id).or_insert(mention.span.clone());
            }
        }

        Self {
            document,
            kind,
            mentions,
            declared,
            repeated,
        }
    }

    /// Where the ID stands in its declaration, if the document declares it.
    pub fn declared_at(&self, id: &str) -> Option<&Span> {
        self.declared.get(id)
    }

    /// Every declared record, in the document's order.
    pub fn declarations(&self) -> Vec<Declaration<'a>> {
        let mut declared: Vec<(&&'a str, &Span)> = self.declared.iter().collect();
        declared.sort_by_key(|(_, span)| span.start);

        let mut declarations = Vec::new();
        for (index, (id, span)) in declared.iter().enumerate() {
            let next = declared.get(index + 1).map(|(_, next)| next.start);
            declarations.push(Declaration {
                id,
                span: self.extent(span.start, next),
            });
        }
        declarations
    }

    /// The extent of the record declared at `start`, when the next one is declared at `next`.
    fn extent(&self, start: usize, next: Option<usize>) -> Span {
        let text = &self.document.text;
        let line = text.line_around(start);
        if text.content[line.clone()].trim_start().starts_with('|') {
            return line;
        }

        // A record that is a heading keeps the headings below it.
        let headings = &self.document.outline.headings;
        let (earlier, later) =
            headings.split_at(headings.partition_point(|heading| heading.span.start <= start));
        let own_level = earlier
            .last()
            .filter(|heading| heading.span.contains(&start))
            .map_or(usize::MAX, |heading| heading.level);
        let end = later
            .iter()
            .take_while(|heading| next.is_none_or(|next| heading.span.start < next))
            .find(|heading| heading.level <= own_level)
            .map(|heading| heading.span.start)
            .or(next);

        match end {
            Some(end) => line.start..text.line_around(end).start.max(line.end),
            None => line.start..self.document.body.end,
        }
    }

    /// What is wrong with the document's use of IDs.
    pub fn check(&self) -> Findings {
        let mut findings = Findings::default();
        self.refuse_shorthand(&mut findings);
        self.refuse_repetitions(&mut findings);
        if self.kind != DocumentKind::Report {
            self.refuse_stray_proposals(&mut findings);
            self.refuse_undeclared(&mut findings);
        }
        findings
    }

    fn refuse_shorthand(&self, findings: &mut Findings) {
        let text = &self.document.text;
        for mention in &self.mentions {
            let after = &text.content[mention.span.end..];
            let Some(length) = record_ids::shorthand_length(mention, after) else {
                continue;
            };

            let span = mention.span.start..mention.span.end + length;
            let written = quote_for_message(&text.content[span.clone()]);
            let finding = Finding::new(
                Code::RecordShorthand,
                format!("{written} abbreviates record IDs"),
                "write each ID out: `OBJ-1, OBJ-2, OBJ-3`",
            );
            findings.push(text.locate(span, finding));
        }
    }

    fn refuse_repetitions(&self, findings: &mut Findings) {
        let text = &self.document.text;
        for mention in &self.repeated {
            let first_line = text.line_of(self.declared[mention.id].start);
            let finding = Finding::new(
                Code::RecordDuplicate,
                format!("`{}` is already declared on line {first_line}", mention.id),
                "a line of Shared records that starts with an ID declares it; reword or renumber one of the two",
            );
            findings.push(text.locate(mention.span.clone(), finding));
        }
    }

    fn refuse_stray_proposals(&self, findings: &mut Findings) {
        let reconciliation = self.document.section("Reconciliation").unwrap_or_default();
        for RecordMention { id, span, .. } in &self.mentions {
            if is_proposal(id) && !reconciliation.contains(&span.start) {
                let message = format!("`{id}` is a proposal, and stands outside Reconciliation");
                let finding = Finding::new(Code::RecordProposal, message, RENAME_IT);
                findings.push(self.document.text.locate(span.clone(), finding));
            }
        }
    }

    fn refuse_undeclared(&self, findings: &mut Findings) {
        let mut reported = HashSet::new();
        for mention in &self.mentions {
            let id = mention.id;
            if is_proposal(id) || self.declared.contains_key(id) || !reported.insert(id) {
                continue;
            }

            let help = if mention.record_kind == "SRC" {
                "list it under Source register"
            } else {
                DECLARE_IT
            };
            let message = format!("`{id}` is used but never declared");
            let finding = Finding::new(Code::RecordUndeclared, message, help);
            findings.push(self.document.text.locate(mention.span.clone(), finding));
        }
    }
}

/// A review may name only the records that its result declares.
pub fn check_review(review: &Records<'_>, result: &Records<'_>) -> Findings {
    let mut findings = Findings::default();
    let mut reported = HashSet::new();
    for RecordMention { id, span, .. } in &review.mentions {
        if result.declared_at(id).is_some() || !reported.insert(id) {
            continue;
        }

        let help = if is_proposal(id) {
            "rename it to the ID of the record that it became in the result"
        } else {
            "name a record from the result's Shared records or Source register, or leave the ID out"
        };
        let message = format!("the review names `{id}`, which its result does not declare");
        let finding = Finding::new(Code::RecordUndeclared, message, help);
        findings.push(review.document.text.locate(span.clone(), finding));
    }
    findings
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
        Records::of(&document, DocumentKind::Result)
            .check()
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
    fn a_declaration_reaches_to_the_next_one_or_to_the_end_of_its_part() {
        let text = "---\na: 1\n---\n## Shared records\n### A\n- OBJ-1 one\n  more\n- OBJ-2 two\n\n> q\n\n\
            ### B\n| RTE-1 | row |\n\nAside.\n#### CMP-1\n##### Detail\nDeep.\n#### Other\n## Next\nOBJ-1";
        let document = File::new("f.md", text).document().unwrap();

        let declarations = Records::of(&document, DocumentKind::Result).declarations();
        let passages: Vec<&str> = declarations
            .iter()
            .map(|declaration| text[declaration.span.clone()].trim())
            .collect();
        assert_eq!(
            passages,
            [
                "- OBJ-1 one\n  more",
                "- OBJ-2 two\n\n> q",
                "| RTE-1 | row |",
                "#### CMP-1\n##### Detail\nDeep."
            ]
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
