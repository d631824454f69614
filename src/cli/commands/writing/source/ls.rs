use clap::Args;

use crate::browse::list::{Listing, list};
use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;

/// List a folder of the frozen source, or the cells of a notebook
#[derive(Args)]
#[command(after_help = "Examples:\n  aas source ls $RUN src\n  aas source ls $RUN trials.ipynb")]
pub struct Ls {
    #[command(flatten)]
    analysis: AnalysisArgument,

    /// A folder or a notebook [default: the top]
    path: Option<String>,

    /// List every file below it
    #[arg(short, long)]
    recursive: bool,
}

impl Ls {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let opened = self.analysis.open_for_browsing(context)?;
        let path = self.path.as_deref().unwrap_or_default();
        let listing = list(&opened.tree, path, self.recursive)?;

        Ok(Report::of(&listing).remarking(opened.findings))
    }
}

impl Answer for Listing {
    fn text(&self) -> String {
        let width = self.paths.last().map_or(0, |path| path.chars().count());

        let mut text = String::new();
        for (index, path) in self.paths.iter().enumerate() {
            let line = match self.cells.get(index) {
                Some(cell) => &format!("{path:width$}  {:8}  {}", cell.kind, cell.first_line),
                None => path,
            };
            text += &inert(line);
            text += "\n";
        }
        text
    }
}
