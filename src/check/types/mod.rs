//! What a type asks of a document: its keys, its sections, and optionally the two built-in rules.

mod comparison;
mod document_type;
pub mod form;
mod pointer;
pub mod profile;
pub mod questions;
pub mod record_ids;
pub mod records;
mod schema;
mod schema_size;
mod schema_wording;
mod sections;
mod sentences;
pub mod vocabulary;

use std::sync::LazyLock;

pub use self::comparison::check_answers;
pub use self::document_type::Type;
use self::schema::Schema;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;

macro_rules! built_in {
    ($name:literal) => {
        LazyLock::new(|| {
            compile_built_in(
                $name,
                include_str!(concat!("../../../types/", $name, ".md")),
                include_str!(concat!("../../../types/", $name, ".schema.yaml")),
            )
        })
    };
}

/// The type of `run-state.md`, which no knowledge base can replace.
pub static RUN_STATE: LazyLock<Type> = built_in!("agentic-system-analysis-run-state");
static RESULT: LazyLock<Type> = built_in!("agentic-system-analysis-result");
static REPORT: LazyLock<Type> = built_in!("agent-memory-analysis-report");
static REVIEW: LazyLock<Type> = built_in!("note");

fn compile_built_in(name: &str, definition: &str, schema: &str) -> Type {
    let definition = File::new(name, definition);
    let schema = File::new(name, schema);
    Type::read(&definition, |_| Schema::built_in(&schema))
        .expect("the tests read every built-in type")
}

/// The type that ships with `aas`. The memory input is free text, and has none.
pub fn built_in(kind: DocumentKind) -> Option<&'static Type> {
    match kind {
        DocumentKind::Input => None,
        DocumentKind::Report => Some(&REPORT),
        DocumentKind::Result => Some(&RESULT),
        DocumentKind::Review => Some(&REVIEW),
    }
}

/// The types of one knowledge base: its own, where it has any, and otherwise the built-in ones.
#[derive(Default)]
pub struct Types(Vec<(DocumentKind, Type)>);

impl Types {
    /// Makes the type that `file` defines the one for documents of `kind`.
    pub fn replace(&mut self, kind: DocumentKind, view: &View<'_>, file: &File) -> Outcome<()> {
        let compile_schema = |relative: &str| {
            let path = file.path.follow(relative);
            let definition = quote_for_message(&file.path);
            let help = || format!("`schema` in {definition} is relative to that file");
            Schema::compile(&*view.require(&path, help)?, &view.base.root)
        };

        self.0.push((kind, Type::read(file, compile_schema)?));
        Ok(())
    }

    /// The type that new documents must have.
    pub fn of(&self, kind: DocumentKind) -> Option<&Type> {
        match self.0.iter().find(|(replaced, _)| *replaced == kind) {
            Some((_, own)) => Some(own),
            None => built_in(kind),
        }
    }

    /// The type that a published document was written to, which may be a built-in one that has since been replaced.
    pub fn of_published(&self, kind: DocumentKind, document: &Document) -> Option<&Type> {
        let current = self.of(kind)?;
        if current.is_named_by(document) {
            return Some(current);
        }

        match built_in(kind) {
            Some(replaced) if replaced.is_named_by(document) => Some(replaced),
            _ => Some(current),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_type_reads_and_has_a_template() {
        for built_in in [&RUN_STATE, &RESULT, &REPORT, &REVIEW] {
            let template = built_in.template.as_ref().unwrap();

            assert_eq!(built_in.name, built_in.file_stem);
            assert!(template.contains(&built_in.spelling()));
        }
    }
}
