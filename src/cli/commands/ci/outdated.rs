use clap::Args;
use serde_json::json;

use crate::batch::refresh;
use crate::cli::context::Context;
use crate::cli::options::SupplyOptions;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::kb::outdated::{self, Lag};

/// Say how far each review's source has moved, and whether what it cites has changed
#[derive(Args)]
#[command(
    after_help = "Examples:\n  aas outdated --fetch\n  aas outdated --fetch --plan > ../plan.yaml"
)]
pub struct Outdated {
    #[command(flatten)]
    supply: SupplyOptions,

    /// Print a batch plan of the reviews that are behind
    #[arg(long)]
    plan: bool,
}

impl Outdated {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let (lags, warnings) = outdated::survey(&base, &self.supply.sources(context, &base)?)?;
        let row = |lag: &Lag| {
            [
                lag.review.file_name().to_owned(),
                or_dash(lag.commits_behind),
                or_dash(lag.cited_files_changed),
                or_dash(lag.quotes_lost),
            ]
        };
        let report = if self.plan {
            let plan = refresh::plan(&lags);
            Report::done(plan.to_yaml()?, json!({"plan": plan}))
        } else {
            let headings = [
                "review",
                "commits behind",
                "cited files changed",
                "quotes lost",
            ];
            Report::done(
                headed(
                    headings,
                    lags.iter().map(row),
                    "There are no generated reviews.",
                ),
                json!({}),
            )
        };
        let aside = match lags
            .iter()
            .filter(|lag| lag.commits_behind.is_none())
            .count()
        {
            0 => String::new(),
            unknown => format!(
                "Could not count for {}: the source is a capture, a shallow clone, or out of reach without `--fetch`.\n",
                counted(unknown, "review")
            ),
        };
        Ok(report
            .with_data(json!({"reviews": lags}))
            .with_aside(aside)
            .remarking(warnings))
    }
}
