//! Looks at a destination, and records what a publication may replace there.

use super::leases::Leases;
use super::state::Run;
use super::step::Step;
use super::{incumbent, moved, publication_progress};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, RunState, SourceRecord};
use crate::publication::{Ledger, Publication, admission};
use crate::syntax::identity::Identity;

/// `absent` or the incumbent's digest, unless the destination is unsafe, or leased to another run
/// than `asking`.
pub fn answer(
    view: &View<'_>,
    leases: &dyn Leases,
    review: &ReviewPath,
    source: &Identity,
    asking: Option<&RunId>,
) -> Outcome<Expected> {
    let mut findings = Findings::default();
    let inspected = incumbent::inspect(view, review, source)
        .map(|incumbent| Expected(incumbent.map(|incumbent| incumbent.review.digest())));

    let expected = findings.ok_or_record(inspected);
    findings.ok_or_record(leases.expect_free(view.base, review, asking));
    findings.finish_with(expected)
}

/// [`answer`] for a run's `source`, which may have moved from another address.
pub fn answer_for_run(
    view: &View<'_>,
    leases: &dyn Leases,
    review: &ReviewPath,
    run: &RunState,
    source: &SourceRecord,
) -> Outcome<Expected> {
    admit_sources(view, run, Some(review))?;
    let identity = moved::incumbent_identity(view, review, source, run.moved_from.as_ref())?;

    answer(view, leases, review, identity, Some(&run.id))
        .map_err(|refusal| moved::suggest(view, review, source, refusal))
}

/// Holds a run's sources to the rules that `verify` will hold its publication at `review` to.
pub fn admit_sources(view: &View<'_>, run: &RunState, review: Option<&ReviewPath>) -> Outcome<()> {
    let sources = run.declared_sources();
    let ledger = Ledger::of(view.base);
    let labels = sources
        .iter()
        .filter_map(|source| admission::check_label(&[&ledger], &sources, source));
    let mut findings: Findings = labels.collect();

    if let Some(first) = sources.first().filter(|first| !first.is_git())
        && let Some(review) = review
        && let Ok(Some(incumbent)) = Publication::at(view, review)
        && incumbent.identity == first.identity
        && let Some(replaced) = incumbent.sources(view, &mut Findings::default()).first()
    {
        findings.add(admission::check_kind(replaced, first).map(|finding| finding.at(review)));
    }
    findings.into_result()
}

/// Inspects the run's destination again, or `review` in its place.
pub fn plan(
    view: &View<'_>,
    leases: &dyn Leases,
    run: &Run,
    review: Option<&ReviewPath>,
) -> Outcome<Step> {
    publication_progress::expect_open(view, run)?;
    recording(view, leases, run, run.state.clone(), review)
}

/// The step to `next`, with its destination inspected.
pub fn recording(
    view: &View<'_>,
    leases: &dyn Leases,
    run: &Run,
    mut next: RunState,
    review: Option<&ReviewPath>,
) -> Outcome<Step> {
    let review = review
        .cloned()
        .or_else(|| publication_progress::destination(view, &next))
        .unwrap_or_else(|| next.id.default_review());
    let source = match &next.source {
        Some(source) => source,
        None => run.required_source()?,
    };

    let expected = answer_for_run(view, leases, &review, &next, source)?;
    next.expected = Some(expected);
    next.destination = Some(review);
    Step::advancing(run, next, Plan::default())
}
