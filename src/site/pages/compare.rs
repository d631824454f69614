//! The comparison: systems against axes, a chart of each axis, and the legend.

use serde::Serialize;

use super::memory::{ShownCell, axis_title};
use crate::check::types::profile::Assessment;
use crate::check::types::vocabulary::{Axis, VOCABULARY, Vocabulary};
use crate::compare::spreadsheet;
use crate::compare::statistics::AxisStatistics;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::publication::Publication;
use crate::site::address::{from_root, review_page};
use crate::site::templates::Templates;

#[derive(Serialize)]
struct ComparePage<'a> {
    count: String,
    axes: Vec<Chart>,
    rows: Vec<ComparisonRow<'a>>,
    vocabulary: &'static Vocabulary,
    /// What `unstated` means, if a cell says so.
    unstated: Option<&'static str>,
}

#[derive(Serialize)]
struct ComparisonRow<'a> {
    name: &'a str,
    stem: &'a str,
    url: String,
    cells: Vec<ShownCell<'a>>,
}

/// One axis, over all the systems.
#[derive(Serialize)]
struct Chart {
    axis: &'static Axis,
    title: String,
    bars: Vec<Bar>,
    assessed: usize,
    unassessed: usize,
    /// The values and assessments that occur, to filter by.
    options: Vec<String>,
}

#[derive(Serialize)]
struct Bar {
    value: String,
    meaning: Option<&'static str>,
    count: usize,
    percent: usize,
}

/// The page.
pub fn render(publications: &[Publication], templates: &Templates) -> Outcome<String> {
    let mut rows: Vec<ComparisonRow<'_>> = publications.iter().map(ComparisonRow::of).collect();
    rows.sort_by_cached_key(|row| row.name.to_lowercase());

    let mut cells = publications.iter().flat_map(|of| &of.profile.cells);
    let has_unstated = cells.any(|cell| cell.assessment == Assessment::Unstated);
    let axes = VOCABULARY.axes.iter();

    let page = ComparePage {
        count: counted(rows.len(), "system"),
        axes: axes.map(|axis| Chart::of(axis, publications)).collect(),
        rows,
        vocabulary: &VOCABULARY,
        unstated: has_unstated.then(|| Assessment::Unstated.meaning()),
    };
    templates.render("compare.html", &page)
}

/// The same table as `aas compare --format csv` prints.
pub fn csv(publications: &[Publication]) -> String {
    let axes: Vec<&Axis> = VOCABULARY.axes.iter().collect();
    spreadsheet::comparison(publications, &axes, &[])
}

impl<'a> ComparisonRow<'a> {
    fn of(publication: &'a Publication) -> Self {
        let cells = publication.profile.cells.iter();
        Self {
            name: &publication.system,
            stem: publication.review.stem(),
            url: from_root(&review_page(&publication.review)),
            cells: cells.map(|cell| ShownCell::of(cell, |_| None)).collect(),
        }
    }
}

impl Chart {
    fn of(axis: &'static Axis, publications: &[Publication]) -> Self {
        let statistics = AxisStatistics::of(axis, publications.iter().map(|of| &of.profile));

        let mut bars = Vec::new();
        let mut options = Vec::new();
        for (value, count) in statistics.values {
            if count > 0 {
                options.push(value.clone());
            }
            let word = axis.values.iter().find(|word| word.name == value);
            bars.push(Bar {
                value,
                meaning: word.map(|word| word.meaning.as_str()),
                count,
                percent: (100 * count).div_ceil(statistics.assessed.max(1)),
            });
        }
        bars.sort_by_key(|bar| std::cmp::Reverse(bar.count));

        for (assessment, _) in statistics.assessments {
            if assessment != Assessment::Known {
                options.push(assessment.name().to_owned());
            }
        }

        Self {
            axis,
            title: axis_title(axis),
            bars,
            assessed: statistics.assessed,
            unassessed: statistics.unassessed,
            options,
        }
    }
}
