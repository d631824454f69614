//! How the citations of some documents fared.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::check::evidence::proof::Verdict;
use crate::diagnostic::wording::counted;
use crate::site::evidence::{Panel, Sign};

/// The number of citations with each sign.
#[derive(Clone, Default, Debug)]
pub struct CitationCounts(BTreeMap<Sign, usize>);

/// The number of citations with each verdict.
#[derive(Clone, Copy, Default, Debug, Serialize)]
pub struct VerdictCounts {
    pub proved: usize,
    #[serde(rename = "false")]
    pub untrue: usize,
    pub skipped: usize,
    pub unchecked: usize,
    /// Those of the skipped that no seal could prove.
    #[serde(skip)]
    pub unsearched: usize,
}

/// The count of one sign, in words.
#[derive(Serialize)]
pub struct CountLine {
    sign: &'static str,
    text: String,
}

impl CitationCounts {
    pub fn of<'a>(panels: impl IntoIterator<Item = &'a Panel>) -> Self {
        let mut counts = Self::default();
        for panel in panels {
            *counts.0.entry(panel.sign).or_default() += 1;
        }
        counts
    }

    /// A line for each sign that occurs.
    pub fn lines(&self) -> Vec<CountLine> {
        let line = |(sign, count): (&Sign, &usize)| {
            let (noun, words) = match sign {
                Sign::False => ("citation", " not found as cited"),
                Sign::Found => ("quote", " found in the source"),
                Sign::Copied => ("quote", " found in the author's copy"),
                Sign::Located => ("reference", " to a place that exists"),
                Sign::Searched => ("count", " confirmed by searching again"),
                Sign::Unsearched => ("count", " not searched again"),
                Sign::Skipped => ("citation", ", source not at hand"),
                Sign::Unchecked => ("citation", " unchecked"),
            };
            CountLine {
                sign: sign.name(),
                text: format!("{}{words}", counted(*count, noun)),
            }
        };
        self.0.iter().map(line).collect()
    }
}

impl VerdictCounts {
    pub fn of<'a>(all: impl Iterator<Item = &'a CitationCounts>) -> Self {
        let mut sums = Self::default();
        for (sign, count) in all.flat_map(|counts| &counts.0) {
            *match sign.verdict() {
                Verdict::Proved => &mut sums.proved,
                Verdict::False => &mut sums.untrue,
                Verdict::Skipped => &mut sums.skipped,
                Verdict::Unchecked => &mut sums.unchecked,
            } += count;
            if *sign == Sign::Unsearched {
                sums.unsearched += count;
            }
        }
        sums
    }
}
