//! Markdown for a job summary or a pull request. Text from a file stands only inside code, where
//! nothing renders.

use super::inert::{inert, with_help};
use crate::cli::report::Report;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::{code_block, code_span};

/// A heading with the verdict, the report's text, and then each finding.
pub fn render(report: &Report) -> String {
    let verdict = if report.exit == Exit::Done {
        "passed"
    } else {
        "failed"
    };
    let mut text = format!("## `{}` {verdict}\n", report.title);

    for line in report.text.lines() {
        text += &format!("\n{line}\n");
    }
    for finding in report.findings.iter() {
        text += &section(finding);
    }
    text
}

fn section(finding: &Finding) -> String {
    let mut text = format!(
        "\n**{}** `{}`",
        finding.severity.name(),
        finding.code.name()
    );
    if let Some(place) = finding.place() {
        text += &format!(" at {}", code_span(&inert(&place)));
    }
    text += "\n\n";

    // The bar keeps a line that starts with `::` from being a runner's command.
    for line in code_block(&with_help(finding)).lines() {
        text += &format!("> {line}\n");
    }
    text
}
