//! GitHub Actions workflow commands, one line for each finding.

use super::inert::{inert, with_help};
use crate::cli::report::Report;
use crate::diagnostic::severity::Severity;

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&inert(text)).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(report: &Report) -> String {
    let mut lines = String::new();
    for finding in report.findings.iter() {
        let command = if finding.severity == Severity::Note {
            "notice"
        } else {
            finding.severity.name()
        };
        let file = finding
            .path
            .iter()
            .map(|path| format!("file={}", property(&report.path_in_repository(path))));
        let properties: Vec<String> = file
            .chain(finding.line.map(|line| format!("line={line}")))
            .chain([format!("title={}", finding.code.name())])
            .collect();
        lines += &format!(
            "::{command} {}::{}\n",
            properties.join(","),
            data(&with_help(finding))
        );
    }
    lines + &report.text
}
