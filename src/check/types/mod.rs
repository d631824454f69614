//! What a type asks of a document: its keys, its sections, and optionally the two built-in rules.

mod comparison;
pub mod profile;
pub mod record_ids;
pub mod records;
mod schema;
mod sections;
mod sentences;
pub mod vocabulary;

use std::path::Path;
use std::sync::LazyLock;

use self::records::Records;
use self::schema::Schema;
use self::sections::Sections;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;
use crate::syntax::yaml::fields::Fields;
use crate::syntax::{markdown, paths};

macro_rules! built_in {
    ($name:literal) => {
        LazyLock::new(|| {
            let file = File::new(
                $name,
                include_str!(concat!("../../../types/", $name, ".md")),
            );
            let schema = File::new(
                $name,
                include_str!(concat!("../../../types/", $name, ".schema.yaml")),
            );
            Type::read(&file, |_| Schema::compile(&schema, Path::new("/")))
                .expect("the tests read every built-in type")
        })
    };
}

pub static RUN_STATE: LazyLock<Type> = built_in!("agentic-system-analysis-run-state");
static RESULT: LazyLock<Type> = built_in!("agentic-system-analysis-result");
static REPORT: LazyLock<Type> = built_in!("agent-memory-analysis-report");
static REVIEW: LazyLock<Type> = built_in!("note");

/// The types of one knowledge base: its own, where it has any, and otherwise the built-in ones.
#[derive(Default)]
pub struct Types(Vec<(DocumentKind, Type)>);

impl Types {
    pub fn replace(&mut self, kind: DocumentKind, view: &View<'_>, file: &File) -> Outcome<()> {
        let own = Type::read(file, |relative| {
            let path = paths::join(paths::parent(&file.path), relative);
            let schema = view.require(&path, || {
                format!(
                    "`schema` in {} is relative to that file",
                    quote_for_message(&file.path)
                )
            })?;
            Schema::compile(&schema, &view.base.root)
        })?;
        self.0.push((kind, own));
        Ok(())
    }

    /// The type that new documents must have. The memory input is free text, and has none.
    pub fn of(&self, kind: DocumentKind) -> Option<&Type> {
        self.0
            .iter()
            .find(|(replaced, _)| *replaced == kind)
            .map(|(_, own)| own)
            .or_else(|| built_in(kind))
    }

    /// The type that a published document was written to, which may be a built-in one that has since been replaced.
    pub fn of_published(&self, kind: DocumentKind, document: &Document) -> Option<&Type> {
        let named = |candidate: &&Type| candidate.is_named_by(document);
        self.of(kind)
            .filter(named)
            .or_else(|| built_in(kind).filter(named))
            .or_else(|| self.of(kind))
    }
}

pub fn built_in(kind: DocumentKind) -> Option<&'static Type> {
    match kind {
        DocumentKind::Input => None,
        DocumentKind::Report => Some(&REPORT),
        DocumentKind::Result => Some(&RESULT),
        DocumentKind::Review => Some(&REVIEW),
    }
}

pub struct Type {
    pub name: String,
    file_stem: String,
    pub template: Option<String>,
    schema: Schema,
    sections: Sections,
    has_records: bool,
    has_comparison: bool,
}

impl Type {
    fn read(file: &File, schema: impl FnOnce(&str) -> Outcome<Schema>) -> Outcome<Self> {
        let document = file.document()?;
        let (head, mut fields) = (
            &document.front_matter,
            Fields::new(&document.text, Code::SettingsInvalid),
        );
        // A type file is a document, and may have keys of its own. A misspelt one would switch a check off.
        for entry in head.entries().unwrap_or_default() {
            if let Some(meant) = ["rules", "sections"].into_iter().find(|meant| {
                head.get(meant).is_none() && strsim::damerau_levenshtein(&entry.key, meant) == 1
            }) {
                fields.refuse(
                    &entry.key_span,
                    format!(
                        "the type has an unknown key {}",
                        quote_for_message(&entry.key)
                    ),
                    format!("did you mean `{meant}`?"),
                );
            }
        }
        let name = fields.text(head, "the type", "name");
        let schema = fields.text(head, "the type", "schema").map(schema);
        let rules = fields.list(head, "the type", "rules").iter();
        let rules: Vec<&str> = rules
            .filter_map(|rule| fields.choice(rule, "a rule", &["records", "memory-comparison"]))
            .collect();
        let sections = head
            .get("sections")
            .map(|sections| Sections::read(&mut fields, sections))
            .unwrap_or_default();
        let schema = schema.and_then(|schema| fields.findings.ok_or_record(schema));
        let template = document
            .section("Template")
            .and_then(|section| markdown::first_fenced_block(&document.text.content[section]));
        fields
            .findings
            .finish_with(name.zip(schema).map(|(name, schema)| Self {
                name: name.to_owned(),
                file_stem: paths::stem(&file.path).to_owned(),
                template,
                schema,
                sections,
                has_records: rules.contains(&"records"),
                has_comparison: rules.contains(&"memory-comparison"),
            }))
    }

    /// How new documents spell it.
    pub fn spelling(&self) -> String {
        format!("types/{}.md", self.name)
    }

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

    /// `kind` is `None` for a run state.
    pub fn check(&self, document: &Document, kind: Option<DocumentKind>) -> Findings {
        let mut findings = Findings::default();
        if !self.is_named_by(document) {
            let (expected, actual) = (self.spelling(), document.value("type").unwrap_or("nothing"));
            let message = format!(
                "`type` is {}, but this document must be a `{}`",
                quote_for_message(actual),
                self.name
            );
            let finding = Finding::new(
                Code::WrongType,
                message,
                format!("write `type: {expected}`"),
            );
            findings.push(document.at_key("type", finding.comparing(expected, actual)));
        }
        findings.add(description(document, kind.is_some()));
        findings.add(self.schema.check(document));
        findings.add(self.sections.check(document));
        if let Some(kind) = kind {
            findings.add(self.check_rules(document, kind));
        }
        findings
    }

    /// The built-in rules that the type has switched on.
    fn check_rules(&self, document: &Document, kind: DocumentKind) -> Findings {
        let mut findings = Findings::default();
        if !self.has_records && !self.has_comparison {
            return findings;
        }

        let records = Records::of(document, kind);
        if self.has_records {
            findings.add(records.check());
        }
        if self.has_comparison {
            findings.add(comparison::check(document, kind, &records));
        }
        findings
    }
}

fn description(document: &Document, is_read_by_people: bool) -> Option<Finding> {
    let help = "say in 50 to 250 characters what this document holds";
    let finding = match document
        .value("description")
        .unwrap_or("")
        .trim()
        .chars()
        .count()
    {
        0 => Finding::new(Code::Schema, "the document has no `description`", help),
        length if is_read_by_people && !(50..=250).contains(&length) => Finding::new(
            Code::DescriptionLength,
            format!("`description` has {length} characters, not 50 to 250"),
            help,
        ),
        _ => return None,
    };
    Some(document.at_key("description", finding))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_type_reads_and_has_a_template() {
        for built_in in [&RUN_STATE, &RESULT, &REPORT, &REVIEW] {
            assert_eq!(built_in.name, built_in.file_stem);
            assert!(
                built_in
                    .template
                    .as_ref()
                    .unwrap()
                    .contains(&built_in.spelling())
            );
        }
    }
}
