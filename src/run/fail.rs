//! Abandons a run. Neither a lost source nor broken settings can stand in its way.

use super::arguments;
use super::publication_progress::PublicationProgress;
use super::state::Run;
use super::step::{self, Step};
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::publication;
use crate::publication::attachments;
use crate::run::audits;
use crate::seal::sealer::plan_seal;

/// This many characters fit in the run state's front matter, however many need an escape.
const LONGEST_REASON: usize = 32_000;

/// Plans to end `run` as failed.
pub fn plan(view: &View<'_>, run: &Run, reason: &str) -> Outcome<Step> {
    check_reason(reason)?;
    run.expect_running()?;

    let id = &run.state.id;
    let progress = PublicationProgress::of(view, &run.state)?;
    let plan = match progress {
        PublicationProgress::Unpublished => plan_rollback(view, id)?,
        PublicationProgress::Committed(_) => return Err(progress.interruption(id).into()),
        PublicationProgress::Taken => step::plan_own_temp_cleanup(view, id)?,
        // Nobody can tell whose the public files are, so they all stay.
        PublicationProgress::Uncertain(..) | PublicationProgress::Moved(_) => {
            step::plan_temp_cleanup(view, id)?
        }
    };

    let mut failed = run.state.clone();
    failed.status = Status::Failed {
        reason: masked(reason).into_owned(),
    };
    Step::advancing(run, failed, plan)
}

/// Refuses a reason that is blank, or too long for a run state.
pub fn check_reason(reason: &str) -> Outcome<()> {
    let help = "say in a few words why the run is abandoned, and keep any log in its folder";
    arguments::expect_reason(reason, LONGEST_REASON, help)
}

/// Removes what an attempt left before its commit point, unless Git tracks it or a review pins it.
pub fn plan_rollback(view: &View<'_>, id: &RunId) -> Outcome<Plan> {
    let mut plan = step::plan_temp_cleanup(view, id)?;

    let path = id.retained();
    if view.refuse_symlinks(&path).is_err() {
        return Ok(plan);
    }
    let retained = view.read(&path).unwrap_or_default();
    if retained.is_none() && !attachments::folders(id).iter().any(|it| view.exists(it)) {
        return Ok(plan);
    }
    if view.tracked(&path)?.anywhere() || publication::is_pinned(view, &path)? {
        return Ok(plan);
    }

    plan.changes
        .extend(audits::plan_removal(view, id, &[])?.changes);
    plan.changes.extend(plan_seal(view, id, &[])?.changes);
    plan.change(Phase::Stage, &path, retained, None);
    Ok(plan)
}
