//! What a command has to say, as data. Renderers live in `cli/render`.

use std::fmt::Display;
use std::ops::Range;

use serde::Serialize;

use super::code::Code;
use super::credentials::masked;
use super::severity::{Exit, Severity};
use super::wording::quote_for_message;

/// A value, or the findings that stand in its way.
pub type Outcome<T> = Result<T, Findings>;

/// One thing that is wrong or worth knowing, with its place and its repair.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub path: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub help: String,
    /// The repair for a plain file, if `help` names a command that needs a run.
    #[serde(skip)]
    pub help_without_run: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    #[serde(skip)]
    pub excerpt: Option<Snippet>,
}

/// A clipped line of a file, with the bytes that a finding is about.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Snippet {
    pub text: String,
    pub marked: Range<usize>,
}

impl Finding {
    /// A finding without a place. Secrets in its words are masked.
    pub fn new(code: Code, message: impl AsRef<str>, help: impl AsRef<str>) -> Self {
        Self {
            code,
            severity: code.severity(),
            path: None,
            line: None,
            message: masked(message.as_ref()).into_owned(),
            help: masked(help.as_ref()).into_owned(),
            help_without_run: None,
            expected: None,
            actual: None,
            excerpt: None,
        }
    }

    /// Puts it on a file, by its path from the root.
    pub fn at(self, path: impl Display) -> Self {
        Self {
            path: Some(path.to_string()),
            ..self
        }
    }

    pub fn or_without_run(self, help: &'static str) -> Self {
        Self {
            help_without_run: Some(help),
            ..self
        }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Records the two values that the message compares.
    pub fn comparing(self, expected: impl Display, actual: impl Display) -> Self {
        let bare = |value: String| {
            let quoted = quote_for_message(value);
            Some(quoted[1..quoted.len() - 1].to_owned())
        };

        Self {
            expected: bare(expected.to_string()),
            actual: bare(actual.to_string()),
            ..self
        }
    }

    /// `path:line`, as far as they are known.
    pub fn place(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(match self.line {
            Some(line) => format!("{path}:{line}"),
            None => path.clone(),
        })
    }
}

/// Everything that some checks found. This is also the only error type.
#[derive(Clone, Default, Debug, Serialize)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// One check of one hostile document could otherwise fill the memory with findings.
    const MOST_FROM_ONE_CHECK: usize = 10_000;

    /// Adds one finding, or past the limit only counts its severity.
    pub fn push(&mut self, finding: Finding) {
        if self.0.len() < Self::MOST_FROM_ONE_CHECK {
            self.0.push(finding);
            return;
        }

        match self.0.last_mut() {
            Some(last) if last.code == Code::TooManyFindings => {
                last.severity = last.severity.max(finding.severity)
            }
            _ => {
                let message = format!(
                    "findings past the limit of {} are not listed",
                    Self::MOST_FROM_ONE_CHECK
                );
                let rest = Finding::new(
                    Code::TooManyFindings,
                    message,
                    "mend those listed, and check again",
                );
                self.0.push(Finding {
                    path: finding.path,
                    severity: finding.severity,
                    ..rest
                });
            }
        }
    }

    /// Adds what another check found.
    pub fn add(&mut self, more: impl Into<Self>) {
        self.0.append(&mut more.into().0);
    }

    /// Keeps the findings of a failed outcome, so that the caller can go on and find more.
    pub fn ok_or_record<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(findings) => {
                self.add(findings);
                None
            }
        }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Finding> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any is of this severity or worse.
    pub fn reach(&self, severity: Severity) -> bool {
        self.iter().any(|finding| finding.severity >= severity)
    }

    pub fn has(&self, code: Code) -> bool {
        self.iter().any(|finding| finding.code == code)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    /// Fails on any error or warning, and otherwise hands back the notes.
    pub fn deny_warnings(self) -> Outcome<Self> {
        if self.reach(Severity::Warning) {
            Err(self)
        } else {
            Ok(self)
        }
    }

    /// Fails on any error, and otherwise hands back the warnings and notes.
    pub fn deny_errors(self) -> Outcome<Self> {
        if self.reach(Severity::Error) {
            Err(self)
        } else {
            Ok(self)
        }
    }

    /// Fails on any error or warning, and drops the notes.
    pub fn into_result(self) -> Outcome<()> {
        self.deny_warnings().map(drop)
    }

    /// `value`, unless there is an error or a warning. Whatever kept it from being made must be among these findings.
    pub fn finish_with<T>(self, value: Option<T>) -> Outcome<T> {
        let notes = self.deny_warnings()?;
        value.ok_or(notes)
    }

    /// The exit code when findings of `severity` or worse count as failure.
    pub fn exit(&self, severity: Severity) -> Exit {
        let failing = self.iter().filter(|finding| finding.severity >= severity);
        failing
            .map(|finding| finding.code.exit())
            .max()
            .unwrap_or_default()
    }

    pub fn map(self, change: impl FnMut(Finding) -> Finding) -> Self {
        self.into_iter().map(change).collect()
    }

    /// Lowers whatever is graver to `severity`.
    pub fn at_most(self, severity: Severity) -> Self {
        self.map(|finding| Finding {
            severity: finding.severity.min(severity),
            ..finding
        })
    }

    /// Orders by place, and drops what two checks both found.
    pub fn sorted(mut self) -> Self {
        self.0.sort_by(|a, b| {
            (&a.path, a.line, a.code, &a.message).cmp(&(&b.path, b.line, b.code, &b.message))
        });
        self.0.dedup();
        self
    }

    /// The gravest finding's message, for a record or another finding to cite.
    pub fn worst_message(&self) -> &str {
        self.iter()
            .rev()
            .max_by_key(|finding| finding.severity)
            .map_or("", |finding| &finding.message)
    }
}

impl From<Finding> for Findings {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl From<Option<Finding>> for Findings {
    fn from(finding: Option<Finding>) -> Self {
        finding.into_iter().collect()
    }
}

impl FromIterator<Finding> for Findings {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self(findings.into_iter().collect())
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_past_the_cap_still_fails() {
        let mut findings = Findings::default();
        for _ in 0..Findings::MOST_FROM_ONE_CHECK + 5 {
            findings.push(Finding::new(Code::LinkBroken, "m", "h"));
        }
        assert_eq!(findings.exit(Severity::Error), Exit::Done);
        findings.push(Finding::new(Code::QuoteNotFound, "m", "h"));
        assert_eq!(findings.exit(Severity::Error), Exit::Refused);
        assert_eq!(findings.iter().len(), Findings::MOST_FROM_ONE_CHECK + 1);
    }
}
