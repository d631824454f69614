//! One type, read from its definition, and the check of a document against it.

use std::ops::RangeInclusive;

use super::comparison;
use super::records::Records;
use super::schema::Schema;
use super::sections::Sections;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::file::File;
use crate::syntax::document::Document;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;
use crate::syntax::{markdown, paths};

const RECORDS_RULE: &str = "records";
const COMPARISON_RULE: &str = "memory-comparison";
const DESCRIPTION_LENGTH: RangeInclusive<usize> = 50..=250;

/// What documents of one kind must look like.
pub struct Type {
    pub name: String,
    /// A document may also name its type by the definition's file.
    pub(super) file_stem: String,
    /// What the definition says in words, outside its template.
    pub purpose: String,
    /// What `draft` starts from.
    pub template: Option<String>,
    /// Whether its documents declare records such as `OBJ-1`.
    pub has_records: bool,
    has_comparison: bool,
    schema: Schema,
    sections: Sections,
}

fn purpose(definition: &Document) -> String {
    let body = &definition.body;
    let template = definition.section("Template").unwrap_or(body.end..body.end);
    let content = &definition.text.content;
    let words = [
        &content[body.start..template.start],
        &content[template.end..body.end],
    ]
    .concat();

    let is_prose = |line: &&str| !line.starts_with('#');
    Vec::from_iter(words.lines().filter(is_prose))
        .join("\n")
        .trim()
        .to_owned()
}

impl Type {
    /// Reads a definition. `compile_schema` is given the path that its `schema` key names.
    pub(super) fn read(
        file: &File,
        compile_schema: impl FnOnce(&str) -> Outcome<Schema>,
    ) -> Outcome<Self> {
        let document = file.document()?;
        let head = &document.front_matter;
        let mut fields = Fields::new(&document.text, Code::SettingsInvalid);
        refuse_misspelt_keys(&mut fields, head);

        let name = fields.text(head, "the type", "name");
        let schema_path = fields.text(head, "the type", "schema");
        let rules: Vec<&str> = fields
            .list(head, "the type", "rules")
            .iter()
            .filter_map(|rule| fields.choice(rule, "a rule", &[RECORDS_RULE, COMPARISON_RULE]))
            .collect();
        let sections = match head.get("sections") {
            Some(node) => Sections::read(&mut fields, node),
            None => Sections::default(),
        };

        let mut findings = fields.findings;
        let schema = schema_path.and_then(|path| findings.ok_or_record(compile_schema(path)));
        let (Some(name), Some(schema)) = (name, schema) else {
            return Err(findings);
        };
        findings.into_result()?;

        let template = document
            .section("Template")
            .and_then(|section| markdown::first_fenced_block(&document.text.content[section]));
        Ok(Self {
            name: name.to_owned(),
            file_stem: paths::stem(&file.path).to_owned(),
            purpose: purpose(&document),
            template,
            has_records: rules.contains(&RECORDS_RULE),
            has_comparison: rules.contains(&COMPARISON_RULE),
            schema,
            sections,
        })
    }

    /// How new documents spell it.
    pub fn spelling(&self) -> String {
        format!("types/{}.md", self.name)
    }

    /// Whether the document's `type` key names this type, in any folder.
    pub fn is_named_by(&self, document: &Document) -> bool {
        document
            .value("type")
            .map(paths::stem)
            .is_some_and(|name| name == self.name || name == self.file_stem)
    }

    /// The headings that it requires, in order.
    pub fn headings(&self) -> &[String] {
        &self.sections.headings
    }

    /// Everything in which the document departs from this type. A run state has no `records`.
    pub fn check(&self, document: &Document, records: Option<&Records<'_>>) -> Findings {
        let mut findings = Findings::default();
        findings.add(self.check_name(document));
        findings.add(check_description(document, records.is_some()));
        findings.add(self.schema.check(document));
        findings.add(self.sections.check(document));
        if let Some(records) = records {
            findings.add(self.check_rules(document, records));
        }
        findings
    }

    fn check_name(&self, document: &Document) -> Option<Finding> {
        if self.is_named_by(document) {
            return None;
        }

        let expected = self.spelling();
        let actual = document.value("type").unwrap_or("nothing");
        let message = format!(
            "`type` is {}, but this document must be a `{}`",
            quote_for_message(actual),
            self.name
        );
        let help = format!("write `type: {expected}`");
        let finding = Finding::new(Code::WrongType, message, help).comparing(expected, actual);
        Some(document.at_key("type", finding))
    }

    /// The built-in rules that the type has switched on.
    fn check_rules(&self, document: &Document, records: &Records<'_>) -> Findings {
        let mut findings = Findings::default();
        if self.has_records {
            findings.add(records.check());
        }
        if self.has_comparison {
            findings.add(comparison::check(document, records));
        }
        findings
    }
}

/// A definition is a document, and may have keys of its own. But a misspelt one would switch a check off.
fn refuse_misspelt_keys(fields: &mut Fields<'_>, head: &Node) {
    for meant in ["rules", "sections"] {
        if head.get(meant).is_some() {
            continue;
        }

        for entry in head.entries().unwrap_or_default() {
            if strsim::damerau_levenshtein(&entry.key, meant) == 1 {
                let key = quote_for_message(&entry.key);
                fields.refuse(
                    &entry.key_span,
                    format!("the type has an unknown key {key}"),
                    format!("did you mean `{meant}`?"),
                );
            }
        }
    }
}

fn check_description(document: &Document, is_read_by_people: bool) -> Option<Finding> {
    let description = document.value("description").unwrap_or("");
    let length = description.trim().chars().count();

    let help = "say in 50 to 250 characters what this document holds";
    let finding = if length == 0 {
        Finding::new(Code::Schema, "the document has no `description`", help)
    } else if is_read_by_people && !DESCRIPTION_LENGTH.contains(&length) {
        let message = format!("`description` has {length} characters, not 50 to 250");
        Finding::new(Code::DescriptionLength, message, help)
    } else {
        return None;
    };
    Some(document.at_key("description", finding))
}
