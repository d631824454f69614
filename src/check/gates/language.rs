//! What a gate can say. `read.rs` reads it from `aas.yaml`, and `evaluation.rs` evaluates it.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use serde::Serialize;
use serde_json::{Number, Value as Json};

/// The `gates` setting. A publication has to meet them all.
#[derive(Default, Debug)]
pub struct Gates {
    pub requirements: Vec<Requirement>,
    pub conditions: Vec<Gate>,
}

impl Gates {
    /// Whether the knowledge base has no gate.
    pub fn is_empty(&self) -> bool {
        self.requirements.is_empty() && self.conditions.is_empty()
    }
}

/// A gate that compares one variable with a number.
#[derive(Debug)]
pub struct Requirement {
    pub variable: String,
    pub operator: Operator,
    pub required: Number,
    /// Where it stands in `aas.yaml`.
    pub line: usize,
}

/// How a requirement's variable has to compare with its number.
#[derive(Clone, Copy, Debug)]
pub struct Operator {
    pub symbol: &'static str,
    pub allowed: &'static [Ordering],
}

impl Operator {
    pub const ALL: [Self; 4] = [
        Self::new(">=", &[Greater, Equal]),
        Self::new("<=", &[Less, Equal]),
        Self::new("=", &[Equal]),
        Self::new("==", &[Equal]),
    ];

    const fn new(symbol: &'static str, allowed: &'static [Ordering]) -> Self {
        Self { symbol, allowed }
    }
}

/// A gate that states a condition.
#[derive(Debug)]
pub struct Gate {
    /// The repair to give when it is not met.
    pub hint: Option<String>,
    pub condition: Condition,
    /// Where it stands in `aas.yaml`.
    pub line: usize,
}

/// A comparison, or several combined.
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

/// The two sides of a comparison.
#[derive(Clone, Debug, Serialize)]
pub struct Operands {
    pub left: Operand,
    pub right: Operand,
}

/// One side of a comparison.
#[derive(Clone, PartialEq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Operand {
    /// A variable, such as `count.quotes`.
    State(String),
    /// An argument of the step.
    Action(String),
    Literal(Json),
}
