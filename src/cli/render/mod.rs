//! One report in six formats. In each, text from a file stays text.

mod github;
mod human;
pub mod json;
mod junit;
mod markdown;
mod sarif;
pub mod table;

use super::report::Report;
use super::terminal::Terminal;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::wording::printable;

#[derive(Clone, Copy, PartialEq, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    /// Workflow commands, which GitHub Actions shows as annotations
    Github,
    /// SARIF 2.1.0
    Sarif,
    /// JUnit XML, with one test case for each review and run
    Junit,
    Markdown,
}

pub fn print(report: &Report, format: Format, terminal: &Terminal) {
    match format {
        Format::Human => human::print(report, terminal),
        Format::Json => terminal.out(&json::render(report)),
        Format::Github => terminal.out(&github::render(report)),
        Format::Sarif => terminal.out(&sarif::render(report)),
        Format::Junit => terminal.out(&junit::render(report)),
        Format::Markdown => terminal.out(&markdown::render(report)),
    }
}

/// GitHub's runner obeys `##[` anywhere in a log, and any format may end up in one.
const RUNNER_COMMAND: &str = "##[";

/// One line that neither a terminal nor a runner will obey.
pub fn inert(line: &str) -> String {
    let line = printable(line).replace(RUNNER_COMMAND, "##\\[");
    if line.trim_start().starts_with("::") {
        line.replacen("::", "\\::", 1)
    } else {
        line
    }
}

/// The message and then the repair, as inert lines.
fn with_help(finding: &Finding) -> String {
    let help: Vec<String> = finding.help.lines().map(inert).collect();
    format!("{}\nhelp: {}", inert(&finding.message), help.join("\n"))
}
