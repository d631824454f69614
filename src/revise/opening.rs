//! From a published review to the one plan that opens its revision.

use super::documents::{self, Carried};
use super::earlier::Earlier;
use super::follow::{Follower, State};
use super::sources::{self, SourceChoice, Sources};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::layout::ReviewPath;
use crate::model::plan::Phase;
use crate::model::run_state::{Expected, FurtherSource};
use crate::publication::Review;
use crate::run::authoring::pinned_copy;
use crate::run::leases::Leases;
use crate::run::start::Opening;
use crate::run::step::Step;
use crate::source::request::ResolvedSource;

/// A revision that has been opened.
pub struct Revision {
    pub step: Step,
    /// What became of each citation of the result and the review.
    pub citations: Vec<State>,
}

/// Opens a run that revises `review`, which was read from `path`.
pub fn revise(
    base: &KnowledgeBase,
    leases: &dyn Leases,
    path: &ReviewPath,
    review: &Review,
    request: &SourceChoice<'_>,
) -> Outcome<Revision> {
    let earlier = Earlier::read(&base.view(), review)?;
    let sources = sources::resolve(base, review, request)?;

    let store = Store::lock(base)?;
    let view = base.view();
    let mut step = plan_run(&view, leases, path, &earlier, &sources)?;

    let follower = Follower::new(&sources.reviewed, &sources.frozen);
    let Carried { files, citations } =
        documents::carry(&view, &step.run, &earlier, &sources, &follower)?;

    // The report and the result are the documents whose pins may be moved.
    for pinned in &files[1..3] {
        pinned_copy::plan_copy(&view, pinned, &mut step.plan)?;
    }
    for file in files {
        let path = file.path.clone();
        step.plan.change(Phase::Stage, path, None, Some(file));
    }
    step.plan.changes.sort_by_key(|change| change.phase);

    let step = step.remarking(sources.notes).apply(&store, base, leases)?;
    Ok(Revision { step, citations })
}

/// The run state, with all the sources frozen and the review inspected.
fn plan_run(
    view: &View<'_>,
    leases: &dyn Leases,
    path: &ReviewPath,
    earlier: &Earlier<'_>,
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

    let run = &earlier.review.run;
    let system = earlier.result.value("system").unwrap_or(path.stem());
    let step = Opening::new(system, Some(run.plain_slug()), None, Some(path.clone()))?
        .revising(run, further)
        .plan(view, leases, first.as_ref())?;

    // Fetching a source can take long enough for somebody to publish.
    let carried_from = Digest::of(&earlier.review.document.text.content);
    if step.run.expected != Some(Expected(Some(carried_from))) {
        let message = "the review changed while it was being carried over";
        let finding = Finding::new(Code::IncumbentChanged, message, "repeat the command");
        return Err(finding.at(path).into());
    }
    Ok(step)
}
