use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::kb::init;

/// Set up a knowledge base here, and install the skill
///
/// It creates the folders, makes Git ignore run state and leave the bytes of published files alone, and installs the
/// skill that agents follow. It only adds, so it is safe to repeat.
#[derive(Args)]
#[command(after_help = "Example:\n  git init my-kb && cd my-kb && aas init")]
pub struct Init {}

impl Init {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context
            .base()
            .unwrap_or_else(|_| KnowledgeBase::at(&context.cwd, &context.progress));
        let written = init::init(&base)?;
        let text = match &written[..] {
            [] => "The knowledge base is already set up.\n".to_owned(),
            paths => format!(
                "Set up a knowledge base. Commit these files:\n  {}\n",
                paths.join("\n  ")
            ),
        };
        Ok(Report::done(
            text,
            json!({"root": base.root.to_string_lossy(), "written": written}),
        ))
    }
}
