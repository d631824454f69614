//! Reads the `gates` setting, and refuses what lies outside the language.

use serde_json::{Number, Value as Json};

use super::language::{Condition, Gate, Gates, Operand, Operands, Operator, Requirement};
use crate::diagnostic::wording::{quote_for_message, suggestion};
use crate::syntax::yaml::fields::Fields;
use crate::syntax::yaml::{Entry, Node};

const MAX_CONDITIONS: usize = 8;
const MAX_DEPTH: usize = 8;
const MAX_NODES: usize = 64;
/// For the branches of `all` and `any`, and the items of a literal list.
const MAX_ITEMS: usize = 16;
const MAX_TEXT: usize = 256;
const MAX_NAME: usize = 128;
const MAX_INTEGER: u64 = (1 << 53) - 1;

const OPS: [&str; 7] = ["eq", "gte", "lte", "contains", "all", "any", "not"];
/// A variable is one of these with a dot and a key, or else one of the `FACTS`.
const DOCUMENTS: [&str; 5] = ["run", "source", "result", "report", "review"];
const FACTS: [&str; 8] = [
    "incumbent.exists",
    "count.quotes",
    "count.anchors",
    "count.unchecked",
    "count.flags",
    "count.unjudged",
    "count.unshown",
    "count.disputed",
];
const ACTIONS: [&str; 3] = ["review", "candidate", "expect"];

impl Gates {
    /// Reads the `gates` setting. What is wrong in it is left out, and recorded in `fields`.
    pub fn read(fields: &mut Fields<'_>, node: &Node, line_of: impl Fn(&Node) -> usize) -> Self {
        let mut gates = Self::default();
        fields.mapping(node, "`gates`", &["requirements", "conditions"]);

        let requirements = fields.list(node, "`gates`", "requirements");
        for (index, item) in requirements.iter().enumerate() {
            let mut reader = GateReader::new(fields, "requirements", index);
            let requirement = reader.requirement(item, line_of(item));
            gates.requirements.extend(requirement);
        }

        let conditions = fields.list(node, "`gates`", "conditions");
        if let Some(extra) = conditions.get(MAX_CONDITIONS) {
            let message = format!("`gates.conditions` is past the limit of {MAX_CONDITIONS}");
            fields.refuse(&extra.span, message, "join some of them under `op: all`");
        }
        for (index, item) in conditions.iter().enumerate() {
            let mut reader = GateReader::new(fields, "conditions", index);
            gates.conditions.extend(reader.gate(item, line_of(item)));
        }
        gates
    }
}

/// Reads one gate. Each method reads all its parts before it gives up, so that one look at the
/// findings shows everything that is wrong.
struct GateReader<'a, 'f> {
    fields: &'a mut Fields<'f>,
    /// What messages call the gate.
    name: String,
    /// How many conditions it holds so far, nested ones included.
    nodes: usize,
}

impl<'a, 'f> GateReader<'a, 'f> {
    fn new(fields: &'a mut Fields<'f>, list: &str, index: usize) -> Self {
        Self {
            fields,
            name: format!("`gates.{list}[{index}]`"),
            nodes: 0,
        }
    }

    fn required<'n>(&mut self, node: &'n Node, key: &str) -> Option<&'n Node> {
        self.fields.required(node, &self.name, key)
    }

    fn allow_keys<'n>(&mut self, node: &'n Node, keys: &[&str]) -> Option<&'n [Entry]> {
        self.fields.mapping(node, &self.name, keys)
    }

    fn requirement(&mut self, node: &Node, line: usize) -> Option<Requirement> {
        self.allow_keys(node, &["variable", "operator", "required"])?;

        let variable = self.required(node, "variable");
        let variable = variable.and_then(|variable| self.variable(variable));
        let operator = self.operator(node);
        let required = self.required_number(node);

        Some(Requirement {
            variable: variable?,
            operator: operator?,
            required: required?,
            line,
        })
    }

    fn operator(&mut self, requirement: &Node) -> Option<Operator> {
        let node = self.required(requirement, "operator")?;
        let name = format!("the operator of {}", self.name);
        let symbols = Operator::ALL.map(|operator| operator.symbol);

        let symbol = self.fields.choice(node, &name, &symbols)?;
        Operator::ALL
            .into_iter()
            .find(|known| known.symbol == symbol)
    }

    fn required_number(&mut self, requirement: &Node) -> Option<Number> {
        let node = self.required(requirement, "required")?;
        if let Json::Number(number) = node.to_json() {
            return Some(number);
        }

        let message = format!("`required` of {} is not a number", self.name);
        let help = "write a number without quotes, or use a condition";
        self.fields.refuse(&node.span, message, help);
        None
    }

    fn variable(&mut self, node: &Node) -> Option<String> {
        let text = node.text().unwrap_or_default();
        if is_variable(text) {
            return Some(text.to_owned());
        }

        let patterns = DOCUMENTS.map(|document| format!("{document}.<key>"));
        let known: Vec<&str> = patterns.iter().map(String::as_str).chain(FACTS).collect();
        let named = quote_for_message(text);
        let message = format!("{} names {named}, which is no state", self.name);
        self.fields
            .refuse(&node.span, message, suggestion(text, &known));
        None
    }

    fn gate(&mut self, node: &Node, line: usize) -> Option<Gate> {
        self.allow_keys(node, &["hint", "condition"])?;

        let hint = self.fields.optional_text(node, &self.name, "hint");
        if hint.is_some_and(|hint| hint.chars().count() > MAX_TEXT) {
            let name = &self.name;
            let message = format!("the hint of {name} is past the limit of {MAX_TEXT} characters");
            self.fields
                .refuse(&node.span_of(["hint"])?, message, "shorten it");
        }

        let condition = self.required(node, "condition")?;
        Some(Gate {
            hint: hint.map(|hint| hint.trim().to_owned()),
            condition: self.condition(condition, 1)?,
            line,
        })
    }

    fn condition(&mut self, node: &Node, depth: usize) -> Option<Condition> {
        self.count(node, depth)?;

        let op = self.required(node, "op")?;
        let name = format!("an `op` of {}", self.name);
        Some(match self.fields.choice(op, &name, &OPS)? {
            "eq" => Condition::Eq(self.operands(node)?),
            "gte" => Condition::Gte(self.operands(node)?),
            "lte" => Condition::Lte(self.operands(node)?),
            "contains" => Condition::Contains(self.operands(node)?),
            "all" => Condition::All {
                conditions: self.branches(node, depth)?,
            },
            "any" => Condition::Any {
                conditions: self.branches(node, depth)?,
            },
            _ => Condition::Not {
                condition: Box::new(self.negated(node, depth)?),
            },
        })
    }

    /// Counts a condition against the limits. Only the first that is one too many is refused.
    fn count(&mut self, node: &Node, depth: usize) -> Option<()> {
        self.nodes += 1;
        let limit = if depth > MAX_DEPTH {
            format!("{MAX_DEPTH} levels")
        } else if self.nodes == MAX_NODES + 1 {
            format!("{MAX_NODES} nodes")
        } else {
            return Some(());
        };

        let message = format!("{} is past the limit of {limit}", self.name);
        let help = "split it into several conditions";
        self.fields.refuse(&node.span, message, help);
        None
    }

    fn negated(&mut self, node: &Node, depth: usize) -> Option<Condition> {
        self.allow_keys(node, &["op", "condition"]);
        let inner = self.required(node, "condition")?;
        self.condition(inner, depth + 1)
    }

    fn branches(&mut self, node: &Node, depth: usize) -> Option<Vec<Condition>> {
        self.allow_keys(node, &["op", "conditions"]);
        self.required(node, "conditions")?;

        let items = self.fields.list(node, &self.name, "conditions");
        if let Some(extra) = items.get(MAX_ITEMS) {
            let message = format!("{} is past the limit of {MAX_ITEMS} branches", self.name);
            self.fields
                .refuse(&extra.span, message, "group some of them");
        }

        let mut branches = Vec::new();
        for item in items {
            branches.push(self.condition(item, depth + 1));
        }
        branches.into_iter().collect()
    }

    fn operands(&mut self, node: &Node) -> Option<Operands> {
        self.allow_keys(node, &["op", "left", "right"]);
        let left = self.operand(node, "left");
        let right = self.operand(node, "right");

        Some(Operands {
            left: left?,
            right: right?,
        })
    }

    fn operand(&mut self, comparison: &Node, side: &str) -> Option<Operand> {
        let node = self.required(comparison, side)?;
        let name = format!("an operand of {}", self.name);
        let keys = ["state", "action", "literal"];
        let [entry] = self.fields.mapping(node, &name, &keys)? else {
            let message = format!("{name} needs exactly one key");
            let help = "use `state`, `action` or `literal`";
            self.fields.refuse(&node.span, message, help);
            return None;
        };

        match entry.key.as_str() {
            "state" => self.variable(&entry.value).map(Operand::State),
            "action" => {
                let name = format!("an `action` of {}", self.name);
                let action = self.fields.choice(&entry.value, &name, &ACTIONS)?;
                Some(Operand::Action(action.to_owned()))
            }
            "literal" => Some(Operand::Literal(self.literal(entry))),
            _ => None,
        }
    }

    fn literal(&mut self, entry: &Entry) -> Json {
        let literal = entry.value.to_json();
        let fits = match &literal {
            Json::Array(items) => items.len() <= MAX_ITEMS && items.iter().all(is_simple),
            single => is_simple(single),
        };

        if !fits {
            let message = format!("a `literal` of {} is outside the language", self.name);
            let help = format!(
                "use null, a truth value, an integer, text of up to {MAX_TEXT} characters, or a \
                 list of up to {MAX_ITEMS} of those"
            );
            self.fields.refuse(&entry.span(), message, help);
        }
        literal
    }
}

fn is_variable(name: &str) -> bool {
    let is_in_document = match name.split_once('.') {
        Some((document, key)) => DOCUMENTS.contains(&document) && !key.is_empty(),
        None => false,
    };
    (is_in_document || FACTS.contains(&name)) && name.chars().count() <= MAX_NAME
}

fn is_simple(literal: &Json) -> bool {
    match literal {
        Json::Null | Json::Bool(_) => true,
        Json::Number(number) => number
            .as_i64()
            .is_some_and(|integer| integer.unsigned_abs() <= MAX_INTEGER),
        Json::String(text) => text.chars().count() <= MAX_TEXT,
        Json::Array(_) | Json::Object(_) => false,
    }
}
