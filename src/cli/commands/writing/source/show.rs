use clap::Args;
use serde::Serialize;

use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::report::Report;
use crate::cli::stream::Stream;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::source::excerpt;
use crate::source::lines::without_form_feeds;
use crate::source::tree::SourceTree;
use crate::syntax::place::Place;

const EXAMPLES: &str = "\
Examples:
  aas source show $RUN src/agent.py:10-40 src/store.py:80-
  aas source show $RUN 'paper.pdf#page=3'
  aas source show notekeeper.md 'trials.ipynb#cell=2'";

/// Print files, or parts of them, with line numbers
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Show {
    #[command(flatten)]
    analysis: AnalysisArgument,

    /// PATH, PATH:A-B, PATH:A- (to the end), PATH#page=N or PATH#cell=N
    #[arg(value_name = "PLACE", required = true)]
    places: Vec<String>,
}

impl Show {
    /// A place that cannot be shown fails the command, and hides no other.
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let opened = self.analysis.open_for_browsing(context)?;
        let mut stream = Stream::begin(context, "lines");
        let mut failures = Findings::default();

        for place in &self.places {
            let place = Place::parse(place);
            failures.ok_or_record(self.print(&opened.tree, &place, &mut stream));
        }

        let mut report = Report::default();
        if stream.is_empty() && failures.is_empty() {
            report = report.with_aside("There is no text there.\n");
        }
        failures.add(opened.findings);
        Ok(stream.finish(Ok(report.judged(failures, Severity::Error))))
    }

    fn print(&self, tree: &SourceTree, place: &Place, stream: &mut Stream<'_>) -> Outcome<u64> {
        let is_paged = tree.has_pages(&place.path);
        let mut needs_heading = self.places.len() > 1;
        let mut announced_page = None;

        excerpt::each_line(&tree.text(place)?, place, |line| {
            if std::mem::take(&mut needs_heading) {
                if !stream.is_empty() {
                    stream.say("");
                }
                stream.say(&inert(&format!("==> {place} <==")));
            }

            let page = line.page;
            if is_paged && announced_page.replace(page) != Some(page) {
                stream.say(&format!("[page {page}]"));
            }

            let shown = PrintedLine {
                path: &place.path,
                cell: place.cell(),
                page: is_paged.then_some(page),
                line: line.number,
                text: line.text(),
                context: false,
            };
            stream.push(&shown, || {
                format!("{:6}  {}", shown.line, without_form_feeds(shown.text))
            });
        })
    }
}

/// A line of a source in JSON, from `show` or from `grep`.
#[derive(Serialize)]
pub struct PrintedLine<'a> {
    pub path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u64>,
    pub line: u64,
    pub text: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub context: bool,
}
