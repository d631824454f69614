//! Moves a document's pin. It happens only when asked, because it says "I have looked at the change".

use serde::Serialize;
use serde_json::json;

use crate::check::chain::Chain;
use crate::check::ties::{self, REPORT_PIN_LABEL, RESULT_PIN_KEY};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::run::publication_progress;
use crate::run::state::Run;
use crate::syntax::yaml::edit;

#[derive(Serialize)]
pub struct Moved {
    pub path: String,
    pub pinned: String,
    pub old: Option<String>,
    pub new: Digest,
}

pub fn pin(base: &KnowledgeBase, id: &RunId, kind: DocumentKind) -> Outcome<Moved> {
    let Some(earlier) = kind.pinned().filter(|_| kind != DocumentKind::Report) else {
        let help = format!(
            "a changed input needs a new report: move the old one away, then `aas draft {id} memory-report`"
        );
        return Err(Finding::new(
            Code::Usage,
            "only the pin of a `result` or a `review` can be moved",
            help,
        )
        .into());
    };
    let (store, view) = (Store::lock(base)?, base.view());
    let run = Run::read(&view, id)?;
    publication_progress::expect_open(&view, &run)?;
    let chain = Chain::new(
        &view,
        &run.state,
        None,
        &id.document_path(DocumentKind::Review),
    );
    if !chain.needed().contains(&earlier) || !chain.needed().contains(&kind) {
        let message = format!(
            "the result ends the run without a review, so there is no pin of the {} to move",
            kind.name()
        );
        return Err(
            Finding::new(Code::DocumentMissing, message, format!("aas publish {id}"))
                .at(id.document_path(DocumentKind::Result))
                .into(),
        );
    }
    let (file, pinned) = (chain.require(kind)?, chain.require(earlier)?);
    let (document, new) = (file.document()?, pinned.digest());
    let (old, text) = if kind == DocumentKind::Result {
        let line = ties::line(&document, REPORT_PIN_LABEL)?;
        (
            Some(line.value),
            document.text.replaced(vec![(line.span, new.to_string())]),
        )
    } else {
        (
            document.value(RESULT_PIN_KEY),
            edit::set(&document, &[(RESULT_PIN_KEY, json!(new))])?
                .text
                .content
                .clone(),
        )
    };
    store.apply(
        &base.root,
        &Plan::writing(Some(file.clone()), File::new(&file.path, text)),
    )?;
    Ok(Moved {
        path: file.path.clone(),
        pinned: pinned.path.clone(),
        old: old.map(str::to_owned),
        new,
    })
}
