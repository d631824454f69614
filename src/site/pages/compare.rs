//! The comparison: systems against axes, a chart of each axis, and the legend.

use serde::Serialize;

use super::index::Checks;
use super::memory::{ShownCell, axis_title};
use crate::check::types::profile::Assessment;
use crate::check::types::vocabulary::{Axis, Vocabulary};
use crate::compare::spreadsheet;
use crate::compare::statistics::AxisStatistics;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::model::run_id::RunId;
use crate::publication::{Lineage, Publication};
use crate::site::address::{from_root, review_page};
use crate::site::templates::Templates;

#[derive(Serialize)]
struct ComparePage<'a> {
    count: String,
    axes: Vec<Chart<'a>>,
    rows: Vec<ComparisonRow<'a>>,
    vocabulary: &'a Vocabulary,
    /// What `unstated` means, if a cell says so.
    unstated: Option<&'static str>,
}

#[derive(Serialize)]
struct ComparisonRow<'a> {
    name: &'a str,
    stem: &'a str,
    run: &'a RunId,
    is_revision: bool,
    #[serde(flatten)]
    checks: &'a Checks,
    url: String,
    cells: Vec<ShownCell<'a>>,
}

/// One axis, over all the systems.
#[derive(Serialize)]
struct Chart<'a> {
    axis: &'a Axis,
    title: String,
    bars: Vec<Bar<'a>>,
    assessed: usize,
    unassessed: usize,
}

#[derive(Serialize)]
struct Bar<'a> {
    value: String,
    meaning: Option<&'a str>,
    count: usize,
    percent: usize,
}

/// The page. `checks` are those of each publication, in order.
pub fn render(lineage: &Lineage, checks: &[Checks], templates: &Templates) -> Outcome<String> {
    let Lineage {
        current: publications,
        vocabulary,
        ..
    } = lineage;
    let mut rows: Vec<ComparisonRow<'_>> = publications
        .iter()
        .zip(checks)
        .map(|(of, checks)| ComparisonRow::of(of, checks, vocabulary))
        .collect();
    rows.sort_by_cached_key(|row| row.name.to_lowercase());

    let mut cells = publications.iter().flat_map(|of| &of.profile.cells);
    let has_unstated = cells.any(|cell| cell.assessment == Assessment::Unstated);
    let axes = vocabulary.axes.iter();

    let page = ComparePage {
        count: counted(rows.len(), "system"),
        axes: axes.map(|axis| Chart::of(axis, publications)).collect(),
        rows,
        vocabulary,
        unstated: has_unstated.then(|| Assessment::Unstated.meaning()),
    };
    templates.render("compare.html", &page)
}

/// The same table as `aas compare --format csv` prints. Without a byte-order mark, Excel would not
/// take it for UTF-8.
pub fn csv(lineage: &Lineage) -> String {
    let axes: Vec<&Axis> = lineage.vocabulary.axes.iter().collect();
    let table = spreadsheet::comparison(&lineage.current, &axes, &[]);
    format!("\u{feff}{table}")
}

impl<'a> ComparisonRow<'a> {
    fn of(publication: &'a Publication, checks: &'a Checks, vocabulary: &Vocabulary) -> Self {
        let axes = vocabulary.axes.iter();
        let cells = axes.filter_map(|axis| publication.profile.cell(&axis.name));
        Self {
            name: &publication.system,
            stem: publication.review.stem(),
            run: &publication.run,
            is_revision: publication.revises.is_some(),
            checks,
            url: from_root(&review_page(&publication.review)),
            cells: cells.map(|cell| ShownCell::of(cell, |_| None)).collect(),
        }
    }
}

impl<'a> Chart<'a> {
    fn of(axis: &'a Axis, publications: &[Publication]) -> Self {
        let statistics = AxisStatistics::of(axis, publications.iter().map(|of| &of.profile));

        let mut bars = Vec::new();
        for (value, count) in statistics.values {
            let word = axis.values.iter().find(|word| word.name == value);
            bars.push(Bar {
                value,
                meaning: word.map(|word| word.meaning.as_str()),
                count,
                percent: (100 * count).div_ceil(statistics.assessed.max(1)),
            });
        }
        bars.sort_by_key(|bar| std::cmp::Reverse(bar.count));

        Self {
            axis,
            title: axis_title(&axis.name),
            bars,
            assessed: statistics.assessed,
            unassessed: statistics.unassessed,
        }
    }
}
