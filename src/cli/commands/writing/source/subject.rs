//! The argument that says whose source is read.

use clap::Args;

use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::diagnostic::finding::Outcome;
use crate::kb::browse::SourceBrowser;

#[derive(Args)]
pub struct SubjectArgument {
    #[command(flatten)]
    run: RunArgument,
}

impl SubjectArgument {
    pub fn open(&self, context: &Context) -> Outcome<SourceBrowser> {
        let (base, id) = self.run.open(context)?;
        SourceBrowser::open(&base, &id)
    }
}
