use clap::Args;

use super::lines::streamed;
use super::subject::SubjectArgument;
use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;

/// Search the text files, and print path:line:text
#[derive(Args)]
#[command(after_help = "Example:\n  aas source grep $RUN -i 'memory|recall' src")]
pub struct Grep {
    #[command(flatten)]
    subject: SubjectArgument,

    /// A regular expression, matched against each line
    regex: String,

    /// Search only this folder or file
    path: Option<String>,

    /// Match either letter case
    #[arg(short, long)]
    ignore_case: bool,
}

impl Grep {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let browser = self.subject.open(context)?;
        let path = self.path.as_deref().unwrap_or_default();

        streamed(
            context,
            |path, number, text| format!("{}:{number}:{text}", inert(path)),
            |each| browser.grep(&self.regex, path, self.ignore_case, each),
            "No line matches.\n",
        )
    }
}
