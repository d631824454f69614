//! The batch plan that would bring outdated reviews up to date.

use super::plan::{PlanFile, PlannedUnit};
use crate::kb::outdated::Lag;
use crate::model::run_id::slug_of;

/// A batch plan with one unit for each review that is behind.
pub fn plan(lags: &[Lag]) -> PlanFile {
    let mut units: Vec<PlannedUnit> = Vec::new();
    for lag in lags.iter().filter(|lag| lag.is_behind()) {
        let name = slug_of(lag.review.stem()).unwrap_or_else(|| "unit".to_owned());
        let is_taken = |id: &String| units.iter().any(|unit| unit.id == *id);
        let id = [name.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{name}-{number}")))
            .find(|id| !is_taken(id));
        units.push(PlannedUnit {
            id: id.unwrap_or(name),
            system: lag.system.clone(),
            slug: Some(lag.run_id.slug().to_owned()),
            git: lag.location.clone(),
            identity: Some(lag.source_identity.to_string()),
            review: Some(lag.review.to_string()),
            ..PlannedUnit::default()
        });
    }
    PlanFile { units }
}
