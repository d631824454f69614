use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::options::{self, RunArgument};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::listed;
use crate::model::layout::DocumentKind;
use crate::run::{authoring, status};

/// Check the documents written so far, evidence included
///
/// These are the checks that `publish` makes of the documents, so run it after every edit.
#[derive(Args)]
#[command(after_help = "Examples:\n  aas check $RUN\n  aas check $RUN memory-report")]
pub struct Check {
    #[command(flatten)]
    run: RunArgument,

    /// Check only this one
    #[arg(value_parser = options::document())]
    document: Option<DocumentKind>,
}

impl Check {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let (kinds, findings) = authoring::check::check(&base, &id, self.document)?;
        let names: Vec<&str> = kinds.iter().map(|kind| kind.file_name()).collect();
        let report = findings
            .deny_warnings()
            .map_or_else(Report::refusal, |notes| {
                let text = if names.is_empty() {
                    "No document is written yet.\n".to_owned()
                } else {
                    format!("Nothing is wrong in {}.\n", listed(&names, "and"))
                };
                let next = status::one(&base, &id).map(|status| format!("Next: {}\n", status.next));
                Report::done(text, json!({}))
                    .with_aside(next.unwrap_or_default())
                    .remarking(notes)
            });
        Ok(report.with_data(json!({"checked": names})))
    }
}
