use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::options::SupplyOptions;
use crate::cli::render::format::Format;
use crate::cli::report::Report;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;
use crate::io::knowledge_base::KnowledgeBase;
use crate::kb::verify::{Options, Shard, Summary, Verification};
use crate::run::arguments;

/// Check the published reviews and the local runs, or one run in full
///
/// Published files need no run state and no source. Their quotes are checked again wherever the source is at hand,
/// and the summary says how many were skipped.
#[derive(Args)]
#[command(after_help = "Examples:
  aas verify
  aas verify $RUN --complete
  aas verify --published --strict --since origin/main --fetch --format github")]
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

    #[command(flatten)]
    supply: SupplyOptions,

    /// Fail if any review's source is not at hand
    #[arg(long)]
    require_sources: bool,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Also fail if published bytes were rewritten since this commit
    #[arg(long, value_name = "REV")]
    since: Option<String>,

    /// Check only share I of N, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers
        .filter(|(index, count)| (1..=*count).contains(index))
        .map(|(index, count)| Shard { index, count })
        .ok_or("write I/N, with I from 1 to N")
}

impl Verify {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, verification) = match self
            .targets
            .iter()
            .find(|target| arguments::names_run(&context.cwd, target))
        {
            Some(run) => self.run(context, run)?,
            None => self.base(context)?,
        };
        let findings = verification.findings();
        let report = Report::done(
            summary(&verification.summary, &findings),
            json!({"summary": verification.summary}),
        );
        let report = report.judged(
            findings,
            if self.strict {
                Severity::Warning
            } else {
                Severity::Error
            },
        );
        Ok(Report {
            subjects: verification.subjects,
            root_in_repository: base.tracked_as(""),
            ..report
        })
    }

    fn run(&self, context: &Context, run: &str) -> Outcome<(KnowledgeBase, Verification)> {
        if self.targets.len() > 1
            || self.published
            || self.supply.is_used()
            || self.since.is_some()
            || self.shard.is_some()
        {
            let help = "name the run alone; if its source has moved, use `aas source bind`";
            return Err(Finding::new(
                Code::Usage,
                "a run is verified by itself, against its own source",
                help,
            )
            .into());
        }
        let (base, id) = context.run(run)?;
        Verification::of_run(&base, &id, self.complete).map(|verification| (base, verification))
    }

    fn base(&self, context: &Context) -> Outcome<(KnowledgeBase, Verification)> {
        if self.complete {
            return Err(
                Finding::new(Code::Usage, "`--complete` is about one run", "name the run").into(),
            );
        }
        let base = context.base()?;
        let reviews = self
            .targets
            .iter()
            .map(|review| arguments::existing_review(&base, &context.cwd, review))
            .collect::<Outcome<_>>()?;
        let options = Options {
            reviews,
            published_only: self.published,
            since: self.since.clone(),
            shard: self.shard.unwrap_or_default(),
        };
        let mut sources = self.supply.sources(context, &base)?;
        (sources.required, sources.ignore_runs) = (self.require_sources, self.published);
        Verification::of_base(&base, &options, &sources).map(|verification| (base, verification))
    }
}

fn summary(summary: &Summary, findings: &Findings) -> String {
    let [errors, warnings] = [Severity::Error, Severity::Warning]
        .map(|severity| counted(findings.count(severity), severity.name()));
    let mut lines = vec![format!(
        "Checked {} and {}: {errors}, {warnings}.",
        counted(summary.reviews, "review"),
        counted(summary.runs, "run")
    )];
    let quotes = format!(
        "Quotes: {} checked, {} skipped",
        summary.quotes_checked, summary.quotes_skipped
    );
    lines.push(
        quotes
            + if summary.quotes_skipped > 0 {
                " for want of their source; `--source` or `--fetch` supplies it."
            } else {
                "."
            },
    );
    lines.extend((summary.runs_skipped > 0).then(|| {
        format!(
            "Also skipped: {}.",
            counted(summary.runs_skipped, "local run")
        )
    }));
    lines.extend((summary.files_left_alone > 0).then(|| {
        format!(
            "Left alone: {} that `aas` did not generate.",
            counted(summary.files_left_alone, "file")
        )
    }));
    lines.join("\n") + "\n"
}
