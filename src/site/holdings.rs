//! What a site is made of: the publications, and the results that are kept for the record.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use super::address::SiteMap;
use super::evidence::short_revision;
use crate::check::ties::{self, REVIEW_LABEL};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::RETAINED;
use crate::model::run_id::RunId;
use crate::publication::catalogue::{Catalogue, Publication};

/// A retained result that no review pins.
#[derive(Serialize)]
pub struct Superseded {
    pub run: RunId,
    pub system: String,
    pub short_revision: String,
    /// The path of the review that it was written for.
    pub review: Option<String>,
}

/// Everything that gets a page. It holds no document's body, so it stays small.
pub struct Holdings {
    /// In the order of their reviews' names.
    pub publications: Vec<Publication>,
    /// The newest first.
    pub superseded: Vec<Superseded>,
    pub map: SiteMap,
    /// Errors for reviews that cannot be read, and warnings for superseded results.
    pub findings: Findings,
}

impl Holdings {
    pub fn of_base(base: &KnowledgeBase) -> Outcome<Self> {
        let Catalogue {
            publications,
            mut findings,
        } = Catalogue::of_base(base)?;

        let read: Vec<Outcome<Option<Superseded>>> = unpinned_runs(&base.view(), &publications)?
            .into_par_iter()
            .map(|run| Superseded::read(&base.view(), run))
            .collect();

        let mut superseded = Vec::new();
        for outcome in read {
            match outcome {
                Ok(result) => superseded.extend(result),
                // `verify` passes a base with such a file, so it only loses its page.
                Err(unreadable) => findings.add(unreadable.at_most(Severity::Warning)),
            }
        }
        superseded.sort_by(|a, b| age(&b.run).cmp(&age(&a.run)));

        let mut map = SiteMap::default();
        for publication in &publications {
            map.add_review(&publication.review);
            map.add_result(&publication.run);
        }
        for result in &superseded {
            map.add_result(&result.run);
        }

        Ok(Self {
            publications,
            superseded,
            map,
            findings,
        })
    }

    /// The other analyses of a publication's system: the one that it revises, then the newest.
    pub fn others(&self, publication: &Publication) -> Vec<&Superseded> {
        let all = self.superseded.iter();
        let mut others: Vec<&Superseded> = all.filter(|old| old.led_to(publication)).collect();
        others.sort_by_key(|old| !old.is_revised_by(publication));
        others
    }

    /// The analysis that a publication replaced. A later one, which was undone, is not that.
    pub fn predecessor(&self, publication: &Publication) -> Option<&Superseded> {
        let mut others = self.others(publication).into_iter();
        others.find(|old| old.is_revised_by(publication) || age(&old.run) < age(&publication.run))
    }

    /// The publication that took a result's place, if there is one.
    pub fn successor(&self, result: &Superseded) -> Option<&Publication> {
        let mut all = self.publications.iter();
        all.find(|publication| result.led_to(publication))
    }
}

impl Superseded {
    /// `None` if the run's folder holds no result.
    fn read(view: &View<'_>, run: RunId) -> Outcome<Option<Self>> {
        view.refuse_symlinks(&run.retained())?;
        let Some(file) = view.read(&run.retained())? else {
            return Ok(None);
        };

        let result = file.document()?;
        let review = ties::line(&result, REVIEW_LABEL).ok();
        Ok(Some(Self {
            system: result.value("system").unwrap_or(run.slug()).to_owned(),
            short_revision: short_revision(result.value("reviewed-boundary").unwrap_or_default()),
            review: review.map(|line| line.value.to_owned()),
            run,
        }))
    }

    fn led_to(&self, publication: &Publication) -> bool {
        self.review.as_deref() == Some(publication.review.as_str())
            || self.is_revised_by(publication)
    }

    fn is_revised_by(&self, publication: &Publication) -> bool {
        publication.revises.as_deref() == Some(self.run.as_str())
    }
}

/// The runs with a retained folder that neither stand behind a review nor were withdrawn.
fn unpinned_runs(view: &View<'_>, publications: &[Publication]) -> Outcome<Vec<RunId>> {
    let pinned: HashSet<&RunId> = publications.iter().map(|of| &of.run).collect();
    let names = view.list(RETAINED)?;

    let runs = names.iter().filter_map(|name| RunId::parse(name));
    let unpinned = runs.filter(|run| !pinned.contains(run) && !view.exists(&run.withdrawal()));
    Ok(unpinned.collect())
}

/// Orders runs from the oldest, even where their slugs differ.
fn age(run: &RunId) -> (&str, u8, &str) {
    (run.date(), run.number(), run.slug())
}
