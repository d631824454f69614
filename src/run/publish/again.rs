//! Writes a complete run's publication again, after Git has taken it away.

use std::rc::Rc;

use super::copies;
use super::documents::{check_digests_published, check_documents};
use super::seal;
use crate::check::chain::Chain;
use crate::check::intact;
use crate::check::seal::SEALED_DOCUMENTS;
use crate::check::settings::{Sealing, Settings};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::SETTINGS;
use crate::model::layout::{INCUMBENT_REVIEW, PUBLISHED_REVIEW, ReviewPath};
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, RunState, Status};
use crate::publication::Ledger;
use crate::run::fate::{Fate, Supersession};
use crate::run::state::Run;
use crate::run::step::{self, Step};
use crate::run::{audits, damage, incumbent, restore};

/// Plans to put back whichever of the run's result and review are missing. These bytes have passed
/// every check once, so only their digests are checked here.
pub fn plan(
    view: &View<'_>,
    run: &Run,
    settings: &Settings,
    allowed_secrets: &[String],
) -> Outcome<Step> {
    let state = &run.state;
    let id = &state.id;
    let (Status::Complete { result, .. }, Some((path, digest))) =
        (&state.status, state.status.review())
    else {
        return Err(never_published(run));
    };

    incumbent::check_path(view, path)?;
    view.refuse_symlinks(&id.retained())?;
    let standing = view.read(path)?;
    let is_in_place = Expected::of(standing.as_ref()) == Expected(Some(digest));

    let fate = Fate::of(view, state)?;
    expect_still_wanted(state, &fate)?;
    if !is_in_place {
        expect_nothing_later(view, state, &fate, path, standing.as_ref())?;
    }

    let mut plan = step::plan_temp_cleanup(view, id)?;
    let review = match &standing {
        Some(own) if is_in_place => Rc::clone(own),
        _ => kept_bytes(view, id, &id.file(PUBLISHED_REVIEW), digest)?,
    };
    copies::keep_own_review(view, id, &review, &mut plan)?;
    restore::put_back_replaced_result(view, id, &mut plan)?;

    let has_only_audits_to_write = is_in_place && view.exists(&id.retained());
    let phase = if has_only_audits_to_write {
        Phase::Commit
    } else {
        Phase::Stage
    };
    audits::plan_again(view, id, phase, &mut plan)?;

    if view.exists(&id.retained()) {
        damage::expect_pinned(view, id, &id.retained(), *result)?;
    } else {
        let result = kept_bytes(view, id, &id.retained(), *result)?;

        // The seal goes first, so that a result which is there says that its seal is too.
        let future = view.after(&plan);
        let seal = plan_seal(&future, run, settings, allowed_secrets)
            .map_err(|cause| not_sealed(id, path, cause))?;
        plan.changes.extend(seal.changes);

        let phase = if is_in_place {
            Phase::Commit
        } else {
            Phase::Stage
        };
        plan.change(phase, &id.retained(), None, Some(result));
    }

    if !is_in_place {
        let copy = id.file(INCUMBENT_REVIEW);
        plan.change(Phase::Prepare, &copy, view.read(&copy)?, standing.clone());
        plan.change(Phase::Commit, path, standing, Some(review));
    }

    plan.changes.sort_by_key(|change| change.phase);
    Ok(Step::keeping(run, plan))
}

/// Makes the seal anew. The same publication always gives the same one.
fn plan_seal(
    view: &View<'_>,
    run: &Run,
    settings: &Settings,
    allowed_secrets: &[String],
) -> Outcome<Plan> {
    let state = &run.state;
    if settings.seal == Sealing::Off || view.exists(&state.id.seal_manifest()) {
        return Ok(Plan::default());
    }

    let destination = state.status.review().map(|(path, _)| path);
    let chain = Chain::new(view, state, destination, &state.id.file(PUBLISHED_REVIEW));
    let (mut findings, evidence) =
        check_documents(view, run, &chain, &SEALED_DOCUMENTS, &settings.types);
    findings.add(check_digests_published(state, &chain, settings.seal));
    findings.deny_errors()?;

    let (plan, _notes) = seal::plan(
        view,
        state,
        &chain,
        &evidence,
        settings.seal,
        allowed_secrets,
    )?;
    Ok(plan)
}

/// The settings ask for a seal, so the publication does not come back without one.
fn not_sealed(id: &RunId, review: &ReviewPath, mut cause: Findings) -> Findings {
    let message = "its seal cannot be made again, so nothing was written";
    let help = format!(
        "remove the cause, as with `aas source bind` or `--allow-secret`, and repeat the command; to do without the \
         seal, set `seal: off` in {SETTINGS} while you run `aas publish {id} --again`"
    );
    cause.push(
        Finding::new(Code::PublicationLost, message, help)
            .with_severity(Severity::Error)
            .at(review),
    );
    cause
}

fn never_published(run: &Run) -> Findings {
    let RunState { id, status, .. } = &run.state;
    let message = format!(
        "{id} is {} and has published no review, so there is nothing to write again",
        status.name()
    );
    let help = format!("`aas status {id}` says what comes next");

    let finding = Finding::new(Code::RunIncomplete, message, help);
    run.document.at_key("run-status", finding).into()
}

/// Refuses a publication that somebody has ended on purpose, or whose ID is no longer its own.
fn expect_still_wanted(run: &RunState, fate: &Fate) -> Outcome<()> {
    let Some(mut finding) = fate.finding(run) else {
        return Ok(());
    };

    match fate {
        Fate::Taken | Fate::Superseded(Supersession::RenumberedTo(_)) => Err(finding.into()),
        Fate::Superseded(Supersession::Withdrawn(_)) => {
            finding.help = "nothing undoes `aas withdraw`; publish a new run".to_owned();
            Err(finding.into())
        }
        _ => Ok(()),
    }
}

/// Refuses a destination that holds anything but what the run first replaced.
fn expect_nothing_later(
    view: &View<'_>,
    run: &RunState,
    fate: &Fate,
    path: &ReviewPath,
    standing: Option<&Rc<File>>,
) -> Outcome<()> {
    let id = &run.id;
    let actual = Expected::of(standing);
    let refuse = |message: String, help: String| {
        Err(Finding::new(Code::IncumbentChanged, message, help)
            .at(path)
            .into())
    };

    if run.expected != Some(actual) {
        let message = format!(
            "this is `{actual}`, which is neither the review of {id} nor what that replaced, and \
             later work is never overwritten"
        );
        let help = match fate {
            Fate::ReviewLost { first } => format!("begin with `aas publish {first} --again`"),
            _ => format!("`aas verify {id}` says what has become of its review"),
        };
        return refuse(message, help);
    }
    if standing.is_some() {
        return Ok(());
    }

    let tracked = view.tracked(path)?;
    if tracked.committed.is_some() {
        let message = "Git's `HEAD` has a review here, which the working tree lacks".to_owned();
        let command = incumbent::checkout_command(path, tracked);
        return refuse(message, format!("bring it back with `{command}`"));
    }
    if let [moved, ..] = Ledger::of(view.base).reviews_of(id)? {
        let message = format!("the review of {id} has been moved to `{moved}`");
        return refuse(message, "move it back, or leave it there".to_owned());
    }
    Ok(())
}

/// The run's copy of the bytes that have `digest`. `path` is the file to ask for if none is left.
fn kept_bytes(view: &View<'_>, id: &RunId, path: &BasePath, digest: Digest) -> Outcome<Rc<File>> {
    let kept = intact::intact_copy(view, id, digest).unwrap_or_else(|| path.clone());

    damage::expect_pinned(view, id, &kept, digest)?;
    view.require(&kept, String::new)
}
