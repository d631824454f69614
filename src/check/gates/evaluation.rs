//! Evaluates a knowledge base's gates, in three-valued logic.

use std::cmp::Ordering;

use serde::Serialize;
use serde_json::{Number, Value as Json};

use super::language::{Condition, Gate, Gates, Operand, Operands, Requirement};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::{printable, quote_for_message};
use crate::model::layout::SETTINGS;
use crate::model::run_id::parse_date;

/// In this order, `all` is the least of its branches and `any` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Truth {
    Unmet,
    NotEvaluated,
    Met,
}

impl From<Option<bool>> for Truth {
    fn from(answer: Option<bool>) -> Self {
        answer.map_or(Self::NotEvaluated, |met| {
            if met { Self::Met } else { Self::Unmet }
        })
    }
}

/// What gates can name: `state` holds `result`, `count` and so on, and `action` the step's arguments.
pub struct Facts {
    pub state: Json,
    pub action: Json,
}

impl Facts {
    fn get<'a>(&'a self, operand: &'a Operand) -> Option<&'a Json> {
        match operand {
            Operand::State(name) => lookup(&self.state, name),
            Operand::Action(name) => self.action.get(name),
            Operand::Literal(literal) => Some(literal),
        }
    }
}

/// Follows dots into mappings. A key may hold dots itself.
fn lookup<'a>(json: &'a Json, name: &str) -> Option<&'a Json> {
    json.get(name).or_else(|| {
        name.split_once('.')
            .and_then(|(first, rest)| lookup(json.get(first)?, rest))
    })
}

/// The preview schema's `PublicActionPreconditions`.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    status: Truth,
    scope: &'static str,
    execution_guaranteed: bool,
    requirements: Vec<Measured>,
    condition_findings: Vec<Judged>,
}

#[derive(Clone, Debug, Serialize)]
struct Measured {
    variable: String,
    operator: &'static str,
    required: Number,
    observed: Number,
    met: bool,
    source: String,
}

#[derive(Clone, Debug, Serialize)]
struct Judged {
    index: usize,
    status: Truth,
    condition: Condition,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    reason: String,
    operands: Vec<Observed>,
}

#[derive(Clone, PartialEq, Debug, Serialize)]
struct Observed {
    reference: Operand,
    value: Json,
}

impl Evaluation {
    /// For a step that did not get as far as the gates, or to which none applies.
    pub fn none(status: Truth) -> Self {
        let scope = "explicit_public_contract_requirements";
        Self {
            status,
            scope,
            execution_guaranteed: false,
            requirements: Vec::new(),
            condition_findings: Vec::new(),
        }
    }

    /// A step that is accepted has met every gate that applies to it, which may be none.
    pub fn accept(&mut self) {
        self.status = Truth::Met;
    }

    pub fn of(gates: &Gates, facts: &Facts) -> (Self, Findings) {
        let (mut evaluation, mut findings) = (Self::none(Truth::Met), Findings::default());
        for requirement in &gates.requirements {
            findings.add(evaluation.measure(requirement, facts));
        }
        for gate in &gates.conditions {
            findings.add(evaluation.judge(gate, facts));
        }
        (evaluation, findings)
    }

    fn conclude(
        &mut self,
        truth: Truth,
        line: usize,
        message: &str,
        help: &str,
    ) -> Option<Finding> {
        self.status = self.status.min(truth);
        let (code, verdict) = match truth {
            Truth::Met => return None,
            Truth::Unmet => (Code::GateUnmet, "is not met"),
            Truth::NotEvaluated => (Code::GateNotEvaluated, "cannot be evaluated"),
        };
        Some(Finding {
            line: Some(line),
            ..Finding::new(code, format!("a gate {verdict}: {message}"), help).at(SETTINGS)
        })
    }

    fn measure(&mut self, requirement: &Requirement, facts: &Facts) -> Option<Finding> {
        let Requirement {
            variable,
            operator: (operator, allowed),
            required,
            line,
        } = requirement;
        let value = lookup(&facts.state, variable);
        let order = value.and_then(|value| value.as_f64()?.partial_cmp(&required.as_f64()?));
        let met = order.map(|order| allowed.contains(&order));
        if let (Some(met), Some(Json::Number(observed))) = (met, value) {
            let (variable, operator, required, observed) = (
                variable.clone(),
                *operator,
                required.clone(),
                observed.clone(),
            );
            self.requirements.push(Measured {
                variable,
                operator,
                required,
                observed,
                met,
                source: format!("{SETTINGS}:{line}"),
            });
        }
        let message = format!(
            "{} is {}, and must be a number {operator} {required}",
            quote_for_message(variable),
            written(value)
        );
        self.conclude(
            met.into(),
            *line,
            &message,
            "change the analysis until it meets this knowledge base's requirement",
        )
    }

    fn judge(&mut self, gate: &Gate, facts: &Facts) -> Option<Finding> {
        let mut judge = Judge {
            facts,
            comparisons: Vec::new(),
            observed: Vec::new(),
        };
        let status = judge.condition(&gate.condition);
        let reason = judge.comparisons.join("; ");
        let help = gate.hint.as_deref().map_or(
            "change the analysis until it meets this knowledge base's condition".into(),
            printable,
        );
        let finding = self.conclude(status, gate.line, &reason, &help);
        let (index, condition) = (self.condition_findings.len(), gate.condition.clone());
        self.condition_findings.push(Judged {
            index,
            status,
            condition,
            hint: gate.hint.clone(),
            reason,
            operands: judge.observed,
        });
        finding
    }
}

fn written(value: Option<&Json>) -> String {
    value.map_or("missing".to_owned(), |value| {
        quote_for_message(value.to_string())
    })
}

struct Judge<'a> {
    facts: &'a Facts,
    comparisons: Vec<String>,
    observed: Vec<Observed>,
}

impl Judge<'_> {
    fn condition(&mut self, condition: &Condition) -> Truth {
        match condition {
            Condition::Eq(operands) => self.compare(operands, "equals", equal),
            Condition::Gte(operands) => self.compare(operands, "is at least", |a, b| {
                order(a, b).map(Ordering::is_ge)
            }),
            Condition::Lte(operands) => self.compare(operands, "is at most", |a, b| {
                order(a, b).map(Ordering::is_le)
            }),
            Condition::Contains(operands) => self.compare(operands, "contains", contains),
            Condition::All { conditions } => conditions
                .iter()
                .map(|branch| self.condition(branch))
                .min()
                .unwrap_or(Truth::Met),
            Condition::Any { conditions } => conditions
                .iter()
                .map(|branch| self.condition(branch))
                .max()
                .unwrap_or(Truth::Unmet),
            Condition::Not { condition } => match self.condition(condition) {
                Truth::Met => Truth::Unmet,
                Truth::Unmet => Truth::Met,
                Truth::NotEvaluated => Truth::NotEvaluated,
            },
        }
    }

    fn compare(
        &mut self,
        operands: &Operands,
        verb: &str,
        test: fn(&Json, &Json) -> Option<bool>,
    ) -> Truth {
        let facts = self.facts;
        let answer = facts
            .get(&operands.left)
            .zip(facts.get(&operands.right))
            .and_then(|(left, right)| test(left, right));
        let [left, right] = [&operands.left, &operands.right].map(|operand| self.observe(operand));
        self.comparisons.push(format!(
            "{left} {verb} {right}: {}",
            answer.map_or("unknown", |holds| if holds { "yes" } else { "no" })
        ));
        answer.into()
    }

    /// Records the operand's value, and returns how a message names the two.
    fn observe(&mut self, operand: &Operand) -> String {
        let value = self.facts.get(operand);
        let (Operand::State(name) | Operand::Action(name)) = operand else {
            return written(value);
        };
        let observed = value.map(|value| Observed {
            reference: operand.clone(),
            value: value.clone(),
        });
        self.observed
            .extend(observed.filter(|observed| !self.observed.contains(observed)));
        format!("{} ({})", printable(name), written(value))
    }
}

fn equal(a: &Json, b: &Json) -> Option<bool> {
    match (a, b) {
        (Json::Number(_), Json::Number(_)) => order(a, b).map(Ordering::is_eq),
        _ => (std::mem::discriminant(a) == std::mem::discriminant(b)).then(|| a == b),
    }
}

/// Numbers have an order, and so have dates. Other text has none.
fn order(a: &Json, b: &Json) -> Option<Ordering> {
    match (a, b) {
        (Json::String(a), Json::String(b)) => Some(parse_date(a)?.cmp(&parse_date(b)?)),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

fn contains(whole: &Json, part: &Json) -> Option<bool> {
    match whole {
        Json::Array(items) => Some(items.iter().any(|item| equal(item, part) == Some(true))),
        _ => Some(whole.as_str()?.contains(part.as_str()?)),
    }
}
