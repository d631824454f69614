use clap::Args;
use serde::Serialize;

use super::subject::SubjectArgument;
use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;

/// List a folder of the frozen source
#[derive(Args)]
#[command(after_help = "Example:\n  aas source ls $RUN src")]
pub struct Ls {
    #[command(flatten)]
    subject: SubjectArgument,

    /// [default: the top]
    dir: Option<String>,

    /// List every file below it
    #[arg(short, long)]
    recursive: bool,
}

impl Ls {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let browser = self.subject.open(context)?;
        let folder = self.dir.as_deref().unwrap_or_default();
        let paths = browser.list(folder, self.recursive)?;

        Ok(Report::of(&Listing { paths }))
    }
}

#[derive(Serialize)]
struct Listing {
    paths: Vec<String>,
}

impl Answer for Listing {
    fn text(&self) -> String {
        self.paths.iter().map(|path| inert(path) + "\n").collect()
    }
}
