use std::sync::Arc;

use clap::{Args, ValueEnum};
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::options::SupplyOptions;
use crate::cli::plain::PlainOptions;
use crate::cli::render::Format;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{code_span, counted};
use crate::io::knowledge_base::KnowledgeBase;
use crate::publication::baseline::Baseline;
use crate::run::arguments;
use crate::supply::Required;
use crate::verify::{Shard, Summary, Verification, VerifyOptions};

/// More missing sources than this go unnamed. `--require-sources` reports each of them.
const MOST_NAMED_SOURCES: usize = 3;

/// Check the published reviews and the local runs, or one run in full
///
/// Published files need no run state and no source. Their quotes are checked again wherever a
/// seal or the source is at hand, and the summary says how many were skipped.
#[derive(Args, Default)]
#[command(after_help = "Examples:
  aas verify
  aas verify $RUN --complete
  aas verify --staged
  aas verify --since origin/main --fetch --require-sources=changed --format github")]
pub struct Verify {
    /// Some reviews, or one run [default: everything]
    #[arg(value_name = "REVIEW|RUN")]
    targets: Vec<String>,

    /// Fail unless the named run is complete
    #[arg(long)]
    complete: bool,

    /// Leave the local runs out
    #[arg(long)]
    published: bool,

    /// Verify Git's index in place of the working tree, and leave the local runs out
    #[arg(long)]
    staged: bool,

    #[command(flatten)]
    supply: SupplyOptions,

    /// Fail if any review's source is not at hand. With =changed, ask only for the Git sources of
    /// the reviews that are new since --since
    #[arg(
        long,
        value_name = "WHICH",
        value_enum,
        requires_if("changed", "since")
    )]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    require_sources: Option<Which>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Also fail if published bytes were rewritten since this commit
    #[arg(long, value_name = "REV")]
    since: Option<String>,

    /// Check only share I of N, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

/// The reviews whose sources are required.
#[derive(Clone, Copy, ValueEnum)]
enum Which {
    All,
    Changed,
}

impl Verify {
    /// What `aas check` does with published reviews.
    pub fn of_reviews(reviews: &[String], supply: &SupplyOptions, plain: &PlainOptions) -> Self {
        Self {
            targets: reviews.to_vec(),
            supply: supply.clone(),
            staged: plain.staged,
            require_sources: plain.require_sources.then_some(Which::All),
            ..Self::default()
        }
    }

    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let names_run = |target: &&String| arguments::names_run(&context.cwd, target);

        let outcome = match self.targets.iter().find(names_run) {
            Some(run) => self.verify_run(context, run),
            None => self.verify_base(context),
        };

        // A forge reads a refusal too, and needs to know whose it is and where its paths start.
        let mut report = outcome.unwrap_or_else(Report::refusal);
        report.title = self.shard.unwrap_or_default().label("aas verify");
        if report.subjects.is_empty()
            && let Ok(base) = context.base()
        {
            report.root_in_repository = base.tracked_as("");
        }
        Ok(report)
    }

    fn verify_run(&self, context: &Context, run: &str) -> Outcome<Report> {
        let is_about_base = self.targets.len() > 1
            || self.published
            || self.staged
            || self.supply.is_used()
            || self.since.is_some()
            || self.shard.is_some();
        if is_about_base {
            let finding = Finding::new(
                Code::Usage,
                "a run is verified by itself, against its own source",
                "name the run alone; if its source has moved, use `aas source bind`",
            );
            return Err(finding.into());
        }

        let (base, id) = context.run(run)?;
        let verification = Verification::of_run(&base, &id, self.complete)?;
        Ok(self.report(&base, verification))
    }

    fn verify_base(&self, context: &Context) -> Outcome<Report> {
        if self.complete {
            let finding =
                Finding::new(Code::Usage, "`--complete` is about one run", "name the run");
            return Err(finding.into());
        }

        let mut base = context.base()?;
        if self.staged {
            base = base.staged()?;
        }

        let since = match &self.since {
            Some(revision) => Some(Arc::new(Baseline::open(&base, revision)?)),
            None => None,
        };
        let reviews = self
            .targets
            .iter()
            .map(|review| arguments::existing_review(&base, &context.cwd, review))
            .collect::<Outcome<_>>()?;
        let options = VerifyOptions {
            reviews,
            published_only: self.published || self.staged,
            since,
            shard: self.shard.unwrap_or_default(),
            waits_for_writers: true,
        };

        let mut sources = self.supply.sources(context, &base)?;
        sources.required = match self.require_sources {
            None => Required::None,
            Some(Which::Changed) => Required::Changed,
            Some(Which::All) => Required::All,
        };
        sources.ignore_runs = options.published_only;

        let verification = Verification::of_base(&base, &options, &sources)?;
        Ok(self.report(&base, verification))
    }

    fn report(&self, base: &KnowledgeBase, verification: Verification) -> Report {
        let findings = verification.findings();
        let answer = Totals {
            summary: verification.summary,
            errors: findings.count(Severity::Error),
            warnings: findings.count(Severity::Warning),
        };
        let fails_from = if self.strict {
            Severity::Warning
        } else {
            Severity::Error
        };

        Report {
            subjects: verification.subjects,
            root_in_repository: base.tracked_as(""),
            ..Report::of(&answer).judged(findings, fails_from)
        }
    }
}

#[derive(Serialize)]
struct Totals {
    summary: Summary,
    #[serde(skip)]
    errors: usize,
    #[serde(skip)]
    warnings: usize,
}

impl Answer for Totals {
    fn text(&self) -> String {
        let summary = &self.summary;
        let mut text = format!(
            "Checked {} and {}: {}, {}.\n",
            counted(summary.reviews, "review"),
            counted(summary.runs, "run"),
            counted(self.errors, "error"),
            counted(self.warnings, "warning"),
        );

        text += &format!(
            "Quotes: {} checked, {} skipped",
            summary.quotes_checked, summary.quotes_skipped
        );
        if summary.quotes_skipped > 0 {
            text += " for want of their source; `--source` or `--fetch` supplies it";
        }
        text += ".\n";

        if (1..=MOST_NAMED_SOURCES).contains(&summary.missing_sources.len()) {
            // An identity comes from a file, and this text ends up in logs and job summaries.
            let shown = |identity: &String| code_span(&inert(&masked(identity)));
            let identities: Vec<String> = summary.missing_sources.iter().map(shown).collect();
            text += &format!("Not at hand: {}.\n", identities.join(", "));
        }

        if summary.quotations_unchecked > 0 {
            let quotations = counted(summary.quotations_unchecked, "quotation");
            text += &format!("Unchecked: {quotations} with no attribution.\n");
        }

        if summary.sets > 0 {
            let sets = counted(summary.sets, "set");
            text += &format!("Also checked: {sets} in Commonplace's layout.\n");
        }
        if summary.sealed > 0 {
            text += &format!("Sealed: {}.\n", counted(summary.sealed, "review"));
        }
        if summary.runs_skipped > 0 {
            let runs = counted(summary.runs_skipped, "local run");
            text += &format!("Also skipped: {runs}.\n");
        }
        if summary.files_left_alone > 0 {
            let files = counted(summary.files_left_alone, "file");
            text += &format!("Left alone: {files} that `aas` did not generate.\n");
        }
        text
    }
}
