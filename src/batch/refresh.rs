//! The batch plan that would bring outdated reviews up to date.

use super::plan::{BatchPlan, PlannedFurther, PlannedSource, PlannedUnit};
use crate::model::run_id::slug_of;
use crate::revise::outdated::{Lag, SourceLag};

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
pub fn plan_of_revisions(lags: &[Lag]) -> BatchPlan {
    let is_behind = |lag: &&Lag| lag.sources().any(SourceLag::is_behind);

    let mut units = Vec::new();
    for lag in lags.iter().filter(is_behind) {
        units.push(PlannedUnit {
            id: free_id(&units, lag.review.stem()),
            system: lag.system.clone(),
            revise: Some(lag.review.to_string()),
            source: repository(&lag.first).unwrap_or_default(),
            ..PlannedUnit::default()
        });
    }
    BatchPlan { units }
}

/// `None` for a capture, and for a repository that is out of reach.
fn repository(lag: &SourceLag) -> Option<PlannedSource> {
    Some(PlannedSource {
        git: Some(lag.location.clone()?),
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
