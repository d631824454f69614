//! Prints lines as they come, because a capture may be larger than memory.

use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::render::format::Format;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::wording::printable;
use crate::kb::browse::Lines;

#[derive(Serialize)]
struct Line {
    path: String,
    line: u64,
    text: String,
}

#[derive(Serialize)]
struct Collected {
    lines: Vec<Line>,
}

impl Answer for Collected {
    fn text(&self) -> String {
        String::new()
    }
}

/// Prints each line that `read` passes on, as `format` words it. JSON has to collect them.
pub fn streamed(
    context: &Context,
    format: fn(&str, u64, &str) -> String,
    read: impl FnOnce(Lines<'_>) -> Outcome<Findings>,
    when_none: &str,
) -> Outcome<Report> {
    let mut lines = Vec::new();
    let mut aside = when_none;

    let warnings = read(&mut |path, line, text| {
        aside = "";
        if context.format == Format::Json {
            let path = path.to_owned();
            let text = text.to_owned();
            lines.push(Line { path, line, text });
        } else {
            let worded = format(path, line, text);
            context.terminal.out(&format!("{}\n", printable(&worded)));
        }
    })?;

    let report = Report::of(&Collected { lines });
    Ok(report.with_aside(aside).remarking(warnings))
}
