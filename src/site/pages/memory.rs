//! One system on the memory axes, with the notes and records behind each.

use serde::Serialize;

use crate::check::types::profile::{Assessment, AxisAnswer, MemoryProfile};
use crate::site::markdown::RecordLinks;
use crate::site::search::SearchedText;

/// The section "Memory, axis by axis".
#[derive(Serialize)]
pub struct Memory<'a> {
    scope: Option<&'a str>,
    cells: Vec<ShownCell<'a>>,
}

/// One system on one axis.
#[derive(Serialize)]
pub struct ShownCell<'a> {
    axis: &'a str,
    title: String,
    assessment: Assessment,
    basis: Option<&'a str>,
    values: Vec<&'a str>,
    notes: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Note<'a> {
    text: String,
    records: Vec<RecordLink<'a>>,
}

/// A record's ID, with the way to its declaration if it has one.
#[derive(Serialize)]
struct RecordLink<'a> {
    id: &'a str,
    url: Option<String>,
}

/// An axis's name as a heading: `Storage substrate`.
pub fn axis_title(axis: &str) -> String {
    let mut title = axis.replace("read_back", "read-back").replace('_', " ");
    if let Some(initial) = title.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    title
}

impl<'a> Memory<'a> {
    /// `None` for a result without a comparison. `result_url` is empty on the result's own page.
    pub fn of(profile: &'a MemoryProfile, records: &RecordLinks, result_url: &str) -> Option<Self> {
        let is_unstated = |cell: &AxisAnswer| cell.assessment == Assessment::Unstated;
        if profile.cells.iter().all(is_unstated) {
            return None;
        }

        let url_of = |id: &str| records.url(result_url, id);
        let cells = profile.cells.iter();
        Some(Self {
            scope: profile.scope.as_deref(),
            cells: cells.map(|cell| ShownCell::of(cell, url_of)).collect(),
        })
    }

    /// Lets the search find the values and the notes.
    pub fn add_to(&self, sections: &mut SearchedText) {
        for cell in &self.cells {
            let mut words = cell.values.join(", ");
            if words.is_empty() {
                words.push_str(cell.assessment.name());
            }
            words.push('.');

            for note in &cell.notes {
                words.push(' ');
                words.push_str(&note.text);
            }
            sections.add(&format!("Axis-{}", cell.axis), &cell.title, &words);
        }
    }
}

impl<'a> ShownCell<'a> {
    /// `url_of` gives the way to a record.
    pub fn of(cell: &'a AxisAnswer, url_of: impl Fn(&str) -> Option<String>) -> Self {
        let note = |text: String, records: &'a [String]| {
            let link = |id: &'a String| RecordLink {
                id,
                url: url_of(id),
            };
            let records = records.iter().map(link).collect();
            Note { text, records }
        };

        let mut notes = vec![note(cell.note.clone(), &cell.records)];
        for evidence in &cell.evidence {
            let text = match &evidence.basis {
                Some(basis) => format!("{} ({basis}): {}", evidence.value, evidence.note),
                None => format!("{}: {}", evidence.value, evidence.note),
            };
            notes.push(note(text, &evidence.records));
        }

        Self {
            axis: &cell.axis,
            title: axis_title(&cell.axis),
            assessment: cell.assessment,
            basis: cell.basis.as_deref(),
            values: cell.sorted_values(),
            notes,
        }
    }
}
