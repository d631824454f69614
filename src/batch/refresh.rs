//! The batch plan that would bring outdated reviews up to date.

use super::plan::{BatchPlan, PlannedFurther, PlannedSource, PlannedUnit};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::run_id::slug_of;
use crate::model::run_state::Status;
use crate::revise::outdated::{Lag, SourceLag};
use crate::run::state::Run;

/// A batch plan that analyses afresh each review whose first source has moved.
pub fn plan(lags: &[Lag]) -> BatchPlan {
    let mut units = Vec::new();
    for lag in lags.iter().filter(|lag| lag.first.is_behind()) {
        units.push(PlannedUnit {
            id: free_id(&units, lag.review.stem()),
            system: lag.system.clone(),
            slug: Some(lag.run_id.slug().to_owned()),
            review: Some(lag.review.to_string()),
            source: repository(&lag.first).unwrap_or_default(),
            sources: lag.further_sources.iter().filter_map(further).collect(),
            ..PlannedUnit::default()
        });
    }
    BatchPlan { units }
}

/// A batch plan that revises each review of which any source has moved.
/// One that is being revised gets a note instead, or that work would be paid for again.
pub fn plan_of_revisions(
    view: &View<'_>,
    lags: &[Lag],
    notes: &mut Findings,
) -> Outcome<BatchPlan> {
    let runs = view
        .runs()?
        .into_iter()
        .filter_map(|id| Run::read(view, &id).ok());
    let running = Vec::from_iter(
        runs.map(|run| run.state)
            .filter(|it| it.status == Status::Running),
    );
    let is_behind = |lag: &&Lag| lag.sources().any(SourceLag::is_behind);

    let mut units = Vec::new();
    for lag in lags.iter().filter(is_behind) {
        if let Some(run) = running
            .iter()
            .find(|it| it.revises.as_ref() == Some(&lag.run_id))
        {
            let message = format!("this review is left out, since {} is revising it", run.id);
            let help = format!("carry that on with: aas analyse --run {}", run.id);
            let note = Finding::new(Code::RunBusy, message, help).with_severity(Severity::Note);
            notes.push(note.at(&lag.review));
            continue;
        }

        units.push(PlannedUnit {
            id: free_id(&units, lag.review.stem()),
            system: lag.system.clone(),
            revise: Some(lag.review.to_string()),
            source: repository(&lag.first).unwrap_or_default(),
            ..PlannedUnit::default()
        });
    }
    Ok(BatchPlan { units })
}

/// `None` for a capture, and for a repository that is out of reach.
fn repository(lag: &SourceLag) -> Option<PlannedSource> {
    Some(PlannedSource {
        git: Some(lag.location()?),
        identity: Some(lag.source_identity.to_string()),
        ..PlannedSource::default()
    })
}

fn further(lag: &SourceLag) -> Option<PlannedFurther> {
    Some(PlannedFurther {
        name: lag.name.clone()?,
        source: repository(lag)?,
    })
}

/// The slug of the review's name, with a number if an earlier unit has it.
fn free_id(units: &[PlannedUnit], review_name: &str) -> String {
    let slug = slug_of(review_name).unwrap_or_else(|| "unit".to_owned());

    let mut id = slug.clone();
    let mut number = 1;
    while units.iter().any(|unit| unit.id == id) {
        number += 1;
        id = format!("{slug}-{number}");
    }
    id
}
