use std::io::Read;
use std::path::PathBuf;
use std::rc::Rc;

use clap::Args;

use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;
use crate::io::disk::{self, MAX_DOCUMENT};
use crate::judging::{Hearing, RecordOptions, Recorded, SecondReader};
use crate::model::file::File;
use crate::supply::Reach;

/// Record a reader's verdicts
///
/// One invalid entry refuses the whole file. A published review gains the audit when its last passage is judged. It
/// exits 1 if the reader has failed its controls.
#[derive(Args)]
#[command(after_help = "Examples:
  aas audit record $RUN --by second-reader ../verdicts.json
  aas audit record notekeeper.md --by Ada --finish ../one-error.yaml")]
pub struct RecordCommand {
    #[command(flatten)]
    analysis: AnalysisArgument,
    /// A JSON or YAML list of {passage, verdict, reason, words, at}, or - for standard input
    file: PathBuf,
    /// The label that `audit next` was given
    #[arg(long, value_name = "READER")]
    by: String,
    /// Add the audit of a published review now, without judging the rest
    #[arg(long)]
    finish: bool,
}

impl RecordCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let reader = SecondReader::labelled(&self.by)?;
        let verdicts = self.read(context)?.text()?;
        let opened = self.analysis.open(context, Reach::WholeFirst)?;
        let mut findings = opened.findings.deny_errors()?;

        let options = RecordOptions {
            finish: self.finish,
            keeps_valid: false,
        };
        let hearing = Hearing::open(&opened.base, &opened.analysis, &opened.tree)?;
        let recorded = hearing.record(&reader, &verdicts, options)?;

        let report = Report::of(&recorded);
        findings.add(recorded.findings);
        Ok(report.judged(findings, Severity::Error))
    }

    fn read(&self, context: &Context) -> Outcome<Rc<File>> {
        let name = self.file.to_string_lossy();
        if name != "-" {
            let file = disk::read_within(&context.cwd.join(&self.file), &name, MAX_DOCUMENT)?;
            let missing =
                || Finding::new(Code::NotFound, "there is no such file", "check its path");
            return file.ok_or_else(|| missing().at(&name).into());
        }

        let name = "standard input";
        let mut bytes = Vec::new();
        let read = std::io::stdin()
            .take(MAX_DOCUMENT + 1)
            .read_to_end(&mut bytes);
        if read.map_err(|error| disk::failure("read the verdicts", name, &error))? as u64
            > MAX_DOCUMENT
        {
            return Err(disk::too_large(name, MAX_DOCUMENT));
        }
        Ok(File::new(name, bytes))
    }
}

impl Answer for Recorded {
    fn text(&self) -> String {
        let mut text = format!("Recorded {}.", counted(self.recorded, "verdict"));
        match self.controls {
            Some(score) if !score.passes() && self.added.is_none() => return text + "\n",
            Some(score) => text += &format!(" The reader {}.", score.in_words()),
            None => {}
        }

        match (&self.added, self.remaining) {
            (Some(path), _) => format!("{text}\nAdded {path}, to be committed.\n"),
            (None, 0) => format!("{text} None is left to judge.\n"),
            (None, left) => format!("{text} Still to judge: {left}.\n"),
        }
    }
}
