use clap::Args;

use crate::cli::context::Context;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::init;
use crate::io::knowledge_base::KnowledgeBase;

/// Set up a knowledge base here, and install the skill
///
/// It creates the folders, makes Git ignore run state and leave the bytes of published files alone,
/// and installs the skill that agents follow. It only adds, so it is safe to repeat, as after an
/// upgrade.
#[derive(Args)]
#[command(after_help = "Example:\n  git init my-kb && cd my-kb && aas init --seal")]
pub struct Init {
    /// Replace a skill that is not this version's, and keep the old one beside it
    #[arg(long)]
    update_skill: bool,

    /// Write `seal: git` to aas.yaml, so that each publication keeps the files that it cites
    #[arg(long)]
    seal: bool,
    /// Write `audit: required` to aas.yaml, so that a second reader has to judge each passage
    #[arg(long)]
    audit: bool,
}

impl Init {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = match context.base() {
            Ok(base) => base,
            Err(_) => KnowledgeBase::at(&context.cwd, &context.progress),
        };
        let options = init::InitOptions {
            update_skill: self.update_skill,
            seal: self.seal,
            audit: self.audit,
        };

        let done = init::init(&base, &options)?;
        Ok(Report::of(&done).remarking(done.notes))
    }
}

impl Answer for init::Initialization {
    fn text(&self) -> String {
        if self.written.is_empty() {
            return "The knowledge base is already set up.\n".to_owned();
        }

        let files = self.written.join("\n  ");
        format!("Set up a knowledge base. Commit these files:\n  {files}\n")
    }
}
