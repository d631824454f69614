//! What a result's comparison is held to while it can still be changed.

use super::placeholders;
use super::types::profile::{Assessment, COMPARISON_KEY, MemoryProfile};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::document::Document;

/// A note for each axis on which the two differ. Records and notes may, since the result has IDs of its own.
pub fn check(report: &Document, result: &Document) -> Findings {
    let reported = MemoryProfile::read(&report.front_matter);
    let concluded = MemoryProfile::read(&result.front_matter);

    let mut findings = Findings::default();
    for (in_report, in_result) in reported.differences(&concluded) {
        // An axis that cannot be read has a finding of its own, if its type asks for it at all.
        if [in_report.assessment, in_result.assessment].contains(&Assessment::Unstated) {
            continue;
        }

        let axis = &in_result.axis;
        let message = format!(
            "`{axis}` is {} here, but {} in the memory report",
            quote_for_message(in_result.summary_with_basis()),
            quote_for_message(in_report.summary_with_basis()),
        );
        let help = "if the result overrules the report, say why under Reconciliation; \
            otherwise copy the axis over";

        let span = result.front_matter.span_of(in_result.path());
        let finding = Finding::new(Code::ComparisonDiffers, message, help);
        findings.push(result.text.locate(span.unwrap_or_default(), finding));
    }
    findings
}

/// Refuses a comparison that is still the empty form. Its review would stand beside the others as
/// an analysis of memory, having looked at none.
pub fn check_assessed(result: &Document) -> Option<Finding> {
    // A draft is not yet meant to assess anything.
    if result.text.content[..result.body.start].contains(placeholders::OPENING) {
        return None;
    }

    let answers = MemoryProfile::read(&result.front_matter).cells;
    if answers
        .iter()
        .any(|answer| answer.assessment != Assessment::Uninspected)
    {
        return None;
    }

    let message = "every axis is `uninspected`, so this result assesses nothing";
    let help = "assess the axes that the source settles, as `absent` or `inapplicable` where the system has no memory; \
                `aas explain` has the words";
    Some(result.at_key(
        COMPARISON_KEY,
        Finding::new(Code::Comparison, message, help),
    ))
}
