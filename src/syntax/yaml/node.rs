//! The tree that YAML is read into.

use serde_json::{Number, Value as Json};

use crate::diagnostic::text::Span;

/// Longer runs of digits are commit IDs and digests, which no number could hold.
const LONGEST_NUMBER: usize = 24;

/// A value, and where it stands in its file.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

/// The four shapes of YAML. Aliases and merges are already expanded.
#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Scalar {
        text: String,
        /// It has no quotes or tag, so it may also be read as a number or a truth value.
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

/// One key of a mapping, with its value.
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
    /// What stands for the front matter of a file that has none.
    pub fn empty_map() -> Self {
        Self {
            value: Value::Map(Vec::new()),
            span: 0..0,
        }
    }

    /// Whether the value is `null`, `~` or left out.
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Any scalar, exactly as written.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn items(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// The entries, if this is a mapping.
    pub fn entries(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// The entry with this key, if this is a mapping that has one.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries()?.iter().find(|entry| entry.key == key)
    }

    /// The value at this key, if this is a mapping that has one.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The deepest place that these keys and indices lead to.
    pub fn span_of<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Option<Span> {
        let mut node = self;
        let mut span = None;

        for step in path {
            if let Some(entry) = node.entry(step) {
                node = &entry.value;
                span = Some(entry.span());
            } else if let Some(item) = node.item(step) {
                node = item;
                span = Some(item.span.clone());
            } else {
                break;
            }
        }
        span
    }

    fn item(&self, index: &str) -> Option<&Node> {
        let index: usize = index.parse().ok()?;
        self.items()?.get(index)
    }

    /// What a message calls a value of this shape.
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
            Value::Scalar { text, plain: true } => typed(text),
            Value::Scalar { text, plain: false } => text.as_str().into(),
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

/// What a plain scalar means: a truth value, a number, or else itself.
fn typed(text: &str) -> Json {
    match text {
        "true" | "True" | "TRUE" => Json::Bool(true),
        "false" | "False" | "FALSE" => Json::Bool(false),
        _ => number(text).map_or_else(|| text.into(), Json::Number),
    }
}

fn number(text: &str) -> Option<Number> {
    let starts_like_one = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    if !starts_like_one || text.len() > LONGEST_NUMBER {
        return None;
    }

    match text.parse::<i64>() {
        Ok(integer) => Some(integer.into()),
        Err(_) => Number::from_f64(text.parse().ok()?),
    }
}
