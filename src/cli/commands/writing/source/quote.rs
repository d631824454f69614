use clap::Args;
use serde::Serialize;

use super::subject::SubjectArgument;
use crate::cli::context::Context;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::syntax::place::Place;

/// Print a quote block that passes the checks, to paste into a document
#[derive(Args)]
#[command(after_help = "Example:\n  aas source quote $RUN src/agent.py:4-6")]
pub struct Quote {
    #[command(flatten)]
    subject: SubjectArgument,

    /// A file and one range of its lines
    #[arg(value_name = "PATH:A-B")]
    place: String,
}

impl Quote {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let browser = self.subject.open(context)?;
        let quote = browser.quote(&Place::parse(&self.place))?;

        Ok(Report::of(&Quoted { quote }))
    }
}

#[derive(Serialize)]
struct Quoted {
    /// The whole block, with its attribution.
    quote: String,
}

impl Answer for Quoted {
    fn text(&self) -> String {
        self.quote.clone()
    }
}
