//! The copies that a publication keeps in its run's folder, where Git does not reach.

use std::rc::Rc;

use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{INCUMBENT_RESULT, INCUMBENT_REVIEW, PUBLISHED_REVIEW, RESTORED_REVIEW};
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::run::incumbent::Incumbent;
use crate::run::restore;

/// Copies the incumbent. Without one, it removes an earlier attempt's copies.
pub fn keep_incumbent(view: &View<'_>, id: &RunId, incumbent: Option<Incumbent>) -> Outcome<Plan> {
    let (review, result) = match incumbent {
        Some(Incumbent { review, result }) => (Some(review), Some(result)),
        None => (None, None),
    };

    let mut plan = Plan::default();
    for (name, copy) in [(INCUMBENT_REVIEW, review), (INCUMBENT_RESULT, result)] {
        let path = id.file(name);
        plan.change(Phase::Prepare, &path, view.read(&path)?, copy);
    }
    Ok(plan)
}

/// Copies the review that is about to be published.
pub fn keep_own_review(
    view: &View<'_>,
    id: &RunId,
    review: &Rc<File>,
    plan: &mut Plan,
) -> Outcome<()> {
    let copy = id.file(PUBLISHED_REVIEW);
    plan.change(
        Phase::Prepare,
        &copy,
        view.read(&copy)?,
        Some(Rc::clone(review)),
    );

    // This file tells a review that was restored away from one that Git took away. Once the run
    // publishes again, it would tell wrong.
    let restored = id.file(RESTORED_REVIEW);
    restore::set_aside_restored_review(view, id, review, plan)?;
    plan.change(Phase::Tidy, &restored, view.read(&restored)?, None);
    Ok(())
}
