//! `memory-comparison`: the fourteen axes on which reviews can be set side by side.

use super::records::Declared;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::document::Document;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;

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
    (
        "lineage",
        &["authored", "imported", "other-compiled", "trace-extracted"],
    ),
    (
        "behavioral_authority",
        &[
            "enforcement",
            "instruction",
            "knowledge",
            "learning",
            "ranking",
            "routing",
            "validation",
        ],
    ),
    ("write_agency", &["automatic", "manual"]),
    (
        "curation_operations",
        &[
            "consolidate",
            "decay",
            "dedup",
            "evolve",
            "invalidate",
            "promote",
            "synthesize",
        ],
    ),
    ("read_back_direction", &["pull", "push"]),
    (
        "read_back_signal",
        &[
            "coarse",
            "identifier",
            "inferred-embedding",
            "inferred-judgment",
            "inferred-lexical",
        ],
    ),
    ("trace_learning", ANSWERS),
    (
        "trace_source",
        &[
            "event-streams",
            "session-logs",
            "tool-traces",
            "trajectories",
        ],
    ),
    ("learning_scope", &["cross-task", "per-project", "per-task"]),
    ("learning_timing", &["offline", "online", "staged"]),
    ("distilled_form", FORMS),
    ("faithfulness_tested", ANSWERS),
];
const ASSESSMENTS: [&str; 5] = [
    "known",
    "absent",
    "inapplicable",
    "uninspected",
    "not-determinable",
];
const BASES: [&str; 5] = [
    "claimed",
    "afforded",
    "wired",
    "observed",
    "causally supported",
];
const BASES_OF_A_TEST: [&str; 2] = ["observed", "causally supported"];

pub fn check(document: &Document, declared: &Declared<'_>, required: bool) -> Findings {
    let Some(comparison) = document
        .front_matter
        .get("memory-comparison")
        .filter(|node| !node.is_null())
    else {
        let missing = Finding::new(
            Code::Comparison,
            "the front matter lacks `memory-comparison`",
            "add it; `aas draft` writes its form",
        );
        return required
            .then(|| document.at_key("memory-comparison", missing))
            .into();
    };
    let mut checker = Checker {
        fields: Fields::new(&document.text, Code::Comparison),
        declared,
    };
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
    /// Those that are allowed. `written` also counts the others.
    values: Vec<&'a str>,
    written: usize,
    records: Vec<&'a str>,
}

impl Checker<'_> {
    fn comparison(&mut self, comparison: &Node) -> Option<()> {
        self.fields
            .mapping(comparison, "`memory-comparison`", &["scope", "axes"])?;
        self.fields.text(comparison, "`memory-comparison`", "scope");
        let nodes = self
            .fields
            .required(comparison, "`memory-comparison`", "axes")?;
        self.fields
            .mapping(nodes, "`axes`", &AXES.map(|(name, _)| name))?;
        let mut axes = Vec::new();
        for (name, allowed) in AXES {
            axes.extend(
                self.fields
                    .required(nodes, "`axes`", name)
                    .and_then(|node| self.axis(name, node, allowed)),
            );
        }
        let known = |name: &str| {
            axes.iter().find(|axis| {
                axis.name == name && axis.assessment == "known" && !axis.values.is_empty()
            })
        };
        if known("trace_learning").is_some_and(|axis| axis.values == ["no"]) {
            self.expect_inapplicable(
                &axes,
                &[
                    "trace_source",
                    "learning_scope",
                    "learning_timing",
                    "distilled_form",
                ],
                "`trace_learning` is \"no\"",
            );
        }
        if known("read_back_direction").is_some_and(|axis| !axis.values.contains(&"push")) {
            self.expect_inapplicable(
                &axes,
                &["read_back_signal"],
                "`read_back_direction` has no `push`",
            );
        }
        Some(())
    }

    fn expect_inapplicable(&mut self, axes: &[Axis<'_>], names: &[&str], reason: &str) {
        for axis in axes
            .iter()
            .filter(|axis| names.contains(&axis.name) && axis.assessment != "inapplicable")
        {
            let message = format!("`{}` is `{}`, but {reason}", axis.name, axis.assessment);
            self.refuse(axis.node, "assessment", &message, "make it `inapplicable`");
        }
    }

    fn refuse(&mut self, node: &Node, key: &str, message: &str, help: &str) {
        self.fields.refuse(
            &node.span_of([key]).unwrap_or(node.span.clone()),
            message,
            help,
        );
    }

    /// An axis has either one `basis`, or in the later shape `evidence` for each value, and may then be `partial`.
    fn axis<'n>(&mut self, name: &'n str, node: &'n Node, allowed: &[&str]) -> Option<Axis<'n>> {
        let (label, evidence) = (&format!("`{name}`"), node.get("evidence"));
        let support = if evidence.is_some() {
            "evidence"
        } else {
            "basis"
        };
        self.fields.mapping(
            node,
            label,
            &["assessment", support, "values", "records", "note"],
        )?;
        self.fields.text(node, label, "note");
        for key in [support, "values", "records"] {
            self.fields.required(node, label, key);
        }
        let written = self.fields.list(node, label, "values");
        let values = written
            .iter()
            .filter_map(|value| self.fields.choice(value, label, allowed))
            .collect();
        let records = self.records(node, label);
        let assessments: Vec<&str> = ASSESSMENTS
            .into_iter()
            .chain(evidence.map(|_| "partial"))
            .collect();
        let assessment = self.fields.required(node, label, "assessment")?;
        let assessment = self
            .fields
            .choice(assessment, "an assessment", &assessments)?;
        let axis = Axis {
            name,
            node,
            assessment,
            values,
            written: written.len(),
            records,
        };

        let states_values = assessment == "known" || (assessment == "partial" && axis.written > 0);
        if states_values {
            self.with_values(&axis, allowed)
        } else {
            self.without_values(&axis)
        }
        let bases: &[&str] = if name == "faithfulness_tested" && axis.values == ["yes"] {
            &BASES_OF_A_TEST
        } else {
            &BASES
        };
        match evidence {
            Some(evidence) if axis.values.len() == axis.written => {
                self.evidence(evidence, label, &axis.values, bases)
            }
            None if states_values => self.basis(node, label, bases),
            _ => {}
        }
        Some(axis)
    }

    fn object(&mut self, axis: &Axis<'_>, key: &str, problem: &str, help: &str) {
        self.refuse(
            axis.node,
            key,
            &format!("`{}` is `{}`, and so {problem}", axis.name, axis.assessment),
            help,
        );
    }

    fn with_values(&mut self, axis: &Axis<'_>, allowed: &[&str]) {
        if axis.written == 0 {
            self.object(
                axis,
                "values",
                "needs values",
                "list them, or choose another assessment",
            );
        }
        if axis.records.is_empty() {
            self.object(
                axis,
                "records",
                "needs records",
                "cite the records that show it",
            );
        }
        let distinct = allowed
            .iter()
            .filter(|value| axis.values.contains(value))
            .count();
        if distinct < axis.values.len() || (allowed == ANSWERS && distinct > 1) {
            self.object(
                axis,
                "values",
                "has a value too many",
                "give each value once, and only one of \"yes\" and \"no\"",
            );
        }
    }

    fn without_values(&mut self, axis: &Axis<'_>) {
        if axis.written > 0 {
            self.object(
                axis,
                "values",
                "can have no values",
                "write `values: []`, or make it `known`",
            );
        }
        if axis.node.get("basis").is_some_and(|basis| !basis.is_null()) {
            self.object(
                axis,
                "basis",
                "can have no basis",
                "write `basis: null`, or make it `known`",
            );
        }
        if axis.assessment == "absent" && !axis.records.iter().any(|record| record.contains("ABS-"))
        {
            self.object(
                axis,
                "records",
                "needs an ABS record",
                "cite the record of what you looked for",
            );
        }
    }

    fn evidence(&mut self, evidence: &Node, axis: &str, values: &[&str], bases: &[&str]) {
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
            let Some(node) = self.fields.required(evidence, label, value) else {
                continue;
            };
            if self
                .fields
                .mapping(node, label, &["basis", "records", "note"])
                .is_some()
            {
                self.fields.required(node, label, "basis");
                self.fields.text(node, label, "note");
                self.basis(node, label, bases);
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

    fn basis(&mut self, node: &Node, label: &str, bases: &[&str]) {
        let Some(basis) = node.entry("basis") else {
            return;
        };
        if !basis
            .value
            .text()
            .is_some_and(|basis| bases.contains(&basis))
        {
            let located = Node {
                span: basis.span(),
                ..basis.value.clone()
            };
            self.fields
                .choice(&located, &format!("the basis of {label}"), bases);
        }
    }

    fn records<'n>(&mut self, node: &'n Node, label: &str) -> Vec<&'n str> {
        let items = self.fields.list(node, label, "records");
        for item in items
            .iter()
            .filter(|item| !item.text().is_some_and(|id| self.declared.contains_key(id)))
        {
            let message = format!(
                "{label} cites {}, which this document does not declare",
                quote_for_message(item.text().unwrap_or(item.kind()))
            );
            self.fields.refuse(
                &item.span,
                message,
                "declare it by starting a line of Shared records with it",
            );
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
            let (_, form) = include_str!("../../../types/memory-comparison.yaml")
                .split_once(&format!("    {axis}:\n"))
                .unwrap();
            assert!(
                values.iter().all(|value| form
                    .split("assessment:")
                    .next()
                    .unwrap()
                    .contains(value)),
                "{axis}"
            );
        }
    }
}
