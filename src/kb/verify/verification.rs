//! What verifying came to.

use serde::Serialize;

use crate::diagnostic::finding::Findings;
use crate::run::verify::Verified;

/// The findings of each thing that was checked, and the totals.
#[derive(Default)]
pub struct Verification {
    /// Each review and run by name, with what was found in it.
    pub subjects: Vec<(String, Findings)>,
    pub summary: Summary,
}

/// How much was checked, and how much was left out.
#[derive(Default, Serialize)]
pub struct Summary {
    pub reviews: usize,
    pub runs: usize,
    /// Over a whole knowledge base, quotes are counted in the published files only, which every
    /// checkout has alike.
    pub quotes_checked: usize,
    pub quotes_skipped: usize,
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
            .flat_map(|(_, findings)| findings.iter().cloned())
            .collect();
        findings.sorted()
    }

    pub(super) fn add(&mut self, subject: impl ToString, verified: Verified) {
        self.summary.quotes_checked += verified.tally.quotes_checked();
        self.summary.quotes_skipped += verified.tally.quotes_skipped;

        self.subjects
            .push((subject.to_string(), verified.findings.sorted()));
    }
}
