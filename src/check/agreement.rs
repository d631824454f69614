//! Whether the result's comparison still says what the memory report's does.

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

        let axis = in_result.axis.name.as_str();
        let message = format!(
            "`{axis}` is {} here, but {} in the memory report",
            quote_for_message(in_result.summary_with_basis()),
            quote_for_message(in_report.summary_with_basis()),
        );
        let help = "if the result overrules the report, say why under Reconciliation; \
            otherwise copy the axis over";

        let span = result.front_matter.span_of([COMPARISON_KEY, "axes", axis]);
        let finding = Finding::new(Code::ComparisonDiffers, message, help);
        findings.push(result.text.locate(span.unwrap_or_default(), finding));
    }
    findings
}
