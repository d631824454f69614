//! Measures many reviews, and walks each source's history once for all of them.

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::lag::{Lag, Reason, SourceLag};
use super::measure::{Measured, measure};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::git::Repository;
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
        let measured = measure(&base.view(), path, supply, &mut findings);

        let mut measured = findings.ok_or_record(measured).flatten();
        if named.is_empty()
            && let Some(measured) = &mut measured
        {
            measured.lag.citations = None;
        }
        (measured, findings)
    };
    let (measured, findings): (Vec<Option<Measured>>, Vec<Findings>) =
        paths.par_iter().map(measure_one).unzip();

    let mut measured: Vec<Measured> = measured.into_iter().flatten().collect();
    count_commits(&mut measured);

    let lags = measured.into_iter().map(|measured| measured.lag).collect();
    let findings: Findings = findings.into_iter().flatten().collect();
    Ok((lags, findings.at_most(Severity::Warning)))
}

/// The sources that wait for a count from one repository.
struct Waiting<'a> {
    repository: &'a Repository,
    sources: Vec<&'a mut SourceLag>,
}

fn count_commits(measured: &mut [Measured]) {
    let mut by_head: HashMap<(PathBuf, String), Waiting<'_>> = HashMap::new();

    for Measured { lag, repositories } in measured {
        let sources = [&mut lag.first].into_iter().chain(&mut lag.further_sources);
        for (source, repository) in sources.zip(repositories.iter()) {
            let (Some(repository), Some(head)) = (repository, source.head.clone()) else {
                continue;
            };
            let waiting = by_head.entry((repository.path.clone(), head));
            let waiting = waiting.or_insert_with(|| Waiting {
                repository,
                sources: Vec::new(),
            });
            waiting.sources.push(source);
        }
    }

    by_head
        .into_par_iter()
        .for_each(|((_, head), waiting)| count_in(&head, waiting));
}

fn count_in(head: &str, waiting: Waiting<'_>) {
    let Waiting {
        repository,
        sources,
    } = waiting;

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
