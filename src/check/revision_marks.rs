//! A revised review says that it is one, so that it never passes for a fresh analysis.

use super::ties;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::model::keys;
use crate::model::run_id::RunId;
use crate::syntax::document::Document;

/// Holds the review of a run that `revises` another to both of its marks.
pub fn check(review: &Document, revises: Option<&RunId>) -> Findings {
    let mut findings = Findings::default();
    let Some(earlier) = revises else {
        return findings;
    };

    let whose = "the run that this one revises";
    findings.add(ties::key(review, keys::REVISES, earlier.as_str(), whose));

    let note = review.value(keys::REVISION_NOTE).unwrap_or_default();
    if note.trim().is_empty() {
        let message = "a revised review needs a `revision-note`";
        let help = "say there, in a sentence, what this revision changes";
        let finding = Finding::new(Code::Schema, message, help);
        findings.push(review.at_key(keys::REVISION_NOTE, finding));
    }
    findings
}
