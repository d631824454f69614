//! What changed between a system's last two analyses.

use serde::Serialize;

use super::memory::axis_title;
use crate::compare::difference::{AxisChange, Difference, RecordChange, RecordChanges};
use crate::diagnostic::wording::counted;
use crate::model::keys;
use crate::model::run_id::RunId;
use crate::site::address::{from_document, result_page};
use crate::syntax::document::Document;
use crate::syntax::revision::short_revision;

/// The section "What changed".
#[derive(Serialize)]
pub struct ChangesSection {
    since: RunId,
    since_url: String,
    old_revision: String,
    new_revision: String,
    axes: Vec<ChangedAxis>,
    records: Vec<ChangedRecords>,
}

#[derive(Serialize)]
struct ChangedAxis {
    title: String,
    old: String,
    new: String,
}

/// The records that were added, or those removed, or those reworded.
#[derive(Serialize)]
struct ChangedRecords {
    title: String,
    /// The page that declares them.
    url: String,
    records: Vec<RecordChange>,
}

impl ChangesSection {
    /// Compares the result `old` of the run `since` with `new`, whose page is at `new_url`.
    pub fn between(since: &RunId, old: &Document, new: &Document, new_url: &str) -> Self {
        let Difference { axes, records, .. } = Difference::of_results(old, new);
        let RecordChanges {
            added,
            removed,
            reworded,
        } = records;

        let since_url = from_document(&result_page(since));
        let groups = [
            ChangedRecords::of("added", new_url, added),
            ChangedRecords::of("removed", &since_url, removed),
            ChangedRecords::of("reworded", new_url, reworded),
        ];
        let revision = |result: &Document| {
            short_revision(result.value(keys::REVIEWED_BOUNDARY).unwrap_or_default()).to_owned()
        };

        Self {
            since: since.clone(),
            since_url,
            old_revision: revision(old),
            new_revision: revision(new),
            axes: axes.iter().map(ChangedAxis::of).collect(),
            records: groups.into_iter().flatten().collect(),
        }
    }
}

impl ChangedAxis {
    fn of(change: &AxisChange) -> Self {
        Self {
            title: axis_title(change.new.axis),
            old: change.old.summary_with_basis(),
            new: change.new.summary_with_basis(),
        }
    }
}

impl ChangedRecords {
    fn of(verb: &str, url: &str, records: Vec<RecordChange>) -> Option<Self> {
        if records.is_empty() {
            return None;
        }
        Some(Self {
            title: format!("{} {verb}", counted(records.len(), "record")),
            url: url.to_owned(),
            records,
        })
    }
}
