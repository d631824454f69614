//! The batch plan that would bring outdated reviews up to date.

use super::plan::{BatchPlan, PlannedUnit};
use crate::model::run_id::slug_of;
use crate::revise::outdated::Lag;

/// A batch plan with one unit for each review that is behind.
pub fn plan(lags: &[Lag]) -> BatchPlan {
    let mut units = Vec::new();
    for lag in lags.iter().filter(|lag| lag.first.is_behind()) {
        units.push(PlannedUnit {
            id: free_id(&units, lag.review.stem()),
            system: lag.system.clone(),
            slug: Some(lag.run_id.slug().to_owned()),
            git: lag.first.location.clone(),
            identity: Some(lag.first.source_identity.to_string()),
            review: Some(lag.review.to_string()),
            ..PlannedUnit::default()
        });
    }
    BatchPlan { units }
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
