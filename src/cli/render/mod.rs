//! One report in six formats. In each, text from a file stays text.

mod github;
pub mod grid;
mod human;
pub mod inert;
pub mod json;
mod junit;
mod markdown;
pub mod markdown_text;
mod sarif;
pub mod table;

use super::report::Report;
use super::terminal::Terminal;

/// How a report is printed. The comments on the variants are their help.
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

/// Writes the report to the terminal.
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
