use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::render::table::{headed, or_dash, table};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::quote_for_message;
use crate::run::status::{self, RunStatus};

/// List the runs, or say what one still lacks and what to do next
#[derive(Args)]
#[command(after_help = "Examples:\n  aas status\n  aas status $RUN")]
pub struct Status {
    /// A run's ID, its folder or its run-state.md
    run: Option<String>,
}

impl Status {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        if let Some(run) = &self.run {
            let (base, id) = context.run(run)?;
            let run = status::one(&base, &id)?;
            return Ok(Report::done(checklist(&run), json!({"runs": [run]})));
        }
        let (runs, warnings) = status::all(&context.base()?)?;
        let row = |run: &RunStatus| {
            let next = Some(&run.next).filter(|_| matches!(run.status, "running" | "unreadable"));
            [
                run.run_id.to_string(),
                standing(run),
                or_dash(run.review.as_ref().map(|review| review.file_name())),
                or_dash(next),
            ]
        };
        let text = headed(
            ["run", "status", "review", "next"],
            runs.iter().map(row),
            "There are no runs here. `aas start` opens one.",
        );
        Ok(Report::done(text, json!({"runs": runs})).remarking(warnings))
    }
}

fn standing(run: &RunStatus) -> String {
    let remark = match run.disposition {
        _ if run.interrupted => Some("interrupted"),
        _ if run.superseded => Some("superseded"),
        disposition => disposition.filter(|disposition| *disposition != "complete"),
    };
    remark.map_or(run.status.to_owned(), |remark| {
        format!("{} ({remark})", run.status)
    })
}

fn checklist(run: &RunStatus) -> String {
    let failure = run.failure.as_ref().map_or(String::new(), |reason| {
        format!(": {}", quote_for_message(reason))
    });
    let heading = inert(&format!("{} is {}{failure}", run.run_id, standing(run)));
    let items = table(run.checklist.iter().map(|item| {
        [
            format!("  [{}] {}", if item.done { 'x' } else { ' ' }, item.name),
            item.detail.clone(),
        ]
    }));
    format!(
        "{heading}\nFolder: {}\n{items}Next: {}\n",
        run.run_dir,
        inert(&run.next)
    )
}
