//! The list of systems.

use serde::Serialize;

use super::counts::{CitationCounts, CountLine};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::model::run_id::RunId;
use crate::publication::{Lineage, Publication};
use crate::site::address::{from_root, result_page, review_page, search_script};
use crate::site::templates::Templates;
use crate::syntax::revision::short_revision;

#[derive(Serialize)]
struct IndexPage<'a> {
    count: String,
    systems: Vec<IndexRow<'a>>,
    unreviewed: Vec<Unreviewed<'a>>,
}

#[derive(Serialize)]
struct IndexRow<'a> {
    name: &'a str,
    url: String,
    search_url: String,
    description: &'a str,
    date: &'a str,
    revision: &'a str,
    short_revision: String,
    is_revision: bool,
    counts: Vec<CountLine>,
}

/// A superseded result that no review's page leads to.
#[derive(Serialize)]
struct Unreviewed<'a> {
    system: &'a str,
    run: &'a RunId,
    url: String,
}

/// `counts` are those of each publication, in order.
pub fn render(
    lineage: &Lineage,
    counts: &[CitationCounts],
    templates: &Templates,
) -> Outcome<String> {
    let publications = lineage.current.iter().zip(counts);
    let mut systems: Vec<IndexRow<'_>> = publications.map(IndexRow::of).collect();
    systems.sort_by_cached_key(|system| system.name.to_lowercase());

    let mut unreviewed = Vec::new();
    for result in &lineage.superseded {
        if lineage.successor(result).is_none() {
            unreviewed.push(Unreviewed {
                system: &result.system,
                run: &result.run,
                url: from_root(&result_page(&result.run)),
            });
        }
    }

    let page = IndexPage {
        count: counted(systems.len(), "system"),
        systems,
        unreviewed,
    };
    templates.render("index.html", &page)
}

impl<'a> IndexRow<'a> {
    fn of((publication, counts): (&'a Publication, &CitationCounts)) -> Self {
        Self {
            name: &publication.system,
            url: from_root(&review_page(&publication.review)),
            search_url: from_root(&search_script(&publication.run)),
            description: &publication.description,
            date: publication.date(),
            revision: &publication.revision,
            short_revision: short_revision(&publication.revision).to_owned(),
            is_revision: publication.revises.is_some(),
            counts: counts.lines(),
        }
    }
}
