use clap::Args;

use super::lines::streamed;
use super::subject::SubjectArgument;
use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::syntax::place::Place;

/// Print a file, or some of its lines, with line numbers
#[derive(Args)]
#[command(after_help = "Example:\n  aas source show $RUN src/agent.py:10-40")]
pub struct Show {
    #[command(flatten)]
    subject: SubjectArgument,

    /// A file, and optionally its lines
    #[arg(value_name = "PATH[:A-B]")]
    place: String,
}

impl Show {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let browser = self.subject.open(context)?;
        let place = Place::parse(&self.place);

        streamed(
            context,
            |_, number, text| format!("{number:6}  {text}"),
            |each| browser.show(&place, each).map(|()| Findings::default()),
            "The file is empty.\n",
        )
    }
}
