//! The page of a review.

use serde::Serialize;

use super::audit::PageAudit;
use super::changes::ChangesSection;
use super::counts::{CitationCounts, CountLine};
use super::memory::Memory;
use super::sources::{self, SourceLine};
use super::subject::{PageSubject, Revises};
use crate::check::passage::{BlockKind, Passage};
use crate::diagnostic::finding::Outcome;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::site::address::{TO_ROOT, from_document, result_page};
use crate::site::markdown::{Annotated, Rendered};
use crate::site::passages::PagePassage;
use crate::site::search::SearchedText;
use crate::syntax::revision::short_revision;

#[derive(Serialize)]
struct ReviewPage<'a> {
    root: &'static str,
    run: &'a RunId,
    system: &'a str,
    description: &'a str,
    lede: Option<&'a PagePassage>,
    audit: Option<PageAudit<'a>>,
    date: &'a str,
    revised_on: Option<&'a str>,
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
pub fn render(subject: &PageSubject<'_>, review: Annotated<'_>) -> Outcome<(String, SearchedText)> {
    let publication = subject.publication;
    let lineage = subject.site.lineage;
    let history = [publication].into_iter().chain(lineage.others(publication));

    // The axes are the result's, but stand on this page too.
    let is_here = |passage: &Passage| {
        passage.document == Some(DocumentKind::Review)
            || matches!(passage.block.kind, BlockKind::Scope | BlockKind::Axis)
    };
    let audit = subject.audit.as_ref();

    let page = ReviewPage {
        audit: audit.map(|it| PageAudit::of(it, subject.tree, is_here, &subject.result_url)),
        root: TO_ROOT,
        run: &publication.run,
        system: &publication.system,
        description: &publication.description,
        lede: PagePassage::of_kind(review.passages, BlockKind::Description),
        date: publication.date(),
        revised_on: publication.revised_on(),
        revises: subject.revises(),
        sources: sources::lines(subject.tree),
        counts: CitationCounts::of(review.evidence).lines(),
        result_counts: CitationCounts::of(subject.result().evidence).lines(),
        result_url: &subject.result_url,
        document: subject.render(review)?,
        memory: Memory::of(
            &publication.profile,
            Annotated {
                result_url: &subject.result_url,
                ..subject.result()
            },
        ),
        changes: ChangesSection::of(subject)?,
        history: history.map(AnalysisLink::of).collect(),
    };
    let html = subject.site.templates.render("review.html", &page)?;

    let mut sections = page.document.sections;
    sections.add(page.lede);
    if let Some(memory) = &page.memory {
        memory.add_to(&mut sections);
    }
    Ok((html, sections))
}

impl<'a> AnalysisLink<'a> {
    fn of(publication: &'a Publication) -> Self {
        Self {
            run: &publication.run,
            url: from_document(&result_page(&publication.run)),
            short_revision: short_revision(&publication.revision).to_owned(),
        }
    }
}
