//! What the commands that open, freeze, inspect or check a run say of it.

use serde::Serialize;
use serde_json::json;

use super::render::table::table;
use super::report::{Answer, Report};
use crate::diagnostic::finding::Findings;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::listed;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, FurtherSource, Original, RunState, SourceRecord};
use crate::run::step::Step;

/// What a run has frozen and inspected. As text, it is a small table.
#[derive(Serialize)]
pub struct RunSummary {
    pub run_id: RunId,
    run_dir: BasePath,
    source: Option<SourceRecord>,
    /// What the first source's text was extracted from.
    #[serde(skip_serializing_if = "Option::is_none")]
    original: Option<Original>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    further_sources: Vec<FurtherSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revises: Option<RunId>,
    review: Option<ReviewPath>,
    expected_incumbent_sha256: Option<Expected>,
}

impl RunSummary {
    pub fn of(run: &RunState) -> Self {
        Self {
            run_id: run.id.clone(),
            run_dir: run.id.folder(),
            source: run.source.clone(),
            original: run.source.as_ref().and_then(|first| first.original.clone()),
            further_sources: run.further.clone(),
            revises: run.revises.clone(),
            review: run.destination.clone(),
            expected_incumbent_sha256: run.expected,
        }
    }
}

impl Answer for RunSummary {
    fn text(&self) -> String {
        let mut rows = vec![("Folder:", self.run_dir.to_string())];

        if let Some(source) = &self.source {
            rows.push(("Source:", source_in_words(None, source)));
        }
        for FurtherSource { name, record } in &self.further_sources {
            rows.push(("Source:", source_in_words(Some(name), record)));
        }
        if let Some(review) = &self.review {
            rows.push(("Review:", review.to_string()));
        }
        match self.expected_incumbent_sha256 {
            _ if let Some(earlier) = &self.revises => rows.push(("Revises:", earlier.to_string())),
            Some(Expected(Some(digest))) => {
                rows.push(("Replaces:", format!("{digest}; do not read it")));
            }
            Some(Expected(None)) => rows.push(("Replaces:", "none".to_owned())),
            None => {}
        }

        let rows = rows.into_iter();
        table(rows.map(|(label, value)| [label.to_owned(), value]))
    }
}

/// A source on one line, with the path that cites it where that is not plain to see.
fn source_in_words(name: Option<&str>, source: &SourceRecord) -> String {
    let frozen = format!("{} at {}", source.identity, source.revision);

    match (name, &source.original) {
        (Some(name), _) if source.file_name().is_none() => format!("{frozen}, cited as {name}/…"),
        (Some(name), _) => format!("{frozen}, cited as {name}"),
        (None, Some(original)) => format!("{frozen}, cited as {}", original.name),
        (None, None) => frozen,
    }
}

/// The report of a run that has just been opened. Only its ID goes to standard output, for
/// `RUN=$(aas …)`. `advice` follows its summary on standard error.
pub fn opened(step: Step, advice: &str) -> Report {
    let summary = RunSummary::of(&step.run);
    let report = Report::saying(format!("{}\n", summary.run_id)).with_json(&summary);
    report
        .with_aside(summary.text() + advice)
        .remarking(step.remarks)
}

/// The report of `aas check` on the documents of a run or a job that have these file names.
pub fn checked_documents(names: &[impl AsRef<str> + Serialize], findings: Findings) -> Report {
    let text = if findings.reach(Severity::Warning) {
        String::new()
    } else if names.is_empty() {
        "No document is written yet.\n".to_owned()
    } else {
        format!("Nothing is wrong in {}.\n", listed(names, "and"))
    };

    let report = Report::saying(text).with_json(&json!({"checked": names}));
    report.judged(findings, Severity::Warning)
}
