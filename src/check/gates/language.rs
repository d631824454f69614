//! A knowledge base's own conditions for publishing, as `aas.yaml` states them. `check/gates` evaluates them.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use serde::Serialize;
use serde_json::{Number, Value as Json};

use crate::diagnostic::wording::{quote_for_message, suggestion};
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;

const MAX_CONDITIONS: usize = 8;
const MAX_DEPTH: usize = 8;
const MAX_NODES: usize = 64;
/// For the branches of `all` and `any`, and the items of a literal list.
const MAX_ITEMS: usize = 16;
const MAX_TEXT: usize = 256;
const MAX_NAME: usize = 128;
const MAX_INTEGER: u64 = (1 << 53) - 1;

const OPERATORS: [(&str, &[Ordering]); 4] = [
    (">=", &[Greater, Equal]),
    ("<=", &[Less, Equal]),
    ("=", &[Equal]),
    ("==", &[Equal]),
];
const DOCUMENTS: [&str; 5] = ["run", "source", "result", "report", "review"];
const FACTS: [&str; 3] = ["incumbent.exists", "count.quotes", "count.anchors"];
const ACTIONS: [&str; 3] = ["review", "candidate", "expect"];

#[derive(Default, Debug)]
pub struct Gates {
    pub requirements: Vec<Requirement>,
    pub conditions: Vec<Gate>,
}

#[derive(Debug)]
pub struct Requirement {
    pub variable: String,
    /// As it is written, and how the variable may then compare with `required`.
    pub operator: (&'static str, &'static [Ordering]),
    pub required: Number,
    pub line: usize,
}

#[derive(Debug)]
pub struct Gate {
    pub hint: Option<String>,
    pub condition: Condition,
    pub line: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Condition {
    Eq(Operands),
    Gte(Operands),
    Lte(Operands),
    Contains(Operands),
    All { conditions: Vec<Condition> },
    Any { conditions: Vec<Condition> },
    Not { condition: Box<Condition> },
}

#[derive(Clone, Debug, Serialize)]
pub struct Operands {
    pub left: Operand,
    pub right: Operand,
}

#[derive(Clone, PartialEq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Operand {
    State(String),
    Action(String),
    Literal(Json),
}

impl Gates {
    pub fn is_empty(&self) -> bool {
        self.requirements.is_empty() && self.conditions.is_empty()
    }

    /// Reads the `gates` setting. What lies outside the language is left out, and recorded in `fields`.
    pub fn read(fields: &mut Fields<'_>, node: &Node, line_of: impl Fn(&Node) -> usize) -> Self {
        let mut gates = Self::default();
        fields.mapping(node, "`gates`", &["requirements", "conditions"]);
        for (index, item) in fields
            .list(node, "`gates`", "requirements")
            .iter()
            .enumerate()
        {
            gates.requirements.extend(requirement(
                fields,
                item,
                &format!("`gates.requirements[{index}]`"),
                line_of(item),
            ));
        }
        for (index, item) in fields
            .list(node, "`gates`", "conditions")
            .iter()
            .enumerate()
        {
            if index == MAX_CONDITIONS {
                fields.refuse(
                    &item.span,
                    format!("`gates.conditions` is past the limit of {MAX_CONDITIONS}"),
                    "join some of them under `op: all`",
                );
            }
            gates.conditions.extend(gate(
                fields,
                item,
                &format!("`gates.conditions[{index}]`"),
                line_of(item),
            ));
        }
        gates
    }
}

fn requirement(
    fields: &mut Fields<'_>,
    node: &Node,
    name: &str,
    line: usize,
) -> Option<Requirement> {
    fields.mapping(node, name, &["variable", "operator", "required"])?;
    let variable = fields
        .required(node, name, "variable")
        .and_then(|variable| state_name(fields, variable, name));
    let operator = fields.required(node, name, "operator");
    let operator = operator.and_then(|operator| {
        fields.choice(
            operator,
            &format!("the operator of {name}"),
            &OPERATORS.map(|(symbol, _)| symbol),
        )
    });
    let operator = OPERATORS
        .into_iter()
        .find(|(symbol, _)| operator == Some(symbol));
    let required = fields.required(node, name, "required")?;
    let Json::Number(number) = required.to_json() else {
        fields.refuse(
            &required.span,
            format!("`required` of {name} is not a number"),
            "write a number without quotes, or use a condition",
        );
        return None;
    };
    Some(Requirement {
        variable: variable?,
        operator: operator?,
        required: number,
        line,
    })
}

fn gate(fields: &mut Fields<'_>, node: &Node, name: &str, line: usize) -> Option<Gate> {
    fields.mapping(node, name, &["hint", "condition"])?;
    let hint = fields.optional_text(node, name, "hint");
    if hint.is_some_and(|hint| hint.chars().count() > MAX_TEXT) {
        fields.refuse(
            &node.span_of(["hint"])?,
            format!("the hint of {name} is past the limit of {MAX_TEXT} characters"),
            "shorten it",
        );
    }
    let condition = fields.required(node, name, "condition")?;
    let condition = ConditionReader {
        fields,
        name,
        nodes: 0,
    }
    .condition(condition, 1)?;
    Some(Gate {
        hint: hint.map(|hint| hint.trim().to_owned()),
        condition,
        line,
    })
}

fn state_name(fields: &mut Fields<'_>, node: &Node, name: &str) -> Option<String> {
    let text = node.text().unwrap_or("");
    let in_document = text
        .split_once('.')
        .is_some_and(|(document, key)| DOCUMENTS.contains(&document) && !key.is_empty());
    if (in_document || FACTS.contains(&text)) && text.chars().count() <= MAX_NAME {
        return Some(text.to_owned());
    }
    let known = DOCUMENTS.map(|document| format!("{document}.<key>"));
    let known: Vec<&str> = known.iter().map(String::as_str).chain(FACTS).collect();
    fields.refuse(
        &node.span,
        format!(
            "{name} names {}, which is no state",
            quote_for_message(text)
        ),
        suggestion(text, &known),
    );
    None
}

struct ConditionReader<'a, 'f> {
    fields: &'a mut Fields<'f>,
    name: &'a str,
    nodes: usize,
}

impl ConditionReader<'_, '_> {
    fn condition(&mut self, node: &Node, depth: usize) -> Option<Condition> {
        let name = self.name;
        self.nodes += 1;
        if depth > MAX_DEPTH || self.nodes == MAX_NODES + 1 {
            let limit = if depth > MAX_DEPTH {
                format!("{MAX_DEPTH} levels")
            } else {
                format!("{MAX_NODES} nodes")
            };
            self.fields.refuse(
                &node.span,
                format!("{name} is past the limit of {limit}"),
                "split it into several conditions",
            );
            return None;
        }
        let op = self.fields.required(node, name, "op")?;
        match self.fields.choice(
            op,
            &format!("an `op` of {name}"),
            &["eq", "gte", "lte", "contains", "all", "any", "not"],
        )? {
            "eq" => self.operands(node).map(Condition::Eq),
            "gte" => self.operands(node).map(Condition::Gte),
            "lte" => self.operands(node).map(Condition::Lte),
            "contains" => self.operands(node).map(Condition::Contains),
            "all" => self
                .branches(node, depth)
                .map(|conditions| Condition::All { conditions }),
            "any" => self
                .branches(node, depth)
                .map(|conditions| Condition::Any { conditions }),
            _ => {
                self.fields.mapping(node, name, &["op", "condition"]);
                let inner = self.fields.required(node, name, "condition")?;
                Some(Condition::Not {
                    condition: Box::new(self.condition(inner, depth + 1)?),
                })
            }
        }
    }

    fn branches(&mut self, node: &Node, depth: usize) -> Option<Vec<Condition>> {
        self.fields.mapping(node, self.name, &["op", "conditions"]);
        self.fields.required(node, self.name, "conditions")?;
        let items = self.fields.list(node, self.name, "conditions");
        if let Some(extra) = items.get(MAX_ITEMS) {
            self.fields.refuse(
                &extra.span,
                format!("{} is past the limit of {MAX_ITEMS} branches", self.name),
                "group some of them",
            );
        }
        let branches: Vec<Option<Condition>> = items
            .iter()
            .map(|item| self.condition(item, depth + 1))
            .collect();
        branches.into_iter().collect()
    }

    fn operands(&mut self, node: &Node) -> Option<Operands> {
        self.fields
            .mapping(node, self.name, &["op", "left", "right"]);
        let [left, right] = ["left", "right"].map(|side| {
            self.fields
                .required(node, self.name, side)
                .and_then(|side| self.operand(side))
        });
        Some(Operands {
            left: left?,
            right: right?,
        })
    }

    fn operand(&mut self, node: &Node) -> Option<Operand> {
        let name = format!("an operand of {}", self.name);
        let [entry] = self
            .fields
            .mapping(node, &name, &["state", "action", "literal"])?
        else {
            self.fields.refuse(
                &node.span,
                format!("{name} needs exactly one key"),
                "use `state`, `action` or `literal`",
            );
            return None;
        };
        match entry.key.as_str() {
            "state" => state_name(self.fields, &entry.value, self.name).map(Operand::State),
            "action" => self
                .fields
                .choice(
                    &entry.value,
                    &format!("an `action` of {}", self.name),
                    &ACTIONS,
                )
                .map(|action| Operand::Action(action.to_owned())),
            "literal" => {
                let literal = entry.value.to_json();
                let fits = literal.as_array().map_or(is_simple(&literal), |items| {
                    items.len() <= MAX_ITEMS && items.iter().all(is_simple)
                });
                if !fits {
                    let help = format!(
                        "use null, a truth value, an integer, text of up to {MAX_TEXT} characters, or a list of up to {MAX_ITEMS} of those"
                    );
                    self.fields.refuse(
                        &entry.span(),
                        format!("a `literal` of {} is outside the language", self.name),
                        help,
                    );
                }
                Some(Operand::Literal(literal))
            }
            _ => None,
        }
    }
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
