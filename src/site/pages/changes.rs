//! What changed between a system's last two analyses.

use serde::Serialize;

use super::memory::axis_title;
use super::subject::PageSubject;
use crate::compare::difference::{AxisChange, ChangedPart, Difference, Edition, RecordChange};
use crate::compare::prose::Rewording;
use crate::compare::sources::SourceChange;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::site::address::{from_document, result_page};

/// The section "What changed".
#[derive(Serialize)]
pub struct ChangesSection {
    since: RunId,
    since_url: String,
    remark: Option<&'static str>,
    sources: Vec<String>,
    axes: Vec<ChangedAxis>,
    groups: Vec<ChangeGroup>,
}

#[derive(Serialize)]
struct ChangedAxis {
    title: String,
    old: String,
    new: String,
}

/// The changes in one part of the documents, or the records that changed in one way.
#[derive(Serialize)]
struct ChangeGroup {
    title: String,
    /// For records, the page that declares them.
    url: Option<String>,
    changes: Vec<Rewording>,
}

impl ChangesSection {
    /// What changed from the analysis that this one replaced, if it replaced any.
    pub fn of(subject: &PageSubject<'_>) -> Outcome<Option<Self>> {
        let site = subject.site;
        let Some(last) = site.lineage.predecessor(subject.publication) else {
            return Ok(None);
        };

        let edition = |publication: &Publication| -> Outcome<Edition> {
            let mut edition = Edition::of(subject.view, publication)?;
            if !publication.is_current() {
                edition.review = site.earlier_reviews.of(publication);
            }
            Ok(edition)
        };
        let difference = Difference::between(&edition(last)?, &edition(subject.publication)?);

        let since_url = from_document(&result_page(&last.run));
        let new_url = &subject.result_url;
        let records = &difference.records;

        let mut groups: Vec<ChangeGroup> = difference.rewordings().map(ChangeGroup::of).collect();
        groups.extend([
            ChangeGroup::of_records("added", new_url, &records.added),
            ChangeGroup::of_records("removed", &since_url, &records.removed),
            ChangeGroup::of_records("reworded", new_url, &records.reworded),
        ]);
        groups.retain(|group| !group.changes.is_empty());

        let sources = difference.sources.iter();
        Ok(Some(Self {
            since: last.run.clone(),
            since_url,
            remark: difference.remark(),
            sources: sources.map(SourceChange::account).collect(),
            axes: difference.axes.iter().map(ChangedAxis::of).collect(),
            groups,
        }))
    }
}

impl ChangedAxis {
    fn of(change: &AxisChange) -> Self {
        Self {
            title: axis_title(&change.new.axis),
            old: change.old.summary_with_basis(),
            new: change.new.summary_with_basis(),
        }
    }
}

impl ChangeGroup {
    fn of((part, changes): (ChangedPart, &[Rewording])) -> Self {
        Self {
            title: format!("{} in the {part}", counted(changes.len(), "change")),
            url: None,
            changes: changes.to_vec(),
        }
    }

    fn of_records(verb: &str, url: &str, records: &[RecordChange]) -> Self {
        let records = records.iter().cloned();
        Self {
            title: format!("{} {verb}", counted(records.len(), "record")),
            url: Some(url.to_owned()),
            changes: records
                .map(|RecordChange { id, words }| Rewording { place: id, words })
                .collect(),
        }
    }
}
