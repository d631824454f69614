//! The page of a result.

use serde::Serialize;
use serde_json::Value as Json;

use super::changes::ChangesSection;
use super::files::CitedFiles;
use super::subject::{DocumentPage, PageSubject};
use crate::check::types::profile::COMPARISON_KEY;
use crate::diagnostic::finding::Outcome;
use crate::model::keys;
use crate::publication::Publication;
use crate::site::address::{from_document, review_page};
use crate::site::search::SearchedText;
use crate::syntax::document::Document;

#[derive(Serialize)]
struct ResultPage<'a> {
    #[serde(flatten)]
    common: DocumentPage<'a>,
    is_current: bool,
    review_url: Option<String>,
    /// Only that of a superseded revision, which has no review's page to show them.
    changes: Option<ChangesSection>,
    changes_url: Option<String>,
    files: CitedFiles,
    /// Each key of the front matter that has no other place on the page, with its value.
    fields: Vec<(String, String)>,
}

/// The page, and its text for the search. `publication` is the system's current one, if it has one.
pub fn render(
    subject: &PageSubject<'_>,
    publication: Option<&Publication>,
) -> Outcome<(String, SearchedText)> {
    let result = &subject.result;
    let own = subject.publication;
    let review_url = publication.map(|of| from_document(&review_page(&of.review)));

    let mut files = CitedFiles::default();
    files.add(subject.tree, result, None);
    if let Some(review) = &subject.review {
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

    let page = ResultPage {
        common: subject.page(result, review_url.as_deref().unwrap_or_default())?,
        is_current: own.is_current(),
        review_url,
        changes,
        changes_url,
        files,
        fields: fields(result.document),
    };
    let html = subject.site.templates.render("result.html", &page)?;

    let mut searched = page.common.document.sections;
    searched.add(page.common.lede);
    Ok((html, searched))
}

fn fields(result: &Document) -> Vec<(String, String)> {
    let Json::Object(mut values) = result.values() else {
        return Vec::new();
    };

    values.retain(|key, _| ![COMPARISON_KEY, keys::QUESTIONS, "description"].contains(&&**key));
    let entries = values.into_iter();
    entries.map(|(key, it)| (key, in_words(&it))).collect()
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
