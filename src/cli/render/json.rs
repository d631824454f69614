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
    let mut object = inert(&Envelope {
        ok: report.exit == Exit::Done,
        answer: &report.data,
        findings: &report.findings,
    });

    if report.is_json_begun {
        object.remove(0);
    }
    object
}

/// Indented JSON that neither a terminal nor a runner will obey.
pub fn inert(value: &impl Serialize) -> String {
    // Only a map whose keys are no strings can fail to serialise, and no answer has one.
    escaped(&serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}

/// Like [`inert`], on one line and without its ending.
pub fn one_line(value: &impl Serialize) -> String {
    escaped(&serde_json::to_string(value).unwrap_or_default())
}

/// What would be obeyed can only occur inside strings, so it can be escaped there.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_unprintable(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                text += &format!("\\u{unit:04x}");
            }
        } else {
            text.push(c);
        }
    }
    text.replace(RUNNER_COMMAND, "##\\u005b")
}
