//! One report in six formats. In each, text from a file stays text.

pub mod format;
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

use self::format::Format;
use super::report::Report;
use super::terminal::Terminal;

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
