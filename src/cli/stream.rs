//! Prints a list as it is produced, because it may be larger than memory.

use serde::Serialize;

use super::context::Context;
use super::render::{Format, json};
use super::report::Report;
use super::terminal::Terminal;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::printable;

/// A list that is being printed: as lines for a person, or as the first key of the JSON object.
pub struct Stream<'a> {
    terminal: &'a Terminal,
    is_json: bool,
    is_empty: bool,
}

impl<'a> Stream<'a> {
    /// Starts the list, which JSON calls `key`. It must be ended with [`Self::finish`].
    pub fn begin(context: &'a Context, key: &str) -> Self {
        let is_json = context.format == Format::Json;
        if is_json {
            context.terminal.out(&format!("{{\n  \"{key}\": ["));
        }

        Self {
            terminal: &context.terminal,
            is_json,
            is_empty: true,
        }
    }

    /// Whether no item has been printed.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Prints an item. `line` words it for a person.
    pub fn push(&mut self, item: &impl Serialize, line: impl FnOnce() -> String) {
        if self.is_json {
            let comma = if self.is_empty { "" } else { "," };
            self.terminal
                .out(&format!("{comma}\n    {}", json::one_line(item)));
        } else {
            self.say(&line());
        }
        self.is_empty = false;
    }

    /// Prints a line that only a person needs, such as a heading.
    pub fn say(&self, line: &str) {
        if !self.is_json {
            self.terminal.out(&format!("{}\n", printable(line)));
        }
    }

    /// Ends the list. The report that is returned completes the object, after a failure too.
    pub fn finish(self, outcome: Outcome<Report>) -> Report {
        if self.is_json {
            self.terminal
                .out(if self.is_empty { "]," } else { "\n  ]," });
        }

        let mut report = outcome.unwrap_or_else(Report::refusal);
        report.is_json_begun = self.is_json;
        report
    }
}
