//! Names values and schemas in the words of a document's author, who need not know JSON.

use serde_json::Value as Json;

use crate::diagnostic::wording::{listed, quote_for_message};

/// A value as a message names it.
pub fn value(json: &Json) -> String {
    match json {
        Json::String(text) => quote_for_message(text),
        Json::Null => "empty".to_owned(),
        Json::Array(_) => "a list".to_owned(),
        Json::Object(_) => "a mapping".to_owned(),
        other => format!("`{other}`"),
    }
}

/// How large a value is. `item` is what a list's items are called.
pub fn size(json: &Json, item: &str) -> String {
    match json {
        Json::String(text) => format!("{} characters", text.chars().count()),
        Json::Array(items) => format!("{} {item}s", items.len()),
        Json::Object(entries) => format!("{} keys", entries.len()),
        other => value(other),
    }
}

/// The items of a list, such as an `enum`, joined by `conjunction`.
pub fn options(list: &Json, conjunction: &str) -> String {
    let unquoted = |option: &Json| match option.as_str() {
        Some(text) => text.to_owned(),
        None => option.to_string(),
    };
    let items = list.as_array().into_iter().flatten();
    listed(items.map(unquoted), conjunction)
}

/// What a schema accepts, in a few words.
pub fn wanted(schema: &Json) -> String {
    let branches = schema.get("anyOf").or(schema.get("oneOf"));

    if let Some(constant) = schema.get("const") {
        value(constant)
    } else if schema["enum"].is_array() {
        options(&schema["enum"], "or")
    } else if let Some(pattern) = schema["pattern"].as_str() {
        format!("that matches {}", quote_for_message(pattern))
    } else if let Some(branches) = branches.and_then(Json::as_array) {
        let branches: Vec<String> = branches.iter().map(wanted).collect();
        branches.join(", or ")
    } else if schema.get("type").is_none() && schema["required"].is_array() {
        format!("with {}", options(&schema["required"], "and"))
    } else {
        wanted_type(schema)
    }
}

/// What a schema's `type` keyword accepts.
pub fn wanted_type(schema: &Json) -> String {
    match &schema["type"] {
        Json::Array(names) => names.iter().map(type_name).collect::<Vec<_>>().join(" or "),
        name @ Json::String(_) => type_name(name).to_owned(),
        _ => "of the form that its type describes".to_owned(),
    }
}

fn type_name(name: &Json) -> &'static str {
    match name.as_str() {
        Some("string") => "text",
        Some("array") => "a list",
        Some("object") => "a mapping",
        Some("boolean") => "true or false",
        Some("integer") => "a whole number",
        Some("number") => "a number",
        _ => "null",
    }
}
