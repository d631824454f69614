//! Chooses the ID of a new run.

use jiff::civil::Date;

use super::leases::Leases;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{RETAINED, RUNS};
use crate::model::run_id::RunId;

/// One past the highest number that any worktree or batch has used for this slug on this day.
pub fn next_id(
    base: &KnowledgeBase,
    leases: &dyn Leases,
    date: Date,
    slug: &str,
) -> Outcome<RunId> {
    let day = date.to_string();
    let highest = used_ids(base, leases)?
        .iter()
        .filter(|id| id.date() == day && id.slug() == slug)
        .map(RunId::number)
        .max()
        .unwrap_or(0);

    RunId::new(date, slug, highest + 1).ok_or_else(|| {
        let limit = RunId::LAST_NUMBER;
        let message = format!("`{slug}` has reached the limit of {limit} runs on {date}");
        Finding::new(Code::LimitExceeded, message, "use another `--slug`").into()
    })
}

fn used_ids(base: &KnowledgeBase, leases: &dyn Leases) -> Outcome<Vec<RunId>> {
    let open = base.siblings()?;
    let closed = base.closed_siblings()?;

    let mut ids = leases.recorded_runs(base)?;
    for sibling in open.iter().chain(&closed).chain([base]) {
        for folder in [RUNS, RETAINED] {
            let names = sibling.view().list(folder)?;
            ids.extend(names.iter().filter_map(|name| RunId::parse(name)));
        }
    }
    Ok(ids)
}
