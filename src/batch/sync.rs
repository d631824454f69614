//! Derives each unit from its run. A unit has passed because its run verifies, never because somebody says so.

use rayon::prelude::*;

use super::handle::Batch;
use super::history::Latest;
use super::unit::{Unit, UnitStatus};
use crate::check::publication::Review;
use crate::check::settings::Settings;
use crate::check::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout;
use crate::model::run_id::RunId;
use crate::model::run_state::{Ending, Status};
use crate::run::publication_progress::PublicationProgress;
use crate::run::state::Run;
use crate::run::verify;

impl Batch<'_> {
    pub fn sync(&self) -> Outcome<Latest> {
        let (seen, types) = (self.latest()?, Settings::read(&self.home.view())?.types);
        let closed = self.home.closed_siblings()?;
        let derived: Vec<Unit> = seen
            .snapshot
            .units
            .par_iter()
            .map(|unit| self.derive(unit, &types, &closed))
            .collect();
        let (method, mut next) = (self.method(&seen)?, self.begin(&seen)?);
        // A unit that another command has moved on meanwhile is left for the next sync.
        for ((unit, before), after) in next
            .snapshot
            .units
            .iter_mut()
            .zip(&seen.snapshot.units)
            .zip(derived)
        {
            if unit == before {
                *unit = after;
            }
        }
        self.commit(&next, &method)
    }

    fn derive(&self, unit: &Unit, types: &Types, closed: &[KnowledgeBase]) -> Unit {
        let mut unit = unit.clone();
        let (Some(id), Some(worktree)) = (unit.claim.run_id.clone(), &unit.claim.worktree) else {
            return unit;
        };
        let there = KnowledgeBase::at(worktree, &self.base.progress);
        // A worktree may have been closed, and the knowledge base itself may have moved.
        let has_run = |base: &&KnowledgeBase| base.view().exists(&id.file(layout::STATE));
        let found = [&there]
            .into_iter()
            .chain(closed)
            .chain([&self.home])
            .find(has_run);
        if found.is_none()
            && unit.status == UnitStatus::Passed
            && is_published(&self.home.view(), &id, &unit)
        {
            return unit;
        }
        if let Err(findings) = follow(&found.unwrap_or(&there).view(), types, &id, &mut unit) {
            unit.set(
                UnitStatus::Unknown,
                findings
                    .iter()
                    .next()
                    .map_or("unreadable", |finding| finding.code.name()),
                Some(findings.worst_message()),
            );
        }
        unit
    }
}

/// Whether a unit whose run is gone still has its retained result, under an intact review of this run or a later one.
fn is_published(view: &View<'_>, id: &RunId, unit: &Unit) -> bool {
    let review = unit
        .verification
        .evidence_refs
        .first()
        .and_then(|path| view.read(path).ok().flatten());
    view.exists(&id.retained())
        && review.is_some_and(|file| {
            Review::parse(&file)
                .and_then(|review| review.result(view))
                .is_ok()
        })
}

fn follow(view: &View<'_>, types: &Types, id: &RunId, unit: &mut Unit) -> Outcome<()> {
    let run = Run::read(view, id)?;
    let ending = match &run.state.status {
        Status::Running => {
            let interruption = PublicationProgress::of(view, &run.state)?.interruption(id);
            unit.set(
                UnitStatus::Running,
                interruption.map_or("run-started", |finding| finding.code.name()),
                None,
            );
            return Ok(());
        }
        Status::Failed { reason } => {
            unit.set(UnitStatus::Failed, "run-failed", Some(reason));
            return Ok(());
        }
        Status::Complete { ending, .. } => ending,
    };
    let findings = verify::check(view, types, &run).findings.into_iter();
    findings
        .filter(|finding| finding.code != Code::RunSuperseded)
        .collect::<Findings>()
        .deny_errors()?;
    match ending {
        Ending::Unpublished(disposition) => unit.set(
            UnitStatus::Blocked,
            &format!("result-{}", disposition.name()),
            Some("the result has no review"),
        ),
        Ending::Published { review, .. } => {
            unit.set(UnitStatus::Passed, "run-verified", None);
            unit.verification.evidence_refs = vec![review.to_string(), id.retained()];
        }
    }
    Ok(())
}
