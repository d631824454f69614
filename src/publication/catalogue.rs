//! The publications of a knowledge base: each generated review, with the result that it pins.

use std::collections::HashMap;
use std::rc::Rc;

use rayon::prelude::*;
use serde_json::Value as Json;

use super::review::{self, Review};
use crate::check::engine_keys::{REVISES, REVISION_NOTE};
use crate::check::ties::{self, RESULT_PIN_KEY, REVIEW_LABEL};
use crate::check::types::profile::{COMPARISON_KEY, MemoryProfile};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::{GENERATOR, ReviewPath};
use crate::model::run_id::RunId;
use crate::syntax::document;
use crate::syntax::yaml::{self, Node};

/// A generated review whose pin holds, as its front matter and its result's describe it.
#[derive(Clone, Debug)]
pub struct Publication {
    pub review: ReviewPath,
    /// The result is at `run.retained()`.
    pub run: RunId,
    pub system: String,
    /// The review's own description.
    pub description: String,
    pub source_identity: String,
    pub revision: String,
    /// Whether a seal lies beside the result. Only `verify` says whether it is sound.
    pub sealed: bool,
    /// The earlier run that this one was carried over from, if it is no fresh analysis.
    pub revises: Option<String>,
    /// What its author says the revision changed.
    pub revision_note: Option<String>,
    pub profile: MemoryProfile,
    /// The result's front matter, less its comparison.
    pub front_matter: Node,
}

/// The publications that can be read, in the order of their reviews' names.
#[derive(Default)]
pub struct Catalogue {
    pub publications: Vec<Publication>,
    /// Why any others were left out.
    pub findings: Findings,
}

impl Catalogue {
    /// Every publication in the working tree.
    pub fn of_base(base: &KnowledgeBase) -> Outcome<Self> {
        Ok(Self::of_reviews(base, &base.view().reviews()?))
    }

    /// The publications among `reviews`, in that order.
    pub fn of_reviews(base: &KnowledgeBase, reviews: &[ReviewPath]) -> Self {
        // A view keeps what it reads, so each review gets its own.
        let read: Vec<_> = reviews
            .par_iter()
            .map(|path| Publication::read(&base.view(), path))
            .collect();

        let mut catalogue = Self::default();
        for outcome in read {
            match outcome {
                Ok(publication) => catalogue.publications.extend(publication),
                Err(findings) => catalogue.findings.add(findings),
            }
        }

        catalogue.leave_out_copies(&base.view());
        catalogue
    }

    /// A copy of a review would count one analysis twice.
    fn leave_out_copies(&mut self, view: &View<'_>) {
        let mut originals: HashMap<RunId, ReviewPath> = HashMap::new();
        for Publication { run, review, .. } in &self.publications {
            if !originals.contains_key(run) || is_named_by_result(view, run, review) {
                originals.insert(run.clone(), review.clone());
            }
        }

        self.publications.retain(|Publication { run, review, .. }| {
            let original = &originals[run];
            if original != review {
                let original = quote_for_message(original.as_str());
                let finding = Finding::new(
                    Code::ReviewDuplicate,
                    format!("{original} is also a review of {run}"),
                    "a run has one review; move the copy out of this folder",
                );
                self.findings.push(finding.at(review));
            }
            original == review
        });
    }
}

fn is_named_by_result(view: &View<'_>, run: &RunId, review: &ReviewPath) -> bool {
    let Ok(Some(file)) = view.read(&run.retained()) else {
        return false;
    };
    file.document().is_ok_and(|result| {
        ties::line(&result, REVIEW_LABEL).is_ok_and(|line| line.value == review.as_str())
    })
}

impl Publication {
    /// The publication whose review is at `path`. A person's file, or a withdrawn review, is `None`.
    pub fn read(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Self>> {
        let publication = match Self::read_intact(view, path) {
            Some(publication) => Some(publication),
            None => Self::read_in_full(view, path)?,
        };
        Ok(publication.filter(|publication| !view.exists(&publication.run.withdrawal())))
    }

    /// The day of the analysis, as `YYYY-MM-DD`.
    pub fn date(&self) -> &str {
        text(&self.front_matter, "run-date").unwrap_or(self.run.date())
    }

    /// A key of the result's front matter as text, with the items of a list apart. Empty if it has no value.
    pub fn field(&self, key: &str) -> Vec<String> {
        let as_text = |node: &Node| match node.text() {
            Some(text) => text.to_owned(),
            None => node.to_json().to_string(),
        };

        match self.front_matter.get(key) {
            Some(node) if !node.is_null() => match node.items() {
                Some(items) => items.iter().map(as_text).collect(),
                None => vec![as_text(node)],
            },
            _ => Vec::new(),
        }
    }

    /// A key of the result's front matter as JSON, with the type that a schema sees.
    pub fn field_as_json(&self, key: &str) -> Json {
        match self.front_matter.entry(key) {
            Some(entry) => document::value_of(entry),
            None => Json::Null,
        }
    }

    /// The usual case, in which everything agrees to the letter. It parses no Markdown, which is most of the cost.
    fn read_intact(view: &View<'_>, path: &ReviewPath) -> Option<Self> {
        let (_, review) = front_matter(view, path.as_str())?;
        let run = RunId::parse(text(&review, "analysis-run")?)?;
        let retained = run.retained();
        let (result_file, result) = front_matter(view, &retained)?;

        let is_intact = text(&review, "generated-by")? == GENERATOR
            && text(&review, "analysis-result")? == retained
            && Digest::parse(text(&review, RESULT_PIN_KEY)?)? == result_file.digest()
            && text(&review, "reviewed-revision")? == text(&result, "reviewed-boundary")?
            && text(&review, "source-identity").is_some()
            && text(&result, "run-id")? == run.as_str()
            && text(&result, "result-disposition")? == "complete";
        is_intact.then(|| Self::new(view, path, run, &review, result))
    }

    /// Reads the pair as `verify` does, which says what is wrong if anything is.
    fn read_in_full(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Self>> {
        let Some(file) = review::generated(view, path)? else {
            return Ok(None);
        };
        view.refuse_symlinks(path.as_str())?;

        let review = Review::parse(&file)?;
        let result = review.result(view)?.document()?.front_matter.clone();
        let head = &review.document.front_matter;
        Ok(Some(Self::new(
            view,
            path,
            review.run.clone(),
            head,
            result,
        )))
    }

    fn new(
        view: &View<'_>,
        path: &ReviewPath,
        run: RunId,
        review: &Node,
        mut result: Node,
    ) -> Self {
        let of_review = |key: &str| text(review, key).map(str::to_owned);

        // The comparison is nearly all of the front matter, and thousands of these may be held.
        let profile = MemoryProfile::read(&result);
        result.remove(COMPARISON_KEY);

        Self {
            review: path.clone(),
            system: text(&result, "system").unwrap_or(path.stem()).to_owned(),
            description: of_review("description").unwrap_or_default(),
            source_identity: of_review("source-identity").unwrap_or_default(),
            revision: of_review("reviewed-revision").unwrap_or_default(),
            sealed: view.exists(&run.seal_manifest()),
            revises: of_review(REVISES),
            revision_note: of_review(REVISION_NOTE),
            profile,
            front_matter: result,
            run,
        }
    }
}

/// The file at `path` and its front matter, if nothing stands in the way.
fn front_matter(view: &View<'_>, path: &str) -> Option<(Rc<File>, Node)> {
    view.refuse_symlinks(path).ok()?;
    let file = view.read(path).ok()??;

    let text = file.text().ok()?;
    let (head, _) = document::split(&text).ok()?;
    let node = yaml::parse(&text, head, "the front matter").ok()?;
    Some((file, node))
}

/// The text at `key`, unless it is blank.
fn text<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    let text = node.get(key)?.text()?;
    (!text.trim().is_empty()).then_some(text)
}
