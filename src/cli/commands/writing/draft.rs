use clap::Args;

use crate::cli::context::Context;
use crate::cli::options::{self, RunArgument};
use crate::cli::report::Report;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::counted;
use crate::model::layout::DocumentKind;
use crate::model::run_state::Disposition;
use crate::run::authoring::draft::{DraftRequest, draft};

/// Write a document's template, with every identity and pin filled in, and print its path
///
/// Draft the four in order, and finish each before the next, because each pins the one before it.
/// Every {{TODO: …}} in a draft says what belongs there, and blocks publication until it is
/// replaced. Nothing is ever overwritten.
#[derive(Args)]
#[command(after_help = "Examples:
  aas draft $RUN memory-input
  aas draft $RUN result --disposition blocked --reason 'the repository is private'")]
pub struct Draft {
    #[command(flatten)]
    run: RunArgument,

    /// Which document to write
    #[arg(value_parser = options::document())]
    document: DocumentKind,

    /// Write a whole result that ends the run without a review
    #[arg(long, requires = "reason")]
    #[arg(value_parser = options::one_of(&[Disposition::Blocked, Disposition::OutOfScope], Disposition::name))]
    disposition: Option<Disposition>,

    /// Why there is no review
    #[arg(
        long,
        value_name = "TEXT",
        requires = "disposition",
        allow_hyphen_values = true
    )]
    reason: Option<String>,
}

impl Draft {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let drafted = draft(&base, &id, &self.request()?)?;

        // The path is for an editor or a shell, so it has to work from where the caller stands.
        let is_at_root = std::env::current_dir().is_ok_and(|cwd| cwd == base.root);
        let path_for_caller = if is_at_root {
            drafted.path.to_string()
        } else {
            base.root.join(&drafted.path).display().to_string()
        };

        let aside = match drafted.placeholders {
            0 => format!("Next: aas publish {id}\n"),
            count => {
                let placeholders = counted(count, "placeholder");
                format!("Fill in its {placeholders}, then: aas check {id}\n")
            }
        };

        let report = Report::saying(path_for_caller + "\n").with_json(&drafted);
        Ok(report.with_aside(aside).remarking(drafted.notes))
    }

    fn request(&self) -> Outcome<DraftRequest<'_>> {
        let (Some(disposition), Some(reason)) = (self.disposition, &self.reason) else {
            return Ok(DraftRequest::Template(self.document));
        };

        if self.document != DocumentKind::Result {
            let message = "only a result has a disposition";
            return Err(Finding::new(Code::Usage, message, "draft `result`").into());
        }
        Ok(DraftRequest::Ending(disposition, reason))
    }
}
