//! `compare --stats`: how many systems have each value.

use std::cmp::Reverse;

use serde::Serialize;

use super::matrix::Matrix;
use crate::check::types::profile::Assessment;
use crate::cli::render::grid;
use crate::cli::render::markdown_text;
use crate::cli::report::Answer;
use crate::compare::spreadsheet;
use crate::compare::statistics::{AxisStatistics, as_map};
use crate::diagnostic::wording::counted;

/// The length of the bar of a value that every assessed system has.
const FULL_BAR: usize = 30;

/// The counts on each chosen field and axis.
#[derive(Serialize)]
pub struct Statistics {
    #[serde(serialize_with = "as_map")]
    stats: Vec<(String, AxisStatistics)>,
    /// How many of the systems have a review that is a revision.
    revised: usize,
}

impl Statistics {
    pub fn of(matrix: &Matrix<'_>) -> Self {
        let publications = matrix.publications;

        let mut stats = Vec::new();
        for key in matrix.fields {
            stats.push((key.clone(), AxisStatistics::of_field(publications, key)));
        }
        for axis in matrix.axes {
            let profiles = publications.iter().map(|each| &each.profile);
            let counts = AxisStatistics::of(axis, profiles);
            stats.push((axis.name.clone(), counts));
        }

        let revisions = publications.iter().filter(|each| each.revises.is_some());
        Self {
            stats,
            revised: revisions.count(),
        }
    }

    pub fn markdown(&self) -> String {
        let headings = ["Axis", "Systems", "Values"];
        let mut rows = vec![headings.map(str::to_owned).to_vec()];
        for (name, counts) in &self.stats {
            let occurring = counts.occurring().into_iter();
            let values: Vec<String> = occurring
                .map(|(value, n)| format!("{value}: {n}"))
                .collect();
            let values = if values.is_empty() {
                "nothing to count".to_owned()
            } else {
                values.join(", ")
            };
            rows.push(vec![name.clone(), counts.coverage(), values]);
        }
        markdown_text::table(&rows) + &self.revision_note()
    }

    pub fn csv(&self) -> String {
        let header = ["axis", "value", "count", "assessed", "unassessed"];
        let mut rows = vec![header.map(str::to_owned).to_vec()];
        for (name, counts) in &self.stats {
            for (value, count) in &counts.values {
                let mut row = vec![name.clone(), value.clone()];
                row.extend([*count, counts.assessed, counts.unassessed].map(|n| n.to_string()));
                rows.push(row);
            }
        }
        spreadsheet::csv(rows)
    }

    fn revision_note(&self) -> String {
        if self.revised == 0 {
            return String::new();
        }
        let revisions = counted(self.revised, "revision");
        format!(
            "\nThese counts include {revisions} of an earlier analysis; `aas list` shows which.\n"
        )
    }
}

impl AxisStatistics {
    /// The values that some system has, the commonest first, and then the systems that have none.
    fn occurring(&self) -> Vec<(&str, usize)> {
        let values = self.values.iter().filter(|(_, count)| *count > 0);
        let mut occurring: Vec<_> = values.map(|(value, n)| (value.as_str(), *n)).collect();
        occurring.sort_by_key(|(_, count)| Reverse(*count));

        for (assessment, count) in &self.assessments {
            if *assessment == Assessment::Absent {
                occurring.push(("(absent)", *count));
            }
        }
        occurring
    }

    /// `3 assessed, 2 not (1 uninspected, 1 inapplicable)`.
    fn coverage(&self) -> String {
        let mut reasons = Vec::new();
        for (assessment, count) in &self.assessments {
            if !assessment.is_assessed() {
                reasons.push(format!("{count} {}", assessment.name()));
            }
        }

        let mut text = format!("{} assessed, {} not", self.assessed, self.unassessed);
        if !reasons.is_empty() {
            text += &format!(" ({})", reasons.join(", "));
        }
        text
    }

    fn bars(&self) -> Vec<Vec<String>> {
        let bar = |(value, count): (&str, usize)| {
            let length = (count * FULL_BAR).div_ceil(self.assessed.max(1));
            vec![value.to_owned(), count.to_string(), "█".repeat(length)]
        };
        self.occurring().into_iter().map(bar).collect()
    }
}

impl Answer for Statistics {
    fn text(&self) -> String {
        let sections = self
            .stats
            .iter()
            .map(|(name, counts)| (format!("{name}: {}", counts.coverage()), counts.bars()));
        grid::sections(&Vec::from_iter(sections)) + &self.revision_note()
    }
}
