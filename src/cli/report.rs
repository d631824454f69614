//! What a command has to say, before any format is chosen.

use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::diagnostic::finding::Findings;
use crate::diagnostic::severity::{Exit, Severity};
use crate::syntax::paths;
use crate::verify::Subject;

/// What a command returns. Its fields are the keys of its JSON, beside `ok` and `findings`, which
/// it must not have itself.
pub trait Answer: Serialize {
    /// The same for a person, on standard output.
    fn text(&self) -> String;

    /// What to tell a person on standard error, where it does not disturb `$(aas …)`.
    fn aside(&self) -> String {
        String::new()
    }
}

/// A command's answer and findings, ready to be printed in any format.
#[derive(Default)]
pub struct Report {
    pub exit: Exit,
    pub findings: Findings,
    /// The JSON keys beside `ok` and `findings`.
    pub data: Map<String, Json>,
    /// The JSON object's brace and first key have been printed already, as a stream.
    pub is_json_begun: bool,
    /// For a person, on standard output.
    pub text: String,
    /// For a person, on standard error, where it does not disturb `$(aas …)`.
    pub aside: String,
    /// Each thing that was checked, with its own findings, for the formats that list them.
    pub subjects: Vec<Subject>,
    /// What those formats call the whole.
    pub title: String,
    /// The least severity that counts as failure.
    pub fails_from: Severity,
    /// The way from the top of the repository to the root, for the formats that a forge reads.
    pub root_in_repository: String,
}

impl Report {
    /// The report of a command that has done its work.
    pub fn of(answer: &impl Answer) -> Self {
        Self::saying(answer.text())
            .with_json(answer)
            .with_aside(answer.aside())
    }

    /// A report that has this for a person, and no JSON keys yet.
    pub fn saying(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// The same report, with the fields of `answer` as its JSON keys.
    pub fn with_json(mut self, answer: &impl Serialize) -> Self {
        if let Ok(Json::Object(data)) = serde_json::to_value(answer) {
            self.data = data;
        }
        self
    }

    /// The report of a command that these findings stopped.
    pub fn refusal(findings: Findings) -> Self {
        Self {
            exit: findings.exit(Severity::Warning).max(Exit::Refused),
            findings: findings.sorted(),
            ..Self::default()
        }
    }

    /// Findings that do not change the exit code.
    pub fn remarking(self, findings: Findings) -> Self {
        Self {
            findings: findings.sorted(),
            ..self
        }
    }

    /// Findings that fail the command from `severity` up.
    pub fn judged(self, findings: Findings, severity: Severity) -> Self {
        Self {
            exit: findings.exit(severity),
            fails_from: severity,
            ..self.remarking(findings)
        }
    }

    /// A path from the root, as a forge knows it.
    pub fn path_in_repository(&self, path: &str) -> String {
        if path.starts_with('/') {
            path.to_owned()
        } else {
            paths::join(&self.root_in_repository, path)
        }
    }

    /// The same report, with this to say on standard error.
    pub fn with_aside(self, aside: impl Into<String>) -> Self {
        Self {
            aside: aside.into(),
            ..self
        }
    }
}
