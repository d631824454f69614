use clap::Args;

use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::judging::{DEFAULT_BYTES, Hearing, Packet, SecondReader};
use crate::supply::Reach;

/// Print a packet of passages that a reader has still to judge
///
/// The packet says how to answer, so hand it over as it is, to a person or a model that has not seen the documents. It
/// stays the same until verdicts are recorded. When none is left, nothing is printed.
#[derive(Args)]
#[command(after_help = "Example:\n  aas audit next $RUN --by second-reader > ../packet.md")]
pub struct NextCommand {
    #[command(flatten)]
    analysis: AnalysisArgument,
    /// A label for the reader, such as a model's name
    #[arg(long, value_name = "READER")]
    by: String,
    /// The most that a packet of several passages may take
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BYTES)]
    max_bytes: usize,
}

impl NextCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let reader = SecondReader::labelled(&self.by)?;
        let opened = self.analysis.open(context, Reach::WholeFirst)?;
        let remarks = opened.findings.deny_errors()?;

        let hearing = Hearing::open(&opened.base, &opened.analysis, &opened.tree)?;
        let packet = hearing.next(&reader, self.max_bytes)?;
        Ok(Report::of(&packet).remarking(remarks))
    }
}

impl Answer for Packet {
    fn text(&self) -> String {
        self.markdown.clone()
    }

    fn aside(&self) -> String {
        if self.passages.is_empty() {
            return String::new();
        }
        let asked = counted(self.passages.len(), "passage");
        format!("{asked} here, and {} to come.\n", self.remaining)
    }
}
