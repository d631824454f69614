//! `--since`: catches what is consistent today but was rewritten, such as a result and its pin
//! changed together.

mod comparison;
mod images;
mod retained;
mod reviews;

use self::comparison::Comparison;
use super::shard::Shard;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::publication::Ledger;
use crate::publication::baseline::Baseline;

/// Compares the published files of `today` with those of the baseline.
pub fn check(today: &Ledger, baseline: &Baseline, shard: Shard) -> Outcome<Findings> {
    let comparison = Comparison { today, baseline };

    let mut findings = retained::check(&comparison, shard)?;
    findings.add(reviews::check(&comparison, shard)?);
    findings.add(images::check(&comparison, shard)?);
    Ok(findings)
}
