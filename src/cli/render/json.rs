//! One object, which always has `ok` and `findings`.

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::inert::RUNNER_COMMAND;
use crate::cli::report::Report;
use crate::diagnostic::finding::Findings;
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::is_unprintable;

#[derive(Serialize)]
struct Envelope<'a> {
    ok: bool,
    #[serde(flatten)]
    answer: &'a Map<String, Json>,
    findings: &'a Findings,
}

/// The report as one object, with the keys of the command's answer.
pub fn render(report: &Report) -> String {
    inert(&Envelope {
        ok: report.exit == Exit::Done,
        answer: &report.data,
        findings: &report.findings,
    })
}

/// Indented JSON. What a terminal or a runner would obey can only occur inside strings, so it can
/// be escaped there.
pub fn inert(value: &impl Serialize) -> String {
    // Only a map whose keys are no strings can fail to serialise, and no answer has one.
    let json = serde_json::to_string_pretty(value).unwrap_or_default();

    let mut text = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && is_unprintable(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                text += &format!("\\u{unit:04x}");
            }
        } else {
            text.push(c);
        }
    }
    text.push('\n');
    text.replace(RUNNER_COMMAND, "##\\u005b")
}
