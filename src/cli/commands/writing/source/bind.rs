use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::source::bind::bind;
use crate::syntax::identity::Identity;

/// Say where this machine keeps a source
///
/// It is used when a run's recorded path is gone, and for reviews that have no run state here. Git ignores it.
#[derive(Args)]
#[command(
    after_help = "Example:\n  aas source bind https://github.com/example/notekeeper ~/src/notekeeper"
)]
pub struct Bind {
    /// The source's identity, as runs and reviews name it
    identity: String,

    /// A Git repository, or a captured file
    path: PathBuf,
}

impl Bind {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let identity = Identity::new(&self.identity);
        let path = bind(&base, &identity, &context.cwd.join(&self.path))?;

        Ok(Report::of(&Bound {
            identity,
            path: path.to_string_lossy().into_owned(),
        }))
    }
}

#[derive(Serialize)]
struct Bound {
    identity: Identity,
    path: String,
}

impl Answer for Bound {
    fn text(&self) -> String {
        inert(&format!("{} is at {}", self.identity, self.path)) + "\n"
    }
}
