//! The page of a review.

use serde::Serialize;

use super::changes::ChangesSection;
use super::counts::{CitationCounts, CountLine};
use super::memory::Memory;
use super::sources::{self, SourceLine};
use super::subject::{PageSubject, Revises};
use crate::diagnostic::finding::Outcome;
use crate::model::run_id::RunId;
use crate::publication::catalogue::Publication;
use crate::site::address::{TO_ROOT, from_document, result_page};
use crate::site::evidence::short_revision;
use crate::site::markdown::{Annotated, Rendered};
use crate::site::search::SearchedText;

#[derive(Serialize)]
struct ReviewPage<'a> {
    root: &'static str,
    system: &'a str,
    description: &'a str,
    date: &'a str,
    revises: Option<Revises<'a>>,
    sources: Vec<SourceLine<'a>>,
    counts: Vec<CountLine>,
    result_counts: Vec<CountLine>,
    result_url: &'a str,
    document: Rendered<'a>,
    memory: Option<Memory<'a>>,
    changes: Option<ChangesSection>,
    /// The current analysis, then the earlier ones.
    history: Vec<AnalysisLink<'a>>,
}

#[derive(Serialize)]
struct AnalysisLink<'a> {
    run: &'a RunId,
    url: String,
    short_revision: String,
}

/// The page, and its text for the search.
pub fn render(
    subject: &PageSubject<'_>,
    review: Annotated<'_>,
    publication: &Publication,
) -> Outcome<(String, SearchedText)> {
    let holdings = &subject.site.holdings;
    let changes = match holdings.predecessor(publication) {
        Some(last) => changes_since(&last.run, subject)?,
        None => None,
    };

    let mut history = vec![AnalysisLink::of(
        subject.run,
        short_revision(&publication.revision),
    )];
    for result in holdings.others(publication) {
        history.push(AnalysisLink::of(&result.run, result.short_revision.clone()));
    }

    let page = ReviewPage {
        root: TO_ROOT,
        system: &publication.system,
        description: &publication.description,
        date: publication.date(),
        revises: subject.revises(publication),
        sources: sources::lines(subject.tree),
        counts: CitationCounts::of(review.proofs).lines(),
        result_counts: CitationCounts::of(subject.result().proofs).lines(),
        result_url: &subject.result_url,
        document: subject.render(review)?,
        memory: Memory::of(&subject.profile, &subject.records, &subject.result_url),
        changes,
        history,
    };
    let html = subject.site.templates.render("review.html", &page)?;

    let mut sections = page.document.sections;
    sections.add("", "", &publication.description);
    if let Some(memory) = &page.memory {
        memory.add_to(&mut sections);
    }
    Ok((html, sections))
}

fn changes_since(run: &RunId, subject: &PageSubject<'_>) -> Outcome<Option<ChangesSection>> {
    let Some(file) = subject.site.view.read(&run.retained())? else {
        return Ok(None);
    };

    let old = file.document()?;
    let new = subject.result().document;
    Ok(Some(ChangesSection::between(
        run,
        &old,
        new,
        &subject.result_url,
    )))
}

impl<'a> AnalysisLink<'a> {
    fn of(run: &'a RunId, short_revision: String) -> Self {
        Self {
            run,
            url: from_document(&result_page(run)),
            short_revision,
        }
    }
}
