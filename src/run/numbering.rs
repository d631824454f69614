//! Chooses the ID of a run that is about to be opened.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use jiff::civil::Date;

use super::leases::Leases;
use crate::check::settings::{RunIds, Settings};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{RETAINED, RUNS};
use crate::model::run_id::{RunId, with_random_part};

/// One past the highest number that is known to have been used for this slug on this day.
pub fn next_id(
    base: &KnowledgeBase,
    leases: &dyn Leases,
    date: Date,
    slug: &str,
) -> Outcome<RunId> {
    let slug = match Settings::run_ids(&base.view())? {
        RunIds::Numbered => slug.to_owned(),
        // The standard library seeds each of these from the operating system.
        RunIds::Unique => with_random_part(slug, RandomState::new().hash_one(slug)),
    };

    let mut used = in_worktrees(base)?;
    used.extend(on_branches(base)?);
    used.extend(leases.recorded_runs(base)?);

    let day = date.to_string();
    used.retain(|id| id.date() == day && id.slug() == slug);
    let highest = used.iter().map(RunId::number).max().unwrap_or(0);

    RunId::new(date, &slug, highest + 1).ok_or_else(|| {
        let limit = RunId::LAST_NUMBER;
        let message = format!("`{slug}` has reached the limit of {limit} runs on {date}");
        Finding::new(
            Code::LimitExceeded,
            message,
            "use another day, or another `aas start --slug`",
        )
        .into()
    })
}

/// The IDs that have a folder in any worktree, open or closed.
fn in_worktrees(base: &KnowledgeBase) -> Outcome<Vec<RunId>> {
    let open = base.siblings()?;
    let closed = base.closed_siblings()?;

    let mut ids = Vec::new();
    for worktree in open.iter().chain(&closed).chain([base]) {
        for folder in [RUNS, RETAINED] {
            let names = worktree.view().list(folder)?;
            ids.extend(names.iter().filter_map(|name| RunId::parse(name)));
        }
    }
    Ok(ids)
}

/// The IDs that have a retained folder in `HEAD`, or on any local or remote-tracking branch.
fn on_branches(base: &KnowledgeBase) -> Outcome<Vec<RunId>> {
    let Some(repository) = base.repository()? else {
        return Ok(Vec::new());
    };
    let branches = repository.branches()?.into_iter();
    let mut tips: HashSet<String> = branches.map(|branch| branch.tip).collect();
    tips.extend(repository.resolve("HEAD")?);

    let retained = base.tracked_as(RETAINED);
    let mut listed = HashSet::new();
    let mut ids = Vec::new();
    for tip in tips {
        // A branch that cannot be read, as in a partial clone, must not keep anybody from working.
        if let Ok(Some(commit)) = repository.commit(&tip)
            && let Ok(Some(folder)) = commit.entry(&retained)
            && listed.insert(folder.id)
            && let Ok(entries) = commit.children(&folder)
        {
            ids.extend(entries.iter().filter_map(|entry| RunId::parse(&entry.name)));
        }
    }
    Ok(ids)
}
