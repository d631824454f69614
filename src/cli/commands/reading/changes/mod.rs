mod outline;
mod page;

use clap::{Args, ValueEnum};
use serde::Serialize;

use self::outline::ChangeOutline;
use crate::audit::standing::AuditSummary;
use crate::check::types::profile::{Assessment, AxisAnswer};
use crate::cli::context::Context;
use crate::cli::render::Format;
use crate::cli::report::Report;
use crate::compare::changes::{AuditReport, ChangeKind, Changes, ReviewChange};
use crate::compare::difference::{AxisChange, RecordChanges};
use crate::compare::prose::{Rewording, WordDiff};
use crate::compare::sources::SourceChange;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::publication::baseline::Baseline;
use crate::publication::withdrawal::Withdrawal;

/// Say what changed in the reviews since a revision
///
/// Git shows a result as one whole file. For each review that was added, replaced, removed or withdrawn, this gives
/// the sources and the axes, and a word diff of the records, the notes, the result and the review.
#[derive(Args)]
#[command(after_help = "Examples:
  aas changes --since origin/main
  aas changes --since origin/main --format markdown >> \"$GITHUB_STEP_SUMMARY\"")]
pub struct ChangesCommand {
    /// The revision of this repository to compare the working tree with
    #[arg(long, value_name = "REV")]
    since: String,

    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    pub format: ChangesFormat,
}

/// The forms that the report can take.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ChangesFormat {
    #[default]
    Human,
    Markdown,
    Json,
}

impl ChangesCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let survey = Changes::since(&base, &Baseline::open(&base, &self.since)?)?;
        let outline = ChangeOutline::of(&survey, &self.since);

        let report = if context.format == Format::Json {
            Report::default().with_json(&ChangeReport::of(&survey))
        } else if self.format == ChangesFormat::Markdown {
            Report::saying(page::markdown(&outline))
        } else {
            Report::saying(page::terminal(&outline))
        };
        Ok(report.judged(survey.findings, Severity::Warning))
    }
}

#[derive(Serialize)]
struct ChangeReport<'a> {
    changes: Vec<ChangeRow<'a>>,
    audited: &'a [AuditReport],
    withdrawn_results: Vec<WithdrawnResult<'a>>,
}

#[derive(Serialize)]
struct ChangeRow<'a> {
    review: &'a ReviewPath,
    change: ChangeKind,
    system: Option<&'a str>,
    old_run: Option<&'a RunId>,
    new_run: Option<&'a RunId>,
    old_revision: Option<&'a str>,
    new_revision: Option<&'a str>,
    revises: Option<&'a str>,
    revision_note: Option<&'a str>,
    withdrawal: Option<&'a Withdrawal>,
    audit: Option<AuditSummary>,
    axes: Vec<OnAxis<'a, &'a [String]>>,
    /// The same axes, for what their values do not show.
    assessments: Vec<OnAxis<'a, Support<'a>>>,
    records: &'a RecordChanges,
    /// Of the review.
    prose: Vec<&'a WordDiff>,
    result_prose: &'a [Rewording],
    notes: &'a [Rewording],
    front_matter: &'a [Rewording],
    sources: &'a [SourceChange],
}

#[derive(Serialize)]
struct OnAxis<'a, T> {
    axis: &'a str,
    old: T,
    new: T,
}

#[derive(Serialize)]
struct Support<'a> {
    assessment: Assessment,
    basis: Option<&'a str>,
}

#[derive(Serialize)]
struct WithdrawnResult<'a> {
    run_id: &'a RunId,
    #[serde(flatten)]
    withdrawal: &'a Withdrawal,
}

impl<'a> ChangeReport<'a> {
    fn of(survey: &'a Changes) -> Self {
        let withdrawn = survey.withdrawn_results.iter();
        Self {
            changes: survey.reviews.iter().map(ChangeRow::of).collect(),
            audited: &survey.audited,
            withdrawn_results: withdrawn
                .map(|withdrawal| WithdrawnResult {
                    run_id: &withdrawal.run,
                    withdrawal,
                })
                .collect(),
        }
    }
}

impl<'a> ChangeRow<'a> {
    fn of(change: &'a ReviewChange) -> Self {
        let old = change.old.as_ref();
        let new = change.new.as_ref();
        let revision = |publication: &'a Publication| publication.revision.as_str();
        let difference = &change.difference;
        let axes = &difference.axes;
        let in_review = difference.review.iter().flatten();

        Self {
            review: &change.review,
            change: change.kind,
            system: new.or(old).map(|publication| publication.system.as_str()),
            old_run: change.old_run.as_ref(),
            new_run: new.map(|publication| &publication.run),
            old_revision: old.map(revision),
            new_revision: new.map(revision),
            revises: new.and_then(|publication| publication.revises.as_deref()),
            revision_note: new.and_then(|publication| publication.revision_note.as_deref()),
            withdrawal: change.withdrawal.as_ref(),
            audit: change.audit.as_ref().map(|report| report.audit),
            axes: on_axes(axes, |cell| cell.values.as_slice()),
            assessments: on_axes(axes, |cell| Support {
                assessment: cell.assessment,
                basis: cell.basis.as_deref(),
            }),
            records: &difference.records,
            prose: in_review.map(|rewording| &rewording.words).collect(),
            result_prose: &difference.result,
            notes: &difference.notes,
            front_matter: &difference.front_matter,
            sources: &difference.sources,
        }
    }
}

/// One `part` of the old and the new cell on each axis that changed.
fn on_axes<'a, T>(
    changes: &'a [AxisChange],
    part: impl Fn(&'a AxisAnswer) -> T,
) -> Vec<OnAxis<'a, T>> {
    let on_axis = |change: &'a AxisChange| OnAxis {
        axis: &change.new.axis,
        old: part(&change.old),
        new: part(&change.new),
    };
    changes.iter().map(on_axis).collect()
}
