use clap::Args;
use serde_json::json;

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
/// Draft the four in order, and finish each before the next, because each pins the one before it. Every {{TODO: …}}
/// in a draft says what belongs there, and blocks publication until it is replaced. Nothing is ever overwritten.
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
        let wanted = match self.disposition.zip(self.reason.as_deref()) {
            None => DraftRequest::Template(self.document),
            Some((disposition, reason)) if self.document == DocumentKind::Result => {
                DraftRequest::Ending(disposition, reason)
            }
            Some(_) => {
                return Err(Finding::new(
                    Code::Usage,
                    "only a result has a disposition",
                    "draft `result`",
                )
                .into());
            }
        };
        let drafted = draft(&base, &id, &wanted)?;
        let next = match drafted.placeholders {
            0 => format!("Next: aas publish {id}\n"),
            count => format!(
                "Fill in its {}, then: aas check {id}\n",
                counted(count, "placeholder")
            ),
        };
        // The path is for an editor or a shell, so it has to work from where the caller stands.
        let is_at_root = std::env::current_dir().is_ok_and(|cwd| cwd == base.root);
        let path = if is_at_root {
            drafted.path.clone()
        } else {
            base.root.join(&drafted.path).display().to_string()
        };
        let data = json!({"path": drafted.path, "placeholders": drafted.placeholders});
        Ok(Report::done(format!("{path}\n"), data)
            .with_aside(next)
            .remarking(drafted.notes))
    }
}
