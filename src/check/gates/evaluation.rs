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

/// Whether a gate is met. In this order, `all` is the least of its branches and `any` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Truth {
    Unmet,
    NotEvaluated,
    Met,
}

impl Truth {
    fn of(answer: Option<bool>) -> Self {
        match answer {
            Some(true) => Self::Met,
            Some(false) => Self::Unmet,
            None => Self::NotEvaluated,
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Met => Self::Unmet,
            Self::Unmet => Self::Met,
            Self::NotEvaluated => Self::NotEvaluated,
        }
    }
}

/// What gates can name.
pub struct Facts {
    /// Holds `result`, `count` and so on.
    pub state: Json,
    /// Holds the step's arguments.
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
    if let Some(value) = json.get(name) {
        return Some(value);
    }

    let (first, rest) = name.split_once('.')?;
    lookup(json.get(first)?, rest)
}

/// What became of each gate, as the preview schema's `PublicActionPreconditions`.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    status: Truth,
    scope: &'static str,
    execution_guaranteed: bool,
    requirements: Vec<MeasuredRequirement>,
    condition_findings: Vec<JudgedCondition>,
}

#[derive(Clone, Debug, Serialize)]
struct MeasuredRequirement {
    variable: String,
    operator: &'static str,
    required: Number,
    observed: Number,
    met: bool,
    source: String,
}

#[derive(Clone, Debug, Serialize)]
struct JudgedCondition {
    index: usize,
    status: Truth,
    condition: Condition,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    reason: String,
    operands: Vec<ObservedOperand>,
}

#[derive(Clone, PartialEq, Debug, Serialize)]
struct ObservedOperand {
    reference: Operand,
    value: Json,
}

impl Evaluation {
    /// For a step that did not get as far as the gates, or to which none applies.
    pub fn none(status: Truth) -> Self {
        Self {
            status,
            scope: "explicit_public_contract_requirements",
            execution_guaranteed: false,
            requirements: Vec::new(),
            condition_findings: Vec::new(),
        }
    }

    /// A step that is accepted has met every gate that applies to it, which may be none.
    pub fn accept(&mut self) {
        self.status = Truth::Met;
    }

    /// Evaluates every gate. Each that is not met has a finding.
    pub fn of(gates: &Gates, facts: &Facts) -> (Self, Findings) {
        let mut evaluation = Self::none(Truth::Met);
        let mut findings = Findings::default();

        for requirement in &gates.requirements {
            findings.add(evaluation.measure(requirement, facts));
        }
        for gate in &gates.conditions {
            findings.add(evaluation.judge(gate, facts));
        }
        (evaluation, findings)
    }

    fn measure(&mut self, requirement: &Requirement, facts: &Facts) -> Option<Finding> {
        let Requirement {
            variable,
            operator,
            required,
            line,
        } = requirement;
        let value = lookup(&facts.state, variable);

        let mut truth = Truth::NotEvaluated;
        if let Some(Json::Number(observed)) = value
            && let Some(order) = order_of_numbers(observed, required)
        {
            let met = operator.allowed.contains(&order);
            truth = Truth::of(Some(met));
            self.requirements.push(MeasuredRequirement {
                variable: variable.clone(),
                operator: operator.symbol,
                required: required.clone(),
                observed: observed.clone(),
                met,
                source: format!("{SETTINGS}:{line}"),
            });
        }

        let reason = format!(
            "{} is {}, and must be a number {} {required}",
            quote_for_message(variable),
            described(value),
            operator.symbol
        );
        let help = "change the analysis until it meets this knowledge base's requirement";
        self.conclude(truth, *line, &reason, help)
    }

    fn judge(&mut self, gate: &Gate, facts: &Facts) -> Option<Finding> {
        let mut judge = Judge {
            facts,
            comparisons: Vec::new(),
            observed: Vec::new(),
            has_unordered_literal: false,
        };
        let status = judge.condition(&gate.condition);
        let reason = judge.comparisons.join("; ");

        let mut help = Vec::new();
        if judge.has_unordered_literal {
            help.push(
                "in the gate, write a date as `2026-03-14`, and a number without quotes".into(),
            );
        }
        help.extend(gate.hint.as_deref().map(printable));
        if help.is_empty() {
            help.push("change the analysis until it meets this knowledge base's condition".into());
        }
        let finding = self.conclude(status, gate.line, &reason, &help.join("\n"));

        self.condition_findings.push(JudgedCondition {
            index: self.condition_findings.len(),
            status,
            condition: gate.condition.clone(),
            hint: gate.hint.clone(),
            reason,
            operands: judge.observed,
        });
        finding
    }

    /// Takes one gate's truth into the whole, and words the finding if it is not met.
    fn conclude(&mut self, truth: Truth, line: usize, reason: &str, help: &str) -> Option<Finding> {
        self.status = self.status.min(truth);

        let (code, verdict) = match truth {
            Truth::Met => return None,
            Truth::Unmet => (Code::GateUnmet, "is not met"),
            Truth::NotEvaluated => (Code::GateNotEvaluated, "cannot be evaluated"),
        };
        let mut finding = Finding::new(code, format!("a gate {verdict}: {reason}"), help);
        finding.line = Some(line);
        Some(finding.at(SETTINGS))
    }
}

/// How a message names a value.
fn described(value: Option<&Json>) -> String {
    match value {
        Some(value) => quote_for_message(value.to_string()),
        None => "missing".to_owned(),
    }
}

/// Evaluates one condition, and keeps what explains the answer.
struct Judge<'a> {
    facts: &'a Facts,
    /// Each comparison that was made, in words.
    comparisons: Vec<String>,
    observed: Vec<ObservedOperand>,
    /// The gate itself is at fault, so no change to the analysis could meet it.
    has_unordered_literal: bool,
}

/// Compares two values. `None` if they cannot be compared.
type Test = fn(&Json, &Json) -> Option<bool>;

impl Judge<'_> {
    fn condition(&mut self, condition: &Condition) -> Truth {
        match condition {
            Condition::Eq(operands) => self.compare(operands, "equals", equal),
            Condition::Gte(operands) => self.rank(operands, "is at least", at_least),
            Condition::Lte(operands) => self.rank(operands, "is at most", at_most),
            Condition::Contains(operands) => self.compare(operands, "contains", contains),
            Condition::All { conditions } => self.each(conditions).min().unwrap_or(Truth::Met),
            Condition::Any { conditions } => self.each(conditions).max().unwrap_or(Truth::Unmet),
            Condition::Not { condition } => self.condition(condition).negated(),
        }
    }

    fn each(&mut self, branches: &[Condition]) -> impl Iterator<Item = Truth> {
        branches.iter().map(|branch| self.condition(branch))
    }

    fn compare(&mut self, operands: &Operands, verb: &str, test: Test) -> Truth {
        let facts = self.facts;
        let values = facts.get(&operands.left).zip(facts.get(&operands.right));
        let truth = Truth::of(values.and_then(|(left, right)| test(left, right)));

        let left = self.observe(&operands.left);
        let right = self.observe(&operands.right);
        let answer = match truth {
            Truth::Met => "yes",
            Truth::Unmet => "no",
            Truth::NotEvaluated => "unknown",
        };
        self.comparisons
            .push(format!("{left} {verb} {right}: {answer}"));
        truth
    }

    /// A comparison by order. Text that has none is most likely a date in another form.
    fn rank(&mut self, operands: &Operands, verb: &str, test: Test) -> Truth {
        let truth = self.compare(operands, verb, test);

        for operand in [&operands.left, &operands.right] {
            if let Some(Json::String(text)) = self.facts.get(operand)
                && parse_date(text).is_none()
                && let Some(comparison) = self.comparisons.last_mut()
            {
                let text = quote_for_message(text);
                *comparison += &format!(", because {text} is no number, and no date as YYYY-MM-DD");
                self.has_unordered_literal |= matches!(operand, Operand::Literal(_));
                break;
            }
        }
        truth
    }

    /// Records the operand's value, and returns how a message names the two.
    fn observe(&mut self, operand: &Operand) -> String {
        let value = self.facts.get(operand);
        let (Operand::State(name) | Operand::Action(name)) = operand else {
            return described(value);
        };

        if let Some(value) = value {
            let observed = ObservedOperand {
                reference: operand.clone(),
                value: value.clone(),
            };
            if !self.observed.contains(&observed) {
                self.observed.push(observed);
            }
        }
        format!("{} ({})", printable(name), described(value))
    }
}

fn equal(a: &Json, b: &Json) -> Option<bool> {
    if let (Json::Number(a), Json::Number(b)) = (a, b) {
        return order_of_numbers(a, b).map(Ordering::is_eq);
    }

    let is_same_type = std::mem::discriminant(a) == std::mem::discriminant(b);
    is_same_type.then(|| a == b)
}

fn at_least(a: &Json, b: &Json) -> Option<bool> {
    order(a, b).map(Ordering::is_ge)
}

fn at_most(a: &Json, b: &Json) -> Option<bool> {
    order(a, b).map(Ordering::is_le)
}

/// Numbers have an order, and so have dates. Other text has none.
fn order(a: &Json, b: &Json) -> Option<Ordering> {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => order_of_numbers(a, b),
        (Json::String(a), Json::String(b)) => Some(parse_date(a)?.cmp(&parse_date(b)?)),
        _ => None,
    }
}

fn order_of_numbers(a: &Number, b: &Number) -> Option<Ordering> {
    a.as_f64()?.partial_cmp(&b.as_f64()?)
}

fn contains(whole: &Json, part: &Json) -> Option<bool> {
    match whole {
        Json::Array(items) => Some(items.iter().any(|item| equal(item, part) == Some(true))),
        _ => Some(whole.as_str()?.contains(part.as_str()?)),
    }
}
