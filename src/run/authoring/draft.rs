//! Writes a document's template, with every identity and pin that the tool knows already in it.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::template::Variables;
use crate::check::placeholders::{self, OPENING};
use crate::check::settings::Settings;
use crate::check::ties::{
    INPUT_PIN_KEY, NOT_APPLICABLE, REPORT_LABEL, REPORT_PIN_LABEL, RESULT_PIN_KEY, REVIEW_LABEL,
    STATE_LABEL,
};
use crate::check::types::Type;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{code_block, without_credentials};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::{self, DocumentKind, GENERATOR};
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::model::run_state::{Disposition, RunState};
use crate::model::skill;
use crate::run::publication_progress;
use crate::run::state::Run;
use crate::syntax::document::Document;
use crate::syntax::labelled::set_line;
use crate::syntax::yaml::edit;

const INPUT: &str = include_str!("../../../types/memory-input.md");
const COMPARISON: &str = include_str!("../../../types/memory-comparison.yaml");

pub enum DraftRequest<'a> {
    Template(DocumentKind),
    /// A whole result that ends the run without a review.
    Ending(Disposition, &'a str),
}

pub struct Drafted {
    pub path: String,
    pub placeholders: usize,
    pub notes: Findings,
}

pub fn draft(base: &KnowledgeBase, id: &RunId, wanted: &DraftRequest<'_>) -> Outcome<Drafted> {
    let (store, view) = (Store::lock(base)?, base.view());
    let (run, settings) = (Run::read(&view, id)?, Settings::read(&view)?);
    publication_progress::expect_open(&view, &run)?;
    let kind = if let DraftRequest::Template(kind) = wanted {
        *kind
    } else {
        DocumentKind::Result
    };
    let path = id.document_path(kind);
    if base.root.join(&path).symlink_metadata().is_ok() {
        let message = format!(
            "{} already exists, and a draft never overwrites",
            kind.file_name()
        );
        return Err(Finding::new(
            Code::AlreadyExists,
            message,
            "edit it, or move it away first",
        )
        .at(path)
        .into());
    }
    let mut drafter = Drafter {
        view: &view,
        run: &run,
        kind,
        notes: Findings::default(),
    };
    let text = match (wanted, settings.types.of(kind)) {
        (DraftRequest::Ending(disposition, reason), Some(document_type)) => {
            drafter.ending(document_type, *disposition, reason)?
        }
        (_, Some(document_type)) => drafter.template(document_type)?,
        (_, None) => {
            Variables::new(id, &run.state.system, Some(run.required_source()?)).fill(INPUT)
        }
    };
    let file = File::new(&path, text);
    store.apply(&base.root, &Plan::writing(None, Rc::clone(&file)))?;
    Ok(Drafted {
        path,
        placeholders: placeholders::check(&file).iter().len(),
        notes: drafter.notes,
    })
}

/// The method is the skill that this knowledge base has installed.
pub fn variables(view: &View<'_>, run: &RunState) -> Outcome<Variables> {
    let method = view
        .read(layout::SKILL)?
        .map_or_else(|| Digest::of(skill::SKILL), |skill| skill.digest());
    Ok(Variables::new(&run.id, &run.system, run.source.as_ref()).with("method-sha256", method))
}

struct Drafter<'a> {
    view: &'a View<'a>,
    run: &'a Run,
    kind: DocumentKind,
    notes: Findings,
}

impl Drafter<'_> {
    fn filled(&self, document_type: &Type, variables: &Variables) -> Outcome<Rc<Document>> {
        let skeleton = || {
            let sections: String = document_type
                .headings()
                .iter()
                .map(|heading| format!("\n{heading}\n\n<Write this section.>\n"))
                .collect();
            format!(
                "---\ntype: {}\n---\n\n# {{{{system}}}}\n{sections}",
                document_type.spelling()
            )
        };
        let template = document_type.template.clone().unwrap_or_else(skeleton);
        let front_matter = if template.starts_with("---") {
            String::new()
        } else {
            format!("---\ntype: {}\n---\n\n", document_type.spelling())
        };
        let text = variables.fill(&(front_matter + &template));
        File::new(self.run.state.id.document_path(self.kind), text)
            .document()
            .map_err(|findings| {
                let message = format!(
                    "the template of the type `{}` does not make a document: {}",
                    document_type.name,
                    findings.worst_message()
                );
                Finding::new(
                    Code::SettingsInvalid,
                    message,
                    "correct the code block under its `## Template`",
                )
                .at(layout::SETTINGS)
                .into()
            })
    }

    fn template(&mut self, document_type: &Type) -> Outcome<String> {
        self.run.required_source()?;
        let (id, earlier) = (
            &self.run.state.id,
            self.kind.pinned().unwrap_or(DocumentKind::Input),
        );
        let pinned = self.view.require(&id.document_path(earlier), || {
            format!(
                "this document pins it, so write it first: aas draft {id} {}",
                earlier.name()
            )
        })?;
        if !placeholders::check(&pinned).is_empty() {
            let help = match self.kind {
                DocumentKind::Report => {
                    "a report answers one exact input: fill the input in, remove this draft, and draft it again"
                        .to_owned()
                }
                kind => format!("once it is finished: aas pin {id} {}", kind.name()),
            };
            let message = format!(
                "{} is pinned as it is now, with placeholders still in it",
                earlier.file_name()
            );
            self.notes.push(
                Finding::new(Code::Placeholder, message, help)
                    .with_severity(Severity::Note)
                    .at(&pinned.path),
            );
        }
        let mut variables = variables(self.view, &self.run.state)?;
        variables.comparison = pinned
            .document()
            .ok()
            .filter(|_| self.kind == DocumentKind::Result)
            .and_then(|report| comparison_of(&report))
            .unwrap_or_else(|| COMPARISON.to_owned());
        let template = self.filled(document_type, &variables)?;
        let mut text = tie(
            &template,
            &self.run.state,
            document_type,
            self.kind,
            Some(pinned.digest()),
        )?;
        if placeholders::check(&File::new("", text.as_str())).is_empty() {
            text += &format!(
                "\n{OPENING}: Write the {}, then remove this line.}}}}\n",
                self.kind.name()
            );
        }
        Ok(text)
    }

    /// The type's keys and headings, with nothing in them but the reason.
    fn ending(
        &self,
        document_type: &Type,
        disposition: Disposition,
        reason: &str,
    ) -> Outcome<String> {
        if reason.trim().is_empty() {
            return Err(Finding::new(
                Code::Usage,
                "the reason is blank",
                "say in a few words why there is no review",
            )
            .into());
        }
        let template = self.filled(document_type, &variables(self.view, &self.run.state)?)?;
        let entries = template.front_matter.entries().unwrap_or_default().iter();
        let unfilled = entries.filter(|entry| {
            entry
                .value
                .text()
                .is_some_and(|text| text.contains(OPENING))
        });
        let mut keys: Vec<(&str, Json)> = unfilled
            .filter(|entry| entry.key != "description")
            .map(|entry| (entry.key.as_str(), Json::Null))
            .collect();
        let description = format!(
            "This analysis ended as {}, so it has no findings and no review",
            disposition.name()
        );
        keys.extend([
            ("description", json!(description)),
            ("result-disposition", json!(disposition.name())),
        ]);
        let head = edit::set(&template, &keys)?;
        let mut text = head.text.content[..head.body.start].to_owned();
        let headings = &template.outline.headings;
        let told_under = headings
            .iter()
            .position(|heading| heading.text == "Blockers")
            .unwrap_or(headings.len().saturating_sub(1));
        for (index, heading) in headings.iter().enumerate() {
            let is_title = heading.level == 1;
            text += &if is_title {
                format!("\n# Result of {}\n", self.run.state.id)
            } else {
                format!("\n{}\n", heading.written())
            };
            let is_leaf = !is_title
                && heading.text != "Run identity"
                && headings
                    .get(index + 1)
                    .is_none_or(|next| next.level <= heading.level);
            if index == told_under {
                text += &format!(
                    "\nThe analysis is {}:\n\n{}\n",
                    disposition.name(),
                    code_block(&without_credentials(reason))
                );
            } else if is_leaf {
                text += "\nNot reached.\n";
            }
        }
        tie(
            &*File::new(template.path(), text).document()?,
            &self.run.state,
            document_type,
            DocumentKind::Result,
            None,
        )
    }
}

/// The report's comparison as the result's starting point, marked so that it cannot be published unread.
fn comparison_of(report: &Document) -> Option<String> {
    let (text, entries) = (&report.text, report.front_matter.entries()?);
    let index = entries
        .iter()
        .position(|entry| entry.key == "memory-comparison")?;
    let start = entries[index].key_span.start;
    let end = text
        .line_around(
            entries
                .get(index + 1)
                .map_or(report.body.start - 1, |next| next.key_span.start),
        )
        .start;
    let block = text
        .content
        .get(start..end)
        .filter(|_| text.line_around(start).start == start)?
        .replace("\r\n", "\n");
    let block = format!(
        "# {OPENING}: Copied from the memory report. Check it, give its records this result's IDs, and remove this line.}}}}\n{block}"
    );
    // It may lean on an anchor outside itself, and then it cannot be moved.
    File::new("", format!("---\n{block}---\n"))
        .document()
        .is_ok()
        .then_some(block)
}

/// Sets all that ties a document to its run. A result that pins no report is one without a review.
pub fn tie(
    document: &Document,
    run: &RunState,
    document_type: &Type,
    kind: DocumentKind,
    pin: Option<Digest>,
) -> Outcome<String> {
    let (id, identity, revision) = (
        &run.id,
        run.source.as_ref().map(|source| &source.identity),
        run.source.as_ref().map(|source| &source.revision),
    );
    let mut keys = vec![("type", json!(document_type.spelling()))];
    keys.extend(document.value("description").is_none().then(|| {
        (
            "description",
            json!(format!("{OPENING}: 50 to 250 characters}}}}")),
        )
    }));
    keys.extend(match kind {
        DocumentKind::Input => Vec::new(),
        DocumentKind::Report => vec![
            ("analysis-run", json!(id)),
            ("source-identity", json!(identity)),
            ("reviewed-boundary", json!(revision)),
            ("report-status", json!("complete")),
            (INPUT_PIN_KEY, json!(pin)),
        ],
        DocumentKind::Result => [
            ("run-id", json!(id)),
            ("system", json!(run.system)),
            ("reviewed-boundary", json!(revision)),
        ]
        .into_iter()
        .chain(pin.map(|_| ("result-disposition", json!("complete"))))
        .collect(),
        DocumentKind::Review => vec![
            ("generated-by", json!(GENERATOR)),
            ("analysis-run", json!(id)),
            ("source-identity", json!(identity)),
            ("reviewed-revision", json!(revision)),
            ("analysis-result", json!(id.retained())),
            (RESULT_PIN_KEY, json!(pin)),
        ],
    });
    let text = edit::set(document, &keys)?.text.content.clone();
    if kind == DocumentKind::Result {
        with_run_identity(document, text, run, pin)
    } else {
        Ok(text)
    }
}

fn with_run_identity(
    template: &Document,
    mut text: String,
    run: &RunState,
    report: Option<Digest>,
) -> Outcome<String> {
    if template.section("Run identity").is_none() {
        text += "\n## Run identity\n";
    }
    let id = &run.id;
    let review = run
        .destination
        .clone()
        .unwrap_or_else(|| id.default_review())
        .to_string();
    let lines = [
        (STATE_LABEL, Some(id.file(layout::STATE))),
        (REVIEW_LABEL, report.map(|_| review)),
        (
            REPORT_LABEL,
            report.map(|_| id.document_path(DocumentKind::Report)),
        ),
        (REPORT_PIN_LABEL, report.map(|digest| digest.to_string())),
    ];
    let result = File::new(template.path(), text).document()?;
    let written = |value: Option<String>| {
        value.map_or(NOT_APPLICABLE.to_owned(), |value| format!("`{value}`"))
    };
    Ok(result.text.replaced(
        lines
            .into_iter()
            .filter_map(|(label, value)| set_line(&result, "Run identity", label, &written(value)))
            .collect(),
    ))
}
