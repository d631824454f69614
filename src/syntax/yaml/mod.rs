//! YAML as a tree that remembers where each key stands and how each scalar was spelt.
//!
//! Serde's data model keeps neither, and both are needed: findings name lines, and `1.10` may be a label.

pub mod edit;
pub mod fields;
mod read;

use serde_json::Value as Json;

pub use self::read::{MAX_BYTES, parse, parse_file};
use crate::diagnostic::text::Span;

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    /// A `plain` scalar has no quotes or tag, so it may also be read as a number or a truth value.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

impl Entry {
    /// What a finding about this entry marks: a scalar beside its key, or else the key.
    pub fn span(&self) -> Span {
        match self.value.value {
            Value::Scalar { .. } => self.key_span.start..self.value.span.end.max(self.key_span.end),
            _ => self.key_span.clone(),
        }
    }
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Any scalar, exactly as written.
    pub fn text(&self) -> Option<&str> {
        if let Value::Scalar { text, .. } = &self.value {
            Some(text)
        } else {
            None
        }
    }

    pub fn items(&self) -> Option<&[Node]> {
        if let Value::List(items) = &self.value {
            Some(items)
        } else {
            None
        }
    }

    pub fn entries(&self) -> Option<&[Entry]> {
        if let Value::Map(entries) = &self.value {
            Some(entries)
        } else {
            None
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries()?.iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The deepest place that these keys and indices lead to.
    pub fn span_of<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Option<Span> {
        let (mut node, mut span) = (self, None);
        for step in path {
            let item = || node.items()?.get(step.parse::<usize>().ok()?);
            (node, span) = match (node.entry(step), item()) {
                (Some(entry), _) => (&entry.value, Some(entry.span())),
                (_, Some(item)) => (item, Some(item.span.clone())),
                _ => break,
            };
        }
        span
    }

    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "empty",
            Value::Scalar { .. } => "a single value",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }

    /// The value under YAML 1.2's core schema.
    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Scalar { text, plain } => plain
                .then(|| typed(text))
                .flatten()
                .unwrap_or_else(|| text.as_str().into()),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.value.to_json()))
                .collect(),
        }
    }

    /// The value with every scalar as text.
    pub fn to_json_text(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Scalar { text, .. } => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json_text).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.value.to_json_text()))
                .collect(),
        }
    }
}

fn typed(text: &str) -> Option<Json> {
    /// Longer runs of digits are commit IDs and digests, which no number could hold.
    const LONGEST_NUMBER: usize = 24;
    match text {
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ if text.len() > LONGEST_NUMBER
            || !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) =>
        {
            None
        }
        _ => match text.parse::<i64>() {
            Ok(integer) => Some(integer.into()),
            Err(_) => serde_json::Number::from_f64(text.parse().ok()?).map(Json::Number),
        },
    }
}
