//! Fixes the commit or the capture that a run is about. A source is frozen once.

use super::leases::Leases;
use super::state::Run;
use super::step::Step;
use super::{inspect, namesakes, publication_progress};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::plan::Plan;
use crate::model::run_state::{RunState, SourceKind, SourceRecord};
use crate::source::request::ResolvedSource;

/// Records the first source, and inspects the destination. The same source again is no change.
pub fn plan(
    view: &View<'_>,
    leases: &dyn Leases,
    run: &Run,
    resolved: &ResolvedSource,
    review: Option<&ReviewPath>,
) -> Outcome<Step> {
    publication_progress::expect_open(view, run)?;

    let step = match &run.state.source {
        None => {
            let next = RunState {
                source: Some(resolved.source.clone()),
                ..run.state.clone()
            };
            let step = inspect::recording(view, leases, run, next, review)?;
            let note = namesakes::note(view, &step.run);
            step.remarking(note)
        }
        Some(frozen) => {
            expect_same_source(run, frozen, &resolved.source)?;
            expect_same_destination(run, review)?;
            Step::keeping(run, Plan::default())
        }
    };

    Ok(step.remarking(resolved.notes.clone()))
}

fn expect_same_source(run: &Run, frozen: &SourceRecord, other: &SourceRecord) -> Outcome<()> {
    if frozen.is_same(other) {
        return Ok(());
    }

    let help = "open another run with `aas start`, or read both with `aas source add`";
    let finding = already_frozen("the run", frozen, other, help);
    Err(run.document.at_key("source", finding).into())
}

fn expect_same_destination(run: &Run, review: Option<&ReviewPath>) -> Outcome<()> {
    if review.is_none() || review == run.state.destination.as_ref() {
        return Ok(());
    }

    let message = "the source is already frozen, so `freeze` moves no destination";
    let help = format!("aas inspect {} --review PATH", run.state.id);
    let finding = Finding::new(Code::FlagConflict, message, help);
    Err(finding.at(&run.file.path).into())
}

/// The refusal of `other` where `subject` is frozen already. `help` says how to have both.
pub fn already_frozen(
    subject: &str,
    frozen: &SourceRecord,
    other: &SourceRecord,
    help: &str,
) -> Finding {
    let message = format!(
        "{subject} is frozen to {}, which is not {}",
        describe(frozen),
        describe(other)
    );

    // A colleague's checkout is seldom at the frozen commit.
    let mut help = help.to_owned();
    if frozen.kind == SourceKind::Git && frozen.identity == other.identity {
        let commit = &frozen.revision;
        help += &format!("; to say where the frozen commit is, repeat this with `--rev {commit}`");
    }
    Finding::new(Code::SourceAlreadyFrozen, message, help)
}

fn describe(source: &SourceRecord) -> String {
    let identity = quote_for_message(source.identity.as_str());
    let revision = quote_for_message(&source.revision);

    match source.kind.digest() {
        Some(digest) => format!("{identity} at {revision} ({digest})"),
        None => format!("{identity} at {revision}"),
    }
}
