//! Checks `memory-comparison`: the fourteen axes on which reviews can be set side by side.

use super::profile::{Assessment, COMPARISON_KEY};
use super::record_ids::is_proposal;
use super::records::{DECLARE_IT, RENAME_IT, Records};
use super::vocabulary::{Axis, VOCABULARY, names};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::model::keys;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;

const CITE_RECORDS: &str = "cite the records that show it";

/// Checks the comparison of `document`. Only a result that is not complete may have none.
pub fn check(document: &Document, records: &Records<'_>) -> Findings {
    let comparison = document.front_matter.get(COMPARISON_KEY);
    let Some(comparison) = comparison.filter(|node| !node.is_null()) else {
        return missing(document, records.kind).into();
    };

    let mut checker = Checker {
        fields: Fields::new(&document.text, Code::Comparison),
        records,
    };
    checker.comparison(comparison);
    checker.fields.findings
}

/// Checks a complete result's answers to the knowledge base's own questions. This is for a result
/// that can still be changed: a published one verifies whatever becomes of the questions.
pub fn check_answers(result: &Document, questions: &[Axis]) -> Findings {
    let mut checker = Checker {
        fields: Fields::new(&result.text, Code::Comparison),
        records: &Records::of(result, DocumentKind::Result),
    };

    let answers = result.front_matter.get(keys::QUESTIONS);
    if let Some(answers) = answers.filter(|_| !questions.is_empty()) {
        let asked: Vec<&str> = questions.iter().map(|axis| axis.name.as_str()).collect();
        checker.fields.mapping(answers, "`questions`", &asked);
    }

    for axis in questions {
        let name = &axis.name;
        if let Some(answer) = answers.and_then(|answers| answers.get(name)) {
            checker.axis(axis, answer);
        } else {
            let message =
                format!("the result does not answer this knowledge base's question `{name}`");
            let help = format!(
                "add `questions: {{{name}: {{assessment: …, basis: …, values: […], records: […], note: …}}}}`; see `aas explain {name}`"
            );
            let unanswered = Finding::new(Code::Comparison, message, help);
            checker
                .fields
                .findings
                .push(result.at_key(keys::QUESTIONS, unanswered));
        }
    }
    checker.fields.findings
}

fn missing(document: &Document, kind: DocumentKind) -> Option<Finding> {
    let is_complete = document.value("result-disposition") == Some("complete");
    if kind == DocumentKind::Result && !is_complete {
        return None;
    }

    let finding = Finding::new(
        Code::Comparison,
        "the front matter lacks `memory-comparison`",
        "add it; `aas draft` writes its form",
    );
    Some(document.at_key(COMPARISON_KEY, finding))
}

/// What `evidence` looks like, with `value` for an example.
fn evidence_shape(value: &str) -> String {
    format!(
        "`evidence: {{{value}: {{basis: wired, records: [RTE-2], note: \"…\"}}}}`, \
         with one entry for each value"
    )
}

/// The first of the axis's values that `node` lists, or else the first that it could.
fn first_value<'a>(axis: &'a Axis, node: &Node) -> &'a str {
    let allowed = names(&axis.values);
    let items = node.get("values").and_then(Node::items).unwrap_or_default();

    let is_listed = |value: &&&str| items.iter().any(|item| item.text() == Some(**value));
    let value = allowed.iter().find(is_listed).or(allowed.first());
    value.copied().unwrap_or_default()
}

struct Checker<'a> {
    fields: Fields<'a>,
    records: &'a Records<'a>,
}

/// What a document writes on one axis.
struct WrittenAxis<'a> {
    axis: &'a Axis,
    node: &'a Node,
    assessment: Assessment,
    /// The values that the axis allows.
    values: Vec<&'a str>,
    /// How many values there are, allowed or not.
    value_count: usize,
    records: Vec<&'a str>,
}

impl Checker<'_> {
    fn comparison(&mut self, comparison: &Node) -> Option<()> {
        let label = "`memory-comparison`";
        self.fields.mapping(comparison, label, &["scope", "axes"])?;
        self.fields.text(comparison, label, "scope");
        let nodes = self.fields.required(comparison, label, "axes")?;
        self.fields
            .mapping(nodes, "`axes`", &VOCABULARY.axis_names())?;

        let mut axes = Vec::new();
        for axis in &VOCABULARY.axes {
            if let Some(node) = self.fields.required(nodes, "`axes`", &axis.name) {
                axes.extend(self.axis(axis, node));
            }
        }

        self.dependencies(&axes);
        Some(())
    }

    /// Some answers leave other axes with nothing to describe.
    fn dependencies(&mut self, axes: &[WrittenAxis<'_>]) {
        for written in axes {
            let Some((needed, value)) = &written.axis.needs else {
                continue;
            };
            let Some(other) = axes.iter().find(|other| other.axis.name == *needed) else {
                continue;
            };

            let is_known = other.assessment == Assessment::Known && !other.values.is_empty();
            if is_known
                && !other.values.contains(&value.as_str())
                && written.assessment != Assessment::Inapplicable
            {
                let name = &written.axis.name;
                let message = format!(
                    "`{name}` is `{}`, but `{needed}` has no `{value}`",
                    written.assessment.name()
                );
                self.refuse_key(
                    written.node,
                    "assessment",
                    &message,
                    "make it `inapplicable`",
                );
            }
        }
    }

    fn refuse_key(&mut self, node: &Node, key: &str, message: &str, help: &str) {
        let span = node.span_of([key]).unwrap_or(node.span.clone());
        self.fields.refuse(&span, message, help);
    }

    /// Refuses a `key` that does not go with the axis's assessment.
    fn refuse_mismatch(&mut self, written: &WrittenAxis<'_>, key: &str, problem: &str, help: &str) {
        let name = &written.axis.name;
        let assessment = written.assessment.name();
        let message = format!("`{name}` is `{assessment}`, and so {problem}");
        self.refuse_key(written.node, key, &message, help);
    }

    /// An axis has one `basis`, or in the later shape `evidence` for each value.
    fn axis<'n>(&mut self, axis: &'n Axis, node: &'n Node) -> Option<WrittenAxis<'n>> {
        let label = format!("`{}`", axis.name);
        let assessment = node.get("assessment").and_then(Node::text);
        if assessment == Some(Assessment::Partial.name()) && node.get("evidence").is_none() {
            let message = format!("{label} is `partial`, and so needs `evidence` for each value");
            let help = format!(
                "replace `basis` with {}",
                evidence_shape(first_value(axis, node))
            );
            self.refuse_key(node, "assessment", &message, &help);
            return None;
        }

        let written = self.read_axis(axis, node, &label)?;

        let states_values = written.assessment == Assessment::Known
            || (written.assessment == Assessment::Partial && written.value_count > 0);
        if states_values {
            self.with_values(&written);
        } else {
            self.without_values(&written);
        }

        let strict = axis
            .bases
            .iter()
            .find(|(value, _)| written.values == [value.as_str()]);
        let bases = match strict {
            Some((_, bases)) => bases.iter().map(String::as_str).collect(),
            None => names(&VOCABULARY.bases),
        };
        match node.get("evidence") {
            Some(evidence) if written.values.len() == written.value_count => {
                self.evidence(evidence, &label, &written.values, &bases);
            }
            None if states_values => self.basis(node, &label, &bases),
            _ => {}
        }
        Some(written)
    }

    /// Checks each key of an axis by itself.
    fn read_axis<'n>(
        &mut self,
        axis: &'n Axis,
        node: &'n Node,
        label: &str,
    ) -> Option<WrittenAxis<'n>> {
        let is_later_shape = node.get("evidence").is_some();
        let support = if is_later_shape { "evidence" } else { "basis" };
        let keys = ["assessment", support, "values", "records", "note"];
        self.fields.mapping(node, label, &keys)?;
        self.fields.text(node, label, "note");
        for key in [support, "values", "records"] {
            self.fields.required(node, label, key);
        }

        let allowed = names(&axis.values);
        let items = self.fields.list(node, label, "values");
        let values = items
            .iter()
            .filter_map(|item| self.fields.choice(item, label, &allowed))
            .collect();
        let records = self.cited_records(node, label);

        let assessments = names(&VOCABULARY.assessments);
        let chosen = self.fields.required(node, label, "assessment")?;
        let chosen = self.fields.choice(chosen, "an assessment", &assessments)?;

        Some(WrittenAxis {
            axis,
            node,
            assessment: Assessment::parse(chosen)?,
            values,
            value_count: items.len(),
            records,
        })
    }

    fn with_values(&mut self, written: &WrittenAxis<'_>) {
        if written.value_count == 0 {
            let help = "list them, or choose another assessment";
            self.refuse_mismatch(written, "values", "needs values", help);
        }
        if written.records.is_empty() {
            self.refuse_mismatch(written, "records", "needs records", CITE_RECORDS);
        }

        let mut distinct = written.values.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let repeats = distinct.len() < written.values.len();
        let contradicts = written.axis.is_yes_or_no() && distinct.len() > 1;
        if repeats || contradicts {
            let help = "give each value once, and only one of \"yes\" and \"no\"";
            self.refuse_mismatch(written, "values", "has a value too many", help);
        }
    }

    fn without_values(&mut self, written: &WrittenAxis<'_>) {
        if written.value_count > 0 {
            let help = "write `values: []`, or make it `known`";
            self.refuse_mismatch(written, "values", "can have no values", help);
        }

        let basis = written.node.get("basis");
        if basis.is_some_and(|basis| !basis.is_null()) {
            let help = "write `basis: null`, or make it `known`";
            self.refuse_mismatch(written, "basis", "can have no basis", help);
        }

        let cites_absence = written.records.iter().any(|id| id.contains("ABS-"));
        if written.assessment == Assessment::Absent && !cites_absence {
            let help = "cite the record of what you looked for";
            self.refuse_mismatch(written, "records", "needs an ABS record", help);
        }
    }

    fn evidence(&mut self, evidence: &Node, axis: &str, values: &[&str], bases: &[&str]) {
        if values.is_empty() {
            let is_empty = evidence.is_null() || evidence.entries().is_some_and(<[_]>::is_empty);
            if !is_empty {
                self.fields.refuse(
                    &evidence.span,
                    format!("{axis} has evidence, but no values"),
                    "write `evidence: {}`, or list the values",
                );
            }
            return;
        }

        let label = format!("the evidence of {axis}");
        if evidence.entries().is_none() {
            let message = format!("{label} needs an entry for each value");
            let help = format!("write {}", evidence_shape(values[0]));
            return self.fields.refuse(&evidence.span, message, help);
        }

        self.fields.mapping(evidence, &label, values);
        for value in values {
            if let Some(node) = self.fields.required(evidence, &label, value) {
                self.evidence_of_value(node, axis, value, bases);
            }
        }
    }

    fn evidence_of_value(&mut self, node: &Node, axis: &str, value: &str, bases: &[&str]) {
        let label = &format!("the evidence for `{value}` in {axis}");
        if node.entries().is_none() {
            let message = format!("{label} needs a `basis`, `records` and a `note`");
            let help = format!("write {}", evidence_shape(value));
            return self.fields.refuse(&node.span, message, help);
        }

        self.fields
            .mapping(node, label, &["basis", "records", "note"]);
        self.fields.required(node, label, "basis");
        self.fields.text(node, label, "note");
        self.basis(node, label, bases);
        if self.cited_records(node, label).is_empty() {
            let message = format!("{label} cites no record");
            self.refuse_key(node, "records", &message, CITE_RECORDS);
        }
    }

    fn basis(&mut self, node: &Node, label: &str, bases: &[&str]) {
        let Some(basis) = node.entry("basis") else {
            return;
        };
        if basis.value.text().is_some_and(|text| bases.contains(&text)) {
            return;
        }

        // An empty value has no place of its own, so the finding marks the key too.
        let located = Node {
            span: basis.span(),
            ..basis.value.clone()
        };
        self.fields
            .choice(&located, &format!("the basis of {label}"), bases);
    }

    /// The IDs under `records`, each of which the document has to declare.
    fn cited_records<'n>(&mut self, node: &'n Node, label: &str) -> Vec<&'n str> {
        let items = self.fields.list(node, label, "records");
        for item in items {
            let id = item.text().unwrap_or(item.kind());
            if self.records.declared_at(id).is_some() {
                continue;
            }

            let (problem, help) = if is_proposal(id) && self.records.kind != DocumentKind::Report {
                ("is a proposal of the report", RENAME_IT)
            } else {
                ("this document does not declare", DECLARE_IT)
            };
            let message = format!("{label} cites {}, which {problem}", quote_for_message(id));
            self.fields.refuse(&item.span, message, help);
        }
        items.iter().filter_map(Node::text).collect()
    }
}
