//! `aas.yaml`: a knowledge base's own types and gates.

use super::gates::language::Gates;
use super::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::layout::{DocumentKind, SETTINGS};
use crate::syntax::yaml::fields::Fields;
use crate::syntax::{paths, yaml};

#[derive(Default)]
pub struct Settings {
    pub types: Types,
    pub gates: Gates,
}

impl Settings {
    /// Whatever is wrong with the settings or a type that they name stops the command.
    pub fn read(view: &View<'_>) -> Outcome<Self> {
        read(view).map_err(|findings| {
            findings.map(|finding| Finding {
                code: Code::SettingsInvalid,
                ..finding
            })
        })
    }
}

fn read(view: &View<'_>) -> Outcome<Settings> {
    let Some(file) = view.read(SETTINGS)? else {
        // Gates that are silently ignored would be worse than none.
        let misnamed = Finding::new(
            Code::SettingsInvalid,
            "settings are read from `aas.yaml` only",
            "rename this file",
        );
        return if view.exists("aas.yml") {
            Err(misnamed.at("aas.yml").into())
        } else {
            Ok(Settings::default())
        };
    };
    let text = file.text()?;
    let root = yaml::parse_file(&text)?;
    let mut fields = Fields::new(&text, Code::SettingsInvalid);
    let (mut settings, mut findings) = (Settings::default(), Findings::default());
    fields.mapping(&root, "the settings file", &["types", "gates"]);
    if let Some(gates) = root.get("gates") {
        settings.gates = Gates::read(&mut fields, gates, |node| text.line_of(node.span.start));
    }
    if let Some(types) = root.get("types") {
        let kinds = [
            DocumentKind::Result,
            DocumentKind::Report,
            DocumentKind::Review,
        ];
        fields.mapping(types, "`types`", &kinds.map(DocumentKind::name));
        for kind in kinds {
            let Some(path) = fields
                .optional_text(types, "`types`", kind.name())
                .map(|path| paths::join("", path))
            else {
                continue;
            };
            match view.read(&path)? {
                Some(file) => {
                    findings.ok_or_record(settings.types.replace(kind, view, &file));
                }
                None => {
                    let span = types.span_of([kind.name()]).unwrap_or_default();
                    fields.refuse(
                        &span,
                        format!("there is no type file {}", quote_for_message(&path)),
                        "give its path from the root",
                    );
                }
            }
        }
    }
    findings.add(fields.findings);
    findings.finish_with(Some(settings))
}
