//! How the citations of some documents fared.

use serde::Serialize;

use crate::check::evidence::proof::{Proof, Verdict};
use crate::diagnostic::wording::counted;

/// The number of citations with each verdict.
#[derive(Clone, Copy, Default, Debug, Serialize)]
pub struct CitationCounts {
    pub proved: usize,
    #[serde(rename = "false")]
    pub untrue: usize,
    pub skipped: usize,
    pub unchecked: usize,
}

/// The count of one verdict, in words.
#[derive(Serialize)]
pub struct CountLine {
    verdict: &'static str,
    text: String,
}

impl CitationCounts {
    pub fn of(proofs: &[Proof]) -> Self {
        let with = |verdict: Verdict| proofs.iter().filter(|of| of.verdict == verdict).count();
        Self {
            proved: with(Verdict::Proved),
            untrue: with(Verdict::False),
            skipped: with(Verdict::Skipped),
            unchecked: with(Verdict::Unchecked),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            proved: self.proved + other.proved,
            untrue: self.untrue + other.untrue,
            skipped: self.skipped + other.skipped,
            unchecked: self.unchecked + other.unchecked,
        }
    }

    /// A line for each verdict that occurs.
    pub fn lines(self) -> Vec<CountLine> {
        let all = [
            (Verdict::False, self.untrue, " not found as cited"),
            (Verdict::Proved, self.proved, " found in the source"),
            (Verdict::Skipped, self.skipped, ", source not at hand"),
            (Verdict::Unchecked, self.unchecked, " unchecked"),
        ];

        let occurring = all.into_iter().filter(|(_, count, _)| *count > 0);
        let line = |(verdict, count, words): (Verdict, usize, &str)| CountLine {
            verdict: verdict.name(),
            text: format!("{}{words}", counted(count, "citation")),
        };
        occurring.map(line).collect()
    }
}
