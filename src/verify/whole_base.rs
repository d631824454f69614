//! All of a knowledge base, or some of its reviews, verified on every core.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::published::Examination;
use super::shard::Shard;
use super::shared::Shared;
use super::verification::{Subject, Verification};
use super::{audits, history, local_run, published, sets, superseded, unfinished};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::shell_word;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::progress::Counter;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::plain::set;
use crate::publication::baseline::Baseline;
use crate::publication::ignored;
use crate::publication::{self, Publication};
use crate::run::verify::{VerifyReport, may_be_under_way};
use crate::supply::{Required, SourceSupply};

/// What to verify. The default is everything.
#[derive(Default)]
pub struct VerifyOptions {
    /// All of them, if none is named.
    pub reviews: BTreeSet<ReviewPath>,
    /// Leaves the local runs out.
    pub published_only: bool,
    /// Since when no published byte may have been rewritten.
    pub since: Option<Arc<Baseline>>,
    pub shard: Shard,
    /// Waits for a publication that is under way. A caller that holds the lock must not ask for it.
    pub waits_for_writers: bool,
}

/// A generated review that has been checked.
struct CheckedReview {
    /// `None` if the review is too damaged to name its run.
    run: Option<RunId>,
    is_sealed: bool,
    verified: VerifyReport,
}

impl CheckedReview {
    fn without_run(findings: Findings) -> Self {
        Self {
            run: None,
            is_sealed: false,
            verified: findings.into(),
        }
    }
}

impl Verification {
    /// Verifies what `options` name.
    pub fn of_base(
        base: &KnowledgeBase,
        options: &VerifyOptions,
        sources: &SourceSupply,
    ) -> Outcome<Self> {
        let verification = Self::of_base_as_it_is(base, options, sources)?;

        // A withdrawal that is under way looks unfinished, until it lets go of the lock.
        let is_unfinished = |subject: &Subject| subject.findings.has(Code::WithdrawalUnfinished);
        if options.waits_for_writers
            && verification.subjects.iter().any(is_unfinished)
            && Store::lock(base).is_ok()
        {
            return Self::of_base_as_it_is(base, options, sources);
        }
        Ok(verification)
    }

    /// Each review is read, checked and dropped on its own, so memory does not grow with the
    /// knowledge base.
    fn of_base_as_it_is(
        base: &KnowledgeBase,
        options: &VerifyOptions,
        sources: &SourceSupply,
    ) -> Outcome<Self> {
        let view = base.view();
        for review in &options.reviews {
            expect_checkable(&view, review)?;
        }

        let shared = Shared {
            baseline: options.since.as_deref(),
            ..Shared::new(base, sources)?
        };
        let mut verification = Self::default();

        if let Some(baseline) = shared.baseline {
            let name = options
                .shard
                .label(&format!("history since {}", baseline.revision));
            verification.add(
                name,
                history::check(&shared.ledger, baseline, options.shard)?.into(),
            );
        }
        if options.reviews.is_empty() && options.shard.is_first() {
            verification.add_any("purged results", unfinished::purges(&shared.ledger)?);
            verification.add_any("the merge in progress", unfinished::merge(base)?);
        }

        let mut runs = view.runs()?;
        let reviews = if options.reviews.is_empty() {
            runs = options.shard.share_of(runs);
            view.reviews()?
        } else {
            options.reviews.iter().cloned().collect()
        };
        let reviews = options.shard.share_of(reviews);
        let reviewed_runs = verification.add_reviews(base, &shared, &reviews);

        if options.reviews.is_empty() {
            verification.add_unreviewed(base, &shared, options.shard)?;
        }

        let local_runs = runs.len();
        if options.published_only {
            runs.clear();
        } else if !options.reviews.is_empty() {
            runs.retain(|id| reviewed_runs.contains_key(id));
        }
        verification.summary.runs_skipped = local_runs - runs.len();

        let checked = check_runs(base, &shared, &runs, options.waits_for_writers);
        for (id, findings) in runs.iter().zip(checked) {
            if let Some(&subject) = reviewed_runs.get(id) {
                verification.blame_damage(subject, id, &findings);
            }
            verification.summary.runs += 1;
            verification.add(id, findings.into());
        }

        verification.add_any(&options.shard.label("the sources given"), sources.unused());
        Ok(verification)
    }

    /// Checks the reviews, and returns the runs that they name, each with its review's place among
    /// the subjects.
    fn add_reviews(
        &mut self,
        base: &KnowledgeBase,
        shared: &Shared<'_>,
        reviews: &[ReviewPath],
    ) -> HashMap<RunId, usize> {
        let counter = Counter::new(&*base.progress, "verifying reviews", reviews.len());
        let checked: Vec<Option<CheckedReview>> = reviews
            .par_iter()
            .map(|path| check_review(base, shared, path))
            .inspect(|_| counter.tick())
            .collect();

        let mut reviewed_runs = HashMap::new();
        for (path, checked) in reviews.iter().zip(checked) {
            let Some(checked) = checked else {
                self.summary.files_left_alone += 1;
                continue;
            };

            if let Some(run) = checked.run {
                reviewed_runs.insert(run, self.subjects.len());
            }
            self.summary.reviews += 1;
            self.summary.sealed += usize::from(checked.is_sealed);
            self.add(path, checked.verified);
        }
        reviewed_runs
    }

    /// Checks what is published without a review: superseded results, and Commonplace's sets.
    fn add_unreviewed(
        &mut self,
        base: &KnowledgeBase,
        shared: &Shared<'_>,
        shard: Shard,
    ) -> Outcome<()> {
        if let Some(baseline) = shared.baseline {
            for (run, report) in superseded::check(shared, baseline, shard)? {
                self.add(run.retained(), report);
            }
        }

        let folders = shard.share_of(set::folders(&base.view())?);
        let check = |folder| sets::check(base, shared, folder);
        let checked: Vec<_> = folders.par_iter().map(check).collect();
        for (folder, (report, is_readable)) in folders.iter().zip(checked) {
            self.summary.sets += usize::from(is_readable);
            self.add(folder, report);
        }

        let audited = audits::check_superseded(shared, shard)?;
        self.add_any(&shard.label("earlier audits"), audited);
        Ok(())
    }

    /// Adds a subject that is worth naming only if something was found in it.
    fn add_any(&mut self, subject: &str, findings: Findings) {
        if !findings.is_empty() {
            self.add(subject, findings.into());
        }
    }

    /// A run knows which public file is damaged, and where its intact bytes are. Whatever the check
    /// of its review found is then only a symptom, and gives way to that.
    fn blame_damage(&mut self, subject: usize, run: &RunId, of_run: &Findings) {
        let review = &mut self.subjects[subject];
        let public_paths = [Some(review.name.clone()), Some(run.retained().to_string())];

        let damage = of_run.iter().filter(|finding| {
            finding.severity == Severity::Error && public_paths.contains(&finding.path)
        });
        let damage: Findings = damage.cloned().collect();
        if !damage.is_empty() {
            review.findings = damage;
        }
    }
}

/// Success means that it was checked, so a file that was named is not left alone in silence.
fn expect_checkable(view: &View<'_>, path: &ReviewPath) -> Outcome<()> {
    let what = match publication::generated(view, path) {
        Ok(None) => "this review is a person's",
        Ok(Some(file)) if sets::check_review(view, path, &file).is_some() => {
            "this review is in another layout"
        }
        _ => return Ok(()),
    };

    let message = format!("{what}, so `aas verify` has nothing to hold it to");
    let help = format!(
        "to prove its citations: aas check {}",
        shell_word(path.as_str())
    );
    Err(Finding::new(Code::Usage, message, help).at(path).into())
}

/// The findings of each run.
fn check_runs(
    base: &KnowledgeBase,
    shared: &Shared<'_>,
    runs: &[RunId],
    waits_for_writers: bool,
) -> Vec<Findings> {
    let check = |id: &RunId| local_run::check(&base.view(), shared, id);

    let counter = Counter::new(&*base.progress, "verifying runs", runs.len());
    let mut checked: Vec<Findings> = runs
        .par_iter()
        .map(check)
        .inspect(|_| counter.tick())
        .collect();

    if waits_for_writers
        && checked.iter().any(may_be_under_way)
        && let Ok(_lock) = Store::lock(base)
    {
        for (id, findings) in runs.iter().zip(&mut checked) {
            if may_be_under_way(findings) {
                *findings = check(id);
            }
        }
    }
    checked
}

/// `None` for a file that is a person's own.
fn check_review(
    base: &KnowledgeBase,
    shared: &Shared<'_>,
    path: &ReviewPath,
) -> Option<CheckedReview> {
    let view = base.view();

    let file = match publication::generated(&view, path) {
        Ok(file) => file?,
        Err(unreadable) => return Some(CheckedReview::without_run(unreadable)),
    };
    if let Some(mut foreign) = sets::check_review(&view, path, &file) {
        // Otherwise a pull request could opt out of every check, by pointing to a manifest.
        let is_new = |baseline: &Baseline| baseline.has_changed(base, path).unwrap_or(true);
        if shared.sources.required != Required::None && shared.baseline.is_some_and(is_new) {
            foreign.severity = Severity::Error;
        }
        return Some(CheckedReview::without_run(foreign.into()));
    }

    let run = publication::run_of(&file);
    let examination = match Publication::of_review(&view, path, &file) {
        Ok(publication) => published::examine(&view, shared, &publication),
        Err(damage) => Examination {
            report: damage.into(),
            ..Examination::default()
        },
    };
    let mut verified = examination.report;
    if let Some(run) = &run {
        verified
            .findings
            .add(ignored::in_publication(&view, path, run));
    }
    Some(CheckedReview {
        run,
        is_sealed: examination.supplied.seal.is_some(),
        verified,
    })
}
