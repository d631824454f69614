//! Carries a run whose ID is taken into a new one.
//!
//! The new documents are written first, then the old run's record of where it went, then the new
//! run state, and last the old run is failed. After a kill anywhere, the same command finishes.

mod documents;

use std::rc::Rc;

use self::documents::Renaming;
use super::leases::Leases;
use super::state::Run;
use super::step::{self, Step};
use super::{inspect, numbering, publication_progress, publish, start, taken};
use crate::check::intact;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::shell_word;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, PUBLISHED_REVIEW, RENUMBERED, ReviewPath};
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::{RunId, parse_date};
use crate::model::run_state::{RunState, Status};
use crate::run::audits;

/// Renumbers the run `id`. Returns the run that it has become, and the remarks.
///
/// `review` gives it another destination, for when the colleague's review is of another source.
pub fn renumber(
    base: &KnowledgeBase,
    leases: &dyn Leases,
    id: &RunId,
    review: Option<&ReviewPath>,
) -> Outcome<(RunState, Findings)> {
    let store = Store::lock(base)?;
    let view = base.view();
    let old = Run::read(&view, id)?;

    let mut opening = match taken::successor(&view, id) {
        Some(new) => Step::keeping(&Run::read(&view, &new)?, Plan::default()),
        None => plan_opening(&view, leases, &old, review)?,
    };
    let ending = plan_ending(&view, &old, &opening.run.id)?;

    // The new run takes the lease over, so the old one lets go first. A lease is only advice.
    if let Err(findings) = leases.follow(&store, base, id, None) {
        opening.remarks.add(findings.at_most(Severity::Warning));
    }
    let mut opened = opening.apply(&store, base, leases)?;
    opened
        .remarks
        .add(ending.apply(&store, base, leases)?.remarks);

    Ok((opened.run, opened.remarks))
}

fn plan_opening(
    view: &View<'_>,
    leases: &dyn Leases,
    old: &Run,
    review: Option<&ReviewPath>,
) -> Outcome<Step> {
    let old_id = &old.state.id;
    expect_taken(view, old)?;
    expect_own_review_gone(view, &old.state)?;

    let old_destination = publication_progress::destination(view, &old.state)
        .unwrap_or_else(|| old_id.default_review());
    let destination = review.unwrap_or(&old_destination);

    let mut new = old.state.clone();
    new.id = free_id(view, leases, old_id)?;
    new.status = Status::Running;
    new.destination = Some(destination.clone());
    new.expected = None;
    if let Some(source) = &old.state.source {
        // The lease on the destination is still the old run's, so that one asks.
        let answer = inspect::answer_for_run(view, leases, destination, &old.state, source)?;
        new.expected = Some(answer);
    }

    let renamings = vec![
        Renaming {
            old: old_id.to_string(),
            new: new.id.to_string(),
        },
        Renaming {
            old: old_destination.to_string(),
            new: destination.to_string(),
        },
    ];
    let originals = originals(view, &old.state)?;

    let mut plan = step::plan_own_temp_cleanup(view, &new.id)?;
    let carried = documents::carried(&originals, &new.id, renamings)?;
    let pairs = originals.iter().zip(&carried);
    let rewritten = Vec::from_iter(pairs.map(|((kind, old), new)| (*kind, &**old, &**new)));
    let sittings = audits::sittings(view, old_id)?;
    audits::plan_carrying(view, &new.id, sittings, &rewritten, &mut plan)?;

    for file in carried {
        let path = file.path.clone();
        plan.change(Phase::Stage, &path, view.read(&path)?, Some(file));
    }
    let record = taken::renumbering_record(old_id, &new.id);
    let record_path = old_id.file(RENUMBERED);
    plan.change(
        Phase::Stage,
        &record_path,
        view.read(&record_path)?,
        Some(record),
    );
    let state = start::blank_run(&new.id, &new.system)?.rewritten(&new)?;
    plan.change(Phase::Commit, &state.path.clone(), None, Some(state));

    Ok(Step::new(new, plan).remarking(review_not_carried(&old.state, &originals)))
}

/// Fails the old run if it is running. The public files under its ID are not its own, so they stay.
fn plan_ending(view: &View<'_>, old: &Run, new: &RunId) -> Outcome<Step> {
    let plan = step::plan_own_temp_cleanup(view, &old.state.id)?;
    if old.state.status != Status::Running {
        return Ok(Step::keeping(old, plan));
    }

    let mut failed = old.state.clone();
    failed.status = Status::Failed {
        reason: format!("its ID was taken, and it was renumbered as {new}"),
    };
    Step::advancing(old, failed, plan)
}

fn expect_taken(view: &View<'_>, run: &Run) -> Outcome<()> {
    let id = &run.state.id;
    if let Status::Failed { .. } = run.state.status {
        return run.expect_running();
    }
    if taken::is_taken(view, &run.state)? {
        return Ok(());
    }

    // `publish` also stops at a result that is only staged, or that a review pins.
    if run.state.status == Status::Running
        && let Some(result) = view.read(&id.document_path(DocumentKind::Result))?
        && let Err(findings) = publish::expect_retainable(view, id, &result)
        && findings.has(Code::RetainedConflict)
    {
        return Ok(());
    }

    let message = format!("the ID {id} is not taken: Git's `HEAD` holds no other result under it");
    let help = format!(
        "if a colleague has pushed one, merge that first; otherwise `aas status {id}` says what \
         comes next"
    );
    Err(Finding::new(Code::RenumberRefused, message, help).into())
}

/// A merge can leave the run's own review beside the colleague's result, which it does not pin.
fn expect_own_review_gone(view: &View<'_>, run: &RunState) -> Outcome<()> {
    let Some((path, digest)) = run.status.review() else {
        return Ok(());
    };
    if !intact::has_digest(view, path, digest) {
        return Ok(());
    }

    let message = "this is still the run's own review, but the result under its ID is another's";
    let help = format!(
        "move it into the run's folder, take the other side's review if there is one, and commit: \
         mv {} {}",
        shell_word(path.as_str()),
        run.id.file(PUBLISHED_REVIEW)
    );
    Err(Finding::new(Code::RenumberRefused, message, help)
        .at(path)
        .into())
}

/// The ID that a killed attempt had begun to use, or else the next one of that day.
fn free_id(view: &View<'_>, leases: &dyn Leases, old: &RunId) -> Outcome<RunId> {
    if let Some(begun) = taken::recorded_successor(view, old)
        && !view.exists(&begun.retained())
    {
        return Ok(begun);
    }

    let date = parse_date(old.date()).unwrap_or_default();
    numbering::next_id(view.base, leases, date, old.slug())
}

/// The documents that the run has, in the order of the chain.
fn originals(view: &View<'_>, run: &RunState) -> Outcome<Vec<(DocumentKind, Rc<File>)>> {
    let mut documents = Vec::new();

    for kind in DocumentKind::ALL {
        let mut path = run.id.document_path(kind);
        if kind == DocumentKind::Review
            && let Some((_, digest)) = run.status.review()
            && let Some(copy) = intact::intact_copy(view, &run.id, digest)
        {
            path = copy;
        }

        if let Some(file) = view.read(&path)? {
            documents.push((kind, file));
        }
    }
    Ok(documents)
}

/// A warning for a complete run that has kept no copy of its review.
fn review_not_carried(run: &RunState, carried: &[(DocumentKind, Rc<File>)]) -> Option<Finding> {
    let (path, _) = run.status.review()?;
    if carried
        .iter()
        .any(|(kind, _)| *kind == DocumentKind::Review)
    {
        return None;
    }

    let message = format!(
        "{} has no intact copy of its review, so none was carried over",
        run.id
    );
    let help = format!(
        "draft the new run's review, and take the text from Git: git log --all --reflog -- {}",
        shell_word(path.as_str())
    );
    Some(Finding::new(Code::RecoveryCopy, message, help).at(run.id.file(PUBLISHED_REVIEW)))
}
