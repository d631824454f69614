//! A generated review and the retained result that it pins, read from the public files alone.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::OnceLock;

use super::ties::{self, RESULT_PIN_KEY};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::disk;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{GENERATOR, ReviewPath};
use crate::model::run_id::RunId;
use crate::syntax::document::{Document, salvaged_value};
use crate::syntax::identity::Identity;
use crate::syntax::yaml;

const FROM_GIT: &str =
    "published files are never edited: take the original from Git, or publish a new run";

/// A top-level value, even of a document that no longer parses.
fn value(file: &File, key: &str) -> Option<String> {
    match file.document() {
        Ok(document) => document.value(key).map(str::to_owned),
        Err(_) => salvaged_value(file.bytes(), key),
    }
}

/// Whether this is the tool's to check and replace. Anything else among the reviews is a person's.
pub fn is_generated(file: &File) -> bool {
    value(file, "generated-by").as_deref() == Some(GENERATOR)
}

/// The run that a generated review names.
pub fn run_of(file: &File) -> Option<RunId> {
    RunId::parse(&value(file, "analysis-run").filter(|_| is_generated(file))?)
}

/// The generated review at `path`. A person's file, or a stray, is nothing, whatever state it is in.
pub fn generated(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Rc<File>>> {
    view.read(path.as_str())
        .map(|file| file.filter(|file| is_generated(file)))
        .or_else(|unreadable| {
            let generator =
                front_of(view, path)?.and_then(|head| salvaged_value(&head, "generated-by"));
            if generator.as_deref() == Some(GENERATOR) {
                Err(unreadable)
            } else {
                Ok(None)
            }
        })
}

/// The reviews of each run. Building it reads them all, so that waits for the rare case that needs it.
#[derive(Default)]
pub struct ReviewsByRun(OnceLock<Outcome<HashMap<RunId, Vec<ReviewPath>>>>);

impl ReviewsByRun {
    pub fn of(&self, base: &KnowledgeBase, run: &RunId) -> Outcome<&[ReviewPath]> {
        let build = || {
            let mut by_run: HashMap<RunId, Vec<ReviewPath>> = HashMap::new();
            for path in base.view().reviews()? {
                if let Some(run) = base
                    .view()
                    .read(path.as_str())
                    .ok()
                    .flatten()
                    .and_then(|file| run_of(&file))
                {
                    by_run.entry(run).or_default().push(path);
                }
            }
            Ok(by_run)
        };
        let by_run = self.0.get_or_init(build).as_ref().map_err(Clone::clone)?;
        Ok(by_run.get(run).map_or(&[], Vec::as_slice))
    }
}

/// Whether any review, even one that a person has made their own, pins the result that is at `retained`.
pub fn is_pinned(view: &View<'_>, retained: &str) -> Outcome<bool> {
    for path in if view.exists(retained) {
        view.reviews()?
    } else {
        Vec::new()
    } {
        let head = front_of(view, &path)?.map(|bytes| File::new("", bytes));
        if head
            .and_then(|head| value(&head, "analysis-result"))
            .as_deref()
            == Some(retained)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Enough of a review of any size to hold its front matter. What is no regular file has none.
fn front_of(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Vec<u8>>> {
    match disk::read_head(
        &view.base.root.join(path.as_str()),
        path.as_str(),
        yaml::MAX_BYTES as u64,
    ) {
        Err(findings) if !findings.has(Code::Io) => Ok(None),
        head => head,
    }
}

/// What a generated review says of its origin.
pub struct Review {
    pub document: Rc<Document>,
    pub run: RunId,
    pub identity: Identity,
    pub revision: String,
}

impl Review {
    pub fn parse(file: &File) -> Outcome<Self> {
        let (document, mut findings) = (file.document()?, Findings::default());
        let mut required = |key: &str, form: &str, is_valid: fn(&str) -> bool| {
            let value = document.value(key).filter(|value| is_valid(value));
            if value.is_none() {
                let message = format!(
                    "`{key}` is {}, not {form}",
                    document
                        .value(key)
                        .map_or("missing".to_owned(), quote_for_message)
                );
                findings.push(
                    document.at_key(key, Finding::new(Code::IdentityMismatch, message, FROM_GIT)),
                );
            }
            value
        };
        let is_text = |value: &str| !value.trim().is_empty();
        let run = required("analysis-run", "a run ID", |value| {
            RunId::parse(value).is_some()
        })
        .and_then(RunId::parse);
        let identity = required("source-identity", "an identity", is_text).map(Identity::new);
        let revision = required("reviewed-revision", "a revision", is_text).map(str::to_owned);
        let review = || {
            Some(Self {
                document: Rc::clone(&document),
                run: run?,
                identity: identity?,
                revision: revision?,
            })
        };
        findings.finish_with(review())
    }

    /// The retained result, if it is the pinned one and agrees with the review.
    pub fn result(&self, view: &View<'_>) -> Outcome<Rc<File>> {
        let (review, path, mut findings) =
            (&self.document, self.run.retained(), Findings::default());
        findings.add(ties::key(
            review,
            "analysis-result",
            &path,
            "its own run's retained result",
        ));
        let file =
            findings.ok_or_record(view.refuse_symlinks(&path).and_then(|()| view.read(&path)));
        if let Some(None) = file {
            let missing = Finding::new(
                Code::DocumentMissing,
                format!(
                    "the retained result {} is missing",
                    quote_for_message(&path)
                ),
                FROM_GIT,
            );
            findings.push(review.at_key("analysis-result", missing));
        }
        let file = file.flatten();
        if let Some(file) = &file {
            let stale = ties::pin("the review", review.value(RESULT_PIN_KEY), file, FROM_GIT);
            findings.add(stale.map(|finding| review.at_key(RESULT_PIN_KEY, finding)));
        }
        if let Some(result) = file
            .as_ref()
            .and_then(|file| findings.ok_or_record(file.document()))
        {
            let revision = result.value("reviewed-boundary").unwrap_or("nothing");
            findings.add(ties::key(
                review,
                "reviewed-revision",
                revision,
                "the result's `reviewed-boundary`",
            ));
            findings.add(ties::key(
                &result,
                "run-id",
                self.run.as_str(),
                "its review's run",
            ));
            findings.add(ties::key(
                &result,
                "result-disposition",
                "complete",
                "the disposition of a reviewed result",
            ));
        }
        let unmendable = |finding: Finding| {
            if finding.code == Code::IdentityMismatch {
                Finding {
                    help: FROM_GIT.to_owned(),
                    ..finding
                }
            } else {
                finding
            }
        };
        findings.map(unmendable).finish_with(file)
    }
}
