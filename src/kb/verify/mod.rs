//! Verifies a whole knowledge base: its published reviews, then its local runs.

mod history;
pub mod local_run;
pub mod published;

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;

use super::supply::SourceSupply;
use crate::check::publication::{self, ReviewsByRun};
use crate::check::settings::Settings;
use crate::check::types::Types;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{ReviewPath, STATE};
use crate::model::run_id::RunId;
use crate::run::state::Run;
use crate::run::verify::{self, Verified};

#[derive(Default)]
pub struct Options {
    /// All of them, if none is named.
    pub reviews: BTreeSet<ReviewPath>,
    pub published_only: bool,
    pub since: Option<String>,
    pub shard: Shard,
}

/// Job `index` of `count`, from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl Shard {
    fn of<T>(self, sorted: Vec<T>) -> Vec<T> {
        sorted
            .into_iter()
            .skip(self.index - 1)
            .step_by(self.count)
            .collect()
    }
}

/// What the checks of many reviews and runs have in common.
pub struct Shared<'a> {
    types: Types,
    sources: &'a SourceSupply,
    reviews: ReviewsByRun,
}

impl<'a> Shared<'a> {
    pub fn new(base: &KnowledgeBase, sources: &'a SourceSupply) -> Outcome<Self> {
        Ok(Self {
            types: Settings::read(&base.view())?.types,
            sources,
            reviews: ReviewsByRun::default(),
        })
    }
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub reviews: usize,
    pub runs: usize,
    /// Over a whole knowledge base these count the published files only, which every checkout has alike.
    pub quotes_checked: usize,
    pub quotes_skipped: usize,
    /// Files among the reviews that are people's own.
    pub files_left_alone: usize,
    /// Local runs that `--published` or the naming of reviews left out.
    pub runs_skipped: usize,
}

#[derive(Default)]
pub struct Verification {
    /// Each review and run by name, with what was found in it.
    pub subjects: Vec<(String, Findings)>,
    pub summary: Summary,
}

impl Verification {
    fn add(&mut self, subject: impl ToString, verified: Verified) {
        self.summary.quotes_checked += verified.tally.quotes_checked();
        self.summary.quotes_skipped += verified.tally.quotes_skipped;
        self.subjects
            .push((subject.to_string(), verified.findings.sorted()));
    }

    pub fn findings(&self) -> Findings {
        self.subjects
            .iter()
            .flat_map(|(_, findings)| findings.iter().cloned())
            .collect::<Findings>()
            .sorted()
    }

    /// One run, in full.
    pub fn of_run(base: &KnowledgeBase, id: &RunId, must_be_complete: bool) -> Outcome<Self> {
        let view = base.view();
        let types = Settings::read(&view)?.types;
        let check = if must_be_complete {
            verify::check_complete
        } else {
            verify::check
        };
        let run = Run::read(&view, id);
        if let Some(missing) = run.as_ref().err().filter(|_| !view.exists(&id.file(STATE))) {
            return Err(missing.clone());
        }
        let reviews = usize::from(
            run.as_ref()
                .is_ok_and(|run| run.state.status.review().is_some()),
        );
        let mut verification = Self {
            summary: Summary {
                runs: 1,
                reviews,
                ..Summary::default()
            },
            ..Self::default()
        };
        verification.add(
            id,
            run.map_or_else(Verified::from, |run| check(&view, &types, &run)),
        );
        Ok(verification)
    }

    /// Each review is read, checked and dropped on its own, so memory does not grow with the knowledge base.
    pub fn of_base(
        base: &KnowledgeBase,
        options: &Options,
        sources: &SourceSupply,
    ) -> Outcome<Self> {
        let (view, shared) = (base.view(), Shared::new(base, sources)?);
        let mut verification = Self::default();
        if let Some(since) = &options.since {
            let rewritten = history::check(&view, since, options.shard)?;
            verification.add(format!("history since {since}"), rewritten.into());
        }
        let named = options.reviews.iter().cloned().collect();
        let reviews = options.shard.of(if options.reviews.is_empty() {
            view.reviews()?
        } else {
            named
        });
        let local_runs = view.runs()?;
        let (done, total) = (
            AtomicUsize::new(0),
            reviews.len()
                + if options.published_only {
                    0
                } else {
                    local_runs.len()
                },
        );
        let tick = || {
            base.progress
                .count(done.fetch_add(1, Ordering::Relaxed) + 1, total)
        };
        let check_review = |path: &ReviewPath| {
            let view = base.view();
            let checked = match publication::generated(&view, path) {
                Ok(file) => file.map(|file| {
                    (
                        publication::run_of(&file),
                        published::check(&view, &shared, path, &file),
                    )
                }),
                Err(findings) => Some((None, findings.into())),
            };
            tick();
            checked
        };
        let mut reviewed = HashSet::new();
        for (path, checked) in reviews
            .iter()
            .zip(reviews.par_iter().map(check_review).collect::<Vec<_>>())
        {
            let Some((run, verified)) = checked else {
                verification.summary.files_left_alone += 1;
                continue;
            };
            reviewed.extend(run);
            verification.summary.reviews += 1;
            verification.add(path, verified);
        }
        let (runs, skipped): (Vec<RunId>, Vec<RunId>) = match options.reviews.is_empty() {
            true => options
                .shard
                .of(local_runs)
                .into_iter()
                .partition(|_| !options.published_only),
            false => local_runs
                .into_iter()
                .partition(|id| !options.published_only && reviewed.contains(id)),
        };
        let checked: Vec<Findings> = runs
            .par_iter()
            .map(|id| local_run::check(&base.view(), &shared, id))
            .inspect(|_| tick())
            .collect();
        (verification.summary.runs, verification.summary.runs_skipped) =
            (runs.len(), skipped.len());
        for (id, findings) in runs.iter().zip(checked) {
            verification.add(id, findings.into());
        }
        Ok(verification)
    }
}
