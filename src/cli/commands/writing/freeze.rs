use clap::Args;

use crate::cli::commands::publishing::inspect::{described, fields};
use crate::cli::context::Context;
use crate::cli::options::{ReviewOption, RunArgument, SourceOptions};
use crate::cli::report::Report;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::run::request::Request;
use crate::source::request::{ResolvedSource, SourceRequest};
use crate::workspace::destination::WorkspaceLeases;

/// Freeze the source of a run that was started without one
///
/// This also inspects the destination. The same source again changes nothing, and another is refused.
#[derive(Args)]
#[command(after_help = "Example:\n  aas freeze $RUN --git ../notekeeper --rev v1.2")]
pub struct Freeze {
    #[command(flatten)]
    run: RunArgument,

    #[command(flatten)]
    options: FreezeOptions,
}

#[derive(Args)]
pub struct FreezeOptions {
    #[command(flatten)]
    review: ReviewOption,

    #[command(flatten)]
    source: SourceOptions,
}

impl FreezeOptions {
    pub fn request(
        &self,
        context: &Context,
        base: &KnowledgeBase,
        resolve: impl FnOnce(&SourceRequest) -> Outcome<ResolvedSource>,
    ) -> Outcome<Request> {
        let wanted = self.source.wanted().ok_or_else(|| {
            Finding::new(
                Code::Usage,
                "`freeze` needs a source",
                "give `--git` or `--capture`",
            )
        })?;
        Ok(Request::Freeze {
            review: self.review.path(context, base)?,
            source: resolve(&wanted)?,
        })
    }
}

impl Freeze {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let step = self
            .options
            .request(context, &base, |wanted| wanted.resolve(&base, &context.cwd))?
            .perform(&base, &WorkspaceLeases, &id)?;
        Ok(Report::done(described(&step.run), fields(&step.run)).remarking(step.remarks))
    }
}
