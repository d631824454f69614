//! The labelled lines under `## Run`. They hold what the specification's ten keys have no room for.

use serde::Serialize;

pub const DESTINATION: &str = "Review destination";
pub const EXPECTED: &str = "Expected incumbent SHA-256";
/// Only for a person: it repeats the key `source`.
pub const SOURCE: &str = "Frozen source";
pub const ORIGINAL: &str = "Source text extracted from";
pub const MOVED_FROM: &str = "Source moved from";
pub const REVISES: &str = "Revises";
/// There is one such line for each further source.
pub const FURTHER: &str = "Further frozen source";

/// `value` as JSON in a code span, which no path or label can break out of.
pub fn json_span(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    format!("`{}`", json.replace('`', "\\u0060"))
}
