//! A review is only replaced by a new run, and only removed by `withdraw`.
//!
//! It is followed by its run as well as by its path, so that moving it hides no edit.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use gix::ObjectId;
use rayon::prelude::*;

use super::comparison::{Comparison, PathChange};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::model::keys;
use crate::model::layout::{REVIEWS, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::publication;
use crate::publication::history::ReviewHistory;
use crate::syntax::document::salvaged_value;
use crate::syntax::yaml;
use crate::verify::shard::Shard;

const CHANGED: &str = "this review changed without a new run";

/// A generated review that this branch added or changed.
struct Arrival {
    path: ReviewPath,
    run: RunId,
    blob: ObjectId,
}

/// A generated review of the revision that this branch changed or removed.
struct Departure<'a> {
    path: &'a ReviewPath,
    run: &'a RunId,
    change: PathChange,
}

/// Checks each review that came or went.
pub fn check(comparison: &Comparison<'_>, shard: Shard) -> Outcome<Findings> {
    let (arrivals, departures) = differences(comparison)?;
    let mut findings = Findings::default();

    // The walk is long, and few reviews ever come back.
    let history = LazyCell::new(|| ReviewHistory::of(&comparison.baseline.at_revision));
    let past = &comparison.baseline.at_revision.ledger;
    for arrival in shard.share_of(arrivals.iter().collect()) {
        match past.reviews_of(&arrival.run)?.last() {
            Some(earlier) if comparison.then().blob_id(earlier)? == Some(arrival.blob) => {}
            Some(_) => findings.push(comparison.rewritten(arrival.path.as_str(), CHANGED)),
            None if comparison.then().exists(&arrival.run.retained_folder()) => {
                let history = history.as_ref().map_err(Clone::clone)?;
                findings.add(check_return(comparison, history, arrival)?);
            }
            None => {}
        }
    }

    if shard.is_first() {
        check_impostors(comparison, REVIEWS, 0, &mut findings)?;
    }

    let arrived_runs: HashSet<&RunId> = arrivals.iter().map(|arrival| &arrival.run).collect();
    let arrived_paths: BTreeSet<&ReviewPath> =
        arrivals.iter().map(|arrival| &arrival.path).collect();
    for departure in shard.share_of(departures) {
        let was_moved = arrived_runs.contains(departure.run);
        let was_replaced = arrived_paths.contains(departure.path);

        if !was_moved && !was_replaced {
            findings.add(check_loss(comparison, &departure)?);
        }
    }
    Ok(findings)
}

/// Refuses each new file that says it is a run's review, and is left alone all the same for its
/// name, its folder or a key that is spelt otherwise. A reader could not tell it from a checked one.
fn check_impostors(
    comparison: &Comparison<'_>,
    folder: &BasePath,
    depth: usize,
    findings: &mut Findings,
) -> Outcome<()> {
    const DEEPEST: usize = 16;
    let view = comparison.today.base.view();
    let checked = comparison.today.reviews()?;

    for name in view.list(folder)?.iter() {
        let path = folder.join(name);
        if ReviewPath::parse(&path).is_some_and(|review| checked.contains_key(&review))
            || view.is_symlink(&path)
        {
            continue;
        }

        let Ok(Some(start)) = view.read_head(&path, yaml::MAX_BYTES) else {
            if depth < DEEPEST && view.list(&path).is_ok() {
                check_impostors(comparison, &path, depth + 1, findings)?;
            }
            continue;
        };

        let start = start.to_ascii_lowercase();
        let names_a_run = [keys::ANALYSIS_RUN, keys::ANALYSIS_RESULT]
            .iter()
            .any(|key| salvaged_value(&start, key).is_some());
        if names_a_run && comparison.change_at(&path)? == PathChange::Added {
            let message =
                "this new file reads as a run's review, but is not one that `aas` can check";
            let help = "publish it with `aas publish`; or, if it is a person's, remove its `analysis-` keys";
            findings.push(Finding::new(Code::IdentityMismatch, message, help).at(path));
        }
    }
    Ok(())
}

fn differences<'a>(comparison: &Comparison<'a>) -> Outcome<(Vec<Arrival>, Vec<Departure<'a>>)> {
    let then = comparison.baseline.at_revision.ledger.reviews()?;
    let mut paths = comparison.today.base.view().reviews()?;
    paths.extend(then.keys().cloned());
    paths.sort();
    paths.dedup();

    let changes: Vec<PathChange> = paths
        .par_iter()
        .map(|path| comparison.change_at(path))
        .collect::<Outcome<_>>()?;

    let mut arrivals = Vec::new();
    let mut departures = Vec::new();
    for (path, change) in paths.into_iter().zip(changes) {
        if change == PathChange::Untouched {
            continue;
        }
        if let Some((path, run)) = then.get_key_value(&path) {
            departures.push(Departure { path, run, change });
        }
        arrivals.extend(arrival(comparison, path));
    }
    Ok((arrivals, departures))
}

/// `None` unless a generated review that names its run is at `path` today.
fn arrival(comparison: &Comparison<'_>, path: ReviewPath) -> Option<Arrival> {
    let view = comparison.today.base.view();
    let file = view.read(&path).ok()??;

    Some(Arrival {
        run: publication::run_of(&file)?,
        blob: view.blob_id(&path).ok()??,
        path,
    })
}

/// Checks the review of a run that had been published by the revision, but had no review then. It
/// has come back, and must have bytes that were committed before.
fn check_return(
    comparison: &Comparison<'_>,
    history: &ReviewHistory,
    arrival: &Arrival,
) -> Outcome<Option<Finding>> {
    let Arrival { path, run, blob } = arrival;

    let displaces_another = comparison
        .baseline
        .at_revision
        .ledger
        .reviews()?
        .contains_key(path);
    let committed = history.by_run.get(run);
    if committed.is_some_and(|blobs| blobs.contains(blob)) {
        if !displaces_another {
            return Ok(None);
        }
        // This is what `restore` does.
        let what = format!("this review went back to the earlier run {run}");
        let restored = comparison.rewritten(path.as_str(), &what);
        return Ok(Some(restored.with_severity(Severity::Warning)));
    }

    if displaces_another {
        return Ok(Some(comparison.rewritten(path.as_str(), CHANGED)));
    }
    // A review that was left out of its result's commit comes for the first time.
    if committed.is_none() && history.is_whole {
        return Ok(None);
    }

    let finding = Finding::new(
        Code::HistoryRewritten,
        format!(
            "the review of {run} came back {}, with bytes that no run published",
            comparison.since()
        ),
        "take it from the commit that published it, or publish a new run; a shallow clone may need more history",
    );
    Ok(Some(finding.at(path)))
}

/// Says what it means that no generated review has taken this one's place.
fn check_loss(comparison: &Comparison<'_>, departure: &Departure<'_>) -> Outcome<Finding> {
    let path = departure.path.as_str();

    let Comparison { today, baseline } = comparison;
    if let Some(withdrawal) = baseline.withdrawal_from(today, departure.path, departure.run)? {
        let what = format!("the review {} was withdrawn", departure.path.file_name());
        return Ok(comparison.withdrawn(&what, &withdrawal));
    }
    if departure.change != PathChange::Deleted {
        return Ok(comparison.rewritten(path, CHANGED));
    }

    let finding = Finding::new(
        Code::ReviewDeleted,
        format!(
            "this review was deleted, or moved out of the reviews' folder, {}",
            comparison.since()
        ),
        format!(
            "bring it back with `{}`; to take it down for good, then use `aas withdraw`",
            comparison.undo_command(path)
        ),
    );
    Ok(finding.at(path))
}
