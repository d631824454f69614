//! The page of a review.

use serde::Serialize;

use super::changes::ChangesSection;
use super::counts::{CitationCounts, CountLine};
use super::subject::{DocumentPage, PageSubject};
use crate::diagnostic::finding::Outcome;
use crate::site::address::AnalysisLink;
use crate::site::markdown::Annotated;
use crate::site::search::SearchedText;

#[derive(Serialize)]
struct ReviewPage<'a> {
    #[serde(flatten)]
    common: DocumentPage<'a>,
    date: &'a str,
    revised_on: Option<&'a str>,
    result_counts: Vec<CountLine>,
    result_url: &'a str,
    changes: Option<ChangesSection>,
    /// The current analysis, then the earlier ones.
    history: Vec<AnalysisLink<'a>>,
}

/// The page, and its text for the search.
pub fn render(
    subject: &PageSubject<'_>,
    review: &Annotated<'_>,
) -> Outcome<(String, SearchedText)> {
    let publication = subject.publication;
    let lineage = &subject.site.lineage;
    let history = [publication].into_iter().chain(lineage.others(publication));

    let page = ReviewPage {
        common: subject.page(review, &subject.result_url)?,
        date: publication.date(),
        revised_on: publication.revised_on(),
        result_counts: CitationCounts::of(&subject.result.evidence).lines(),
        result_url: &subject.result_url,
        changes: ChangesSection::of(subject)?,
        history: history.map(AnalysisLink::of).collect(),
    };
    let html = subject.site.templates.render("review.html", &page)?;

    let mut sections = page.common.document.sections;
    sections.add(page.common.lede);
    if let Some(memory) = &page.common.memory {
        memory.add_to(&mut sections);
    }
    Ok((html, sections))
}
