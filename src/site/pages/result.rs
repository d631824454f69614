//! The page of a result.

use serde::Serialize;
use serde_json::Value as Json;

use super::audit::PageAudit;
use super::changes::ChangesSection;
use super::counts::{CitationCounts, CountLine};
use super::files::CitedFiles;
use super::memory::Memory;
use super::sources::{self, SourceLine};
use super::subject::{PageSubject, Revises};
use crate::check::passage::{BlockKind, Passage};
use crate::check::types::profile::COMPARISON_KEY;
use crate::diagnostic::finding::Outcome;
use crate::model::keys;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::site::address::{TO_ROOT, from_document, review_page};
use crate::site::markdown::Rendered;
use crate::site::passages::PagePassage;
use crate::site::search::SearchedText;
use crate::syntax::document::Document;

#[derive(Serialize)]
struct ResultPage<'a> {
    root: &'static str,
    run: &'a RunId,
    system: &'a str,
    description: Option<&'a str>,
    lede: Option<&'a PagePassage>,
    audit: Option<PageAudit<'a>>,
    is_current: bool,
    review_url: Option<String>,
    revises: Option<Revises<'a>>,
    /// Only that of a superseded revision, which has no review's page to show them.
    changes: Option<ChangesSection>,
    changes_url: Option<String>,
    sources: Vec<SourceLine<'a>>,
    counts: Vec<CountLine>,
    document: Rendered<'a>,
    memory: Option<Memory<'a>>,
    files: CitedFiles,
    fields: Vec<Field>,
}

/// A key of the front matter that has no other place on the page.
#[derive(Serialize)]
struct Field {
    key: String,
    value: String,
}

/// The page, and its text for the search. `publication` is the system's current one, if it has one.
pub fn render(
    subject: &PageSubject<'_>,
    publication: Option<&Publication>,
) -> Outcome<(String, SearchedText)> {
    let result = subject.result();
    let own = subject.publication;
    let review_url = publication.map(|of| from_document(&review_page(&of.review)));

    let mut files = CitedFiles::default();
    files.add(subject.tree, result, None);
    if let Some(review) = subject.review() {
        files.add(subject.tree, review, review_url.as_deref());
    }

    let mut changes = None;
    let mut changes_url = None;
    if own.revises.is_some() && subject.site.lineage.predecessor(own).is_some() {
        if own.is_current() {
            changes_url = review_url.as_ref().map(|url| format!("{url}#Changes"));
        } else {
            changes = ChangesSection::of(subject)?;
            changes_url = Some("#Changes".to_owned());
        }
    }

    let is_here = |passage: &Passage| passage.document == Some(DocumentKind::Result);
    let other_url = review_url.as_deref().unwrap_or_default();
    let audit = subject.audit.as_ref();

    let page = ResultPage {
        audit: audit.map(|it| PageAudit::of(it, subject.tree, is_here, other_url)),
        root: TO_ROOT,
        run: &own.run,
        system: &own.system,
        description: result.document.value("description"),
        lede: PagePassage::of_kind(result.passages, BlockKind::Description),
        is_current: own.is_current(),
        review_url,
        revises: subject.revises(),
        changes,
        changes_url,
        sources: sources::lines(subject.tree),
        counts: CitationCounts::of(result.evidence).lines(),
        document: subject.render(result)?,
        memory: Memory::of(&own.profile, result),
        files,
        fields: fields(result.document),
    };
    let html = subject.site.templates.render("result.html", &page)?;

    let mut searched = page.document.sections;
    searched.add(page.lede);
    Ok((html, searched))
}

fn fields(result: &Document) -> Vec<Field> {
    let Json::Object(values) = result.values() else {
        return Vec::new();
    };

    let mut fields = Vec::new();
    for (key, value) in values {
        let has_own_place =
            [COMPARISON_KEY, keys::QUESTIONS, "description"].contains(&key.as_str());
        if !has_own_place {
            let value = in_words(&value);
            fields.push(Field { key, value });
        }
    }
    fields
}

fn in_words(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Null => "none".to_owned(),
        Json::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join("; "),
        Json::Object(entries) => {
            let entry = |(key, value): (&String, &Json)| format!("{key}: {}", in_words(value));
            entries.iter().map(entry).collect::<Vec<_>>().join(", ")
        }
        Json::Bool(_) | Json::Number(_) => value.to_string(),
    }
}
