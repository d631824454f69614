use clap::Args;
use serde::Serialize;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::options::{PublishOptions, RunArgument};
use crate::cli::render::inert::inert;
use crate::cli::report::Report;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::{INCUMBENT_REVIEW, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::model::run_state::Expected;
use crate::publication::ignored;
use crate::run::request::StepRequest;
use crate::run::step::Step;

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
        let request = StepRequest::Publish(self.options.resolve(context, &base, &id)?);
        let step = request.rehearse(&base, &TeamLeases, &id)?;

        let text = if step.takes_effect() {
            format!("{id} is ready to publish.\n")
        } else {
            already_complete(&id)
        };
        let answer = PrepareAnswer {
            prepared: true,
            run_id: id,
        };
        Ok(Report::saying(text)
            .with_json(&answer)
            .remarking(step.remarks))
    }
}

#[derive(Serialize)]
struct PrepareAnswer {
    prepared: bool,
    run_id: RunId,
}

/// Complete a run: check everything, then publish its review and retain its result
///
/// A blocked or out-of-scope result completes the run with nothing public. After an interruption,
/// the same command finishes the job. Nothing is staged or committed.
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
        let request = StepRequest::Publish(self.options.resolve(context, &base, &id)?);
        let step = request.perform(&base, &TeamLeases, &id)?;

        let answer = PublishAnswer::of(&step);
        let report = Report::saying(in_words(&step, &base.view())).with_json(&answer);
        let mut remarks = step.remarks;
        if let Some(review) = &answer.generated_path {
            let ignored = ignored::in_publication(&base.view(), review, &id);
            remarks.add(ignored.at_most(Severity::Note));
        }
        Ok(report.remarking(remarks))
    }
}

#[derive(Serialize)]
struct PublishAnswer {
    /// False for a run that completed without a review.
    published: bool,
    run_id: RunId,
    disposition: Option<&'static str>,
    generated_path: Option<ReviewPath>,
    retained_path: Option<BasePath>,
    cleanup_warnings: Vec<String>,
}

impl PublishAnswer {
    fn of(step: &Step) -> Self {
        let run = &step.run;
        let review = run.status.review().map(|(review, _)| review);
        let one_line = |warning: &Finding| {
            let place = warning.place().unwrap_or_default();
            format!("{place}: {}", warning.message)
        };

        Self {
            published: review.is_some(),
            run_id: run.id.clone(),
            disposition: run.status.disposition(),
            generated_path: review.cloned(),
            retained_path: review.map(|_| run.id.retained()),
            cleanup_warnings: step.cleanup_warnings().map(one_line).collect(),
        }
    }
}

fn in_words(step: &Step, view: &View<'_>) -> String {
    let run = &step.run;
    let id = &run.id;
    if !step.takes_effect() {
        return already_complete(id);
    }
    let Some((review, _)) = run.status.review() else {
        let disposition = run.status.disposition().unwrap_or_default();
        return format!(
            "{id} is complete. Its result is {disposition}, so nothing was published.\n"
        );
    };

    let mut text = format!("Published {}\n", inert(review.as_str()));
    text += &format!("Retained {}\n", id.retained());
    if view.exists(&id.seal_manifest()) {
        text += &format!("Sealed {}/, to be committed with them\n", id.seal_folder());
    }
    if view.exists(&id.audits_folder()) {
        text += &format!("Added {}/, to be committed with them\n", id.audits_folder());
    }
    if let Some(Expected(Some(_))) = run.expected {
        text += &format!("Kept the earlier review as {}\n", id.file(INCUMBENT_REVIEW));
    }
    text
}

fn already_complete(id: &RunId) -> String {
    format!("{id} is already complete, and verifies.\n")
}
