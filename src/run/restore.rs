//! Undoes a run's replacement of a review, and keeps what it displaces.

use std::fmt::Display;
use std::rc::Rc;

use super::state::Run;
use super::step::{self, Step};
use super::{publication_progress, taken};
use crate::check::intact;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::shell_word;
use crate::io::store;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{INCUMBENT_RESULT, INCUMBENT_REVIEW, RESTORED_REVIEW, ReviewPath};
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, Status};
use crate::publication::{self, Publication};

/// Plans to put back what stood at the destination before `run` published there.
pub fn plan(view: &View<'_>, run: &Run) -> Outcome<Step> {
    let id = &run.state.id;
    // The review that names this ID is then somebody else's.
    if taken::is_taken(view, &run.state)? {
        return Err(taken::finding(id).into());
    }

    let Some(path) = publication_progress::destination(view, &run.state) else {
        let message = format!("{id} has no review, so there is nothing to restore");
        let help = format!("`aas status {id}` says where it stands");
        return Err(refusal(&run.file.path, message, help));
    };
    view.refuse_symlinks(&path)?;
    let mut plan = step::plan_temp_cleanup(view, id)?;

    let Some(review) = publication_progress::own_review(view, &path, id)? else {
        // A kill just after the review was put back leaves only a temporary file to remove.
        if view.exists(&id.file(RESTORED_REVIEW)) && !plan.changes.is_empty() {
            return Ok(Step::keeping(run, plan));
        }
        return Err(not_own(view, id, &path));
    };
    let incumbent = recovery_copy(view, run, &path)?;

    let saved = id.file(RESTORED_REVIEW);
    set_aside_restored_review(view, id, &review, &mut plan)?;
    plan.change(
        Phase::Prepare,
        &saved,
        view.read(&saved)?,
        Some(Rc::clone(&review)),
    );

    if let Some(incumbent) = &incumbent {
        put_back_replaced_result(view, id, &mut plan)?;
        expect_publishable(&view.after(&plan), id, &path, incumbent)?;
    }
    plan.change(Phase::Commit, &path, Some(review), incumbent);
    Ok(Step::keeping(run, plan))
}

/// Copies what an earlier `restore` saved to a name of its own, unless it is the same as `review`.
pub fn set_aside_restored_review(
    view: &View<'_>,
    id: &RunId,
    review: &File,
    plan: &mut Plan,
) -> Outcome<()> {
    if let Some(earlier) = view.read(&id.file(RESTORED_REVIEW))?
        && earlier.digest() != review.digest()
    {
        let aside = id.file(&format!("restored-review-{}.md", earlier.digest().short()));
        plan.change(Phase::Prepare, &aside, view.read(&aside)?, Some(earlier));
    }
    Ok(())
}

/// Puts back the result of the review that the run replaced, if that is missing, was not purged,
/// and has an intact copy.
pub fn put_back_replaced_result(view: &View<'_>, id: &RunId, plan: &mut Plan) -> Outcome<()> {
    let Some(incumbent) = view.read(&id.file(INCUMBENT_REVIEW))? else {
        return Ok(());
    };
    let Some(earlier) = publication::run_of(&incumbent) else {
        return Ok(());
    };

    let retained = earlier.retained();
    store::sweep(view, &retained.parent(), plan)?;
    if view.exists(&retained) || view.exists(&earlier.withdrawal()) {
        return Ok(());
    }

    view.refuse_symlinks(&retained)?;
    if let Some(copy) = view.read(&id.file(INCUMBENT_RESULT))?
        && publication::pinned_result(&incumbent) == Some(copy.digest())
    {
        plan.change(Phase::Prepare, &retained, None, Some(copy));
    }
    Ok(())
}

/// A reader must find the restored review with its result, and must not find one that was withdrawn.
fn expect_publishable(
    future: &View<'_>,
    id: &RunId,
    path: &ReviewPath,
    incumbent: &File,
) -> Outcome<()> {
    const FROM_GIT: &str = "find the earlier review and its result with `git log`, and copy them \
        into the run's folder as incumbent-review.md and incumbent-result.md";

    let Ok(review) = incumbent
        .document()
        .and_then(|_| Publication::of_review(future, path, incumbent))
    else {
        let message = format!("{INCUMBENT_REVIEW} is not an intact review");
        return Err(refusal(&incumbent.path, message, FROM_GIT));
    };

    if future.exists(&review.run.withdrawal()) {
        let message = format!(
            "{id} replaced the review of {}, which has been withdrawn",
            review.run
        );
        return Err(refusal(path, message, withdraw_instead(path)));
    }

    let retained = review.run.retained();
    if !future.exists(&retained) {
        let message = format!(
            "`{retained}` is missing, and {INCUMBENT_RESULT} is not the result that the earlier \
             review pins"
        );
        return Err(refusal(id.file(INCUMBENT_RESULT), message, FROM_GIT));
    }

    // The pin is broken if the result was damaged, or if another clone's has taken its place.
    if let Some(pin) = publication::pinned_result(incumbent)
        && !intact::has_digest(future, &retained, pin)
    {
        let message = "this is not the result that the earlier review pins";
        let help = format!(
            "`aas verify` says what is wrong with it; or {}",
            withdraw_instead(path)
        );
        return Err(refusal(retained, message, help));
    }
    Ok(())
}

/// The review that the run replaced, or `None` if it replaced none.
fn recovery_copy(view: &View<'_>, run: &Run, path: &ReviewPath) -> Outcome<Option<Rc<File>>> {
    let copy_path = run.state.id.file(INCUMBENT_REVIEW);
    let copy = view.read(&copy_path)?;
    let actual = Expected::of(copy.as_ref());

    // A run that was written by hand records no digest until it completes, and then the copy alone
    // has to say.
    match run.state.expected.unwrap_or(actual) {
        Expected(None) if matches!(run.state.status, Status::Complete { .. }) => {
            let message = "this complete run replaced no review, so there is none to put back";
            Err(refusal(path, message, withdraw_instead(path)))
        }
        Expected(None) => Ok(None),
        expected if expected == actual => Ok(copy),
        expected => {
            let message = format!("{INCUMBENT_REVIEW} should be `{expected}`, but is `{actual}`");
            let help = format!(
                "make the copy again from Git, and repeat the command: \
                 git show <commit>:./{} > {copy_path}",
                shell_word(path.as_str())
            );
            let finding = Finding::new(Code::RestoreRefused, message, help);
            Err(finding.comparing(expected, actual).at(copy_path).into())
        }
    }
}

/// The refusal when no review of the run stands at its destination.
fn not_own(view: &View<'_>, id: &RunId, path: &ReviewPath) -> Findings {
    if view.exists(&id.withdrawal()) {
        let message = format!("the review of {id} was withdrawn");
        return refusal(
            path,
            message,
            "nothing undoes `aas withdraw`; publish a new run",
        );
    }
    if view.exists(&id.file(RESTORED_REVIEW)) {
        let message = format!("the review of {id} has already been restored away");
        return refusal(path, message, "nothing is left to do");
    }

    let standing = view.read(path).unwrap_or_default();
    match standing.and_then(|file| publication::run_of(&file)) {
        Some(other) => refusal(
            path,
            format!("this review names {other}, not {id}"),
            format!("if that one is to go too, start with `aas restore {other}`"),
        ),
        None => refusal(
            path,
            format!("no review of {id} stands here"),
            format!("`aas status {id}` says where the run stands"),
        ),
    }
}

fn withdraw_instead(path: &ReviewPath) -> String {
    format!(
        "publish a better run over it, or remove it with `aas withdraw {} --reason TEXT`",
        shell_word(path.file_name())
    )
}

fn refusal(path: impl Display, message: impl AsRef<str>, help: impl AsRef<str>) -> Findings {
    Finding::new(Code::RestoreRefused, message, help)
        .at(path)
        .into()
}
