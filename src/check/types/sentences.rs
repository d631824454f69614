//! Says what a schema failure means for the document, and where.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value as Json;

use super::pointer;
use super::schema_wording::{options, size, value, wanted, wanted_type};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::{printable, quote_for_message, suggestion};
use crate::syntax::document::Document;

const CORRECT_IT: &str = "correct the value";

/// The findings for one failure. `holder` is the schema object with the keyword that failed.
pub fn explain(document: &Document, error: &ValidationError<'_>, holder: &Json) -> Vec<Finding> {
    let steps = pointer::steps(error.instance_path().as_str());
    let failure = SchemaFailure {
        document,
        holder,
        kind: error.kind(),
        instance: error.instance(),
        steps: steps.iter().map(String::as_str).collect(),
    };

    match error.kind() {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let keys = unexpected.iter();
            keys.map(|key| failure.unknown_key(key)).collect()
        }
        _ => vec![failure.finding()],
    }
}

/// One keyword that one part of a document fails.
struct SchemaFailure<'a> {
    document: &'a Document,
    holder: &'a Json,
    kind: &'a Kind,
    instance: &'a Json,
    /// The way to that part, such as `frontmatter`, `run-date`.
    steps: Vec<&'a str>,
}

/// The rest of the sentence after its subject, and the repair.
type Complaint = (String, &'static str);

impl SchemaFailure<'_> {
    fn finding(&self) -> Finding {
        let (subject, span) = self.subject();
        let (predicate, help) = self.complaint();

        // "must be one that matches…" reads well, but "must be one `a` or `b`" does not.
        let predicate = predicate.replace("be one `", "be `");
        self.locate(span, &format!("{subject} {predicate}"), help)
    }

    fn unknown_key(&self, key: &str) -> Finding {
        let properties = self.holder["properties"].as_object().into_iter().flatten();
        let allowed: Vec<&str> = properties.map(|(key, _)| key.as_str()).collect();
        let help = if allowed.is_empty() {
            "remove it".to_owned()
        } else {
            format!("remove it, or else {}", suggestion(key, &allowed))
        };

        let keys = self.steps.iter().copied().skip(1).chain([key]);
        let span = self.document.front_matter.span_of(keys);
        let (subject, _) = self.subject();
        let key = quote_for_message(key);
        let message = format!("{subject} has a key {key} that its type does not allow");
        self.locate(span.unwrap_or_default(), &message, &help)
    }

    /// The schema's own `description`, if it has one, is better help than ours.
    fn locate(&self, span: Span, message: &str, help: &str) -> Finding {
        let help = match self.holder["description"].as_str() {
            Some(description) => printable(description.trim()),
            None => help.into(),
        };
        let finding = Finding::new(Code::Schema, message, help);
        self.document.text.locate(span, finding)
    }

    /// What the sentence is about, and where that stands.
    fn subject(&self) -> (String, Span) {
        self.named_part().unwrap_or_else(|| {
            let title = self.document.outline.headings.first();
            let span = title.map_or(self.top_of_body(), |title| title.span.clone());
            ("the document".to_owned(), span)
        })
    }

    fn named_part(&self) -> Option<(String, Span)> {
        let document = self.document;
        match self.steps[..] {
            ["frontmatter"] => Some(("the front matter".to_owned(), 0..0)),
            ["frontmatter", ref keys @ ..] => {
                let span = document.front_matter.span_of(keys.iter().copied())?;
                Some((quote_for_message(keys.join(".")), span))
            }
            ["headings", index] => {
                let index: usize = index.parse().ok()?;
                let heading = document.outline.headings.get(index)?;
                Some(("this heading".to_owned(), heading.span.clone()))
            }
            ["links", index] => {
                let link = document.own_links().nth(index.parse().ok()?)?;
                Some(("this link".to_owned(), link.span.clone()))
            }
            ["body"] => Some(("the body".to_owned(), self.top_of_body())),
            _ => None,
        }
    }

    fn top_of_body(&self) -> Span {
        self.document.body.start..self.document.body.start
    }

    /// What the items of the failing list are called.
    fn item(&self) -> &'static str {
        match self.steps.first() {
            Some(&"headings") => "heading",
            Some(&"links") => "link",
            _ => "item",
        }
    }

    fn complaint(&self) -> Complaint {
        self.of_value()
            .or_else(|| self.of_text())
            .or_else(|| self.of_collection())
            .or_else(|| self.of_logic())
            .unwrap_or_else(|| {
                let keyword = self.kind.keyword();
                let predicate = format!("does not meet its type's `{keyword}` rule");
                (predicate, "see the type's schema")
            })
    }

    /// The keywords that say what a single value must be.
    fn of_value(&self) -> Option<Complaint> {
        let requirement = match self.kind {
            Kind::Type { .. } => wanted_type(self.holder),
            Kind::Constant { expected_value } => value(expected_value),
            Kind::Enum { options: allowed } => options(allowed, "or"),
            Kind::Minimum { limit } => format!("at least {limit}"),
            Kind::Maximum { limit } => format!("at most {limit}"),
            Kind::ExclusiveMinimum { limit } => format!("more than {limit}"),
            Kind::ExclusiveMaximum { limit } => format!("less than {limit}"),
            Kind::MultipleOf { multiple_of } => format!("a multiple of {multiple_of}"),
            _ => return None,
        };

        let help = match self.kind {
            Kind::Enum { .. } => "choose one of those",
            _ => CORRECT_IT,
        };
        let actual = value(self.instance);
        Some((format!("is {actual}, but must be {requirement}"), help))
    }

    /// Formats and patterns.
    fn of_text(&self) -> Option<Complaint> {
        let is_not = |what: &str| format!("is {}, which is not {what}", value(self.instance));

        Some(match self.kind {
            Kind::Format { format } if format == "date" => {
                (is_not("a date"), "write it as YYYY-MM-DD")
            }
            Kind::Format { format } if format == "sha256" => (
                is_not("a digest"),
                "a SHA-256 digest is 64 lower-case hex digits",
            ),
            Kind::Format { format } => {
                let what = format!("a valid {}", quote_for_message(format));
                (is_not(&what), CORRECT_IT)
            }
            Kind::Pattern { pattern } => (
                format!("does not match {}", quote_for_message(pattern)),
                "make it match that regular expression",
            ),
            Kind::BacktrackLimitExceeded { .. } => (
                "takes past the limit of steps to match against its pattern".to_owned(),
                "the pattern in the type's schema backtracks; simplify its nested repetitions",
            ),
            _ => return None,
        })
    }

    /// What a list or a mapping must hold, and how long anything may be.
    fn of_collection(&self) -> Option<Complaint> {
        let item = self.item();
        let size = size(self.instance, item);
        let sought = format!("{item} {}", wanted(&self.holder["contains"]));

        Some(match self.kind {
            Kind::Required { property } => (format!("lacks the key {}", value(property)), "add it"),
            Kind::Contains => (format!("has no {sought}"), "add it"),
            Kind::MinContains { limit } => {
                (format!("needs at least {limit} of the {sought}"), "add it")
            }
            Kind::MaxContains { limit } => (
                format!("may have at most {limit} of the {sought}"),
                "merge or remove the others",
            ),
            Kind::MinLength { limit }
            | Kind::MinItems { limit }
            | Kind::MinProperties { limit } => (
                format!("has {size}, but needs at least {limit}"),
                "add to it",
            ),
            Kind::MaxLength { limit }
            | Kind::MaxItems { limit }
            | Kind::MaxProperties { limit } => (
                format!("has {size}, but may have at most {limit}"),
                "shorten it",
            ),
            Kind::AdditionalItems { limit } => (
                format!("has {size}, but may have at most {limit}"),
                "shorten it",
            ),
            Kind::UniqueItems => (
                format!("has the same {item} twice"),
                "remove the repetition",
            ),
            _ => return None,
        })
    }

    /// The keywords that negate or combine schemas.
    fn of_logic(&self) -> Option<Complaint> {
        Some(match self.kind {
            Kind::FalseSchema => (
                "is not allowed by the document's type".to_owned(),
                "remove it",
            ),
            Kind::Not { .. } if self.instance.is_null() => (
                "is empty, which the document's other keys do not allow".to_owned(),
                "give it a value",
            ),
            Kind::Not { schema } if schema.get("contains").is_some() => {
                let banned = wanted(&schema["contains"]);
                (format!("may have no {} {banned}", self.item()), "remove it")
            }
            Kind::Not { schema } => (
                format!("must not be one {}", wanted(schema)),
                "change or remove it",
            ),
            Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
                let actual = value(self.instance);
                let predicate = format!("is {actual}, but must be one {}", wanted(self.holder));
                (predicate, "give it one of those forms")
            }
            Kind::OneOfMultipleValid { .. } => (
                format!("must be only one {}", wanted(self.holder)),
                "give it just one of those forms",
            ),
            _ => return None,
        })
    }
}
