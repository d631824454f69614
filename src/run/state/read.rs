//! Reads a run state. What comes out is valid, so no later step checks it again.

use std::path::{Path, PathBuf};

use super::lines;
use crate::check::ties;
use crate::check::types::RUN_STATE;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::quote_for_message;
use crate::model::digest::Digest;
use crate::model::layout::{DocumentKind, REVIEWS, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::{
    Disposition, Ending, Expected, FurtherKeys, FurtherSource, RunState, SourceKeys, SourceKind,
    SourceRecord, Status,
};
use crate::source::name::is_source_name;
use crate::syntax::document::{Document, Labelled};
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;
use crate::syntax::yaml::Node;

const UNDO: &str = "undo the edit";

/// The state that `document` records for the run `id`.
pub fn state(id: &RunId, document: &Document) -> Outcome<RunState> {
    let findings = RUN_STATE.check(document, None);
    if findings.has(Code::Schema) {
        return Err(findings);
    }

    let mut reader = StateReader {
        id,
        document,
        findings,
    };
    let state = reader.state();
    reader.findings.finish_with(state)
}

/// The lines of `## Run` that have this label.
pub fn labelled<'a>(document: &'a Document, label: &str) -> Vec<Labelled<'a>> {
    match document.section("Run") {
        Some(section) => document.labelled(section, label),
        None => Vec::new(),
    }
}

/// Reads a document that has passed its schema. A method that gives `None` has left a finding.
struct StateReader<'a> {
    id: &'a RunId,
    document: &'a Document,
    findings: Findings,
}

impl<'a> StateReader<'a> {
    fn state(&mut self) -> Option<RunState> {
        let id = self.id;
        let tie = ties::key(self.document, "run-id", id.as_str(), "the folder's name");
        self.findings.add(tie);

        let source = self.first_source();
        let further = self.further_sources();
        let revises = self.line(lines::REVISES, "a run ID", UNDO, RunId::parse);
        let moved_from = self.line(lines::MOVED_FROM, "an identity", UNDO, |text| {
            Some(Identity::new(text))
        });

        let inspect = format!("remove the line, and run `aas inspect {id}`");
        let review_form = format!("`{REVIEWS}/<name>.md`");
        let digest_form = "a digest or `absent`";
        let destination = self.line(
            lines::DESTINATION,
            &review_form,
            &inspect,
            ReviewPath::parse,
        );
        let expected = self.line(lines::EXPECTED, digest_form, &inspect, Expected::parse);

        Some(RunState {
            id: id.clone(),
            status: self.status()?,
            system: self.text(&["system"])?.to_owned(),
            source,
            further,
            moved_from,
            revises,
            destination,
            expected,
        })
    }

    fn first_source(&mut self) -> Option<SourceRecord> {
        let key = |key: &str| self.text(&["source", key]).map(str::to_owned);
        let keys = SourceKeys {
            kind: key("kind")?,
            identity: key("identity")?,
            revision: key("revision")?,
            path: key("path")?,
            sha256: key("sha256").as_deref().and_then(Digest::parse),
        };
        let original = self.line(lines::ORIGINAL, "as `aas` writes it", UNDO, |json| {
            serde_json::from_str(json).ok()
        });

        match source_record(keys) {
            Ok(record) => Some(SourceRecord { original, ..record }),
            Err(faults) => {
                for fault in faults {
                    self.refuse_key(&["source", fault.key], &fault.problem, fault.help);
                }
                None
            }
        }
    }

    fn further_sources(&mut self) -> Vec<FurtherSource> {
        let mut sources: Vec<FurtherSource> = Vec::new();
        for line in labelled(self.document, lines::FURTHER) {
            let problem = match further_source(line.value) {
                Err(problem) => problem,
                Ok(_) if self.node(&["source"]).is_none() => "`source` is null".to_owned(),
                Ok(source) if sources.iter().any(|other| other.name == source.name) => {
                    "an earlier one has its name".to_owned()
                }
                Ok(source) => {
                    sources.push(source);
                    continue;
                }
            };

            let message = format!("this further source cannot be used: {problem}");
            let help = "remove the line, and add the source with `aas source add`";
            self.refuse(line.span, message, help);
        }
        sources
    }

    fn status(&mut self) -> Option<Status> {
        let status = self.text(&["run-status"])?;
        let disposition = self.text(&["result-disposition"]);
        self.check_outcome_keys(status, disposition);

        match status {
            "running" => Some(Status::Running),
            "failed" => Some(Status::Failed {
                reason: self.text(&["failure"])?.to_owned(),
            }),
            _ => self.completion(disposition?),
        }
    }

    /// Each status has its keys, and the others are null.
    fn check_outcome_keys(&mut self, status: &str, disposition: Option<&str>) {
        let is_complete = status == "complete";
        let is_published = is_complete && disposition == Some("complete");
        let run = match disposition {
            Some(name) if is_complete => format!("a run with a {name} result"),
            _ => format!("a {status} run"),
        };

        let mut keys = vec![
            ("result-disposition", is_complete),
            ("result", is_complete),
            ("generated-review", is_published),
            ("failure", status == "failed"),
        ];
        if is_published {
            keys.push(("source", true));
        }

        let help = "undo the edit; only `aas publish` and `aas fail` end a run";
        for (key, is_required) in keys {
            let is_null = self.node(&[key]).is_none();
            let is_blank = self.text(&[key]).is_some_and(|text| text.trim().is_empty());
            if is_required && (is_null || is_blank) {
                self.refuse_key(&[key], &format!("must be set in {run}"), help);
            } else if !is_required && !is_null {
                self.refuse_key(&[key], &format!("must be null in {run}"), help);
            }
        }
    }

    fn completion(&mut self, disposition: &str) -> Option<Status> {
        let result_path = self.id.document_path(DocumentKind::Result);
        if self.text(&["result", "path"])? != result_path.as_str() {
            let problem = format!("must be `{result_path}`");
            self.refuse_key(&["result", "path"], &problem, UNDO);
        }

        let ending = match Disposition::parse(disposition) {
            Some(disposition) => Ending::Unpublished(disposition),
            None => self.publication()?,
        };
        let result = Digest::parse(self.text(&["result", "sha256"])?)?;
        Some(Status::Complete { result, ending })
    }

    fn publication(&mut self) -> Option<Ending> {
        let key = ["generated-review", "path"];
        let Some(review) = ReviewPath::parse(self.text(&key)?) else {
            self.refuse_key(&key, &format!("must be `{REVIEWS}/<name>.md`"), UNDO);
            return None;
        };

        let digest = Digest::parse(self.text(&["generated-review", "sha256"])?)?;
        Some(Ending::Published { review, digest })
    }

    /// A line of `## Run` that stands once, or not at all. `form` says what `parse` accepts.
    fn line<T>(
        &mut self,
        label: &str,
        form: &str,
        help: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let mut lines = labelled(self.document, label);
        let last = lines.pop()?;

        let Some(value) = parse(last.value) else {
            let message = format!("`{label}` is {}, not {form}", quote_for_message(last.value));
            self.refuse(last.span, message, help);
            return None;
        };
        if !lines.is_empty() {
            let message = format!("`## Run` has more than one `{label}` line");
            self.refuse(last.span, message, "keep the one that `aas` wrote");
            return None;
        }
        Some(value)
    }

    /// The value at `path` in the front matter, unless it is null.
    fn node(&self, path: &[&str]) -> Option<&'a Node> {
        path.iter()
            .try_fold(&self.document.front_matter, |node, key| node.get(key))
            .filter(|node| !node.is_null())
    }

    fn text(&self, path: &[&str]) -> Option<&'a str> {
        self.node(path)?.text()
    }

    fn refuse_key(&mut self, path: &[&str], problem: &str, help: &str) {
        let span = self.document.front_matter.span_of(path.iter().copied());
        let message = format!("`{}` {problem}", path.join("."));
        self.refuse(span.unwrap_or_default(), message, help);
    }

    fn refuse(&mut self, span: Span, message: String, help: &str) {
        let finding = Finding::new(Code::RunStateInvalid, message, help);
        self.findings.push(self.document.text.locate(span, finding));
    }
}

/// What is wrong with one key of a source.
struct KeyFault {
    key: &'static str,
    problem: String,
    help: &'static str,
}

fn source_record(keys: SourceKeys) -> Result<SourceRecord, Vec<KeyFault>> {
    let mut faults = Vec::new();
    let mut fault = |key, problem: &str, help| {
        let problem = problem.to_owned();
        faults.push(KeyFault { key, problem, help });
    };

    if !Path::new(&keys.path).is_absolute() {
        fault("path", "is not absolute", "give the source's whole path");
    }
    match (keys.kind.as_str(), keys.sha256) {
        ("git", Some(_)) => {
            let help = "the commit is its digest";
            fault("sha256", "must be null for a Git source", help);
        }
        ("git", None) if !is_commit_id(&keys.revision) => {
            let revision = quote_for_message(&keys.revision);
            let problem = format!("is {revision}, not a full commit ID");
            fault("revision", &problem, "give all 40 or 64 hex digits");
        }
        ("capture", None) => {
            let help = "give the captured file's digest";
            fault("sha256", "must be set for a capture", help);
        }
        ("git", None) | ("capture", Some(_)) => {}
        _ => fault("kind", "must be `git` or `capture`", UNDO),
    }
    if !faults.is_empty() {
        return Err(faults);
    }

    Ok(SourceRecord {
        identity: Identity::new(&keys.identity),
        revision: keys.revision,
        path: PathBuf::from(keys.path),
        kind: keys.sha256.map_or(SourceKind::Git, SourceKind::Capture),
        original: None,
    })
}

/// The source that a line's value records, or what is wrong with it.
fn further_source(json: &str) -> Result<FurtherSource, String> {
    let line: FurtherKeys =
        serde_json::from_str(json).map_err(|_| "it is not as `aas` writes it".to_owned())?;
    if !is_source_name(&line.name) {
        return Err(format!("{} is no name", quote_for_message(&line.name)));
    }

    let record = source_record(line.keys).map_err(|faults| {
        let problems = faults
            .iter()
            .map(|fault| format!("`{}` {}", fault.key, fault.problem));
        problems.collect::<Vec<_>>().join(", and ")
    })?;
    Ok(FurtherSource {
        name: line.name,
        record: SourceRecord {
            original: line.original,
            ..record
        },
    })
}
