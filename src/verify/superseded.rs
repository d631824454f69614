//! Results that no review pins, and that are new since `--since`. The site shows one beside its
//! successor, so it is checked as a new review is.

use rayon::prelude::*;

use super::published;
use super::shard::Shard;
use super::shared::Shared;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::model::run_id::RunId;
use crate::publication::baseline::Baseline;
use crate::publication::{Ledger, attachments};
use crate::run::verify::VerifyReport;

/// What checking each such result came to.
pub fn check(
    shared: &Shared<'_>,
    baseline: &Baseline,
    shard: Shard,
) -> Outcome<Vec<(RunId, VerifyReport)>> {
    let mut unpinned = Vec::new();
    for run in shard.share_of(shared.ledger.retained_runs()?) {
        if shared.ledger.reviews_of(&run)?.is_empty() {
            unpinned.push(run);
        }
    }

    let checked = unpinned.into_par_iter().filter_map(|run| {
        let report =
            check_if_new(shared, baseline, &run).unwrap_or_else(|findings| Some(findings.into()));
        Some((run, report?))
    });
    Ok(checked.collect())
}

fn check_if_new(
    shared: &Shared<'_>,
    baseline: &Baseline,
    run: &RunId,
) -> Outcome<Option<VerifyReport>> {
    let ledger = &shared.ledger;
    let view = ledger.base.view();

    // A result comes to light when its withdrawal is deleted, too.
    let mut paths = attachments::files(&view, run)?;
    paths.push(run.retained());
    paths.extend(Some(run.withdrawal()).filter(|record| !view.exists(record)));

    let mut is_new = false;
    for path in paths {
        is_new |= baseline.has_changed(&ledger.base, &path)?;
    }

    // So does one whose source nothing told, until a new review did.
    let is_told =
        |ledger: &Ledger| matches!(ledger.superseded(run), Ok(Some(old)) if old.knows_source());
    let was_told =
        || !baseline.is_new_review(run) || baseline.pasts().any(|past| is_told(&past.ledger));
    if !is_new && (was_told() || !is_told(ledger)) {
        return Ok(None);
    }

    let Some(old) = ledger.superseded(run)? else {
        return Ok(None);
    };
    if !old.knows_source() {
        return Ok(Some(Findings::from(old.unknown_source()).into()));
    }
    Ok(Some(published::examine(&view, shared, &old).report))
}
