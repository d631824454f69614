//! One system on the memory axes, with the notes and records behind each.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::check::passage::BlockKind;
use crate::check::types::profile::{Assessment, AxisAnswer, MemoryProfile};
use crate::site::markdown::RecordLinks;
use crate::site::passages::PagePassage;
use crate::site::search::SearchedText;

/// The section "Memory, axis by axis".
#[derive(Serialize)]
pub struct Memory<'a> {
    scope: Option<&'a str>,
    scope_passage: Option<&'a PagePassage>,
    cells: Vec<ShownCell<'a>>,
}

/// One system on one axis.
#[derive(Serialize)]
pub struct ShownCell<'a> {
    axis: &'a str,
    title: String,
    assessment: Assessment,
    basis: Option<&'a str>,
    /// Those of all its values. `None` unless it was assessed.
    bases: Option<String>,
    values: Vec<&'a str>,
    passage: Option<&'a PagePassage>,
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
    /// `passages` are the result's. `None` for one without a comparison.
    pub fn of(
        profile: &'a MemoryProfile,
        passages: &'a [PagePassage],
        records: &RecordLinks,
    ) -> Option<Self> {
        let is_unstated = |cell: &AxisAnswer| cell.assessment == Assessment::Unstated;
        if profile.cells.iter().all(is_unstated) {
            return None;
        }

        let shown = |cell: &'a AxisAnswer| ShownCell {
            passage: PagePassage::of_axis(passages, &cell.axis),
            ..ShownCell::of(cell, |id| records.url(id))
        };
        Some(Self {
            scope_passage: PagePassage::of_kind(passages, BlockKind::Scope),
            scope: profile.scope.as_deref(),
            cells: profile.cells.iter().map(shown).collect(),
        })
    }

    /// Lets the search find the axes, their values and the notes.
    pub fn add_to(&self, sections: &mut SearchedText) {
        sections.add(self.scope_passage);
        for cell in &self.cells {
            let mut values = cell.values.join(", ");
            if values.is_empty() {
                values.push_str(cell.assessment.name());
            }

            let mut words = format!("{}: {values}.", cell.title);
            for note in &cell.notes {
                words.push(' ');
                words.push_str(&note.text);
            }

            match cell.passage {
                Some(shown) => sections.open(&shown.passage.id, &cell.title),
                None => sections.open(&format!("Axis-{}", cell.axis), &cell.title),
            }
            sections.push(None, &words);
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

        let own_bases = cell.evidence.iter().map(|evidence| &evidence.basis);
        let bases = own_bases.chain([&cell.basis]).flatten().map(String::as_str);
        let bases = Vec::from_iter(BTreeSet::from_iter(bases)).join(" ");

        Self {
            bases: cell.assessment.is_assessed().then_some(bases),
            passage: None,
            axis: &cell.axis,
            title: axis_title(&cell.axis),
            assessment: cell.assessment,
            basis: cell.basis.as_deref(),
            values: cell.sorted_values(),
            notes,
        }
    }
}
