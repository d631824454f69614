//! One publication: a retained result, and the review that pins it.

use std::rc::Rc;

use serde_json::Value as Json;

use super::generated::generated;
use crate::check::ties::{self, REVIEW_LABEL};
use crate::check::types::profile::{COMPARISON_KEY, MemoryProfile};
use crate::check::{frozen_sources, intact};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::seal::manifest::Manifest;
use crate::syntax::document::{self, DocumentHead};
use crate::syntax::identity::Identity;
use crate::syntax::yaml::Entry;

const FROM_GIT: &str =
    "published files are never edited: take the original from Git, or publish a new run";

/// What the front matter of a publication says. It holds no body, so thousands fit in memory, and
/// Markdown is parsed only for whoever asks for a document.
#[derive(Clone, Debug)]
pub struct Publication {
    pub run: RunId,
    /// Where its review stands, or once stood.
    pub review: ReviewPath,
    pub system: String,
    /// The review's own description.
    pub description: String,
    /// That of its first source. It is empty if a superseded result does not give it.
    pub identity: Identity,
    pub revision: String,
    /// Whether a seal lies beside the result. Only `verify` says whether it is sound.
    pub sealed: bool,
    /// The earlier run that this one was carried over from, if it is no fresh analysis.
    pub revises: Option<String>,
    /// What its author says the revision changed.
    pub revision_note: Option<String>,
    pub profile: MemoryProfile,
    /// The result's front matter, less its comparison, which is nearly all of it.
    fields: Vec<Entry>,
    /// `None` once it is superseded.
    pub review_digest: Option<Digest>,
    /// Or why the retained result is not the one that the review pins.
    result_digest: Outcome<Digest>,
}

impl Publication {
    /// The publication whose review is at `path`. `None` for a person's file.
    pub fn at(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Self>> {
        let file = generated(view, path)?;
        file.map(|file| Self::of_review(view, path, &file))
            .transpose()
    }

    /// Like [`Self::at`], for a path that a user has named as a review.
    pub fn named(view: &View<'_>, path: &ReviewPath) -> Outcome<Self> {
        Self::at(view, path)?.ok_or_else(|| not_generated(path))
    }

    /// Like [`Self::at`], but as a reader finds it: its pin has to hold, and a withdrawn one is gone.
    pub fn standing_at(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Self>> {
        let Some(publication) = Self::at(view, path)? else {
            return Ok(None);
        };
        view.refuse_symlinks(path)?;
        publication.result_digest.clone()?;

        let is_withdrawn = view.exists(&publication.run.withdrawal());
        Ok((!is_withdrawn).then_some(publication))
    }

    /// The publication of a generated review that stands at `path`, or is to. This fails only if the
    /// review does not say where it comes from: one whose result is damaged can still be checked.
    pub fn of_review(view: &View<'_>, path: &ReviewPath, file: &File) -> Outcome<Self> {
        let review = file.head().map_err(as_unmendable)?;

        let mut findings = Findings::default();
        let mut required = |key, form, is_valid: fn(&str) -> bool| {
            findings.ok_or_record(required(&review, key, form, is_valid))
        };
        let run = required(keys::ANALYSIS_RUN, "a run ID", |id| {
            RunId::parse(id).is_some()
        });
        let identity = required(keys::SOURCE_IDENTITY, "an identity", |_| true);
        let revision = required(keys::REVIEWED_REVISION, "a revision", |_| true);
        let (Some(run), Some(identity), Some(revision)) =
            (run.and_then(RunId::parse), identity, revision)
        else {
            return Err(findings);
        };

        let result = pinned_result(view, &run, &review);
        let own = |key| text(&review, key).map(str::to_owned);
        Ok(Self {
            description: own("description").unwrap_or_default(),
            identity: Identity::new(identity),
            revision: revision.to_owned(),
            revises: own(keys::REVISES),
            revision_note: own(keys::REVISION_NOTE),
            review_digest: Some(file.digest()),
            ..Self::new(view, run, path.clone(), result)
        })
    }

    /// The retained result of `run` by itself, as it is left once its review has been replaced.
    /// `None` if it is not there.
    pub fn of_result(view: &View<'_>, run: &RunId) -> Outcome<Option<Self>> {
        view.refuse_symlinks(&run.retained())?;
        let Some(file) = view.read(&run.retained())? else {
            return Ok(None);
        };
        let result = file.document()?;

        let written_for = ties::line(&result, REVIEW_LABEL).ok();
        let review = written_for.and_then(|line| ReviewPath::parse(line.value));
        let review = review.unwrap_or_else(|| run.default_review());

        let mut publication = Self::new(view, run.clone(), review, Ok(file));
        publication.revision = text(&result, keys::REVIEWED_BOUNDARY)
            .unwrap_or_default()
            .to_owned();
        if let Some(identity) = first_identity(view, run, &result) {
            publication.identity = identity;
        }
        Ok(Some(publication))
    }

    /// All that does not depend on a review.
    fn new(view: &View<'_>, run: RunId, review: ReviewPath, result: Outcome<Rc<File>>) -> Self {
        let head = result.as_ref().ok().and_then(|file| file.head().ok());
        let front_matter = head.as_ref().map(|head| &head.front_matter);
        let entries = front_matter
            .and_then(|node| node.entries())
            .unwrap_or_default();
        let fields = entries.iter().filter(|entry| entry.key != COMPARISON_KEY);
        let system = head.as_ref().and_then(|head| text(head, "system"));

        Self {
            system: system.unwrap_or(review.stem()).to_owned(),
            description: String::new(),
            identity: Identity::new(""),
            revision: String::new(),
            sealed: view.exists(&run.seal_manifest()),
            revises: None,
            revision_note: None,
            profile: front_matter.map(MemoryProfile::read).unwrap_or_default(),
            fields: fields.cloned().collect(),
            review_digest: None,
            result_digest: result.map(|file| file.digest()),
            run,
            review,
        }
    }

    /// Whether it was read from its review.
    pub fn is_current(&self) -> bool {
        self.review_digest.is_some()
    }

    /// False for a superseded result that does not say what it is about, so that nothing can check it.
    pub fn knows_source(&self) -> bool {
        !self.identity.as_str().is_empty()
    }

    /// The warning for that.
    pub fn unknown_source(&self) -> Finding {
        let message = "nothing tells the source of this superseded result, so it is not checked, and gets no page";
        let help = format!(
            "keep it for the record, or remove it: aas withdraw {} --purge --reason TEXT",
            self.run
        );
        let finding = Finding::new(Code::SourceSkipped, message, help);
        finding
            .with_severity(Severity::Warning)
            .at(self.run.retained())
    }

    /// The review, which is known to parse.
    pub fn review_file(&self, view: &View<'_>) -> Outcome<Rc<File>> {
        let digest = self
            .review_digest
            .ok_or_else(|| not_generated(&self.review))?;
        read_again(view, &self.review, digest)
    }

    /// The retained result, which is known to parse and to be the pinned one.
    pub fn result_file(&self, view: &View<'_>) -> Outcome<Rc<File>> {
        read_again(view, &self.run.retained(), self.result_digest.clone()?)
    }

    /// The day of the analysis, as `YYYY-MM-DD`.
    pub fn date(&self) -> &str {
        let written = self
            .entry(keys::RUN_DATE)
            .and_then(|entry| entry.value.text());
        written
            .filter(|date| !date.trim().is_empty())
            .unwrap_or(self.run.date())
    }

    /// The day on which it was carried over, if it is no fresh analysis.
    pub fn revised_on(&self) -> Option<&str> {
        self.revises.as_ref().map(|_| self.run.date())
    }

    /// The keys of the result's front matter, its comparison aside.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|entry| entry.key.as_str())
    }

    /// A key of the result's front matter as text, with the items of a list apart. Empty if it has no value.
    pub fn field(&self, key: &str) -> Vec<String> {
        let Some(node) = self
            .entry(key)
            .map(|entry| &entry.value)
            .filter(|node| !node.is_null())
        else {
            return Vec::new();
        };

        let items = node.items().unwrap_or(std::slice::from_ref(node)).iter();
        items
            .map(|item| {
                item.text()
                    .map_or_else(|| item.to_json().to_string(), str::to_owned)
            })
            .collect()
    }

    /// A key of the result's front matter as JSON, with the type that a schema sees.
    pub fn field_as_json(&self, key: &str) -> Json {
        self.entry(key).map_or(Json::Null, document::value_of)
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.fields.iter().find(|entry| entry.key == key)
    }
}

/// What a result, or else its seal, says that its first source is.
fn first_identity(view: &View<'_>, run: &RunId, result: &DocumentHead) -> Option<Identity> {
    if let Ok(Some(sources)) = frozen_sources::read(result) {
        return Some(sources.first()?.identity.clone());
    }

    let manifest = Manifest::parse(&*view.read(&run.seal_manifest()).ok()??).ok()?;
    let boundary = result.value(keys::REVIEWED_BOUNDARY)?;
    let first = manifest
        .files
        .values()
        .find(|file| file.revision == boundary)?;
    Some(Identity::new(&first.identity))
}

/// The retained result, if it is the pinned one and agrees with the review. Each step rests on the
/// one before it, so one damaged file gives one finding.
fn pinned_result(view: &View<'_>, run: &RunId, review: &DocumentHead) -> Outcome<Rc<File>> {
    let path = run.retained();
    let whose = "its own run's retained result";
    if let Some(mismatch) = ties::key(review, keys::ANALYSIS_RESULT, &path, whose) {
        return Err(as_unmendable(mismatch.into()));
    }

    let pin = review.value(keys::RESULT_PIN);
    let help = || match pin.and_then(Digest::parse) {
        Some(digest) => intact::way_back(view, run, &path, digest),
        None => FROM_GIT.to_owned(),
    };

    view.refuse_symlinks(&path)?;
    let Some(file) = view.read(&path)? else {
        let message = format!(
            "the retained result {} is missing",
            quote_for_message(&path)
        );
        let missing = Finding::new(Code::DocumentMissing, message, help());
        return Err(review.at_key(keys::ANALYSIS_RESULT, missing).into());
    };

    if pin.and_then(Digest::parse) != Some(file.digest()) {
        if let Err(findings) = file.document()
            && findings.has(Code::MergeConflict)
        {
            return Err(findings);
        }
        let stale = ties::pin("the review", pin, &file, &help());
        return Err(stale
            .map(|stale| review.at_key(keys::RESULT_PIN, stale))
            .into());
    }

    let result = file.head().map_err(as_unmendable)?;
    as_unmendable(disagreements(run, review, &result)).finish_with(Some(file))
}

fn disagreements(run: &RunId, review: &DocumentHead, result: &DocumentHead) -> Findings {
    let revision = result.value(keys::REVIEWED_BOUNDARY).unwrap_or("nothing");
    let ties = [
        (
            review,
            keys::REVIEWED_REVISION,
            revision,
            "the result's `reviewed-boundary`",
        ),
        (result, keys::RUN_ID, run.as_str(), "its review's run"),
        (
            result,
            keys::RESULT_DISPOSITION,
            "complete",
            "the disposition of a reviewed result",
        ),
    ];

    let broken = ties.map(|(head, key, expected, whose)| ties::key(head, key, expected, whose));
    broken.into_iter().flatten().collect()
}

/// A file that the publication was loaded from, perhaps through another view.
fn read_again(view: &View<'_>, path: &BasePath, digest: Digest) -> Outcome<Rc<File>> {
    let Some(file) = view.read(path)?.filter(|file| file.digest() == digest) else {
        let message = "this file changed while it was being read";
        let finding = Finding::new(Code::FileChanged, message, "repeat the command");
        return Err(finding.at(path).into());
    };

    file.document().map_err(as_unmendable)?;
    Ok(file)
}

/// The text at `key`, unless it is blank.
fn text<'a>(head: &'a DocumentHead, key: &str) -> Option<&'a str> {
    head.value(key).filter(|value| !value.trim().is_empty())
}

/// The text at `key`. `form` names what it has to be.
fn required<'a>(
    review: &'a DocumentHead,
    key: &str,
    form: &str,
    is_valid: fn(&str) -> bool,
) -> Outcome<&'a str> {
    text(review, key)
        .filter(|value| is_valid(value))
        .ok_or_else(|| {
            let actual = review
                .value(key)
                .map_or("missing".to_owned(), quote_for_message);
            let message = format!("`{key}` is {actual}, not {form}");
            let finding = Finding::new(Code::IdentityMismatch, message, FROM_GIT);
            review.at_key(key, finding).into()
        })
}

fn not_generated(path: &ReviewPath) -> Findings {
    let message = "there is no generated review here";
    let finding = Finding::new(Code::NotFound, message, "name one that `aas publish` wrote");
    finding.at(path).into()
}

/// The usual help is to edit the file, which a published one does not allow.
fn as_unmendable(findings: Findings) -> Findings {
    findings.map(|mut finding| {
        if finding.code != Code::MergeConflict {
            finding.help = FROM_GIT.to_owned();
        }
        finding
    })
}
