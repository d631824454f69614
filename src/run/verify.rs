//! One run, as its status requires.

use super::publication_progress::{self, PublicationProgress};
use super::state::Run;
use crate::check::chain::Chain;
use crate::check::content::Checked;
use crate::check::evidence::proof::Tally;
use crate::check::ties;
use crate::check::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::layout::DocumentKind;
use crate::model::run_state::{RunState, Status};

/// What checking one review or one run came to.
#[derive(Default)]
pub struct Verified {
    pub findings: Findings,
    pub tally: Tally,
}

impl From<Findings> for Verified {
    fn from(findings: Findings) -> Self {
        Self {
            findings,
            ..Self::default()
        }
    }
}

/// Checks all that the run's status promises.
pub fn check(view: &View<'_>, types: &Types, run: &Run) -> Verified {
    let (mut findings, checked) = check_with_content(view, types, run, &DocumentKind::ALL);

    let tally = checked.tally();
    findings.add(checked.form);
    findings.add(checked.evidence);
    Verified { findings, tally }
}

/// Like [`check`], but a run that is not complete fails.
pub fn check_complete(view: &View<'_>, types: &Types, run: &Run) -> Verified {
    let mut verified = check(view, types, run);

    let RunState { id, status, .. } = &run.state;
    if !matches!(status, Status::Complete { .. }) {
        let message = format!("{id} is {}, not complete", status.name());
        let help = format!("`aas status {id}` says what comes next");
        let incomplete = Finding::new(Code::RunIncomplete, message, help);
        verified
            .findings
            .push(run.document.at_key("run-status", incomplete));
    }
    verified
}

/// Checks the run's source, pins and ties. What is in the documents it checks only for `wanted`,
/// and keeps apart.
pub fn check_with_content(
    view: &View<'_>,
    types: &Types,
    run: &Run,
    wanted: &[DocumentKind],
) -> (Findings, Checked) {
    let state = &run.state;
    let mut findings = Findings::default();
    let tree = run.source_tree(view.base, &mut findings);

    if state.status == Status::Running {
        findings.ok_or_record(expect_uninterrupted(view, state));
    }
    let Status::Complete { result, .. } = state.status else {
        return (findings, Checked::default());
    };

    let superseded = publication_progress::superseded(view, state);
    let is_current = superseded.is_none();
    findings.add(superseded);
    findings.add(check_pins(view, state, result, is_current));

    let destination = state.status.review().map(|(path, _)| path);
    let review_bytes_at = match destination {
        Some(path) => path.to_string(),
        None => state.id.document_path(DocumentKind::Review),
    };
    let chain = Chain::new(view, state, destination, &review_bytes_at);

    let mut kinds = chain.needed().to_vec();
    if !is_current {
        kinds.retain(|kind| *kind != DocumentKind::Review);
    }
    findings.add(chain.ties(&kinds));

    kinds.retain(|kind| wanted.contains(kind));
    (findings, chain.content(view, &kinds, types, &tree))
}

/// Compares the digests in a complete run's state with the files.
fn check_pins(view: &View<'_>, state: &RunState, result: Digest, is_current: bool) -> Findings {
    let mut findings = Findings::default();
    let own_result = state.id.document_path(DocumentKind::Result);
    findings.ok_or_record(expect_pinned(view, &own_result, result));

    if let Some((review, digest)) = state.status.review() {
        findings.ok_or_record(expect_pinned(view, &state.id.retained(), result));
        if is_current {
            findings.ok_or_record(expect_pinned(view, review.as_str(), digest));
        }
    }
    findings
}

/// Refuses a file that is missing, or lacks the digest that a run state has for it.
pub fn expect_pinned(view: &View<'_>, path: &str, digest: Digest) -> Outcome<()> {
    const HELP: &str = "put it back from Git or a backup";
    let file = view.require(path, || HELP.to_owned())?;

    match ties::pin("the run state", Some(&digest.to_string()), &file, HELP) {
        Some(stale) => Err(stale.at(path).into()),
        None => Ok(()),
    }
}

/// Refuses a running run that has left anything public.
fn expect_uninterrupted(view: &View<'_>, state: &RunState) -> Outcome<()> {
    let id = &state.id;
    if let Some(interruption) = PublicationProgress::of(view, state)?.interruption(id) {
        return Err(interruption.into());
    }

    if view.exists(&id.retained()) {
        let message =
            format!("an attempt to publish {id} left this retained result, and no review names it");
        let help = format!(
            "publish again with `aas publish {id}`, or remove it with `aas fail {id} --reason TEXT`"
        );
        return Err(Finding::new(Code::Leftover, message, help)
            .at(id.retained())
            .into());
    }
    Ok(())
}
