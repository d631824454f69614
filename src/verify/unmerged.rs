//! Published files in conflict. Git writes no markers into them, so only its index tells.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{RETAINED, REVIEWS};
use crate::syntax::conflict::TAKE_ONE_SIDE;
use crate::syntax::paths;

/// A finding for each review or retained file that a merge or a rebase has left in conflict.
pub fn check(base: &KnowledgeBase) -> Outcome<Findings> {
    let mut findings = Findings::default();
    let Some(repository) = base.repository()? else {
        return Ok(findings);
    };
    let unmerged = repository.unmerged_paths()?;

    for folder in [REVIEWS, RETAINED] {
        let tracked = base.tracked_as(folder);
        for path in unmerged
            .iter()
            .filter(|path| paths::is_within(path, &tracked))
        {
            let message = "both sides of a merge changed this file, and Git has not merged it";
            let conflict = Finding::new(Code::MergeConflict, message, TAKE_ONE_SIDE);
            findings.push(conflict.at(format!("{folder}{}", &path[tracked.len()..])));
        }
    }
    Ok(findings)
}
