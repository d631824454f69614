//! Says what a schema failure means for the document, and where.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value as Json;

use super::schema::steps;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::{listed, printable, quote_for_message, suggestion};
use crate::syntax::document::Document;

/// `holder` is the schema object with the keyword that failed.
pub fn explain(document: &Document, error: &ValidationError<'_>, holder: &Json) -> Vec<Finding> {
    let steps = steps(error.instance_path().as_str());
    let (subject, span) = subject(document, &steps);
    let finding = |span: Span, message: String, help: String| {
        let help = holder["description"].as_str().map_or(help, |description| {
            printable(description.trim()).into_owned()
        });
        document
            .text
            .locate(span, Finding::new(Code::Schema, message, help))
    };
    if let Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } =
        error.kind()
    {
        let allowed: Vec<&str> = holder["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str())
            .collect();
        let unknown = |key: &String| {
            let span = document
                .front_matter
                .span_of(steps.iter().skip(1).chain([key]).map(String::as_str));
            let help = if allowed.is_empty() {
                "remove it".to_owned()
            } else {
                format!("remove it, or else {}", suggestion(key, &allowed))
            };
            finding(
                span.unwrap_or_default(),
                format!(
                    "{subject} has a key {} that its type does not allow",
                    quote_for_message(key)
                ),
                help,
            )
        };
        return unexpected.iter().map(unknown).collect();
    }
    let item = match steps.first().map(String::as_str) {
        Some("headings") => "heading",
        Some("links") => "link",
        _ => "item",
    };
    let (predicate, help) = predicate(error, holder, item);
    vec![finding(span, format!("{subject} {predicate}"), help)]
}

fn subject(document: &Document, steps: &[String]) -> (String, Span) {
    let top = document.body.start..document.body.start;
    let steps: Vec<&str> = steps.iter().map(String::as_str).collect();
    let nth = |index: &str| index.parse::<usize>().unwrap_or(usize::MAX);
    let found = match steps[..] {
        ["frontmatter"] => Some(("the front matter".to_owned(), 0..0)),
        ["frontmatter", ref keys @ ..] => document
            .front_matter
            .span_of(keys.iter().copied())
            .map(|span| (quote_for_message(keys.join(".")), span)),
        ["headings", index] => document
            .outline
            .headings
            .get(nth(index))
            .map(|heading| ("this heading".to_owned(), heading.span.clone())),
        ["links", index] => document
            .own_links()
            .nth(nth(index))
            .map(|link| ("this link".to_owned(), link.span.clone())),
        ["body"] => Some(("the body".to_owned(), top.clone())),
        _ => None,
    };
    found.unwrap_or_else(|| {
        (
            "the document".to_owned(),
            document
                .outline
                .headings
                .first()
                .map_or(top, |title| title.span.clone()),
        )
    })
}

fn value(json: &Json) -> String {
    match json {
        Json::String(text) => quote_for_message(text),
        Json::Null => "empty".to_owned(),
        Json::Array(_) => "a list".to_owned(),
        Json::Object(_) => "a mapping".to_owned(),
        other => format!("`{other}`"),
    }
}

fn plain(json: &Json) -> String {
    json.as_str()
        .map_or_else(|| json.to_string(), str::to_owned)
}

/// What a schema accepts, in a few words.
fn wanted(schema: &Json) -> String {
    let kind = |name: &Json| match name.as_str() {
        Some("string") => "text",
        Some("array") => "a list",
        Some("object") => "a mapping",
        Some("boolean") => "true or false",
        Some("integer") => "a whole number",
        Some("number") => "a number",
        _ => "null",
    };
    let branches = schema
        .get("anyOf")
        .or(schema.get("oneOf"))
        .and_then(Json::as_array);
    match (
        schema.get("const"),
        schema["enum"].as_array(),
        schema["pattern"].as_str(),
        &schema["type"],
        branches,
    ) {
        (Some(constant), ..) => value(constant),
        (_, Some(options), ..) => listed(options.iter().map(plain), "or"),
        (_, _, Some(pattern), ..) => format!("that matches {}", quote_for_message(pattern)),
        (.., Some(branches)) => branches
            .iter()
            .map(wanted)
            .collect::<Vec<_>>()
            .join(", or "),
        (.., Json::Array(names), _) => names.iter().map(kind).collect::<Vec<_>>().join(" or "),
        (.., name @ Json::String(_), _) => kind(name).to_owned(),
        _ => match schema["required"].as_array() {
            Some(keys) => format!("with {}", listed(keys.iter().map(plain), "and")),
            None => "of the form that its type describes".to_owned(),
        },
    }
}

/// The rest of the sentence, and the repair.
fn predicate(error: &ValidationError<'_>, holder: &Json, item: &str) -> (String, String) {
    let (instance, actual) = (error.instance().as_ref(), value(error.instance()));
    let size = match instance {
        Json::String(text) => format!("{} characters", text.chars().count()),
        Json::Array(items) => format!("{} {item}s", items.len()),
        Json::Object(entries) => format!("{} keys", entries.len()),
        _ => actual.clone(),
    };
    let (predicate, help) = match error.kind() {
        Kind::Required { property } => (format!("lacks the key {}", value(property)), "add it"),
        Kind::Type { .. } => (
            format!(
                "is {actual}, but must be {}",
                wanted(&serde_json::json!({"type": holder["type"]}))
            ),
            "correct the value",
        ),
        Kind::Constant { expected_value } => (
            format!("is {actual}, but must be {}", value(expected_value)),
            "correct the value",
        ),
        Kind::Enum { options } => {
            let options = options.as_array().into_iter().flatten().map(plain);
            (
                format!("is {actual}, but must be {}", listed(options, "or")),
                "choose one of those",
            )
        }
        Kind::Format { format } if format == "date" => (
            format!("is {actual}, which is not a date"),
            "write it as YYYY-MM-DD",
        ),
        Kind::Format { format } if format == "sha256" => (
            format!("is {actual}, which is not a digest"),
            "a SHA-256 digest is 64 lower-case hex digits",
        ),
        Kind::Format { format } => (
            format!(
                "is {actual}, which is not a valid {}",
                quote_for_message(format)
            ),
            "correct the value",
        ),
        Kind::Pattern { pattern } => (
            format!("does not match {}", quote_for_message(pattern)),
            "make it match that regular expression",
        ),
        Kind::BacktrackLimitExceeded { .. } => (
            "takes past the limit of steps to match against its pattern".to_owned(),
            "simplify the pattern in the type's schema",
        ),
        Kind::Contains => (
            format!("has no {item} {}", wanted(&holder["contains"])),
            "add it",
        ),
        Kind::MinContains { limit } => (
            format!(
                "needs at least {limit} of the {item} {}",
                wanted(&holder["contains"])
            ),
            "add it",
        ),
        Kind::MaxContains { limit } => (
            format!(
                "may have at most {limit} of the {item} {}",
                wanted(&holder["contains"])
            ),
            "merge or remove the others",
        ),
        Kind::MinLength { limit } | Kind::MinItems { limit } | Kind::MinProperties { limit } => (
            format!("has {size}, but needs at least {limit}"),
            "add to it",
        ),
        Kind::MaxLength { limit } | Kind::MaxItems { limit } | Kind::MaxProperties { limit } => (
            format!("has {size}, but may have at most {limit}"),
            "shorten it",
        ),
        Kind::AdditionalItems { limit } => (
            format!("has {size}, but may have at most {limit}"),
            "shorten it",
        ),
        Kind::Minimum { limit } => (
            format!("is {actual}, but must be at least {limit}"),
            "correct the value",
        ),
        Kind::Maximum { limit } => (
            format!("is {actual}, but must be at most {limit}"),
            "correct the value",
        ),
        Kind::ExclusiveMinimum { limit } => (
            format!("is {actual}, but must be more than {limit}"),
            "correct the value",
        ),
        Kind::ExclusiveMaximum { limit } => (
            format!("is {actual}, but must be less than {limit}"),
            "correct the value",
        ),
        Kind::MultipleOf { multiple_of } => (
            format!("is {actual}, but must be a multiple of {multiple_of}"),
            "correct the value",
        ),
        Kind::UniqueItems => (
            format!("has the same {item} twice"),
            "remove the repetition",
        ),
        Kind::FalseSchema => (
            "is not allowed by the document's type".to_owned(),
            "remove it",
        ),
        Kind::Not { .. } if instance.is_null() => (
            "is empty, which the document's other keys do not allow".to_owned(),
            "give it a value",
        ),
        Kind::Not { schema } if schema.get("contains").is_some() => (
            format!("may have no {item} {}", wanted(&schema["contains"])),
            "remove it",
        ),
        Kind::Not { schema } => (
            format!("must not be one {}", wanted(schema)),
            "change or remove it",
        ),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => (
            format!("is {actual}, but must be one {}", wanted(holder)),
            "give it one of those forms",
        ),
        Kind::OneOfMultipleValid { .. } => (
            format!("must be only one {}", wanted(holder)),
            "give it just one of those forms",
        ),
        other => (
            format!("does not meet its type's `{}` rule", other.keyword()),
            "see the type's schema",
        ),
    };
    (predicate.replace("be one `", "be `"), help.to_owned())
}
