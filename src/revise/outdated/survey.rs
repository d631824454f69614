//! Measures many reviews, and walks each source's history once for all of them.

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::lag::{Lag, Reason, SourceLag};
use super::measure::measure;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::ReviewPath;
use crate::supply::SourceSupply;

/// The lag of each of the `named` reviews with its citations, or else of all reviews without.
///
/// A review that cannot be read gets a warning, and hides no other.
pub fn survey(
    base: &KnowledgeBase,
    supply: &SourceSupply,
    named: &[ReviewPath],
) -> Outcome<(Vec<Lag>, Findings)> {
    let paths = match named {
        [] => base.view().reviews()?,
        _ => named.to_vec(),
    };

    let measure_one = |path: &ReviewPath| {
        let mut findings = Findings::default();
        let lag = measure(&base.view(), path, supply, &mut findings);

        let mut lag = findings.ok_or_record(lag).flatten();
        if named.is_empty()
            && let Some(lag) = &mut lag
        {
            lag.citations = None;
        }
        (lag, findings)
    };
    let (lags, findings): (Vec<_>, Vec<_>) = paths.par_iter().map(measure_one).unzip();

    let mut lags: Vec<Lag> = lags.into_iter().flatten().collect();
    count_commits(&mut lags);

    let findings: Findings = findings.into_iter().flatten().collect();
    Ok((lags, findings.at_most(Severity::Warning)))
}

fn count_commits(lags: &mut [Lag]) {
    let mut by_head: HashMap<(PathBuf, String), Vec<&mut SourceLag>> = HashMap::new();
    for lag in lags {
        for source in [&mut lag.first].into_iter().chain(&mut lag.further_sources) {
            if let (Some(repository), Some(head)) = (&source.repository, &source.head) {
                let key = (repository.path.clone(), head.clone());
                by_head.entry(key).or_default().push(source);
            }
        }
    }

    let groups = by_head.into_par_iter();
    groups.for_each(|((_, head), sources)| count_in(&head, sources));
}

/// All the `sources` have one repository.
fn count_in(head: &str, sources: Vec<&mut SourceLag>) {
    let Some(repository) = sources[0].repository.clone() else {
        return;
    };
    let reviewed = sources.iter().map(|source| &*source.reviewed_revision);
    let counts = repository.commits_since_each(head, &reviewed.collect::<Vec<_>>());

    for (source, count) in sources.into_iter().zip(counts) {
        source.commits_behind = count;
        if count.is_none() && repository.is_shallow() {
            source.reason = Some(Reason::Shallow);
        } else if count.is_none() {
            source.reason.get_or_insert(Reason::Unreadable);
        }
    }
}
