//! `aas source add`.

use clap::Args;
use serde::Serialize;

use crate::batch::leases::TeamLeases;
use crate::cli::context::Context;
use crate::cli::opened_run::RunSummary;
use crate::cli::options::{RunArgument, SourceOptions};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::model::layout::DocumentKind;
use crate::run::further;

/// Freeze one more source for a running run
///
/// The run then reads one tree: a further repository is the folder NAME/, and a further capture is
/// the file NAME. A submodule is added under its own path, at the commit that is pinned there.
#[derive(Args)]
#[command(after_help = "Examples:
  aas source add $RUN lib --git https://github.com/example/library
  aas source add $RUN paper --capture paper.pdf --label v2 --identity https://example.org/paper")]
pub struct Add {
    #[command(flatten)]
    run: RunArgument,

    /// The path under which the source is cited
    name: String,

    #[command(flatten)]
    source: SourceOptions,
}

impl Add {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let Some(request) = self.source.wanted() else {
            let help = "give `--git` or `--capture`";
            return Err(Finding::new(Code::Usage, "`source add` needs a source", help).into());
        };

        // A shell completes a submodule's folder with a slash.
        let name = self.name.strip_suffix('/').unwrap_or(&self.name);
        let step = further::add(&base, &TeamLeases, &id, name, request, &context.cwd)?;

        let has_result = base.view().exists(&id.document_path(DocumentKind::Result));
        let next_command = if has_result && step.takes_effect() {
            format!("aas pin {id} result")
        } else {
            format!("aas source ls {id}")
        };
        let answer = Added {
            name: name.to_owned(),
            run: RunSummary::of(&step.run),
        };
        let report = Report::saying(answer.run.text()).with_json(&answer);
        Ok(report
            .with_aside(format!("Next: {next_command}\n"))
            .remarking(step.remarks))
    }
}

#[derive(Serialize)]
struct Added {
    name: String,
    #[serde(flatten)]
    run: RunSummary,
}
