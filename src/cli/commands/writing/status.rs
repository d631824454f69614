use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::render::table::{headed, or_dash, table};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::quote_for_message;
use crate::run::status::{self, ChecklistItem, RunStatus};

/// List the runs, or say what one still lacks and what to do next
#[derive(Args)]
#[command(after_help = "Examples:\n  aas status\n  aas status $RUN")]
pub struct StatusCommand {
    /// A run's ID, its folder or its run-state.md
    run: Option<String>,
}

impl StatusCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let runs = match &self.run {
            Some(run) => {
                let (base, id) = context.run(run)?;
                vec![status::one(&base, &id)?]
            }
            None => status::all(&context.base()?)?,
        };
        let warnings = runs.iter().flat_map(|run| run.warnings.clone()).collect();

        let answer = Runs {
            runs,
            is_listing: self.run.is_none(),
        };
        Ok(Report::of(&answer).remarking(warnings))
    }
}

#[derive(Serialize)]
struct Runs {
    runs: Vec<RunStatus>,
    /// No run was named, so each gets one row.
    #[serde(skip)]
    is_listing: bool,
}

impl Answer for Runs {
    fn text(&self) -> String {
        if !self.is_listing {
            return self.runs.iter().map(checklist).collect();
        }

        headed(
            ["run", "status", "review", "next"],
            self.runs.iter().map(row),
            "There are no runs here. `aas start` opens one.",
        )
    }
}

fn row(run: &RunStatus) -> [String; 4] {
    let needs_attention = matches!(run.status, "running" | "unreadable") || run.taken || run.lost;

    [
        run.run_id.to_string(),
        status_with_remark(run),
        or_dash(run.review.as_ref().map(|review| review.file_name())),
        or_dash(needs_attention.then_some(&run.next)),
    ]
}

fn status_with_remark(run: &RunStatus) -> String {
    let remark = match run.disposition {
        _ if run.interrupted => "interrupted",
        _ if run.taken => "ID taken",
        _ if run.lost => "lost",
        _ if run.superseded => "superseded",
        Some("complete") | None => return run.status.to_owned(),
        Some(disposition) => disposition,
    };
    format!("{} ({remark})", run.status)
}

fn checklist(run: &RunStatus) -> String {
    let mut heading = format!("{} is {}", run.run_id, status_with_remark(run));
    if let Some(reason) = &run.failure {
        heading += &format!(": {}", quote_for_message(reason));
    }

    let line = |item: &ChecklistItem| {
        let mark = if item.done { 'x' } else { ' ' };
        [format!("  [{mark}] {}", item.name), item.detail.clone()]
    };
    let items = table(run.checklist.iter().map(line));

    let heading = inert(&heading);
    let next = inert(&run.next);
    format!("{heading}\nFolder: {}\n{items}Next: {next}\n", run.run_dir)
}
