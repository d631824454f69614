use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::options::{PublishOptions, RunArgument};
use crate::cli::render::inert::inert;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::model::layout::INCUMBENT_REVIEW;
use crate::run::request::Request;
use crate::workspace::destination::WorkspaceLeases;

/// Make every check of `publish`, and write nothing
#[derive(Args)]
#[command(after_help = "Example:\n  aas prepare $RUN")]
pub struct Prepare {
    #[command(flatten)]
    run: RunArgument,

    #[command(flatten)]
    options: PublishOptions,
}

impl Prepare {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let step = Request::Publish(self.options.resolve(context, &base, &id)?).rehearse(
            &base,
            &WorkspaceLeases,
            &id,
        )?;
        let text = if step.takes_effect() {
            format!("{id} is ready to publish.\n")
        } else {
            format!("{id} is already complete, and verifies.\n")
        };
        Ok(Report::done(text, json!({"prepared": true, "run_id": id})).remarking(step.remarks))
    }
}

/// Complete a run: check everything, then publish its review and retain its result
///
/// A blocked or out-of-scope result completes the run with nothing public. After an interruption, the same command
/// finishes the job. Nothing is staged or committed.
#[derive(Args)]
#[command(after_help = "Example:\n  aas publish $RUN")]
pub struct Publish {
    #[command(flatten)]
    run: RunArgument,

    #[command(flatten)]
    options: PublishOptions,
}

impl Publish {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let step = Request::Publish(self.options.resolve(context, &base, &id)?).perform(
            &base,
            &WorkspaceLeases,
            &id,
        )?;
        let (review, disposition) = (
            step.run.status.review().map(|(review, _)| review),
            step.run.status.disposition(),
        );
        let mut text = match review {
            _ if !step.takes_effect() => format!("{id} is already complete, and verifies.\n"),
            Some(review) => format!(
                "Published {}\nRetained {}\n",
                inert(review.as_str()),
                id.retained()
            ),
            None => format!(
                "{id} is complete. Its result is {}, so nothing was published.\n",
                disposition.unwrap_or_default()
            ),
        };
        if step.takes_effect()
            && review.is_some()
            && step
                .run
                .expected
                .is_some_and(|expected| expected.0.is_some())
        {
            text += &format!("Kept the earlier review as {}\n", id.file(INCUMBENT_REVIEW));
        }
        let warnings: Vec<String> = step
            .remarks
            .iter()
            .map(|warning| {
                format!(
                    "{}: {}",
                    warning.place().unwrap_or_default(),
                    warning.message
                )
            })
            .collect();
        let data = json!({
            "published": review.is_some(), "run_id": id, "disposition": disposition,
            "generated_path": review, "retained_path": review.map(|_| id.retained()), "cleanup_warnings": warnings,
        });
        Ok(Report::done(text, data).remarking(step.remarks))
    }
}
