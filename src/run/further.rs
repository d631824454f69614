//! Freezes one more source for a running run, under a name that nothing in its tree has.

use std::path::Path;

use super::freeze::describe;
use super::leases::Leases;
use super::publication_progress;
use super::state::Run;
use super::step::Step;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::model::run_state::{FurtherSource, SourceRecord};
use crate::source::bind;
use crate::source::request::SourceRequest;
use crate::source::vacancy::Vacancy;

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
    let request = match slot(&view, &Run::read(&view, id)?, name)? {
        Slot::Vacant(vacancy) => vacancy.completed(request),
        Slot::Frozen(_) => request,
    };
    let resolved = request.resolve(base, from)?;

    let store = Store::lock(base)?;
    let view = base.view();
    let step = plan(&view, &Run::read(&view, id)?, name, &resolved.source)?;
    let step = step.apply(&store, base, leases)?;
    drop(store);

    if let Some(frozen) = step.run.further.iter().find(|source| source.name == name) {
        bind::follow(base, &frozen.record, &resolved.source)?;
    }
    Ok(step.remarking(resolved.notes))
}

/// What a name stands for in a run.
enum Slot<'a> {
    Vacant(Vacancy),
    Frozen(&'a SourceRecord),
}

fn slot<'a>(view: &View<'_>, run: &'a Run, name: &str) -> Outcome<Slot<'a>> {
    publication_progress::expect_open(view, run)?;
    run.required_source()?;

    if let Some(frozen) = run.state.further.iter().find(|source| source.name == name) {
        return Ok(Slot::Frozen(&frozen.record));
    }

    let mut findings = Findings::default();
    let tree = run.source_tree(view.base, &mut findings);
    findings.into_result()?;
    Vacancy::at(&tree, name).map(Slot::Vacant)
}

fn plan(view: &View<'_>, run: &Run, name: &str, record: &SourceRecord) -> Outcome<Step> {
    match slot(view, run, name)? {
        Slot::Frozen(frozen) if frozen.is_same(record) => Ok(Step::keeping(run, Plan::default())),
        Slot::Frozen(frozen) => {
            let message = format!(
                "{} is frozen to {}, which is not {}",
                quote_for_message(name),
                describe(frozen),
                describe(record)
            );
            let help = "add this one under another name";
            let finding = Finding::new(Code::SourceAlreadyFrozen, message, help);
            Err(run.at_source(Some(name), finding).into())
        }
        Slot::Vacant(vacancy) => {
            vacancy.admit(name, record)?;

            let mut next = run.state.clone();
            next.further.push(FurtherSource {
                name: name.to_owned(),
                record: record.clone(),
            });
            Step::advancing(run, next, Plan::default())
        }
    }
}
