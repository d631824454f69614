//! Derives each unit from its run. A unit passes because its run verifies, never because somebody says so.

use rayon::prelude::*;

use super::handle::Batch;
use super::history::Latest;
use super::places::Places;
use super::unit::{Pins, Unit, UnitStatus};
use crate::check::settings::Settings;
use crate::check::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::model::run_state::{Ending, Status};
use crate::publication::{Ledger, Publication};
use crate::run::publication_progress::PublicationProgress;
use crate::run::state::Run;
use crate::run::verify;
use crate::workspace::registry::Registry;

/// The findings that say what became of a source, and nothing about the analysis.
const ABOUT_THE_SOURCE: [Code; 4] = [
    Code::SourceUnreachable,
    Code::CaptureChanged,
    Code::ObjectUnavailable,
    Code::GitFailed,
];

impl Batch<'_> {
    /// Adds a snapshot if any unit has changed.
    pub fn sync(&self) -> Outcome<Latest> {
        let seen = self.latest()?;
        let deriver = Deriver {
            types: Settings::read(&self.home.view())?.types,
            places: Places::of(self.base)?,
            branches: Registry::of(self.base)?.branches()?,
        };
        let before = &seen.snapshot.units;
        let derived: Vec<Unit> = before.par_iter().map(|unit| deriver.derive(unit)).collect();

        let method = self.method(&seen)?;
        let mut next = self.begin(&seen)?;
        for (unit, (before, after)) in next
            .snapshot
            .units
            .iter_mut()
            .zip(before.iter().zip(derived))
        {
            // A unit that another command has moved on meanwhile is left for the next sync.
            if unit == before {
                *unit = after;
            }
        }
        self.commit(&next, &method)
    }
}

struct Deriver<'a> {
    types: Types,
    places: Places<'a>,
    /// The knowledge base on each workspace's branch, which outlives its worktree.
    branches: Vec<KnowledgeBase>,
}

impl Deriver<'_> {
    fn derive(&self, unit: &Unit) -> Unit {
        let mut unit = unit.clone();
        self.places.follow_renumbering(&mut unit);
        let Some(id) = unit.claim.run_id.clone() else {
            return unit;
        };

        let place = self.places.with_run(&unit.claim);
        let followed = match &place {
            Some(place) => self.follow(&place.view(), &id, &mut unit),
            None => Err(gone(&id).into()),
        };
        let Err(findings) = followed else {
            return unit;
        };

        // A run that is there has to verify once. From then on its publication speaks for it.
        let may_pass = place.is_none() || unit.has_ever_passed();
        match self.intact_publication(&unit, &id) {
            Some(pins) if may_pass => unit.pass(&id, pins),
            _ => unit.set_because(UnitStatus::Unknown, &findings),
        }
        unit
    }

    /// Sets the unit's status from its run, unless that cannot be read or does not verify.
    fn follow(&self, view: &View<'_>, id: &RunId, unit: &mut Unit) -> Outcome<()> {
        let run = Run::read(view, id)?;

        match &run.state.status {
            Status::Running => {
                let interruption = PublicationProgress::of(view, &run.state)?.interruption(id);
                let reason_code = interruption.map_or("run-started", |finding| finding.code.name());
                unit.set(UnitStatus::Running, reason_code, None);
            }
            Status::Failed { reason } => unit.set(UnitStatus::Failed, "run-failed", Some(reason)),
            Status::Complete { result, ending } => {
                self.expect_verified(view, &run)?;

                match ending {
                    Ending::Unpublished(disposition) => {
                        let reason_code = format!("result-{}", disposition.name());
                        unit.set(
                            UnitStatus::Blocked,
                            &reason_code,
                            Some("the result has no review"),
                        );
                    }
                    Ending::Published { review, digest } => {
                        let pins = Pins {
                            review: review.to_string(),
                            review_sha256: *digest,
                            result_sha256: *result,
                        };
                        unit.pass(id, pins);
                    }
                }
            }
        }
        Ok(())
    }

    /// Neither a later review nor a source that has been tidied away counts against a run.
    fn expect_verified(&self, view: &View<'_>, run: &Run) -> Outcome<()> {
        let counts = |finding: &Finding| {
            let is_excused =
                finding.code == Code::RunSuperseded || ABOUT_THE_SOURCE.contains(&finding.code);
            finding.severity == Severity::Error && !is_excused
        };

        let findings = verify::check(view, &self.types, run).findings;
        findings
            .into_iter()
            .filter(counts)
            .collect::<Findings>()
            .into_result()
    }

    /// The run's publication, if it verifies in the first worktree or branch that holds its result.
    fn intact_publication(&self, unit: &Unit, id: &RunId) -> Option<Pins> {
        let retained = id.retained();
        let worktree = self.places.with_file(&unit.claim, &retained);
        let on_branch = || {
            self.branches
                .iter()
                .find(|branch| branch.view().exists(&retained))
        };
        let place = worktree.as_ref().or_else(on_branch)?;

        let view = place.view();
        let result = view.read(&retained).ok()??;
        let review_path = match unit.review() {
            Some(path) => path.to_owned(),
            None => Ledger::of(place).reviews_of(id).ok()?.first()?.to_string(),
        };

        // The review there may be a later run's, but must be intact whoever's it is.
        let review = Publication::at(&view, &ReviewPath::parse(&review_path)?).ok()??;
        let file = review.review_file(&view).ok()?;
        review.result_file(&view).ok()?;

        let found = Pins {
            review: review_path,
            review_sha256: file.digest(),
            result_sha256: result.digest(),
        };
        let Some(known) = &unit.attempts.published else {
            return Some(found);
        };
        let is_superseded = review.run != *id && found.result_sha256 == known.result_sha256;
        (is_superseded || found == *known).then(|| known.clone())
    }
}

fn gone(id: &RunId) -> Finding {
    let message = format!("no worktree has the run {id}");
    Finding::new(Code::NotFound, message, "retry the unit")
}
