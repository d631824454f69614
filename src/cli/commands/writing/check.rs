use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::options::{self, RunArgument};
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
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

        let mut answer = CheckAnswer {
            checked: kinds.iter().map(|kind| kind.file_name()).collect(),
            passed: !findings.reach(Severity::Warning),
            next: None,
        };
        if answer.passed {
            answer.next = status::one(&base, &id).ok().map(|status| status.next);
        }
        Ok(Report::of(&answer).judged(findings, Severity::Warning))
    }
}

#[derive(Serialize)]
struct CheckAnswer {
    /// The file names of the documents that were checked.
    checked: Vec<&'static str>,
    #[serde(skip)]
    passed: bool,
    /// What to do next, once nothing is wrong.
    #[serde(skip)]
    next: Option<String>,
}

impl Answer for CheckAnswer {
    fn text(&self) -> String {
        if !self.passed {
            String::new()
        } else if self.checked.is_empty() {
            "No document is written yet.\n".to_owned()
        } else {
            format!("Nothing is wrong in {}.\n", listed(&self.checked, "and"))
        }
    }

    fn aside(&self) -> String {
        match &self.next {
            Some(next) => format!("Next: {}\n", inert(next)),
            None => String::new(),
        }
    }
}
