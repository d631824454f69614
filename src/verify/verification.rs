//! What verifying came to.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Findings;
use crate::diagnostic::wording::counted;
use crate::run::verify::VerifyReport;

/// The findings of each thing that was checked, and the totals.
#[derive(Default)]
pub struct Verification {
    pub subjects: Vec<Subject>,
    pub summary: Summary,
}

/// One thing that was checked: a review, a run or the history.
pub struct Subject {
    pub name: String,
    pub findings: Findings,
    /// What could not be checked in it, if anything.
    pub skipped: Option<String>,
}

/// How much was checked, and how much was left out.
#[derive(Default, Serialize)]
pub struct Summary {
    pub reviews: usize,
    pub runs: usize,
    /// Commonplace's sets that could be read.
    pub sets: usize,
    /// Reviews whose seal is whole.
    pub sealed: usize,
    /// Over a whole knowledge base, quotes are counted in the published files only, which every
    /// checkout has alike.
    pub quotes_checked: usize,
    pub quotes_skipped: usize,
    /// The identities of the sources for want of which they were skipped.
    #[serde(skip)]
    pub missing_sources: BTreeSet<String>,
    /// Blockquotes that name no source.
    pub quotations_unchecked: usize,
    /// Files among the reviews that are people's own.
    pub files_left_alone: usize,
    /// Local runs that `--published` or the naming of reviews left out.
    pub runs_skipped: usize,
}

impl Verification {
    /// The findings of all subjects, ordered by place.
    pub fn findings(&self) -> Findings {
        let findings: Findings = self
            .subjects
            .iter()
            .flat_map(|subject| subject.findings.iter().cloned())
            .collect();
        findings.sorted()
    }

    pub(super) fn add(&mut self, subject: impl ToString, verified: VerifyReport) {
        self.summary.quotes_checked += verified.tally.quotes_checked();
        self.summary.quotes_skipped += verified.tally.quotes_skipped;
        self.summary.quotations_unchecked += verified.tally.quotations_unchecked;

        self.subjects.push(Subject {
            name: subject.to_string(),
            skipped: skipped_in(&verified),
            findings: verified.findings.sorted(),
        });
        self.summary
            .missing_sources
            .extend(verified.missing_sources);
    }
}

fn skipped_in(verified: &VerifyReport) -> Option<String> {
    if verified.tally.quotes_skipped > 0 {
        let quotes = counted(verified.tally.quotes_skipped, "quote");
        return Some(format!("{quotes} not checked, for want of the source"));
    }

    let is_skip = |code: Code| matches!(code, Code::SourceSkipped | Code::LayoutUnknown);
    let skip = verified
        .findings
        .iter()
        .find(|finding| is_skip(finding.code))?;
    Some(skip.message.clone())
}
