//! What `aas` does when the agent of a job runs it: a few commands, on that job's run alone.

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::context::Context;
use super::opened_run::checked_documents;
use super::report::Report;
use crate::analyse::folder::JobScope;
use crate::analyse::work::Work;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::run::state::Run;

/// The arguments by which a command could reach another run or source. `directories` is `-C`.
const BARRED: [&str; 4] = ["directories", "sources", "fetch", "git"];

/// Runs a command line that the job allows, by `execute` unless it is `check`.
pub fn run(
    scope: &JobScope,
    matches: &ArgMatches,
    context: &Context,
    execute: impl FnOnce() -> Outcome<Report>,
) -> Outcome<Report> {
    let outcome = match admit(scope, matches)?.as_str() {
        "check" => check(scope, context),
        _ => execute(),
    };

    let mut report = outcome.unwrap_or_else(Report::refusal);
    report.findings = scope.localised(report.findings);
    Ok(report)
}

/// The name of the command.
fn admit(scope: &JobScope, mut matches: &ArgMatches) -> Outcome<String> {
    let refuse = |message: &str, help: String| Err(Finding::new(Code::Usage, message, help).into());
    let has_barred = |matches: &ArgMatches| {
        let mut ids = matches.ids().map(clap::Id::as_str);
        ids.any(|id| {
            BARRED.contains(&id) && matches.value_source(id) == Some(ValueSource::CommandLine)
        })
    };

    let mut names = Vec::new();
    let mut reaches_out = has_barred(matches);
    while let Some((name, below)) = matches.subcommand() {
        names.push(name);
        reaches_out |= has_barred(below);
        matches = below;
    }

    let name = names.join(" ");
    if !scope.commands().contains(&name.as_str()) {
        let help = format!("only {} work here", scope.commands_in_words());
        return refuse(&format!("`aas {name}` is no part of this job"), help);
    }

    let first = |id| matches.try_get_one::<String>(id).ok().flatten();
    let target = first("analysis").or(first("targets"));
    let is_own = target.is_none_or(|it| {
        scope.is_named_by(it) || (name == "check" && scope.documents.contains(it))
    });
    if reaches_out || !is_own {
        let message = "a job works on its own run alone, without `-C`, `--source` or `--fetch`";
        return refuse(message, format!("write: aas {name} {}", scope.run));
    }
    Ok(name)
}

/// Judges the job's documents as the driver will.
fn check(scope: &JobScope, context: &Context) -> Outcome<Report> {
    let base = context.base()?;
    let view = base.view();
    let run = Run::read(&view, &scope.run)?.state;
    let findings = Work::read(scope)?.pinned(&view, &run).check(&view, &run)?;

    Ok(checked_documents(&scope.documents, findings))
}
