//! Writes a document's template, with every identity and pin that the tool knows already in it.

use std::rc::Rc;

use serde::Serialize;

use super::ending;
use super::pinned_copy;
use super::template::{Variables, placeholder};
use super::tie::tie;
use crate::check::placeholders;
use crate::check::settings::Settings;
use crate::check::types::questions;
use crate::check::types::{Type, form};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::{self, DocumentKind};
use crate::model::path::BasePath;
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::model::run_state::{Disposition, RunState};
use crate::model::skill;
use crate::run::publication_progress;
use crate::run::state::Run;
use crate::syntax::document::Document;
use crate::syntax::yaml::edit;

const INPUT: &str = include_str!("../../../types/memory-input.md");

/// The key under which a document says which model wrote it.
const WORKER: &str = "worker-model";

/// What to draft.
pub enum DraftRequest<'a> {
    /// A document for the analyst to fill in.
    Template(DocumentKind),
    /// A whole result that ends the run without a review, for this reason.
    Ending(Disposition, &'a str),
}

/// A draft that has been written.
#[derive(Serialize)]
pub struct Drafted {
    pub path: BasePath,
    pub placeholders: usize,
    #[serde(skip)]
    pub notes: Findings,
}

/// Writes one document of a running run, unless it is there already.
pub fn draft(base: &KnowledgeBase, id: &RunId, request: &DraftRequest<'_>) -> Outcome<Drafted> {
    let store = Store::lock(base)?;

    let view = base.view();
    let run = Run::read(&view, id)?;
    let settings = Settings::read(&view)?;
    publication_progress::expect_open(&view, &run)?;

    let kind = match request {
        DraftRequest::Template(kind) => *kind,
        DraftRequest::Ending(..) => DocumentKind::Result,
    };
    let path = id.document_path(kind);
    if base.root.join(&path).symlink_metadata().is_ok() {
        let name = kind.file_name();
        let message = format!("{name} already exists, and a draft never overwrites");
        let help = "edit it, or move it away first";
        return Err(Finding::new(Code::AlreadyExists, message, help)
            .at(path)
            .into());
    }

    let text = match (request, settings.types.of(kind)) {
        (DraftRequest::Ending(disposition, reason), Some(document_type)) => {
            ending(&view, &run.state, document_type, *disposition, reason)?
        }
        _ => template(&view, &run, &settings, kind)?,
    };

    let file = File::new(&path, text);
    let mut plan = Plan::writing(None, Rc::clone(&file));
    let mut notes = Findings::default();
    if let DraftRequest::Template(_) = request
        && let Some(earlier) = kind.pinned()
        && let Some(pinned) = view.read(&id.document_path(earlier))?
    {
        notes.add(pinned_unfinished(id, kind, &pinned));
        // A report's pin never moves, so nothing is ever compared with its input.
        if kind != DocumentKind::Report {
            pinned_copy::plan_copy(&view, &pinned, &mut plan)?;
        }
    }
    notes.add(store.apply(&base.root, &plan)?);

    Ok(Drafted {
        path,
        placeholders: placeholders::check(&file).iter().len(),
        notes,
    })
}

/// The draft that an agent is given to fill in, which is written nowhere. It names `model`, if that is known.
pub fn for_model(
    view: &View<'_>,
    run: &Run,
    kind: DocumentKind,
    model: Option<&str>,
) -> Outcome<Rc<File>> {
    let path = run.state.id.document_path(kind);
    let draft = File::new(&path, template(view, run, &Settings::read(view)?, kind)?);
    if kind == DocumentKind::Input {
        return Ok(draft);
    }

    let document = draft.document()?;
    let (Some(model), Some(_)) = (model, document.value(WORKER)) else {
        return Ok(draft);
    };
    let named = edit::set(&document, &[(WORKER, model.into())])?;
    Ok(File::new(path, named.text.content.as_str()))
}

/// The variables of a run's templates. The method is the skill that this knowledge base has
/// installed.
pub fn variables(view: &View<'_>, run: &RunState) -> Outcome<Variables> {
    let method = match view.read(layout::SKILL)? {
        Some(installed) => installed.digest(),
        None => Digest::of(skill::SKILL),
    };

    let variables = Variables::new(&run.id, &run.system, run.source.as_ref());
    Ok(variables
        .with_further(&run.further)
        .with("method-sha256", method))
}

/// The text of a document for the analyst to fill in.
fn template(
    view: &View<'_>,
    run: &Run,
    settings: &Settings,
    kind: DocumentKind,
) -> Outcome<String> {
    run.required_source()?;
    let state = &run.state;
    let id = &state.id;
    let mut variables = variables(view, state)?;
    let (Some(document_type), Some(earlier)) = (settings.types.of(kind), kind.pinned()) else {
        return Ok(variables.fill(INPUT));
    };

    let pinned = view.require(&id.document_path(earlier), || {
        let name = earlier.name();
        format!("this document pins it, so write it first: aas draft {id} {name}")
    })?;
    variables.comparison = form::blank(kind);
    if kind == DocumentKind::Result
        && let Ok(report) = pinned.document()
        && let Some(comparison) = comparison_of(&report)
    {
        variables.comparison = comparison;
    }

    let mut template = filled(id, kind, document_type, &variables)?;
    if kind == DocumentKind::Result {
        template = Rc::new(questions::with_forms(&template, &settings.questions)?);
    }
    let mut text = tie(&template, state, document_type, kind, Some(pinned.digest()))?;

    // No draft may pass unedited, whatever its type's template is.
    if placeholders::check(&File::new("", text.as_str())).is_empty() {
        let instruction = format!("Write the {}, then remove this line.", kind.name());
        text += &format!("\n{}\n", placeholder(&instruction));
    }
    Ok(text)
}

/// The text of a result that ends the run without a review.
fn ending(
    view: &View<'_>,
    run: &RunState,
    document_type: &Type,
    disposition: Disposition,
    reason: &str,
) -> Outcome<String> {
    let kind = DocumentKind::Result;
    let template = filled(&run.id, kind, document_type, &variables(view, run)?)?;
    let text = ending::text(&template, &run.id, disposition, reason)?;
    let result = File::new(template.path(), text).document()?;
    tie(&result, run, document_type, kind, None)
}

/// A note that says what follows, if the document which the draft of `kind` pins is unfinished.
fn pinned_unfinished(id: &RunId, kind: DocumentKind, pinned: &File) -> Option<Finding> {
    if placeholders::check(pinned).is_empty() {
        return None;
    }

    let name = pinned.path.file_name();
    let message = format!("{name} is pinned as it is now, with placeholders still in it");
    let help = match kind {
        DocumentKind::Report => "a report answers one exact input: fill the input in, \
            remove this draft, and draft it again"
            .to_owned(),
        kind => format!("once it is finished: aas pin {id} {}", kind.name()),
    };
    let note = Finding::new(Code::Placeholder, message, help).with_severity(Severity::Note);
    Some(note.at(&pinned.path))
}

/// The type's template with its variables filled in.
pub fn filled(
    id: &RunId,
    kind: DocumentKind,
    document_type: &Type,
    variables: &Variables,
) -> Outcome<Rc<Document>> {
    let text = variables.fill(&template_of(document_type));
    let path = id.document_path(kind);

    File::new(path, text).document().map_err(|findings| {
        let message = format!(
            "the template of the type `{}` does not make a document: {}",
            document_type.name,
            findings.worst_message()
        );
        let help = "correct the code block under its `## Template`";
        let finding = Finding::new(Code::SettingsInvalid, message, help);
        finding.at(layout::SETTINGS).into()
    })
}

/// The type's own template, or else its required headings. Either way it has front matter.
fn template_of(document_type: &Type) -> String {
    let front_matter = format!("---\ntype: {}\n---\n\n", document_type.spelling());

    match &document_type.template {
        Some(template) if template.starts_with("---") => template.clone(),
        Some(template) => front_matter + template,
        None => {
            let mut skeleton = front_matter + "# {{system}}\n";
            for heading in document_type.headings() {
                skeleton += &format!("\n{heading}\n\n<Write this section.>\n");
            }
            skeleton
        }
    }
}

/// The report's comparison as the result's starting point, marked so that it cannot be published
/// unread.
fn comparison_of(report: &Document) -> Option<String> {
    let mark = placeholder(
        "Copied from the memory report. Check it (`aas explain <axis>` defines the words), drop a \
         value that you cannot show and say so under Reconciliation, rename each MEM- record to the ID \
         that it has in this result, and remove this line.",
    );
    Some(format!("# {mark}\n{}", form::copy_of(report)?))
}
