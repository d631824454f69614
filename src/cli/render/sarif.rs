//! SARIF 2.1.0. Each rule is a finding code with its explanation.

use std::collections::BTreeSet;

use percent_encoding::utf8_percent_encode;
use serde_json::{Value as Json, json};

use super::json::inert;
use crate::cli::report::Report;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::NOT_IN_URI_PATH;

pub fn render(report: &Report) -> String {
    let codes: Vec<Code> = report
        .findings
        .iter()
        .map(|finding| finding.code)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let rule = |code: &Code| {
        json!({
            "id": code,
            "shortDescription": {"text": literal(code.summary())},
            "fullDescription": {"text": code.explanation().split("\n\n").next().map(literal)},
            "help": {"text": literal(code.explanation())},
            "defaultConfiguration": {"level": code.severity()},
        })
    };
    let result = |finding: &Finding| {
        json!({
            "ruleId": finding.code,
            "ruleIndex": codes.iter().position(|code| *code == finding.code),
            "level": finding.severity,
            "message": {"text": literal(&format!("{}\nhelp: {}", finding.message, finding.help))},
            "locations": finding.path.iter().map(|path| location(&report.path_in_repository(path), finding.line)).collect::<Json>(),
        })
    };
    let rules: Json = codes.iter().map(rule).collect();
    let summary: Json = report
        .text
        .lines()
        .map(|line| json!({"level": "note", "message": {"text": literal(line)}}))
        .collect();
    inert(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "aas", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": report.exit != Exit::CouldNotRun,
                "exitCode": report.exit as u8,
                "toolExecutionNotifications": summary,
            }],
            "results": report.findings.iter().map(result).collect::<Json>(),
            "properties": report.data,
        }],
    }))
}

/// Even in a plain message, SARIF reads `{0}` as a placeholder (§3.11.5) and `[a](b)` as a link (§3.11.6).
fn literal(text: &str) -> String {
    text.replace('{', "{{")
        .replace('}', "}}")
        .replace("](", "] (")
        .replace('[', "\\[")
        .replace(']', "\\]")
}

fn location(path: &str, line: Option<usize>) -> Json {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let mut place = json!({"artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(path, NOT_IN_URI_PATH))}});
    if let Some(line) = line {
        place["region"] = json!({"startLine": line});
    }
    json!({"physicalLocation": place})
}
