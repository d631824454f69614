//! Markdown for a job summary or a pull request. Text from a file stands only inside code, where nothing renders.

use super::inert::{inert, with_help};
use crate::cli::report::Report;
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::{code_block, code_span};

pub fn render(report: &Report) -> String {
    let mut text = format!(
        "## `aas verify` {}\n",
        if report.exit == Exit::Done {
            "passed"
        } else {
            "failed"
        }
    );
    text.extend(report.text.lines().map(|line| format!("\n{line}\n")));
    for finding in report.findings.iter() {
        let place = finding.place().map_or(String::new(), |place| {
            format!(" at {}", code_span(&inert(&place)))
        });
        // The bar keeps a line that starts with `::` from being a runner's command.
        let quoted: String = code_block(&with_help(finding))
            .lines()
            .map(|line| format!("> {line}\n"))
            .collect();
        text += &format!(
            "\n**{}** `{}`{place}\n\n{quoted}",
            finding.severity.name(),
            finding.code.name()
        );
    }
    text
}
