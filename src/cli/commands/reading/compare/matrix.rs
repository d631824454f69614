//! Systems against axes, laid out so that two or fifty can be read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use crate::check::types::profile::{Assessment, AxisAnswer};
use crate::check::types::vocabulary::Axis;
use crate::cli::commands::reading::tables::revision_notice;
use crate::cli::render::grid;
use crate::cli::render::markdown_text;
use crate::cli::report::Answer;
use crate::compare::statistics::as_map;
use crate::publication::Publication;

/// With more columns than this beside the names, the longest values would be broken.
const MOST_COLUMNS: usize = 3;
/// Marks a system whose review is a revision.
const REVISION_MARK: &str = "†";

/// The chosen systems on the chosen fields and axes.
pub struct Matrix<'a> {
    pub publications: &'a [Publication],
    pub axes: &'a [&'a Axis],
    pub fields: &'a [String],
}

/// One field or axis, with what each system has there.
struct Aspect<'a> {
    name: &'a str,
    question: Option<&'a str>,
    entries: Vec<MatrixEntry>,
}

struct MatrixEntry {
    text: String,
    /// Whether it says something of the system, and not just that nothing is known.
    is_answer: bool,
}

impl Matrix<'_> {
    /// A page scrolls, so systems become rows as soon as there are more than a few.
    pub fn markdown(&self) -> String {
        let rows = if self.publications.len() <= MOST_COLUMNS {
            self.systems_as_columns()
        } else {
            self.systems_as_rows()
        };

        let mut text = markdown_text::table(&rows);
        for note in self.notes() {
            text += &format!("\n{}\n", markdown_text::escaped(&note));
        }
        text
    }

    /// A name for each system, which no other has, and which shows whether it is a revision.
    fn names(&self) -> Vec<String> {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for publication in self.publications {
            *uses.entry(&publication.system).or_default() += 1;
        }

        let name = |publication: &Publication| {
            let mut name = publication.system.clone();
            if uses[name.as_str()] > 1 {
                name += &format!(" ({})", publication.review.file_name());
            }
            if publication.revises.is_some() {
                name += REVISION_MARK;
            }
            name
        };
        self.publications.iter().map(name).collect()
    }

    fn cells<'a>(&'a self, axis: &'a Axis) -> impl Iterator<Item = &'a AxisAnswer> {
        let profiles = self.publications.iter().map(|each| &each.profile);
        profiles.filter_map(|profile| profile.cell(&axis.name))
    }

    /// A knowledge base whose own type has no comparison is compared on its fields alone.
    fn shown_axes(&self) -> &[&Axis] {
        let mut cells = self.axes.iter().flat_map(|axis| self.cells(axis));
        let is_unstated = cells.all(|cell| cell.assessment == Assessment::Unstated);
        if is_unstated && !self.fields.is_empty() {
            &[]
        } else {
            self.axes
        }
    }

    fn aspects(&self) -> Vec<Aspect<'_>> {
        let mut aspects = Vec::new();
        for key in self.fields {
            let publications = self.publications.iter();
            aspects.push(Aspect {
                name: key,
                question: None,
                entries: publications
                    .map(|each| MatrixEntry::of_field(each, key))
                    .collect(),
            });
        }
        for axis in self.shown_axes() {
            aspects.push(Aspect {
                name: &axis.name,
                question: Some(&axis.question),
                entries: self.cells(axis).map(MatrixEntry::of_cell).collect(),
            });
        }
        aspects
    }

    fn systems_as_columns(&self) -> Vec<Vec<String>> {
        let mut rows = vec![[vec![String::new()], self.names()].concat()];
        for aspect in self.aspects() {
            let mut row = vec![aspect.name.to_owned()];
            row.extend(aspect.entries.into_iter().map(|entry| entry.text));
            rows.push(row);
        }
        rows
    }

    fn systems_as_rows(&self) -> Vec<Vec<String>> {
        let columns = self.systems_as_columns();
        let row = |index: usize| columns.iter().map(|column| column[index].clone()).collect();
        (0..=self.publications.len()).map(row).collect()
    }

    /// Too many systems and axes for a table: under each axis, the systems that share an answer.
    fn grouped_by_answer(&self) -> String {
        let names = self.names();
        let mut sections = Vec::new();
        for aspect in self.aspects() {
            let heading = match aspect.question {
                Some(question) => format!("{}: {question}", aspect.name),
                None => aspect.name.to_owned(),
            };
            sections.push((heading, aspect.groups(&names)));
        }
        grid::sections(&sections)
    }

    /// What a reader needs so as not to misread the table.
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.shown_axes().is_empty() {
            notes
                .push("In brackets: the basis, which is how well the values are supported.".into());
        }

        let mut explained = vec![Assessment::Known];
        for cell in self.shown_axes().iter().flat_map(|axis| self.cells(axis)) {
            let assessment = cell.assessment;
            if !explained.contains(&assessment) {
                explained.push(assessment);
                notes.push(format!("{}: {}", assessment.name(), assessment.meaning()));
            }
        }

        for (name, publication) in self.names().iter().zip(self.publications) {
            if let Some(notice) = revision_notice(publication) {
                notes.push(format!("{name}: {notice}"));
            }
        }
        notes
    }
}

impl Aspect<'_> {
    /// A row for each answer with the systems that give it, the commonest first.
    fn groups(&self, names: &[String]) -> Vec<Vec<String>> {
        let mut groups: BTreeMap<(bool, &str), Vec<&str>> = BTreeMap::new();
        for (entry, name) in self.entries.iter().zip(names) {
            let key = (entry.is_answer, entry.text.as_str());
            groups.entry(key).or_default().push(name);
        }

        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|((is_answer, _), systems)| Reverse((*is_answer, systems.len())));
        let row = |((_, text), systems): ((bool, &str), Vec<&str>)| {
            vec![text.to_owned(), systems.join(", ")]
        };
        groups.into_iter().map(row).collect()
    }
}

impl MatrixEntry {
    fn of_cell(cell: &AxisAnswer) -> Self {
        Self {
            text: cell.summary_with_basis(),
            is_answer: cell.assessment.is_assessed(),
        }
    }

    fn of_field(publication: &Publication, key: &str) -> Self {
        let values = publication.field(key);
        let is_answer = !values.is_empty();
        let text = if is_answer {
            values.join(", ")
        } else {
            Assessment::Unstated.name().to_owned()
        };
        Self { text, is_answer }
    }
}

impl Answer for Matrix<'_> {
    fn text(&self) -> String {
        let aspect_count = self.fields.len() + self.shown_axes().len();
        let mut text = if self.publications.len() <= MOST_COLUMNS {
            grid::with_headings(0, &self.systems_as_columns())
        } else if aspect_count <= MOST_COLUMNS {
            grid::with_headings(0, &self.systems_as_rows())
        } else {
            self.grouped_by_answer()
        };

        let notes = self.notes();
        if !notes.is_empty() {
            text.push('\n');
        }
        for note in notes {
            text += &grid::paragraph("", &note);
        }
        text
    }
}

impl Serialize for Matrix<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let publications = self.publications.iter();
        let systems: Vec<_> = publications.map(|each| MatrixRow::of(each, self)).collect();

        let mut object = serializer.serialize_struct("Matrix", 1)?;
        object.serialize_field("systems", &systems)?;
        object.end()
    }
}

/// One system in JSON.
#[derive(Serialize)]
struct MatrixRow<'a> {
    review: &'a str,
    system: &'a str,
    run_id: &'a str,
    revises: Option<&'a str>,
    revision_note: Option<&'a str>,
    scope: Option<&'a str>,
    #[serde(serialize_with = "as_map")]
    fields: Vec<(&'a str, Json)>,
    #[serde(serialize_with = "as_map")]
    axes: Vec<(&'a str, Option<&'a AxisAnswer>)>,
}

impl<'a> MatrixRow<'a> {
    fn of(publication: &'a Publication, matrix: &Matrix<'a>) -> Self {
        let profile = &publication.profile;
        let field = |key: &'a String| (key.as_str(), publication.field_as_json(key));
        let cell = |axis: &&'a Axis| (axis.name.as_str(), profile.cell(&axis.name));

        Self {
            review: publication.review.as_str(),
            system: &publication.system,
            run_id: publication.run.as_str(),
            revises: publication.revises.as_deref(),
            revision_note: publication.revision_note.as_deref(),
            scope: profile.scope.as_deref(),
            fields: matrix.fields.iter().map(field).collect(),
            axes: matrix.axes.iter().map(cell).collect(),
        }
    }
}
