//! One object, which always has `ok` and `findings`.

use serde_json::{Value as Json, json};

use super::inert::RUNNER_COMMAND;
use crate::cli::report::Report;
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::is_unprintable;

pub fn render(report: &Report) -> String {
    let mut object = json!({"ok": report.exit == Exit::Done});
    for (key, value) in &report.data {
        object[key] = value.clone();
    }
    object["findings"] = json!(report.findings);
    inert(&object)
}

/// Indented JSON. What a terminal or a runner would obey can only occur inside strings, so it can be escaped there.
pub fn inert(json: &Json) -> String {
    let mut text = String::new();
    for c in format!("{json:#}\n").chars() {
        if c != '\n' && is_unprintable(c) {
            text += &format!("\\u{:04x}", u32::from(c))
        } else {
            text.push(c)
        }
    }
    text.replace(RUNNER_COMMAND, "##\\u005b")
}
