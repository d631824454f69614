//! Undoes a run's replacement of a review, and keeps what it displaces.

use std::rc::Rc;

use super::publication_progress;
use super::state::Run;
use super::step::{self, Step};
use crate::check::publication::{self, Review};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::shell_word;
use crate::io::store;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{INCUMBENT_RESULT, INCUMBENT_REVIEW, RESTORED_REVIEW, ReviewPath};
use crate::model::plan::{Phase, Plan};
use crate::model::run_state::{Expected, Status};
use crate::syntax::paths;

fn refusal(
    path: impl std::fmt::Display,
    message: impl AsRef<str>,
    help: impl AsRef<str>,
) -> Findings {
    Finding::new(Code::RestoreRefused, message, help)
        .at(path)
        .into()
}

pub fn plan(view: &View<'_>, run: &Run) -> Outcome<Step> {
    let id = &run.state.id;
    let nothing = || {
        refusal(
            &run.file.path,
            format!("{id} has no review, so there is nothing to restore"),
            format!("`aas status {id}` says where it stands"),
        )
    };
    let path = publication_progress::destination(view, &run.state).ok_or_else(nothing)?;
    view.refuse_symlinks(path.as_str())?;
    let mut plan = step::plan_temp_cleanup(view, id)?;
    let Some(review) = publication_progress::own_review(view, &path, id)? else {
        let is_restored = view.exists(&id.file(RESTORED_REVIEW));
        // A kill just after the review was put back leaves only a temporary file to remove.
        return if is_restored && !plan.changes.is_empty() {
            Ok(Step::keeping(run, plan))
        } else {
            Err(not_own(view, run, &path, is_restored))
        };
    };
    let incumbent = recovery_copy(view, run, &path)?;
    let saved = view.read(&id.file(RESTORED_REVIEW))?;
    if let Some(earlier) = saved
        .clone()
        .filter(|earlier| earlier.digest() != review.digest())
    {
        let aside = id.file(&format!("restored-review-{}.md", earlier.digest().short()));
        plan.change(Phase::Prepare, &aside, view.read(&aside)?, Some(earlier));
    }
    plan.change(
        Phase::Prepare,
        id.file(RESTORED_REVIEW),
        saved,
        Some(Rc::clone(&review)),
    );
    if let Some(incumbent) = &incumbent {
        put_back_result(view, run, incumbent, &mut plan)?;
    }
    plan.change(Phase::Commit, path.as_str(), Some(review), incumbent);
    Ok(Step::keeping(run, plan))
}

fn not_own(view: &View<'_>, run: &Run, path: &ReviewPath, is_restored: bool) -> Findings {
    let (id, other) = (
        &run.state.id,
        view.read(path.as_str())
            .ok()
            .flatten()
            .and_then(|file| publication::run_of(&file)),
    );
    match other {
        _ if is_restored => refusal(
            path,
            format!("the review of {id} has already been restored away"),
            "nothing is left to do",
        ),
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

/// The review that the run replaced, or nothing if it replaced none.
fn recovery_copy(view: &View<'_>, run: &Run, path: &ReviewPath) -> Outcome<Option<Rc<File>>> {
    let copy_path = run.state.id.file(INCUMBENT_REVIEW);
    let copy = view.read(&copy_path)?;
    let actual = Expected::of(copy.as_ref());
    // A run that was written by hand records no digest until it completes, and then the copy alone has to say.
    match run.state.expected.unwrap_or(actual) {
        Expected(None) if matches!(run.state.status, Status::Complete { .. }) => {
            let help = format!(
                "publish a better run over it, or remove it yourself: git rm {}",
                shell_word(path.as_str())
            );
            Err(refusal(
                path,
                "this complete run replaced no review, so there is none to put back",
                help,
            ))
        }
        Expected(None) => Ok(None),
        expected if expected == actual => Ok(copy),
        expected => {
            let message = format!("{INCUMBENT_REVIEW} should be `{expected}`, but is `{actual}`");
            let help = format!(
                "take the earlier review from Git instead: git checkout <commit> -- {}",
                shell_word(path.as_str())
            );
            Err(refusal(copy_path, message, help)
                .map(|finding| finding.comparing(expected, actual)))
        }
    }
}

/// A reader must find the restored review with its result, so a missing one goes back first.
fn put_back_result(
    view: &View<'_>,
    run: &Run,
    incumbent: &Rc<File>,
    plan: &mut Plan,
) -> Outcome<()> {
    let copy_path = run.state.id.file(INCUMBENT_RESULT);
    let help = "take the earlier review and its result from Git instead";
    let review = Review::parse(incumbent).map_err(|_| {
        refusal(
            &incumbent.path,
            format!("{INCUMBENT_REVIEW} is not an intact review"),
            help,
        )
    })?;
    let retained = review.run.retained();
    store::sweep(view, paths::parent(&retained), plan)?;
    if view.exists(&retained) {
        return Ok(());
    }
    plan.change(Phase::Prepare, &retained, None, view.read(&copy_path)?);
    let unusable = |_| {
        refusal(
            &copy_path,
            format!(
                "`{retained}` is missing, and {INCUMBENT_RESULT} is not the result that the earlier review pins"
            ),
            help,
        )
    };
    review.result(&view.after(plan)).map(drop).map_err(unusable)
}
