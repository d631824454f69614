//! From a published review to the one plan that opens its revision.

use super::documents::Followed;
use super::follow::{Follower, State};
use super::sources::{self, SourceChoice, Sources};
use super::verdicts;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::plan::Phase;
use crate::model::run_state::{Expected, FurtherSource};
use crate::publication::Publication;
use crate::run::audits;
use crate::run::authoring::pinned_copy;
use crate::run::leases::Leases;
use crate::run::start::Opening;
use crate::run::step::Step;
use crate::source::request::ResolvedSource;

/// The opening of a revision.
pub struct Revision {
    pub step: Step,
    /// What became of each citation of the result and the review.
    pub citations: Vec<State>,
}

/// Opens a run that revises a publication.
pub fn revise(
    base: &KnowledgeBase,
    leases: &dyn Leases,
    earlier: &Publication,
    request: &SourceChoice<'_>,
) -> Outcome<Revision> {
    prepare(base, leases, earlier, request, |plan| {
        let store = Store::lock(base)?;
        let Revision { step, citations } = plan()?;

        let step = step.apply(&store, base, leases)?;
        Ok(Revision { step, citations })
    })?
}

/// Does the slow part of a revision, and gives `open` what plans the rest under the lock.
pub fn prepare<T>(
    base: &KnowledgeBase,
    leases: &dyn Leases,
    earlier: &Publication,
    request: &SourceChoice<'_>,
    open: impl FnOnce(Box<dyn FnOnce() -> Outcome<Revision> + '_>) -> T,
) -> Outcome<T> {
    earlier.result_file(&base.view())?;
    let sources = sources::resolve(base, earlier, request)?;
    let follower = Follower::new(&sources.reviewed, &sources.frozen);
    let followed = Followed::new(&base.view(), earlier, &sources, &follower)?;
    let sittings = verdicts::carry(&base.view(), earlier, &sources.reviewed, &follower)?;

    Ok(open(Box::new(|| {
        let view = base.view();
        let mut step = plan_run(&view, leases, earlier, &sources)?;
        let citations = followed.states();
        let [old_result, old_review] = followed.files.clone();
        let files = followed.carry(&view, &step.run)?;

        // These are the documents whose pins may be moved.
        let [_, report, result, review] = &files;
        pinned_copy::plan_copy(&view, report, &mut step.plan)?;
        pinned_copy::plan_copy(&view, result, &mut step.plan)?;

        let renamed = [
            (DocumentKind::Result, &*old_result, &**result),
            (DocumentKind::Review, &*old_review, &**review),
        ];
        let renamed = if follower.has_moved() {
            &[][..]
        } else {
            &renamed
        };
        audits::plan_carrying(&view, &step.run.id, sittings, renamed, &mut step.plan)?;

        for file in files {
            let path = file.path.clone();
            step.plan.change(Phase::Stage, &path, None, Some(file));
        }
        step.plan.changes.sort_by_key(|change| change.phase);

        let step = step.remarking(sources.notes.clone());
        Ok(Revision { step, citations })
    })))
}

/// The run state, with all the sources frozen and the review inspected.
fn plan_run(
    view: &View<'_>,
    leases: &dyn Leases,
    earlier: &Publication,
    sources: &Sources,
) -> Outcome<Step> {
    let mut first = None;
    let mut further = Vec::new();
    for (name, record) in sources.records.iter().cloned() {
        match name {
            None => first = Some(ResolvedSource::from(record)),
            Some(name) => further.push(FurtherSource { name, record }),
        }
    }

    let Publication { run, review, .. } = earlier;
    let slug = Some(run.plain_slug());
    let mut opening = Opening::new(&earlier.system, slug, None, Some(review.clone()))?;
    opening.revises = Some(run.clone());
    opening.further = further;
    let step = opening.plan(view, leases, first.as_ref())?;

    // Fetching and following can take long enough for somebody to publish.
    if step.run.expected != Some(Expected(earlier.review_digest)) {
        let message = "the review changed while it was being carried over";
        let finding = Finding::new(Code::IncumbentChanged, message, "repeat the command");
        return Err(finding.at(review).into());
    }
    Ok(step)
}
