//! Moves a document's pin. It happens only when asked, because it says "I have looked at the
//! change".

use std::rc::Rc;

use serde::Serialize;

use super::pinned_copy;
use crate::check::chain::Chain;
use crate::check::frozen_sources;
use crate::check::ties::{self, REPORT_PIN_LABEL};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::DocumentKind;
use crate::model::path::BasePath;
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::model::run_state::RunState;
use crate::run::publication_progress;
use crate::run::state::Run;
use crate::syntax::document::Document;
use crate::syntax::yaml::edit;

/// A pin that has been moved.
#[derive(Serialize)]
pub struct Moved {
    /// The document that holds the pin.
    pub path: BasePath,
    /// The document before it.
    pub pinned: BasePath,
    pub old: Option<String>,
    pub new: Digest,
    /// What changed in the pinned document, mostly as a unified diff. `None` if that is not known.
    pub change: Option<String>,
}

/// A document with another pin, and the pin that it had.
pub struct Repinned {
    pub file: Rc<File>,
    pub old: Option<String>,
}

/// Makes the result or the review pin the document before it, as that is now.
pub fn pin(base: &KnowledgeBase, id: &RunId, kind: DocumentKind) -> Outcome<Moved> {
    let earlier = movable_pin_of(id, kind)?;
    let store = Store::lock(base)?;

    let view = base.view();
    let run = Run::read(&view, id)?;
    publication_progress::expect_open(&view, &run)?;

    let candidate = id.document_path(DocumentKind::Review);
    let chain = Chain::new(&view, &run.state, None, &candidate);
    if !chain.needed().contains(&earlier) || !chain.needed().contains(&kind) {
        return Err(nothing_to_pin(id, kind).into());
    }

    let file = chain.require(kind)?;
    let pinned = chain.require(earlier)?;
    let repinned = repinned(&file, kind, &run.state, pinned.digest())?;

    let old_pin = repinned.old.as_deref().and_then(Digest::parse);
    let change = old_pin.and_then(|old| pinned_copy::change_since(&view, &pinned, old));

    let mut plan = Plan::writing(Some(Rc::clone(&file)), repinned.file);
    pinned_copy::plan_copy(&view, &pinned, &mut plan)?;
    store.apply(&base.root, &plan)?;

    Ok(Moved {
        path: file.path.clone(),
        pinned: pinned.path.clone(),
        old: repinned.old,
        new: pinned.digest(),
        change,
    })
}

/// The document that `kind` pins, if that pin may be moved.
fn movable_pin_of(id: &RunId, kind: DocumentKind) -> Outcome<DocumentKind> {
    match kind {
        DocumentKind::Result => Ok(DocumentKind::Report),
        DocumentKind::Review => Ok(DocumentKind::Result),
        DocumentKind::Input | DocumentKind::Report => {
            let message = "only the pin of a `result` or a `review` can be moved";
            let help = format!(
                "a changed input needs a new report: move the old one away, then `aas draft {id} \
                 memory-report`"
            );
            Err(Finding::new(Code::Usage, message, help).into())
        }
    }
}

fn nothing_to_pin(id: &RunId, kind: DocumentKind) -> Finding {
    let message = format!(
        "the result ends the run without a review, so there is no pin of the {} to move",
        kind.name()
    );
    Finding::new(Code::DocumentMissing, message, format!("aas publish {id}"))
        .at(id.document_path(DocumentKind::Result))
}

/// `file`, which is the run's document of this kind, with `pin` for the document before it.
pub fn repinned(file: &File, kind: DocumentKind, run: &RunState, pin: Digest) -> Outcome<Repinned> {
    let document = file.document()?;
    let key = match kind {
        DocumentKind::Result => return repin_result(&document, run, pin),
        DocumentKind::Review => keys::RESULT_PIN,
        DocumentKind::Input | DocumentKind::Report => keys::INPUT_PIN,
    };

    let edited = edit::set(&document, &[(key, pin.to_string().into())])?;
    Ok(Repinned {
        file: File::new(&file.path, edited.text.content.as_str()),
        old: document.value(key).map(str::to_owned),
    })
}

fn repin_result(result: &Document, run: &RunState, report: Digest) -> Outcome<Repinned> {
    let line = ties::line(result, REPORT_PIN_LABEL)?;
    let old = Some(line.value.to_owned());
    let mut text = result.text.replaced(vec![(line.span, report.to_string())]);

    if should_list_sources(result, run) {
        let repinned = File::new(result.path(), text).document()?;
        let sources = (keys::FROZEN_SOURCES, frozen_sources::value_for(run));
        text = edit::set(&repinned, &[sources])?.text.content.clone();
    }
    let file = File::new(result.path(), text);
    Ok(Repinned { file, old })
}

/// A lone commit is known from the review alone, so a result without the list may stay so.
fn should_list_sources(result: &Document, run: &RunState) -> bool {
    let is_lone_commit = matches!(&run.declared_sources()[..], [only] if only.is_git());
    let has_list = result.front_matter.entry(keys::FROZEN_SOURCES).is_some();

    run.source.is_some() && (has_list || !is_lone_commit)
}
