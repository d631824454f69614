//! Fixes the commit or the capture that a run is about. A source is frozen once.

use super::leases::Leases;
use super::state::Run;
use super::step::Step;
use super::{inspect, publication_progress};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::plan::Plan;
use crate::model::run_state::{RunState, SourceKind, SourceRecord};
use crate::source::request::ResolvedSource;

pub fn plan(
    view: &View<'_>,
    leases: &dyn Leases,
    run: &Run,
    resolved: &ResolvedSource,
    review: Option<&ReviewPath>,
) -> Outcome<Step> {
    publication_progress::expect_open(view, run)?;
    let step = match &run.state.source {
        None => inspect::recording(
            view,
            leases,
            run,
            RunState {
                source: Some(resolved.source.clone()),
                ..run.state.clone()
            },
            review,
        )?,
        Some(frozen) if !frozen.is_same(&resolved.source) => {
            let [frozen, other] = [frozen, &resolved.source].map(describe);
            let message = format!("the run is frozen to {frozen}, which is not {other}");
            let finding = Finding::new(
                Code::SourceAlreadyFrozen,
                message,
                "another source needs another run: `aas start`",
            );
            return Err(run.document.at_key("source", finding).into());
        }
        Some(_) if review.is_some_and(|review| Some(review) != run.state.destination.as_ref()) => {
            let help = format!("aas inspect {} --review PATH", run.state.id);
            return Err(Finding::new(
                Code::FlagConflict,
                "the source is already frozen, so `freeze` moves no destination",
                help,
            )
            .at(&run.file.path)
            .into());
        }
        Some(_) => Step::keeping(run, Plan::default()),
    };
    Ok(Step {
        remarks: resolved.notes.clone(),
        ..step
    })
}

fn describe(source: &SourceRecord) -> String {
    let digest = if let SourceKind::Capture(digest) = source.kind {
        format!(" ({digest})")
    } else {
        String::new()
    };
    format!(
        "{} at {}{digest}",
        quote_for_message(source.identity.as_str()),
        quote_for_message(&source.revision)
    )
}
