//! What a document's `memory-comparison` says, as values.
//!
//! Reading is lenient, because a published flaw of form cannot be mended. `comparison` is the check.

use serde::{Serialize, Serializer};

use super::questions;
use super::vocabulary::{Axis, VOCABULARY};
use crate::model::keys;
use crate::syntax::yaml::{Entry, Node};

/// The key of the front matter that holds the comparison.
pub const COMPARISON_KEY: &str = "memory-comparison";

/// One system on all the axes.
#[derive(Clone, Default, Debug)]
pub struct MemoryProfile {
    /// What was counted as memory. `None` if the document has no comparison.
    pub scope: Option<String>,
    /// One for each built-in axis, in order, and then the answers to a knowledge base's own questions.
    pub cells: Vec<AxisAnswer>,
}

/// One system on one axis.
#[derive(Clone, Debug, Serialize)]
pub struct AxisAnswer {
    #[serde(skip)]
    pub axis: String,
    pub assessment: Assessment,
    /// In the later shape, the weakest basis among the values.
    pub basis: Option<String>,
    /// As written. Only a `known` or `partial` axis has any.
    pub values: Vec<String>,
    /// Those of the axis, and then any others that its evidence cites.
    pub records: Vec<String>,
    pub note: String,
    /// The support of each value, which only the later shape gives.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<ValueEvidence>,
}

/// What supports one value of an axis.
#[derive(Clone, Debug, Serialize)]
pub struct ValueEvidence {
    pub value: String,
    pub basis: Option<String>,
    pub records: Vec<String>,
    pub note: String,
}

/// How far an analysis got on an axis.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Assessment {
    Known,
    Partial,
    Absent,
    Inapplicable,
    Uninspected,
    NotDeterminable,
    /// The document says nothing legible of this axis. No document can write this word.
    Unstated,
}

impl Assessment {
    const WRITTEN: [Self; 6] = [
        Self::Known,
        Self::Partial,
        Self::Absent,
        Self::Inapplicable,
        Self::Uninspected,
        Self::NotDeterminable,
    ];

    /// The assessment that a document writes as `name`.
    pub fn parse(name: &str) -> Option<Self> {
        Self::WRITTEN
            .into_iter()
            .find(|assessment| assessment.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Known => "known",
            Self::Partial => "partial",
            Self::Absent => "absent",
            Self::Inapplicable => "inapplicable",
            Self::Uninspected => "uninspected",
            Self::NotDeterminable => "not-determinable",
            Self::Unstated => "unstated",
        }
    }

    /// What it means, for a legend.
    pub fn meaning(self) -> &'static str {
        let mut words = VOCABULARY.assessments.iter();
        match words.find(|word| word.name == self.name()) {
            Some(word) => &word.meaning,
            None => "The result does not state this axis.",
        }
    }

    /// Whether statistics count the system on this axis.
    pub fn is_assessed(self) -> bool {
        matches!(self, Self::Known | Self::Partial | Self::Absent)
    }

    /// Whether an axis with this assessment may list values.
    pub fn has_values(self) -> bool {
        matches!(self, Self::Known | Self::Partial)
    }
}

impl Serialize for Assessment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl MemoryProfile {
    /// Reads either shape of the comparison in a document's front matter.
    pub fn read(front_matter: &Node) -> Self {
        let comparison = front_matter.get(COMPARISON_KEY);
        let axes = comparison.and_then(|comparison| comparison.get("axes"));
        let mut cells = Vec::new();
        for Axis { name, .. } in &VOCABULARY.axes {
            let answer = axes.and_then(|axes| AxisAnswer::read(name, axes.get(name)?));
            cells.push(answer.unwrap_or_else(|| AxisAnswer::unstated(name)));
        }

        // An answer names its own question, so that it can be read whatever becomes of the settings.
        for Entry { key, value, .. } in questions::answers(front_matter) {
            cells.extend(AxisAnswer::read(key, value).filter(|_| VOCABULARY.axis(key).is_none()));
        }

        Self {
            scope: comparison.and_then(|comparison| text_at(comparison, "scope")),
            cells,
        }
    }

    /// Adds that it states nothing on each of these axes that it lacks.
    pub fn extend_to<'a>(&mut self, axes: impl IntoIterator<Item = &'a str>) {
        for name in axes {
            if self.cell(name).is_none() {
                self.cells.push(AxisAnswer::unstated(name));
            }
        }
    }

    /// The cell on the axis of this name.
    pub fn cell(&self, axis: &str) -> Option<&AxisAnswer> {
        self.cells.iter().find(|cell| cell.axis == axis)
    }

    /// The pairs of cells, this profile's first, that differ in assessment, basis or values.
    pub fn differences(&self, other: &Self) -> Vec<(AxisAnswer, AxisAnswer)> {
        let mut all = self.clone();
        all.extend_to(other.cells.iter().map(|cell| cell.axis.as_str()));

        let pairs = all.cells.into_iter().map(|ours| {
            let theirs = other.cell(&ours.axis).cloned();
            let theirs = theirs.unwrap_or_else(|| AxisAnswer::unstated(&ours.axis));
            (ours, theirs)
        });
        pairs
            .filter(|(ours, theirs)| !ours.agrees_with(theirs))
            .collect()
    }
}

impl AxisAnswer {
    /// The keys that lead to it in a result's front matter.
    pub fn path(&self) -> Vec<&str> {
        match VOCABULARY.axis(&self.axis) {
            Some(_) => vec![COMPARISON_KEY, "axes", &self.axis],
            None => vec![keys::QUESTIONS, &self.axis],
        }
    }

    /// The values in alphabetical order, so that equal cells look alike.
    pub fn sorted_values(&self) -> Vec<&str> {
        let mut values: Vec<&str> = self.values.iter().map(String::as_str).collect();
        values.sort_unstable();
        values
    }

    /// The cell in a few words, which are never blank: `files, sqlite`, `kv (partial)` or `uninspected`.
    pub fn summary(&self) -> String {
        let values = self.sorted_values().join(", ");
        if values.is_empty() {
            self.assessment.name().to_owned()
        } else if self.assessment == Assessment::Partial {
            format!("{values} (partial)")
        } else {
            values
        }
    }

    /// The summary with its basis, if it has one: `files, sqlite [wired]`.
    pub fn summary_with_basis(&self) -> String {
        match &self.basis {
            Some(basis) => format!("{} [{basis}]", self.summary()),
            None => self.summary(),
        }
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.assessment == other.assessment
            && self.basis == other.basis
            && self.sorted_values() == other.sorted_values()
    }

    fn unstated(axis: &str) -> Self {
        Self {
            axis: axis.to_owned(),
            assessment: Assessment::Unstated,
            basis: None,
            values: Vec::new(),
            records: Vec::new(),
            note: String::new(),
            evidence: Vec::new(),
        }
    }

    fn read(axis: &str, node: &Node) -> Option<Self> {
        let mut cell = Self {
            assessment: Assessment::parse(node.get("assessment")?.text()?)?,
            records: texts_at(node, "records"),
            note: text_at(node, "note").unwrap_or_default(),
            ..Self::unstated(axis)
        };
        if !cell.assessment.has_values() {
            return Some(cell);
        }

        let entries = node.get("evidence").and_then(Node::entries);
        let entries = entries.unwrap_or_default();
        cell.evidence = entries.iter().map(ValueEvidence::read).collect();
        cell.basis = text_at(node, "basis").or_else(|| weakest_basis(&cell.evidence));
        extend_distinct(&mut cell.values, &texts_at(node, "values"));
        for evidence in &cell.evidence {
            extend_distinct(&mut cell.records, &evidence.records);
        }
        Some(cell)
    }
}

impl ValueEvidence {
    fn read(entry: &Entry) -> Self {
        Self {
            value: entry.key.clone(),
            basis: text_at(&entry.value, "basis"),
            records: texts_at(&entry.value, "records"),
            note: text_at(&entry.value, "note").unwrap_or_default(),
        }
    }
}

fn weakest_basis(evidence: &[ValueEvidence]) -> Option<String> {
    let mut weakest_first = VOCABULARY.bases.iter().map(|basis| &basis.name);
    let is_used = |name: &&String| evidence.iter().any(|of| of.basis.as_ref() == Some(name));
    weakest_first.find(is_used).cloned()
}

fn extend_distinct(list: &mut Vec<String>, more: &[String]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

fn text_at(node: &Node, key: &str) -> Option<String> {
    Some(node.get(key)?.text()?.trim().to_owned())
}

fn texts_at(node: &Node, key: &str) -> Vec<String> {
    let items = node.get(key).and_then(Node::items).unwrap_or_default();
    let texts = items.iter().filter_map(Node::text);
    texts.map(str::to_owned).collect()
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::check::types::vocabulary::names;
    use crate::diagnostic::text::Text;
    use crate::syntax::yaml;

    /// The profile whose axes are this YAML, on one line.
    pub fn profile(axes: &str) -> MemoryProfile {
        let text = Text::new("f", format!("memory-comparison: {{axes: {{{axes}}}}}"));
        MemoryProfile::read(&yaml::parse_file(&text).unwrap())
    }

    #[test]
    fn the_assessments_are_those_of_the_vocabulary() {
        let written = Assessment::WRITTEN.map(Assessment::name);
        assert_eq!(names(&VOCABULARY.assessments), written);
    }

    #[test]
    fn the_later_shape_takes_its_weakest_basis_and_all_its_records() {
        let profile = profile(
            "lineage: {assessment: partial, values: [imported, authored], records: [OBJ-1], evidence: {
                imported: {basis: observed, records: [OBJ-1]}, authored: {basis: afforded, records: [RTE-2]}}}",
        );

        let cell = profile.cell("lineage").unwrap();
        assert_eq!(
            cell.summary_with_basis(),
            "authored, imported (partial) [afforded]"
        );
        assert_eq!(cell.records, ["OBJ-1", "RTE-2"]);
    }

    #[test]
    fn what_is_not_known_shows_no_value_and_no_blank() {
        let profile = profile(
            "lineage: {assessment: uninspected, values: [authored]}, write_agency: {assessment: maybe}",
        );

        let summary = |axis| profile.cell(axis).unwrap().summary();
        assert_eq!(summary("lineage"), "uninspected");
        assert_eq!(summary("write_agency"), "unstated");
        assert_eq!(summary("trace_learning"), "unstated");
    }

    #[test]
    fn order_and_notes_are_no_difference_but_a_basis_is() {
        let with = |rest: &str| profile(&format!("lineage: {{assessment: known, {rest}}}"));
        let first = with("basis: wired, values: [authored, imported], note: a");
        let reworded = with("basis: wired, values: [imported, authored], note: b");
        let weaker = with("basis: claimed, values: [authored, imported], note: a");

        assert_eq!(first.differences(&reworded).len(), 0);
        assert_eq!(first.differences(&weaker).len(), 1);
    }
}
