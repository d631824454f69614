//! What a running run has, and what it still lacks.

use serde::Serialize;

use crate::check::chain::Chain;
use crate::check::gates::evaluation::{Evaluation, Truth};
use crate::check::placeholders;
use crate::check::settings::Settings;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Findings;
use crate::diagnostic::wording::counted;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, RunState};
use crate::run::audits;
use crate::run::publish::{self, PublishRequest};
use crate::run::state::Run;

/// One line of a run's checklist.
#[derive(Serialize)]
pub struct ChecklistItem {
    pub name: &'static str,
    pub done: bool,
    pub detail: String,
    /// The command that this line still needs.
    #[serde(skip)]
    pub command: Option<String>,
    /// Whether this is a document that has not been written.
    #[serde(skip)]
    pub is_missing: bool,
}

impl ChecklistItem {
    fn done(name: &'static str, detail: impl Into<String>) -> Self {
        Self {
            name,
            done: true,
            detail: detail.into(),
            command: None,
            is_missing: false,
        }
    }

    /// A line that is not done until `command` has been run.
    pub fn open(name: &'static str, detail: impl Into<String>, command: String) -> Self {
        Self {
            done: false,
            command: Some(command),
            ..Self::done(name, detail)
        }
    }
}

/// The checklist of a run that has published nothing yet.
pub fn of(view: &View<'_>, local: &Run) -> Vec<ChecklistItem> {
    let run = &local.state;
    let id = &run.id;
    let candidate = id.document_path(DocumentKind::Review);
    let chain = Chain::new(view, run, run.destination.as_ref(), &candidate);

    let mut items = Vec::new();
    if chain.unpublished().is_none() {
        items.extend(sources(run));
        items.push(destination(view, run));
    }
    items.extend(
        chain
            .needed()
            .iter()
            .map(|kind| document(&chain, id, *kind)),
    );

    if items.iter().all(|item| item.done) {
        if chain.unpublished().is_none() {
            items.extend(audit(view, local));
        }
        items.extend(gates(view, local));
    }
    if view.exists(&id.retained()) {
        let detail = "an attempt stopped before it changed the review";
        items.push(ChecklistItem::open(
            "publication",
            detail,
            format!("aas publish {id}"),
        ));
    }
    items
}

/// How the audit stands, if one is required or has begun.
fn audit(view: &View<'_>, run: &Run) -> Option<ChecklistItem> {
    const NAME: &str = "audit";
    let id = &run.state.id;
    let is_required = Settings::requires_audit(view);
    if !is_required && audits::in_progress(view, id).is_ok_and(|it| it.is_empty()) {
        return None;
    }

    let mut findings = Findings::default();
    let tree = run.source_tree(view.base, &mut findings);
    let standing = findings
        .deny_errors()
        .and_then(|_| audits::standing(view, id, &tree));
    let (detail, command) = match standing.map(|standing| standing.summary()) {
        Err(findings) => (
            findings.worst_message().to_owned(),
            format!("aas prepare {id}"),
        ),
        Ok(it) if it.wrong > 0 => (it.in_words(), format!("aas audit show {id}")),
        Ok(it) if it.unjudged > 0 && is_required => (it.in_words(), audits::next_command(id)),
        Ok(it) => return Some(ChecklistItem::done(NAME, it.in_words())),
    };
    Some(ChecklistItem::open(NAME, detail, command))
}

/// What the settings still hold against documents that are all written.
fn gates(view: &View<'_>, run: &Run) -> Option<ChecklistItem> {
    let prepare = format!("aas prepare {}", run.state.id);
    let settings = match Settings::read(view) {
        Ok(settings) => settings,
        Err(invalid) => {
            return Some(ChecklistItem::open(
                "settings",
                invalid.worst_message(),
                prepare,
            ));
        }
    };
    if settings.gates.is_empty() {
        return None;
    }

    let mut evaluation = Evaluation::none(Truth::NotEvaluated);
    let refusal = publish::plan(view, run, &PublishRequest::default(), &mut evaluation).err()?;
    let unmet = refusal
        .iter()
        .find(|finding| matches!(finding.code, Code::GateUnmet | Code::GateNotEvaluated))?;
    Some(ChecklistItem::open("gates", &unmet.message, prepare))
}

fn sources(run: &RunState) -> Vec<ChecklistItem> {
    if run.source.is_none() {
        let command = format!("aas freeze {} --git <path or URL>", run.id);
        return vec![ChecklistItem::open("source", "not frozen", command)];
    }

    let mut items = Vec::new();
    for (name, source) in run.sources() {
        let mut detail = format!("{} at {}", source.identity, source.revision);
        if let Some(name) = name {
            detail += &format!(", as {name}");
        }
        items.push(ChecklistItem::done("source", detail));
    }
    items
}

fn destination(view: &View<'_>, run: &RunState) -> ChecklistItem {
    const NAME: &str = "destination";
    let id = &run.id;
    let (Some(review), Some(expected)) = (&run.destination, run.expected) else {
        return ChecklistItem::open(NAME, "not inspected", format!("aas inspect {id}"));
    };

    let standing = view.read(review);
    if !standing.is_ok_and(|file| Expected::of(file.as_ref()) == expected) {
        // Whether to replace somebody else's review is a decision, which the refusal of `prepare`
        // lays out.
        let detail = format!("{review} has changed since it was inspected");
        return ChecklistItem::open(NAME, detail, format!("aas prepare {id}"));
    }

    match expected {
        Expected(None) => ChecklistItem::done(NAME, format!("{review}, which is free")),
        Expected(Some(_)) => {
            ChecklistItem::done(NAME, format!("{review}, whose review will be replaced"))
        }
    }
}

fn document(chain: &Chain<'_>, id: &RunId, kind: DocumentKind) -> ChecklistItem {
    let name = kind.file_name();
    let needs = |verb: &str, detail: &str| {
        ChecklistItem::open(name, detail, format!("aas {verb} {id} {}", kind.name()))
    };

    let file = match chain.require(kind) {
        Ok(file) => file,
        Err(findings) if findings.has(Code::DocumentMissing) => {
            return ChecklistItem {
                is_missing: true,
                ..needs("draft", "not written")
            };
        }
        Err(findings) => return needs("check", findings.worst_message()),
    };

    let unfilled = placeholders::check(&file).iter().len();
    if unfilled > 0 {
        return needs(
            "check",
            &format!("{} to fill in", counted(unfilled, "placeholder")),
        );
    }

    // An earlier document that is missing has a line of its own.
    let mut ties = chain.ties(&[kind]).into_iter();
    match ties.find(|finding| finding.code != Code::DocumentMissing) {
        Some(stale) if stale.code == Code::PinMismatch && kind != DocumentKind::Report => {
            needs("pin", "pins an earlier version of the document before it")
        }
        Some(finding) => needs("check", &finding.message),
        None => ChecklistItem::done(name, "written"),
    }
}
