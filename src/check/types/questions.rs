//! A knowledge base's own questions. Each is one more axis, which a result answers under `questions`.

use serde_json::{Map, Value as Json, json};

use super::vocabulary::{Axis, Term, VOCABULARY, names};
use crate::check::placeholders::OPENING;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::quote_for_message;
use crate::model::keys;
use crate::syntax::document::Document;
use crate::syntax::yaml::fields::Fields;
use crate::syntax::yaml::{Entry, Node, edit};

/// What a table's own columns, `--where` and `aas explain` already go by.
const RESERVED: [&str; 12] = [
    "review",
    "system",
    "revises",
    "axes",
    "analysis-cutoff",
    "boundary-kind",
    "evidence-tier",
    "target-class",
    keys::RESULT_DISPOSITION,
    keys::REVIEWED_BOUNDARY,
    keys::RUN_DATE,
    keys::RUN_ID,
];
/// A spreadsheet has a column with each of these for every axis.
const SUFFIXES: [&str; 2] = ["_assessment", "_basis"];

/// Reads the setting.
pub fn read(fields: &mut Fields<'_>, node: &Node) -> Vec<Axis> {
    let Some(entries) = node.entries() else {
        let help = "write `questions: {NAME: {question: TEXT, values: {VALUE: MEANING}}}`";
        fields.refuse(&node.span, "`questions` is not a mapping of names", help);
        return Vec::new();
    };
    entries
        .iter()
        .filter_map(|entry| read_question(fields, entry))
        .collect()
}

fn read_question(fields: &mut Fields<'_>, entry: &Entry) -> Option<Axis> {
    let name = entry.key.as_str();
    let label = format!("the question {}", quote_for_message(name));

    let is_built_in = VOCABULARY.axis(name).is_some()
        || RESERVED.contains(&name)
        || SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || Code::parse(name).is_some();
    if is_built_in {
        fields.refuse(
            &entry.key_span,
            format!("{label} has a name that is built in"),
            "choose another",
        );
    } else if !is_word(name) {
        fields.refuse(
            &entry.key_span,
            format!("{label} needs a plainer name"),
            WORD_RULE,
        );
    }

    fields.mapping(&entry.value, &label, &["question", "values"])?;
    let question = fields.text(&entry.value, &label, "question");
    let listed = fields.required(&entry.value, &label, "values")?;
    let entries = listed.entries().unwrap_or_default();
    if entries.is_empty() {
        let help = "give each with its meaning, as in `values: {container: In a container.}`";
        fields.refuse(&listed.span, format!("{label} has no values"), help);
    }

    let mut values = Vec::new();
    for Entry { key, key_span, .. } in entries {
        // `--where` takes a value and an assessment alike.
        let is_assessment =
            key == "unstated" || names(&VOCABULARY.assessments).contains(&key.as_str());
        if is_assessment || !is_word(key) {
            let message = format!("{} cannot be a value of {label}", quote_for_message(key));
            fields.refuse(
                key_span,
                message,
                format!("{WORD_RULE}, and no assessment's name"),
            );
        }

        let meaning = fields.text(listed, &format!("`values` of {label}"), key);
        values.extend(meaning.map(|meaning| Term {
            name: key.clone(),
            meaning: meaning.to_owned(),
        }));
    }

    Some(Axis {
        name: name.to_owned(),
        question: question?.to_owned(),
        values,
        ..Axis::default()
    })
}

const WORD_RULE: &str = "use a letter, and then letters, digits, `_` and `-`";

/// Such a word stays one word in `--where`, in a cell of the CSV and in a page's address.
fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "_-".contains(c))
}

/// The answers in a result's front matter. A type of the knowledge base's own may use the key for
/// something else, which is then none of this.
pub fn answers(front_matter: &Node) -> &[Entry] {
    let entries = front_matter
        .get(keys::QUESTIONS)
        .and_then(Node::entries)
        .unwrap_or_default();
    let is_answer = |entry: &Entry| entry.value.get("assessment").is_some();
    if entries.iter().any(is_answer) {
        entries
    } else {
        &[]
    }
}

/// The result with an empty form for each question that it has not answered, and without its
/// answers to those that are no longer asked.
pub fn with_forms(result: &Document, questions: &[Axis]) -> Outcome<Document> {
    let given = answers(&result.front_matter);
    let is_as_asked = given.len() == questions.len()
        && questions
            .iter()
            .all(|question| given.iter().any(|answer| answer.key == question.name));
    if questions.is_empty() || is_as_asked {
        return edit::set(result, &[]);
    }

    let mut all = Map::new();
    for Axis { name, question, .. } in questions {
        // The question's own braces would end the placeholder.
        let prompt = question.replace(['{', '}'], "");
        let answer = match given.iter().find(|answer| answer.key == *name) {
            Some(answer) => answer.value.to_json(),
            None => json!({
                "assessment": "uninspected",
                "basis": null,
                "values": [],
                "records": [],
                "note": format!("{OPENING}: {prompt} See `aas explain {name}`.}}}}"),
            }),
        };
        all.insert(name.clone(), answer);
    }
    edit::set(result, &[(keys::QUESTIONS, Json::Object(all))])
}
