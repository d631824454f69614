use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::init;
use crate::init::switch;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::SETTINGS;
use crate::publication::ignored;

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
        };
        let mut done = init::init(&base, &options)?;
        let seals = self.seal && switch::SEAL.turn_on(&base)?;
        let audits = self.audit && switch::AUDIT.turn_on(&base)?;
        if seals || audits {
            done.written.push(SETTINGS.to_string());
        }
        done.notes.add(ignored::in_layout(&base.view()));

        let answer = Initialized {
            root: base.root.to_string_lossy().into_owned(),
            written: done.written,
        };
        Ok(Report::of(&answer).remarking(done.notes))
    }
}

#[derive(Serialize)]
struct Initialized {
    root: String,
    /// The files that were made or added to, and that Git is to track.
    written: Vec<String>,
}

impl Answer for Initialized {
    fn text(&self) -> String {
        if self.written.is_empty() {
            return "The knowledge base is already set up.\n".to_owned();
        }

        let files = self.written.join("\n  ");
        format!("Set up a knowledge base. Commit these files:\n  {files}\n")
    }
}
