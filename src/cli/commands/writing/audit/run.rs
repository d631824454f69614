use clap::Args;

use crate::analyse::driver::{self, AuditOrder};
use crate::analyse::folder::AUDITOR_COMMANDS;
use crate::analyse::process;
use crate::cli::agents::{self, CommandLines, JobOptions};
use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::supply::Reach;

/// Have an agent judge every packet of a run or a published review
///
/// A fresh agent judges each packet in a folder of its own, as under `aas analyse`. Nothing is corrected.
#[derive(Args)]
#[command(after_help = "Example:\n  aas audit run notekeeper.md --auditor codex")]
pub struct RunAudit {
    #[command(flatten)]
    analysis: AnalysisArgument,

    #[command(flatten)]
    options: JobOptions,
}

impl RunAudit {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let auditor = self.options.auditor(context, None)?;
        if self.options.dry_run {
            return Ok(Report::of(&CommandLines {
                agent: None,
                auditor: Some(auditor.command_line(AUDITOR_COMMANDS)),
            }));
        }

        let opened = self.analysis.open(context, Reach::WholeFirst)?;
        let remarks = opened.findings.deny_errors()?;
        let order = AuditOrder {
            analysis: &opened.analysis,
            tree: &opened.tree,
            given_sources: &self.analysis.supply.sources,
            cwd: &context.cwd,
            auditor: &auditor,
            bounds: self.options.bounds(),
        };

        process::catch_signals()?;
        let mut driven = driver::audit(&opened.base, &order)?;
        driven.findings.add(remarks);
        let next = format!("Next: aas audit show {}\n", driven.run_id);
        Ok(agents::report(&driven, next))
    }
}
