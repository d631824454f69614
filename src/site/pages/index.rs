//! The front page: what the collection is, and its systems with the latest first.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::counts::{CitationCounts, CountLine};
use super::subject::PageSubject;
use crate::audit::standing::{JudgedPassage, PassageState, Standing};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::model::run_id::RunId;
use crate::publication::{Lineage, Publication};
use crate::site::address::{AnalysisLink, from_root, review_page, search_script};
use crate::site::evidence::is_capture;
use crate::site::templates::Templates;

// The values to filter by, each list from the best supported to the least.
const TIERS: [&str; 3] = ["code-grounded", "doc-grounded", "no tier stated"];
const REACHES: [&str; 3] = ["at hand", "partly at hand", "not at hand"];
const AUDITS: [&str; 5] = [
    "all supported",
    "partly supported",
    "none supported",
    "not audited",
    "contested",
];

#[derive(Serialize)]
struct IndexPage<'a> {
    introduction: Vec<&'a str>,
    count: String,
    audited: usize,
    tiers: [&'static str; 3],
    audits: [&'static str; 5],
    reaches: [&'static str; 3],
    systems: Vec<IndexRow<'a>>,
    /// The superseded results that no review's page leads to.
    unreviewed: Vec<AnalysisLink<'a>>,
}

/// What was checked of one publication. It is all that is kept once its pages are written.
#[derive(Serialize)]
pub struct Checks {
    #[serde(skip)]
    pub citations: CitationCounts,
    /// The ID of each axis's passage that was judged wrong, by the axis's name.
    contested_axes: HashMap<String, String>,
    is_audited: bool,
    audit: &'static str,
    reach: &'static str,
    has_capture: bool,
}

#[derive(Serialize)]
struct IndexRow<'a> {
    name: &'a str,
    run: &'a RunId,
    url: String,
    search_url: String,
    description: &'a str,
    date: &'a str,
    revised_on: Option<&'a str>,
    revision: &'a str,
    tier: &'static str,
    counts: Vec<CountLine>,
    #[serde(flatten)]
    checks: &'a Checks,
}

/// `checks` are those of each publication, in order.
pub fn render(
    lineage: &Lineage,
    checks: &[Checks],
    introduction: &str,
    templates: &Templates,
) -> Outcome<String> {
    let publications = lineage.current.iter().zip(checks);
    let mut systems: Vec<IndexRow<'_>> = publications.map(IndexRow::of).collect();
    systems.sort_by_cached_key(|row| {
        let latest = row.revised_on.unwrap_or(row.date);
        (Reverse(latest), row.name.to_lowercase())
    });

    let superseded = lineage.superseded.iter();
    let unreviewed = superseded.filter(|it| lineage.successor(it).is_none());

    let paragraphs = introduction.split("\n\n").map(str::trim);
    let page = IndexPage {
        introduction: paragraphs.filter(|text| !text.is_empty()).collect(),
        count: counted(systems.len(), "system"),
        audited: checks.iter().filter(|it| it.is_audited).count(),
        tiers: TIERS,
        audits: AUDITS,
        reaches: REACHES,
        systems,
        unreviewed: unreviewed.map(AnalysisLink::of).collect(),
    };
    templates.render("index.html", &page)
}

impl Checks {
    pub fn of(subject: &PageSubject<'_>) -> Self {
        let sources = subject.tree.sources();
        let [whole, partly, none] = REACHES;
        let reach = match sources.iter().filter(|it| it.is_at_hand()).count() {
            0 => none,
            count if count < sources.len() => partly,
            _ => whole,
        };

        let [all, some, none, unaudited, contested] = AUDITS;
        let audit = match subject.audit.as_ref().map(Standing::summary) {
            None => unaudited,
            Some(summary) if summary.wrong + summary.disputed > 0 => contested,
            Some(summary) if summary.supported == 0 => none,
            Some(summary) if summary.unshown + summary.unjudged > 0 => some,
            Some(_) => all,
        };

        let judged = subject.audit.iter().flat_map(|it| &it.passages);
        let contested = judged.filter(|it| it.state() <= PassageState::Disputed);
        let of_axis = |it: &JudgedPassage| {
            let axis = it.passage.block.axis()?;
            Some((axis.to_owned(), it.passage.id.clone()))
        };

        Self {
            contested_axes: contested.filter_map(of_axis).collect(),
            citations: subject.counts(),
            is_audited: subject.audit.is_some(),
            audit,
            reach,
            has_capture: sources.iter().any(is_capture),
        }
    }
}

impl<'a> IndexRow<'a> {
    fn of((publication, checks): (&'a Publication, &'a Checks)) -> Self {
        let stated = publication.field("evidence-tier");
        let [.., unstated] = TIERS;
        let tier = TIERS.into_iter().find(|tier| stated == [*tier]);

        Self {
            name: &publication.system,
            run: &publication.run,
            url: from_root(&review_page(&publication.review)),
            search_url: from_root(&search_script(&publication.run)),
            description: &publication.description,
            date: publication.date(),
            revised_on: publication.revised_on(),
            revision: &publication.revision,
            tier: tier.unwrap_or(unstated),
            counts: checks.citations.lines(),
            checks,
        }
    }
}
