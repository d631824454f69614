//! Freezes one more source for a running run, under a name that nothing in its tree has.

use std::path::Path;

use super::inspect;
use super::leases::Leases;
use super::state::Run;
use super::step::Step;
use super::{freeze, publication_progress};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::model::run_state::{FurtherSource, RunState, SourceRecord};
use crate::source::request::{ResolvedSource, SourceRequest};
use crate::source::tree::SourceTree;
use crate::source::vacancy::Vacancy;
use crate::source::{bind, open};

/// Adds the source that `request` names from the folder `from`. The same source under the same
/// name again changes nothing, except that it is bound where it now is.
pub fn add(
    base: &KnowledgeBase,
    leases: &dyn Leases,
    id: &RunId,
    name: &str,
    request: SourceRequest,
    from: &Path,
) -> Outcome<Step> {
    // A clone can take minutes, so the name is tried before it, and again under the lock.
    let view = base.view();
    let run = Run::read(&view, id)?;
    expect_addable(&view, &run)?;
    let request = match vacancy(base, &run, name) {
        Ok(vacancy) => vacancy.completed(request),
        // It was let in before, and the source around it may be out of reach by now.
        Err(_) if named(&run.state, name).is_some() => request,
        Err(findings) => return Err(findings),
    };
    let resolved = request.resolve(base, from)?;

    let store = Store::lock(base)?;
    let view = base.view();
    let step = plan(&view, &Run::read(&view, id)?, name, &resolved.source)?;
    let step = step.apply(&store, base, leases)?;
    drop(store);

    if let Some(frozen) = named(&step.run, name) {
        bind::follow(base, frozen, &resolved.source)?;
    }
    Ok(step.remarking(resolved.notes))
}

/// The further sources of a run that is yet to be opened. Their notes are added to those of `first`.
pub fn resolve_all<'a>(
    base: &KnowledgeBase,
    first: &mut ResolvedSource,
    requests: impl Iterator<Item = (&'a str, SourceRequest)>,
    from: &Path,
) -> Outcome<Vec<FurtherSource>> {
    let mut further: Vec<FurtherSource> = Vec::new();
    for (name, request) in requests {
        let mut tree = SourceTree::from(open::recorded(base, &first.source)?);
        for earlier in &further {
            tree.add(&earlier.name, open::recorded(base, &earlier.record)?);
        }

        let resolved = Vacancy::at(&tree, name)?
            .completed(request)
            .resolve(base, from)?;
        Vacancy::at(&tree, name)?.admit(name, &resolved.source.declared(Some(name)))?;
        first.notes.add(resolved.notes);
        further.push(FurtherSource {
            name: name.to_owned(),
            record: resolved.source,
        });
    }
    Ok(further)
}

fn plan(view: &View<'_>, run: &Run, name: &str, record: &SourceRecord) -> Outcome<Step> {
    expect_addable(view, run)?;

    if let Some(frozen) = named(&run.state, name) {
        if frozen.is_same(record) {
            return Ok(Step::keeping(run, Plan::default()));
        }
        let subject = quote_for_message(name);
        let finding = freeze::already_frozen(&subject, frozen, record, "add it under another name");
        return Err(run.at_source(Some(name), finding).into());
    }

    vacancy(view.base, run, name)?.admit(name, &record.declared(Some(name)))?;
    let mut next = run.state.clone();
    next.further.push(FurtherSource {
        name: name.to_owned(),
        record: record.clone(),
    });
    inspect::admit_sources(view, &next, None)?;
    Step::advancing(run, next, Plan::default())
}

fn expect_addable(view: &View<'_>, run: &Run) -> Outcome<()> {
    publication_progress::expect_open(view, run)?;
    run.required_source().map(drop)
}

fn named<'a>(run: &'a RunState, name: &str) -> Option<&'a SourceRecord> {
    let source = run.further.iter().find(|source| source.name == name)?;
    Some(&source.record)
}

/// What `name` is in the tree of the sources that were frozen before any of that name.
fn vacancy(base: &KnowledgeBase, run: &Run, name: &str) -> Outcome<Vacancy> {
    let mut earlier = run.state.clone();
    if let Some(position) = earlier
        .further
        .iter()
        .position(|source| source.name == name)
    {
        earlier.further.truncate(position);
    }

    let mut findings = Findings::default();
    let tree = open::tree_of(&earlier, |_, record| {
        let opened = findings.ok_or_record(open::recorded(base, record));
        opened.unwrap_or_else(|| open::unopened(record))
    });
    findings.into_result()?;
    Vacancy::at(&tree, name)
}
