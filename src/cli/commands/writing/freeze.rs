//! `aas freeze`.

use clap::Args;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::opened_run::RunSummary;
use crate::cli::options::{ReviewOption, RunArgument, SourceOptions};
use crate::cli::report::Report;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::run::request::StepRequest;
use crate::source::bind;
use crate::source::request::{ResolvedSource, SourceRequest};

/// Freeze the source of a run that was started without one
///
/// This also inspects the destination. Another source is refused. The same source again changes
/// nothing, except that at another place it is bound there, as for a run copied from a colleague.
#[derive(Args)]
#[command(after_help = "Example:\n  aas freeze $RUN --git ../notekeeper --rev v1.2")]
pub struct Freeze {
    #[command(flatten)]
    run: RunArgument,

    #[command(flatten)]
    options: FreezeOptions,
}

/// The flags that `freeze` shares with its preview.
#[derive(Args)]
pub struct FreezeOptions {
    #[command(flatten)]
    review: ReviewOption,

    #[command(flatten)]
    source: SourceOptions,
}

impl FreezeOptions {
    /// `resolve` fixes the source to exact bytes.
    pub fn request(
        &self,
        context: &Context,
        base: &KnowledgeBase,
        resolve: impl FnOnce(&SourceRequest) -> Outcome<ResolvedSource>,
    ) -> Outcome<StepRequest> {
        let Some(wanted) = self.source.wanted() else {
            let help = "give `--git` or `--capture`";
            return Err(Finding::new(Code::Usage, "`freeze` needs a source", help).into());
        };

        Ok(StepRequest::Freeze {
            review: self.review.path(context, base)?,
            source: resolve(&wanted)?,
        })
    }
}

impl Freeze {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let resolve = |wanted: &SourceRequest| wanted.resolve(&base, &context.cwd);
        let request = self.options.request(context, &base, resolve)?;

        let step = request.perform(&base, &TeamLeases, &id)?;
        if let StepRequest::Freeze { source: given, .. } = &request
            && let Some(frozen) = &step.run.source
        {
            bind::follow(&base, frozen, &given.source)?;
        }

        Ok(Report::of(&RunSummary::of(&step.run)).remarking(step.remarks))
    }
}
