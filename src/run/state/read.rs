//! Reads a run state. What comes out is valid, so no later step checks it again.

use std::path::PathBuf;
use std::rc::Rc;

use super::write::{DESTINATION_LABEL, EXPECTED_LABEL};
use crate::check::ties;
use crate::check::types::RUN_STATE;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::{self, DocumentKind, REVIEWS, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::{
    Disposition, Ending, Expected, RunState, SourceKind, SourceRecord, Status,
};
use crate::source::open;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;
use crate::syntax::yaml::Node;

/// A run state with the file that it came from.
pub struct Run {
    pub state: RunState,
    pub file: Rc<File>,
    pub document: Rc<Document>,
}

impl Run {
    pub fn read(view: &View<'_>, id: &RunId) -> Outcome<Self> {
        let missing = || {
            Finding::new(
                Code::NotFound,
                format!("there is no run `{id}` here"),
                "`aas status` lists the runs",
            )
            .at(id.file(layout::STATE))
        };
        Self::parse(id, view.read(&id.file(layout::STATE))?.ok_or_else(missing)?)
    }

    pub fn parse(id: &RunId, file: Rc<File>) -> Outcome<Self> {
        let document = file.document()?;
        let mut reader = StateReader {
            id,
            document: &document,
            findings: RUN_STATE.check(&document, None),
        };
        let state = if reader.findings.has(Code::Schema) {
            None
        } else {
            reader.state()
        };
        let state = reader.findings.finish_with(state)?;
        Ok(Self {
            state,
            file,
            document,
        })
    }

    /// The file rewritten to record `next`, and read back to see that it does.
    pub fn rewritten(&self, next: &RunState) -> Outcome<Rc<File>> {
        let file = next.rewrite(&self.document, &self.state)?;
        if Self::parse(&next.id, Rc::clone(&file))?.state == *next {
            return Ok(file);
        }
        let help = "close any open code block or HTML comment in its `## Run` section";
        Err(Finding::new(
            Code::RunStateInvalid,
            "the run state cannot be rewritten so that it reads back",
            help,
        )
        .at(&file.path)
        .into())
    }

    /// Opens the run's sources. One that cannot be opened is in the tree as out of reach, and the
    /// reason goes into `findings`.
    pub fn source_tree(&self, base: &KnowledgeBase, findings: &mut Findings) -> SourceTree {
        let Some(record) = &self.state.source else {
            return SourceTree::default();
        };

        let source = open::recorded(base, record).unwrap_or_else(|reasons| {
            findings.add(reasons.map(|reason| self.document.at_key("source", reason)));
            open::unopened(record)
        });
        source.into()
    }

    pub fn required_source(&self) -> Outcome<&SourceRecord> {
        let help = format!("aas freeze {} --git <path or URL>", self.state.id);
        let missing = || {
            self.document
                .at_key(
                    "source",
                    Finding::new(Code::SourceNotFrozen, "the run has no source yet", help),
                )
                .into()
        };
        self.state.source.as_ref().ok_or_else(missing)
    }

    /// Refuses a run that has ended.
    pub fn expect_running(&self) -> Outcome<()> {
        if self.state.status == Status::Running {
            return Ok(());
        }
        let message = format!(
            "{} is {}, and that is final",
            self.state.id,
            self.state.status.name()
        );
        Err(self
            .document
            .at_key(
                "run-status",
                Finding::new(Code::RunEnded, message, "open another run with `aas start`"),
            )
            .into())
    }
}

struct StateReader<'a> {
    id: &'a RunId,
    document: &'a Document,
    findings: Findings,
}

impl<'a> StateReader<'a> {
    fn node(&self, path: &[&str]) -> Option<&'a Node> {
        path.iter()
            .try_fold(&self.document.front_matter, |node, key| node.get(key))
            .filter(|node| !node.is_null())
    }

    fn text(&self, path: &[&str]) -> Option<&'a str> {
        self.node(path)?.text()
    }

    fn refuse<T>(&mut self, path: &[&str], problem: &str, help: &str) -> Option<T> {
        let span = self
            .document
            .front_matter
            .span_of(path.iter().copied())
            .unwrap_or_default();
        let finding = Finding::new(
            Code::RunStateInvalid,
            format!("`{}` {problem}", path.join(".")),
            help,
        );
        self.findings.push(self.document.text.locate(span, finding));
        None
    }

    fn state(&mut self) -> Option<RunState> {
        self.findings.add(ties::key(
            self.document,
            "run-id",
            self.id.as_str(),
            "the folder's name",
        ));
        let source = self.node(&["source"]).and_then(|_| self.source());
        let destination = self.line(
            DESTINATION_LABEL,
            ReviewPath::parse,
            &format!("`{REVIEWS}/<name>.md`"),
        );
        let expected = self.line(EXPECTED_LABEL, Expected::parse, "a digest or `absent`");
        let status = self.status()?;
        Some(RunState {
            id: self.id.clone(),
            system: self.text(&["system"])?.to_owned(),
            source,
            status,
            destination,
            expected,
        })
    }

    fn source(&mut self) -> Option<SourceRecord> {
        let (revision, path) = (
            self.text(&["source", "revision"])?,
            PathBuf::from(self.text(&["source", "path"])?),
        );
        if !path.is_absolute() {
            self.refuse::<()>(
                &["source", "path"],
                "is not absolute",
                "give the source's whole path",
            );
        }
        let kind = match (
            self.text(&["source", "kind"])?,
            self.text(&["source", "sha256"]).and_then(Digest::parse),
        ) {
            ("git", Some(_)) => self.refuse(
                &["source", "sha256"],
                "must be null for a Git source",
                "the commit is its digest",
            ),
            ("git", None) if !is_commit_id(revision) => self.refuse(
                &["source", "revision"],
                &format!("is {}, not a full commit ID", quote_for_message(revision)),
                "give all 40 or 64 hex digits",
            ),
            ("git", None) => Some(SourceKind::Git),
            (_, Some(digest)) => Some(SourceKind::Capture(digest)),
            (_, None) => self.refuse(
                &["source", "sha256"],
                "must be set for a capture",
                "give the captured file's digest",
            ),
        };
        Some(SourceRecord {
            identity: Identity::new(self.text(&["source", "identity"])?),
            revision: revision.to_owned(),
            path,
            kind: kind?,
        })
    }

    fn status(&mut self) -> Option<Status> {
        let (status, disposition) = (
            self.text(&["run-status"])?,
            self.text(&["result-disposition"]),
        );
        let published = status == "complete" && disposition == Some("complete");
        let wanted = [
            ("result-disposition", status == "complete"),
            ("result", status == "complete"),
            ("generated-review", published),
            ("failure", status == "failed"),
        ];
        for (key, is_wanted) in wanted
            .into_iter()
            .chain(published.then_some(("source", true)))
        {
            let is_set = self.node(&[key]).is_some_and(|node| {
                node.text()
                    .is_none_or(|text| !text.trim().is_empty() || !is_wanted)
            });
            if is_set != is_wanted {
                let run = disposition
                    .filter(|_| status == "complete")
                    .map_or(format!("a {status} run"), |name| {
                        format!("a run with a {name} result")
                    });
                let problem = format!(
                    "must be {} in {run}",
                    if is_wanted { "set" } else { "null" }
                );
                self.refuse::<()>(
                    &[key],
                    &problem,
                    "undo the edit; only `aas publish` and `aas fail` end a run",
                );
            }
        }
        match status {
            "running" => Some(Status::Running),
            "failed" => Some(Status::Failed {
                reason: self.text(&["failure"])?.to_owned(),
            }),
            _ => self.completion(disposition?),
        }
    }

    fn completion(&mut self, disposition: &str) -> Option<Status> {
        let result_path = self.id.document_path(DocumentKind::Result);
        if self.text(&["result", "path"])? != result_path {
            self.refuse::<()>(
                &["result", "path"],
                &format!("must be `{result_path}`"),
                "undo the edit",
            );
        }
        let ending = match Disposition::parse(disposition) {
            Some(disposition) => Ending::Unpublished(disposition),
            None => {
                let review = ReviewPath::parse(self.text(&["generated-review", "path"])?);
                let review = review.or_else(|| {
                    self.refuse(
                        &["generated-review", "path"],
                        &format!("must be `{REVIEWS}/<name>.md`"),
                        "undo the edit",
                    )
                })?;
                Ending::Published {
                    review,
                    digest: Digest::parse(self.text(&["generated-review", "sha256"])?)?,
                }
            }
        };
        Some(Status::Complete {
            result: Digest::parse(self.text(&["result", "sha256"])?)?,
            ending,
        })
    }

    /// One of the two lines of `## Run`, which a run that was written by hand may lack.
    fn line<T>(&mut self, label: &str, parse: impl Fn(&str) -> Option<T>, form: &str) -> Option<T> {
        let lines = self.document.labelled(self.document.section("Run")?, label);
        let (last, value) = (lines.last()?, parse(lines.last()?.value));
        let (message, help) = match value {
            Some(_) if lines.len() == 1 => return value,
            Some(_) => (
                format!("`## Run` has more than one `{label}` line"),
                "keep the one that `aas` wrote".to_owned(),
            ),
            None => (
                format!("`{label}` is {}, not {form}", quote_for_message(last.value)),
                format!("remove the line, and run `aas inspect {}`", self.id),
            ),
        };
        self.findings.push(self.document.text.locate(
            last.span.clone(),
            Finding::new(Code::RunStateInvalid, message, help),
        ));
        None
    }
}
