//! A generated review and the retained result that it pins, read from the public files alone.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::OnceLock;

use crate::check::intact;
use crate::check::ties::{self, RESULT_PIN_KEY};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::digest::Digest;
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

/// The finding for a path that was named as a review, and holds none.
pub fn not_generated(path: &ReviewPath) -> Finding {
    Finding::new(
        Code::NotFound,
        "there is no generated review here",
        "name one that `aas publish` wrote",
    )
    .at(path)
}

/// The run that a generated review names.
pub fn run_of(file: &File) -> Option<RunId> {
    if !is_generated(file) {
        return None;
    }
    RunId::parse(&value(file, "analysis-run")?)
}

/// The digest that a review has for its result.
pub fn pinned_result(file: &File) -> Option<Digest> {
    Digest::parse(&value(file, RESULT_PIN_KEY)?)
}

/// The generated review at `path`. `None` for a person's file or a stray, whatever state it is in.
pub fn generated(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Rc<File>>> {
    let unreadable = match view.read(path.as_str()) {
        Ok(file) => return Ok(file.filter(|file| is_generated(file))),
        Err(unreadable) => unreadable,
    };

    let generator = front_of(view, path)?.and_then(|head| salvaged_value(&head, "generated-by"));
    if generator.as_deref() == Some(GENERATOR) {
        Err(unreadable)
    } else {
        Ok(None)
    }
}

/// The reviews of each run. Building it reads them all, so that waits for the rare case that needs
/// it.
#[derive(Default)]
pub struct ReviewsByRun(OnceLock<Outcome<HashMap<RunId, Vec<ReviewPath>>>>);

impl ReviewsByRun {
    /// The generated reviews that name `run`.
    pub fn of(&self, base: &KnowledgeBase, run: &RunId) -> Outcome<&[ReviewPath]> {
        match self.0.get_or_init(|| Self::build(base)) {
            Ok(by_run) => Ok(by_run.get(run).map_or(&[], Vec::as_slice)),
            Err(unreadable) => Err(unreadable.clone()),
        }
    }

    fn build(base: &KnowledgeBase) -> Outcome<HashMap<RunId, Vec<ReviewPath>>> {
        let mut by_run: HashMap<RunId, Vec<ReviewPath>> = HashMap::new();

        for path in base.view().reviews()? {
            // Each review gets a view of its own, so that none stays in memory.
            if let Ok(Some(file)) = base.view().read(path.as_str())
                && let Some(run) = run_of(&file)
            {
                by_run.entry(run).or_default().push(path);
            }
        }
        Ok(by_run)
    }
}

/// Whether any review, even one that a person has made their own, pins the result at `retained`.
pub fn is_pinned(view: &View<'_>, retained: &str) -> Outcome<bool> {
    if !view.exists(retained) {
        return Ok(false);
    }

    for path in view.reviews()? {
        if let Some(head) = front_of(view, &path)?
            && value(&File::new("", head), "analysis-result").as_deref() == Some(retained)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Enough of a review of any size to hold its front matter. What is no regular file has none.
fn front_of(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Vec<u8>>> {
    match view.read_head(path.as_str(), yaml::MAX_BYTES) {
        Err(findings) if findings.has(Code::NotAFile) => Ok(None),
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
    /// Fails with a finding for each of the three keys that is missing or malformed.
    pub fn parse(file: &File) -> Outcome<Self> {
        let document = file
            .document()
            .map_err(|findings| findings.map(as_unmendable))?;
        let text = |value: &str| (!value.trim().is_empty()).then(|| value.to_owned());

        let mut findings = Findings::default();
        let run = findings.ok_or_record(required(
            &document,
            "analysis-run",
            "a run ID",
            RunId::parse,
        ));
        let identity =
            findings.ok_or_record(required(&document, "source-identity", "an identity", text));
        let revision =
            findings.ok_or_record(required(&document, "reviewed-revision", "a revision", text));

        let (Some(run), Some(identity), Some(revision)) = (run, identity, revision) else {
            return Err(findings);
        };
        Ok(Self {
            document,
            run,
            identity: Identity::new(&identity),
            revision,
        })
    }

    /// The retained result, if it is the pinned one and agrees with the review.
    pub fn result(&self, view: &View<'_>) -> Outcome<Rc<File>> {
        let review = &self.document;
        let path = self.run.retained();

        // Each step rests on the one before it, so one damaged file gives one finding.
        let whose = "its own run's retained result";
        if let Some(mismatch) = ties::key(review, "analysis-result", &path, whose) {
            return Err(as_unmendable(mismatch).into());
        }
        let file = self.pinned_file(view, &path)?;

        let disagreements = match file.document() {
            Ok(result) => self.disagreements(&result),
            Err(unreadable) => unreadable,
        };
        disagreements.map(as_unmendable).finish_with(Some(file))
    }

    /// The file at `path`, if it has the digest that the review pins.
    fn pinned_file(&self, view: &View<'_>, path: &str) -> Outcome<Rc<File>> {
        let review = &self.document;
        let pin = review.value(RESULT_PIN_KEY);
        let help = || match pin.and_then(Digest::parse) {
            Some(digest) => intact::way_back(view, &self.run, path, digest),
            None => FROM_GIT.to_owned(),
        };

        view.refuse_symlinks(path)?;
        let Some(file) = view.read(path)? else {
            let message = format!("the retained result {} is missing", quote_for_message(path));
            let missing = Finding::new(Code::DocumentMissing, message, help());
            return Err(review.at_key("analysis-result", missing).into());
        };
        if pin.and_then(Digest::parse) == Some(file.digest()) {
            return Ok(file);
        }

        if let Err(findings) = file.document()
            && findings.has(Code::MergeConflict)
        {
            return Err(findings);
        }
        let stale = ties::pin("the review", pin, &file, &help());
        Err(stale
            .map(|stale| review.at_key(RESULT_PIN_KEY, stale))
            .into())
    }

    fn disagreements(&self, result: &Document) -> Findings {
        let revision = result.value("reviewed-boundary").unwrap_or("nothing");

        let mut findings = Findings::default();
        findings.add(ties::key(
            &self.document,
            "reviewed-revision",
            revision,
            "the result's `reviewed-boundary`",
        ));
        findings.add(ties::key(
            result,
            "run-id",
            self.run.as_str(),
            "its review's run",
        ));
        findings.add(ties::key(
            result,
            "result-disposition",
            "complete",
            "the disposition of a reviewed result",
        ));
        findings
    }
}

/// The value of `key`, as `parse` reads it. `form` names what it has to be.
fn required<T>(
    review: &Document,
    key: &str,
    form: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Outcome<T> {
    let value = review.value(key);

    value.and_then(parse).ok_or_else(|| {
        let actual = value.map_or("missing".to_owned(), quote_for_message);
        let message = format!("`{key}` is {actual}, not {form}");
        let finding = Finding::new(Code::IdentityMismatch, message, FROM_GIT);
        review.at_key(key, finding).into()
    })
}

/// The usual help is to edit the file, which a published one does not allow.
fn as_unmendable(mut finding: Finding) -> Finding {
    if finding.code != Code::MergeConflict {
        finding.help = FROM_GIT.to_owned();
    }
    finding
}
