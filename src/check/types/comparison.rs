//! `memory-comparison`: the fourteen axes on which reviews can be set side by side.

use super::records::Declared;
use crate::model::code::Code;
use crate::model::document::Document;
use crate::model::finding::{Finding, Findings};
use crate::model::wording::shown;
use crate::model::yaml::{Node, fields::Fields};

const FORMS: &[&str] = &["natural-language", "parametric", "symbolic"];
const ANSWERS: &[&str] = &["yes", "no"];

const AXES: [(&str, &[&str]); 14] = [
    (
        "storage_substrate",
        &[
            "files",
            "graph",
            "in-memory",
            "kv",
            "model-weights",
            "prompt-registry",
            "rdbms",
            "repo",
            "service-object",
            "sqlite",
            "vector",
        ],
    ),
    ("representational_form", FORMS),
    ("lineage", &["authored", "imported", "other-compiled", "trace-extracted"]),
    (
        "behavioral_authority",
        &["enforcement", "instruction", "knowledge", "learning", "ranking", "routing", "validation"],
    ),
    ("write_agency", &["automatic", "manual"]),
    ("curation_operations", &["consolidate", "decay", "dedup", "evolve", "invalidate", "promote", "synthesize"]),
    ("read_back_direction", &["pull", "push"]),
    ("read_back_signal", &["coarse", "identifier", "inferred-embedding", "inferred-judgment", "inferred-lexical"]),
    ("trace_learning", ANSWERS),
    ("trace_source", &["event-streams", "session-logs", "tool-traces", "trajectories"]),
    ("learning_scope", &["cross-task", "per-project", "per-task"]),
    ("learning_timing", &["offline", "online", "staged"]),
    ("distilled_form", FORMS),
    ("faithfulness_tested", ANSWERS),
];
/// The last exists only in the shape that has `evidence`.
const ASSESSMENTS: [&str; 6] = ["known", "absent", "inapplicable", "uninspected", "not-determinable", "partial"];
const BASES: [&str; 5] = ["claimed", "afforded", "wired", "observed", "causally supported"];

pub fn check(document: &Document, declared: &Declared<'_>, required: bool) -> Findings {
    let Some(comparison) = document.front_matter.get("memory-comparison").filter(|node| !node.is_null()) else {
        let missing = Finding::new(
            Code::Comparison,
            "the front matter lacks `memory-comparison`",
            "add it; `aas draft` writes its form",
        );
        return required.then(|| document.at_key("memory-comparison", missing)).into();
    };
    let mut checker = Checker { fields: Fields::new(&document.text, Code::Comparison), declared };
    checker.comparison(comparison);
    checker.fields.findings
}

struct Checker<'a> {
    fields: Fields<'a>,
    declared: &'a Declared<'a>,
}

struct Axis<'a> {
    name: &'a str,
    node: &'a Node,
    assessment: &'a str,
    values: Vec<&'a str>,
}

impl Checker<'_> {
    fn comparison(&mut self, comparison: &Node) -> Option<()> {
        self.fields.mapping(comparison, "`memory-comparison`", &["scope", "axes"])?;
        self.fields.text(comparison, "`memory-comparison`", "scope");
        let nodes = self.fields.required(comparison, "`memory-comparison`", "axes")?;
        self.fields.mapping(nodes, "`axes`", &AXES.map(|(name, _)| name))?;
        let mut axes = Vec::new();
        for (name, allowed) in AXES {
            axes.extend(self.fields.required(nodes, "`axes`", name).and_then(|node| self.axis(name, node, allowed)));
        }
        let known = |name: &str| {
            axes.iter().find(|axis| axis.name == name && axis.assessment == "known" && !axis.values.is_empty())
        };
        if known("trace_learning").is_some_and(|axis| axis.values == ["no"]) {
            self.expect_inapplicable(
                &axes,
                &["trace_source", "learning_scope", "learning_timing", "distilled_form"],
                "`trace_learning` is \"no\"",
            );
        }
        if known("read_back_direction").is_some_and(|axis| !axis.values.contains(&"push")) {
            self.expect_inapplicable(&axes, &["read_back_signal"], "`read_back_direction` has no `push`");
        }
        Some(())
    }

    fn expect_inapplicable(&mut self, axes: &[Axis<'_>], names: &[&str], reason: &str) {
        for axis in axes.iter().filter(|axis| names.contains(&axis.name) && axis.assessment != "inapplicable") {
            let message = format!("`{}` is `{}`, but {reason}", axis.name, axis.assessment);
            self.refuse(axis.node, "assessment", &message, "make it `inapplicable`");
        }
    }

    fn refuse(&mut self, node: &Node, key: &str, message: &str, help: &str) {
        self.fields.refuse(&node.span_of([key]).unwrap_or(node.span.clone()), message, help);
    }

    fn axis<'n>(&mut self, name: &'n str, node: &'n Node, allowed: &[&str]) -> Option<Axis<'n>> {
        let label = &format!("`{name}`");
        let evidence = node.get("evidence");
        let keys = ["assessment", if evidence.is_some() { "evidence" } else { "basis" }, "values", "records", "note"];
        self.fields.mapping(node, label, &keys)?;
        self.fields.text(node, label, "note");
        let [assessment, support, ..] =
            [keys[0], keys[1], keys[2], keys[3]].map(|key| self.fields.required(node, label, key));
        let written = self.fields.list(node, label, "values");
        let values: Vec<&str> = written.iter().filter_map(|value| self.fields.choice(value, label, allowed)).collect();
        let records = self.records(node, label);
        let assessments = &ASSESSMENTS[..if evidence.is_some() { 6 } else { 5 }];
        let assessment = self.fields.choice(assessment?, "an assessment", assessments)?;
        let states_values = assessment == "known" || (assessment == "partial" && !written.is_empty());
        let complaint = if !states_values {
            let lacks_record = assessment == "absent" && !records.iter().any(|record| record.contains("ABS-"));
            let has_basis = evidence.is_none() && support.is_some_and(|basis| !basis.is_null());
            let has_values = (!written.is_empty()).then_some((
                "values",
                "can have no values",
                "write `values: []`, or make it `known`",
            ));
            let has_basis =
                has_basis.then_some(("basis", "can have no basis", "write `basis: null`, or make it `known`"));
            [
                has_values,
                has_basis,
                lacks_record.then_some(("records", "needs an ABS record", "cite the record of what you looked for")),
            ]
        } else {
            let repeats = (1..values.len()).any(|index| values[..index].contains(&values[index]))
                || (allowed == ANSWERS && values.len() > 1);
            [
                written.is_empty().then_some(("values", "needs values", "list them, or choose another assessment")),
                records.is_empty().then_some(("records", "needs records", "cite the records that show it")),
                repeats.then_some((
                    "values",
                    "has a value too many",
                    "give each value once, and only one of \"yes\" and \"no\"",
                )),
            ]
        };
        for (key, problem, help) in complaint.into_iter().flatten() {
            self.refuse(node, key, &format!("{label} is `{assessment}`, and so {problem}"), help);
        }
        let needs_proof = name == "faithfulness_tested" && values == ["yes"];
        match evidence {
            Some(evidence) if values.len() == written.len() => self.evidence(evidence, label, &values, needs_proof),
            None if states_values => self.basis(node, label, needs_proof),
            _ => {}
        }
        Some(Axis { name, node, assessment, values })
    }

    /// The later shape, in which each value has a basis of its own.
    fn evidence(&mut self, evidence: &Node, axis: &str, values: &[&str], needs_proof: bool) {
        let label = &format!("the evidence of {axis}");
        if values.is_empty() {
            if !evidence.is_null() && evidence.entries().is_none_or(|entries| !entries.is_empty()) {
                self.fields.refuse(
                    &evidence.span,
                    format!("{axis} has evidence, but no values"),
                    "write `evidence: {}`, or list the values",
                );
            }
            return;
        }
        self.fields.mapping(evidence, label, values);
        for value in values {
            let Some(node) = self.fields.required(evidence, label, value) else { continue };
            if self.fields.mapping(node, label, &["basis", "records", "note"]).is_some() {
                self.fields.required(node, label, "basis");
                self.fields.text(node, label, "note");
                self.basis(node, label, needs_proof);
                if self.records(node, label).is_empty() {
                    self.refuse(
                        node,
                        "records",
                        &format!("{label} cites no record for `{value}`"),
                        "cite the records that show it",
                    );
                }
            }
        }
    }

    fn basis(&mut self, node: &Node, label: &str, needs_proof: bool) {
        let Some(basis) = node.entry("basis") else { return };
        let allowed = &BASES[if needs_proof { 3 } else { 0 }..];
        if !basis.value.text().is_some_and(|basis| allowed.contains(&basis)) {
            let located = Node { span: basis.span(), ..basis.value.clone() };
            self.fields.choice(&located, &format!("the basis of {label}"), allowed);
        }
    }

    fn records<'n>(&mut self, node: &'n Node, label: &str) -> Vec<&'n str> {
        let items = self.fields.list(node, label, "records");
        for item in items.iter().filter(|item| !item.text().is_some_and(|id| self.declared.contains_key(id))) {
            let message = format!(
                "{label} cites {}, which this document does not declare",
                shown(item.text().unwrap_or(item.kind()))
            );
            self.fields.refuse(&item.span, message, "declare it by starting a line of Shared records with it");
        }
        items.iter().filter_map(Node::text).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drafted_form_lists_every_axis_with_its_values() {
        for (axis, values) in AXES {
            let (_, form) =
                include_str!("../../../types/memory-comparison.yaml").split_once(&format!("    {axis}:\n")).unwrap();
            assert!(values.iter().all(|value| form.split("assessment:").next().unwrap().contains(value)), "{axis}");
        }
    }
}
