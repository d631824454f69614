use clap::Args;

use crate::cli::context::Context;
use crate::cli::options::{self, RunArgument};
use crate::cli::render::inert::inert;
use crate::cli::render::table::{or_dash, table};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::model::layout::DocumentKind;
use crate::run::authoring::pin::{Moved, pin};
use crate::syntax::paths;

/// Move a document's pin to the one before it, and show what changed in that
///
/// The result pins the memory report, and the review pins the result. Moving a pin says that you
/// have looked at the change and the document still holds. A report's pin never moves: a changed
/// input needs a new report. Pinning the result also brings its `frozen-sources` up to date.
#[derive(Args)]
#[command(after_help = "Example:\n  aas pin $RUN result && aas pin $RUN review")]
pub struct Pin {
    #[command(flatten)]
    run: RunArgument,

    /// result or review
    #[arg(value_parser = options::document(), hide_possible_values = true)]
    document: DocumentKind,
}

impl Pin {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, id) = self.run.open(context)?;
        let moved = pin(&base, &id, self.document)?;
        Ok(Report::of(&moved))
    }
}

impl Answer for Moved {
    fn text(&self) -> String {
        let holder = paths::file_name(&self.path);
        let pinned = paths::file_name(&self.pinned);
        let digests = table([
            ["  old".to_owned(), or_dash(self.old.as_ref())],
            ["  new".to_owned(), self.new.to_string()],
        ]);

        let change = match self.change.as_deref() {
            Some("") => format!("{pinned} has not changed.\n"),
            Some(change) => format!("What changed in {pinned}:\n{}", clipped_diff(change)),
            None => format!("{pinned} as it was pinned is not at hand, so read it again whole.\n"),
        };
        format!("{holder} pins {pinned}:\n{digests}\n{change}")
    }
}

fn clipped_diff(change: &str) -> String {
    const MOST_LINES: usize = 200;

    let mut lines = change.lines();
    let first = lines.by_ref().take(MOST_LINES);
    let mut text: String = first.map(|line| inert(line) + "\n").collect();

    let rest = lines.count();
    if rest > 0 {
        text += &format!("… and {}\n", counted(rest, "more line"));
    }
    text
}
