//! The records of withdrawal in a knowledge base, and whether each was carried out.

use super::withdrawal::Withdrawal;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::shell_word;
use crate::io::view::View;
use crate::model::layout::{RETAINED, ReviewPath};
use crate::model::run_id::RunId;

/// Every withdrawn run with its record, in the order of their IDs.
pub fn all(view: &View<'_>) -> Outcome<Vec<(RunId, Withdrawal)>> {
    let mut records = Vec::new();
    for run in view
        .list(RETAINED)?
        .iter()
        .filter_map(|name| RunId::parse(name))
    {
        if let Some(file) = view.read(&run.withdrawal())? {
            records.push((run, Withdrawal::read(&file)));
        }
    }
    Ok(records)
}

/// Whether the record says that the result and the seal are gone, while some of that is there.
pub fn is_purge_unfinished(view: &View<'_>, run: &RunId, record: &Withdrawal) -> bool {
    record.purged && (view.exists(&run.retained()) || view.exists(&run.seal_manifest()))
}

/// An error for each purge that stopped half way.
pub fn check_purges(view: &View<'_>) -> Outcome<Findings> {
    let mut findings = Findings::default();
    for (run, record) in all(view)? {
        if is_purge_unfinished(view, &run, &record) {
            let target = record.review.as_deref().filter(|path| view.exists(path));
            let target = shell_word(target.unwrap_or(run.as_str()));
            let finding = Finding::new(
                Code::WithdrawalUnfinished,
                format!("{run} was purged, but its result or its seal is still here"),
                format!("finish that with `aas withdraw {target} --purge --reason TEXT`"),
            );
            findings.push(finding.at(run.withdrawal()));
        }
    }
    Ok(findings)
}

/// The error for a review that stands although its run was withdrawn.
pub fn check_review(view: &View<'_>, path: &ReviewPath, run: &RunId) -> Option<Finding> {
    if !view.exists(&run.withdrawal()) {
        return None;
    }

    let name = shell_word(path.file_name());
    let finding = Finding::new(
        Code::WithdrawalUnfinished,
        format!("{run} was withdrawn, but its review is still here"),
        format!("finish that with `aas withdraw {name} --reason TEXT`"),
    );
    Some(finding.at(path))
}
