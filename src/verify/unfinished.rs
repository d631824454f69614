//! What a merge or a purge has left half done.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::shell_word;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{RETAINED, REVIEWS};
use crate::model::path::BasePath;
use crate::publication::Ledger;
use crate::syntax::conflict::TAKE_ONE_SIDE;
use crate::syntax::paths;

/// A finding for each review or retained file that a merge or a rebase has left in conflict.
/// Git writes no markers into these, so only its index tells.
pub fn merge(base: &KnowledgeBase) -> Outcome<Findings> {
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

/// An error for each purge that stopped half way.
pub fn purges(ledger: &Ledger) -> Outcome<Findings> {
    let view = ledger.base.view();
    let mut findings = Findings::default();

    for withdrawal in ledger.withdrawals()? {
        if withdrawal.is_purge_unfinished(&view) {
            let run = &withdrawal.run;
            let target = withdrawal
                .review
                .as_deref()
                .filter(|path| view.exists(&BasePath::new(*path)));
            let target = shell_word(target.unwrap_or(run.as_str()));
            let finding = Finding::new(
                Code::WithdrawalUnfinished,
                format!("{run} was purged, but its result, its seal or an audit is still here"),
                format!("finish that with `aas withdraw {target} --purge --reason TEXT`"),
            );
            findings.push(finding.at(run.withdrawal()));
        }
    }
    Ok(findings)
}
