//! GitHub Actions workflow commands, one line for each finding.

use super::inert::{inert, with_help};
use crate::cli::report::Report;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::Severity;

/// An annotation for each finding, and then the report's text.
pub fn render(report: &Report) -> String {
    let annotations: String = report
        .findings
        .iter()
        .map(|finding| annotation(report, finding))
        .collect();
    annotations + &report.text
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let command = match finding.severity {
        Severity::Note => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };

    // The log shows only the message, so that repeats what the properties say.
    let mut place = String::new();
    let mut properties = Vec::new();
    if let Some(path) = &finding.path {
        let path = report.path_in_repository(path);
        properties.push(format!("file={}", escaped_property(&path)));
        let line = finding.line.map(|line| format!(":{line}"));
        place = format!("{}{}: ", inert(&path), line.unwrap_or_default());
    }
    if let Some(line) = finding.line {
        properties.push(format!("line={line}"));
    }
    properties.push(format!("title={}", finding.code.name()));

    let code = finding.code.name();
    let message = escaped_message(&format!("{place}{code}: {}", with_help(finding)));
    format!("::{command} {}::{message}\n", properties.join(","))
}

fn escaped_message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escaped_property(text: &str) -> String {
    escaped_message(&inert(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
