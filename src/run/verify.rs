//! One run, as its status requires.

use std::collections::BTreeSet;

use super::damage;
use super::fate::{Fate, Supersession};
use super::publication_progress::PublicationProgress;
use super::state::Run;
use crate::check::chain::Chain;
use crate::check::content::ContentReport;
use crate::check::evidence::proof::Tally;
use crate::check::intact;
use crate::check::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::run_state::{RunState, Status};

/// What checking one review or one run came to.
#[derive(Default)]
pub struct VerifyReport {
    pub findings: Findings,
    pub tally: Tally,
    /// The part of the tally that is the memory report's, which only a local run has.
    pub in_report: Tally,
    /// The identities of the sources for want of which a quote was skipped.
    pub missing_sources: BTreeSet<String>,
}

impl From<Findings> for VerifyReport {
    fn from(findings: Findings) -> Self {
        Self {
            findings,
            ..Self::default()
        }
    }
}

/// Checks all that the run's status promises.
pub fn check(view: &View<'_>, types: &Types, run: &Run) -> VerifyReport {
    let fate = match Fate::of(view, &run.state) {
        Ok(fate) => fate,
        Err(unreadable) => return unreadable.into(),
    };

    let (mut findings, checked) = check_with_content(view, types, run, &fate, &DocumentKind::ALL);
    findings.add(check_fate(view, &run.state, &fate));
    findings.add(damage::of_recovery_copies(view, run));

    let tally = checked.tally();
    let in_report = Tally::of(checked.proofs_of(DocumentKind::Report).unwrap_or_default());
    findings.add(checked.form);
    findings.add(checked.evidence);
    VerifyReport {
        findings,
        tally,
        in_report,
        missing_sources: checked.missing_sources,
    }
}

/// Like [`check`], but a run that is not complete fails.
pub fn check_complete(view: &View<'_>, types: &Types, run: &Run) -> VerifyReport {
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

/// A run that is verified by itself has to have its whole publication in place.
fn check_fate(view: &View<'_>, run: &RunState, fate: &Fate) -> Findings {
    let id = &run.id;
    let mut findings = Findings::default();

    // A lost result is among the damaged files.
    if !matches!(fate, Fate::ResultLost) {
        findings.add(
            fate.finding(run)
                .map(|finding| finding.with_severity(Severity::Error)),
        );
    }

    if let (Status::Complete { result, .. }, Some((review, digest))) =
        (&run.status, run.status.review())
    {
        match fate {
            Fate::Absent { .. } => {
                findings.ok_or_record(damage::expect_pinned(view, id, review, digest));
            }
            Fate::Superseded(Supersession::ReplacedBy(_)) if !view.exists(&id.retained()) => {
                findings.ok_or_record(damage::expect_pinned(view, id, &id.retained(), *result));
            }
            _ => {}
        }
    }
    findings
}

/// Checks the run's source, pins and ties. What is in the documents it checks only for `wanted`,
/// and keeps apart.
pub fn check_with_content(
    view: &View<'_>,
    types: &Types,
    run: &Run,
    fate: &Fate,
    wanted: &[DocumentKind],
) -> (Findings, ContentReport) {
    let state = &run.state;
    let mut findings = Findings::default();
    let tree = run.source_tree(view.base, &mut findings);

    if state.status == Status::Running {
        findings.ok_or_record(expect_uninterrupted(view, state));
    }
    if !matches!(state.status, Status::Complete { .. }) {
        return (findings, ContentReport::default());
    }

    // Whatever else could be found in a damaged file would only repeat that it is damaged.
    let mut damage = damage::of_public_files(view, state, fate);
    damage.ok_or_record(damage::of_own_documents(view, state));
    if !damage.is_empty() {
        findings.add(damage);
        return (findings, ContentReport::default());
    }

    let destination = state.status.review().map(|(path, _)| path);
    let review_bytes_at = match destination {
        Some(path) => path.path(),
        None => state.id.document_path(DocumentKind::Review),
    };
    let chain = Chain::new(view, state, destination, &review_bytes_at);

    let mut kinds = chain.needed().to_vec();
    if !matches!(fate, Fate::Current) {
        kinds.retain(|kind| *kind != DocumentKind::Review);
    }
    findings.add(intact::without_edits(chain.ties(&kinds), destination));

    kinds.retain(|kind| wanted.contains(kind));
    let mut checked = chain.content(view, &kinds, types, &tree);
    checked.form = intact::without_edits(checked.form.at_most(Severity::Warning), destination);

    // Nothing mends a document that was never published, and no reader sees it.
    let public =
        destination.map(|review| [review.path(), state.id.document_path(DocumentKind::Result)]);
    let evidence = as_published(checked.evidence).map(|finding| {
        let is_public = public
            .iter()
            .flatten()
            .any(|path| finding.path.as_deref() == Some(path));
        let severity = if is_public {
            finding.severity
        } else {
            finding.severity.min(Severity::Warning)
        };
        finding.with_severity(severity)
    });
    checked.evidence = intact::without_edits(evidence, destination);
    (findings, checked)
}

/// Findings on evidence as they count once it is published. While a run can still mend it, a quote
/// at other lines than it names is a warning, but to a reader it is a false citation like any other.
pub fn as_published(evidence: Findings) -> Findings {
    evidence.map(|finding| match finding.code {
        Code::QuoteMisplaced => finding.with_severity(Severity::Error),
        _ => finding,
    })
}

/// Whether these findings could be those of a publication that another process is still writing.
/// Only a second look, under the lock, tells.
pub fn may_be_under_way(findings: &Findings) -> bool {
    let half_done = [
        Code::Leftover,
        Code::PublicationInterrupted,
        Code::PublicationUncertain,
        Code::PublicationLost,
    ];
    half_done.into_iter().any(|code| findings.has(code))
}

/// Refuses a running run that has left anything public, or whose ID is taken.
fn expect_uninterrupted(view: &View<'_>, state: &RunState) -> Outcome<()> {
    let id = &state.id;
    if let Some(obstacle) = PublicationProgress::of(view, state)?.interruption(id) {
        return Err(obstacle.into());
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
