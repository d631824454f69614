//! Abandons a run. Neither a lost source nor broken settings can stand in its way.

use super::incumbent;
use super::publication_progress::PublicationProgress;
use super::state::Run;
use super::step::{self, Step};
use crate::check::publication;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::without_credentials;
use crate::io::view::View;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};

pub fn plan(view: &View<'_>, run: &Run, reason: &str) -> Outcome<Step> {
    if reason.trim().is_empty() {
        return Err(Finding::new(
            Code::Usage,
            "the reason is blank",
            "say in a few words why the run is abandoned",
        )
        .into());
    }
    run.expect_running()?;
    let id = &run.state.id;
    let plan = match PublicationProgress::of(view, &run.state)? {
        PublicationProgress::Unpublished => plan_rollback(view, id)?,
        PublicationProgress::Uncertain(..) | PublicationProgress::Moved(_) => {
            step::plan_temp_cleanup(view, id)?
        }
        committed => return Err(committed.interruption(id).into()),
    };
    let status = Status::Failed {
        reason: without_credentials(reason).into_owned(),
    };
    Step::advancing(
        run,
        RunState {
            status,
            ..run.state.clone()
        },
        plan,
    )
}

/// Removes what an attempt left before its commit point, unless Git tracks it or a review pins it.
pub fn plan_rollback(view: &View<'_>, id: &RunId) -> Outcome<Plan> {
    let (mut plan, path) = (step::plan_temp_cleanup(view, id)?, id.retained());
    if let Ok(Some(retained)) = view.refuse_symlinks(&path).and_then(|()| view.read(&path))
        && !incumbent::tracked(view, &path)?.anywhere()
        && !publication::is_pinned(view, &path)?
    {
        plan.change(Phase::Stage, path, Some(retained), None);
    }
    Ok(plan)
}
