use clap::Args;

use super::fail::FailOptions;
use crate::batch::leases::TeamLeases;
use crate::cli::commands::writing::freeze::FreezeOptions;
use crate::cli::context::Context;
use crate::cli::options::{PublishOptions, RunArgument};
use crate::cli::report::Report;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::run::preview;
use crate::run::request::StepRequest;

/// Print in JSON exactly what a step would do, and touch nothing
///
/// It exits 0 if the step would be accepted and 1 if not. `continuation.command` performs the step.
#[derive(Args)]
#[command(
    after_help = "Example:\n  aas preview $RUN publish",
    subcommand_value_name = "STEP",
    subcommand_help_heading = "Steps",
    disable_help_subcommand = true
)]
pub struct PreviewCommand {
    #[command(flatten)]
    run: RunArgument,

    #[command(subcommand)]
    step: PreviewedStep,
}

#[derive(clap::Subcommand)]
enum PreviewedStep {
    /// What `publish` would do, and how the gates stand
    #[command(after_help = "Example:\n  aas preview $RUN publish")]
    Publish(PublishOptions),
    /// What `fail` would do
    #[command(after_help = "Example:\n  aas preview $RUN fail --reason 'wrong repository'")]
    Fail(FailOptions),
    /// What `freeze` would do, for a source that needs no cloning
    #[command(after_help = "Example:\n  aas preview $RUN freeze --git ../notekeeper")]
    Freeze(FreezeOptions),
    /// What `restore` would do
    #[command(after_help = "Example:\n  aas preview $RUN restore")]
    Restore,
}

impl PreviewCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let request = match &self.step {
            PreviewedStep::Publish(options) => options
                .resolve(context, &base, &id)
                .map(StepRequest::Publish),
            PreviewedStep::Fail(options) => Ok(options.request()),
            PreviewedStep::Freeze(options) => options.request(context, &base, |wanted| {
                preview::resolve(&base, &context.cwd, wanted)
            }),
            PreviewedStep::Restore => Ok(StepRequest::Restore),
        };

        let elsewhere = !is_in_working_directory(context, &base);
        let preview = preview::Preview::of(&base, &TeamLeases, &id, request, elsewhere);
        Ok(report(preview))
    }
}

/// Whether a plain `aas`, without `-C`, would find this knowledge base.
fn is_in_working_directory(context: &Context, base: &KnowledgeBase) -> bool {
    let Ok(cwd) = std::env::current_dir() else {
        return false;
    };
    KnowledgeBase::find(&cwd, &context.progress).is_ok_and(|here| here.root == base.root)
}

/// The report of a preview that could not even begin. It has every key all the same.
pub fn unreadable(findings: Findings) -> Report {
    report(preview::Preview::unreadable(findings))
}

fn report(preview: preview::Preview) -> Report {
    let report = Report {
        exit: preview.exit,
        ..Report::default()
    };
    report
        .with_json(&preview.response)
        .remarking(preview.findings)
}
