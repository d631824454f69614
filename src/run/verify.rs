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
use crate::model::run_state::Status;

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

pub fn check(view: &View<'_>, types: &Types, run: &Run) -> Verified {
    let (mut findings, checked) = check_with_content(view, types, run, &DocumentKind::ALL);
    let tally = checked.tally();
    findings.add(checked.form);
    findings.add(checked.evidence);
    Verified { findings, tally }
}

/// Like [`check`], but a run that is not complete fails.
pub fn check_complete(view: &View<'_>, types: &Types, run: &Run) -> Verified {
    let (mut verified, state) = (check(view, types, run), &run.state);
    if !matches!(state.status, Status::Complete { .. }) {
        let finding = Finding::new(
            Code::RunIncomplete,
            format!("{} is {}, not complete", state.id, state.status.name()),
            format!("`aas status {}` says what comes next", state.id),
        );
        verified
            .findings
            .push(run.document.at_key("run-status", finding));
    }
    verified
}

/// Checks the run's source, pins and ties. What is in the documents it checks only for `wanted`, and keeps apart.
pub fn check_with_content(
    view: &View<'_>,
    types: &Types,
    run: &Run,
    wanted: &[DocumentKind],
) -> (Findings, Checked) {
    let (state, mut findings) = (&run.state, Findings::default());
    let tree = run.source_tree(view.base, &mut findings);
    let Status::Complete { result, .. } = state.status else {
        if state.status == Status::Running {
            findings.add(interruption(view, run).unwrap_or_else(|unreadable| unreadable));
        }
        return (findings, Checked::default());
    };
    let (review, superseded) = (
        state.status.review(),
        publication_progress::superseded(view, state),
    );
    let is_current = superseded.is_none();
    findings.add(superseded);
    findings.ok_or_record(expect_pinned(
        view,
        &state.id.document_path(DocumentKind::Result),
        result,
    ));
    if let Some((path, digest)) = review {
        findings.ok_or_record(expect_pinned(view, &state.id.retained(), result));
        findings.ok_or_record(if is_current {
            expect_pinned(view, path.as_str(), digest)
        } else {
            Ok(())
        });
    }
    let destination = review.map(|(path, _)| path);
    let chain = Chain::new(
        view,
        state,
        destination,
        &destination.map_or_else(
            || state.id.document_path(DocumentKind::Review),
            ToString::to_string,
        ),
    );
    let kinds: Vec<DocumentKind> = chain
        .needed()
        .iter()
        .copied()
        .filter(|kind| *kind != DocumentKind::Review || is_current)
        .collect();
    findings.add(chain.ties(&kinds));
    let contents: Vec<DocumentKind> = kinds
        .into_iter()
        .filter(|kind| wanted.contains(kind))
        .collect();
    (findings, chain.content(view, &contents, types, &tree))
}

pub fn expect_pinned(view: &View<'_>, path: &str, digest: Digest) -> Outcome<()> {
    const HELP: &str = "put it back from Git or a backup";
    let file = view.require(path, || HELP.to_owned())?;
    let stale = ties::pin("the run state", Some(&digest.to_string()), &file, HELP);
    Findings::from(stale.map(|finding| finding.at(path))).into_result()
}

fn interruption(view: &View<'_>, run: &Run) -> Outcome<Findings> {
    let id = &run.state.id;
    let early = || {
        let message =
            format!("an attempt to publish {id} left this retained result, and no review names it");
        let help = format!(
            "publish again with `aas publish {id}`, or remove it with `aas fail {id} --reason TEXT`"
        );
        view.exists(&id.retained())
            .then(|| Finding::new(Code::Leftover, message, help).at(id.retained()))
    };
    Ok(PublicationProgress::of(view, &run.state)?
        .interruption(id)
        .or_else(early)
        .into())
}
