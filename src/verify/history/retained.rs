//! A retained folder may only grow: its result and its audits never change, and its seal only gains sources.

use rayon::prelude::*;

use super::comparison::{Comparison, PathChange};
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::SEAL_MANIFEST;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::publication::attachments;
use crate::seal::manifest::Manifest;
use crate::verify::shard::Shard;

/// Checks each folder that was retained at the revision.
pub fn check(comparison: &Comparison<'_>, shard: Shard) -> Outcome<Findings> {
    let runs = shard.share_of(comparison.baseline.at_revision.ledger.retained_runs()?);
    let checked: Vec<Findings> = runs
        .par_iter()
        .map(|run| check_folder(comparison, run))
        .collect::<Outcome<_>>()?;

    Ok(checked.into_iter().flatten().collect())
}

fn check_folder(comparison: &Comparison<'_>, run: &RunId) -> Outcome<Findings> {
    let result = run.retained();
    let withdrawal = comparison.today.withdrawal(run).unwrap_or_default();

    let mut findings = Findings::default();
    match (comparison.change_at(&result)?, &withdrawal) {
        (PathChange::Untouched | PathChange::Added, _) => {}
        (PathChange::Deleted, Some(withdrawal)) if withdrawal.purged => {
            let what = format!("the result of {run} was purged");
            return Ok(comparison.withdrawn(&what, withdrawal).into());
        }
        (PathChange::Deleted, _) => {
            findings.push(comparison.rewritten(&result, "this retained result was deleted"));
        }
        (PathChange::Changed, _) => {
            findings.push(comparison.rewritten(&result, "this retained result was changed"));
        }
    }

    for path in attachments::files(&comparison.then(), run)? {
        findings.add(check_attachment(comparison, run, &path)?);
    }

    let record = run.withdrawal();
    if withdrawal.is_none() && comparison.change_at(&record)? == PathChange::Deleted {
        let finding = comparison.rewritten(&record, "this record of a withdrawal was deleted");
        findings.push(finding.with_severity(Severity::Warning));
    }
    Ok(findings)
}

fn check_attachment(
    comparison: &Comparison<'_>,
    run: &RunId,
    path: &BasePath,
) -> Outcome<Option<Finding>> {
    let (what, rule) = if path.parent() == run.audits_folder() {
        (
            "this audit",
            "an audit is final, and is answered in a revision",
        )
    } else {
        ("this file of a seal", "a seal may only gain sources")
    };
    let fate = match comparison.change_at(path)? {
        PathChange::Untouched | PathChange::Added => return Ok(None),
        PathChange::Changed if only_gained_sources(comparison, path) => return Ok(None),
        PathChange::Changed => "changed",
        PathChange::Deleted => "deleted",
    };

    let mut finding = comparison.rewritten(path, &format!("{what} was {fate}"));
    finding.help = format!("{rule}; undo this with: {}", comparison.undo_command(path));
    Ok(Some(finding))
}

fn only_gained_sources(comparison: &Comparison<'_>, path: &BasePath) -> bool {
    if path.file_name() != SEAL_MANIFEST {
        return false;
    }

    let Some(older) = manifest(&comparison.then(), path) else {
        return false;
    };
    manifest(&comparison.today.base.view(), path).is_some_and(|newer| newer.extends(&older))
}

fn manifest(view: &View<'_>, path: &BasePath) -> Option<Manifest> {
    let file = view.read(path).ok()??;
    Manifest::parse(&file).ok()
}
