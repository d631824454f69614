//! Gives the next pending unit to one agent, and starts its run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::method::Method;
use super::plan::{PlanFile, PlannedUnit};
use super::snapshot::{Claim, Collision, Drift, Snapshot, Unit, UnitStatus};
use super::{Batch, Latest};
use crate::check::state::Run;
use crate::io::base::Base;
use crate::io::lock::Lock;
use crate::io::records;
use crate::io::store::Store;
use crate::model::code::Code;
use crate::model::finding::{Finding, Findings, Outcome};
use crate::model::layout::{self, REVIEWS};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::model::wording::listed;
use crate::workflow::freeze::Resolved;
use crate::workflow::now;
use crate::workflow::step::Request;
use crate::workflow::workspace::redact;

pub struct Claimant<'a> {
    pub agent: &'a str,
    pub engine: Option<&'a str>,
    pub accept_drift: bool,
}

pub struct Claimed {
    /// Nothing when no unit is left.
    pub unit: Option<(String, RunState)>,
    pub generation: u64,
    pub notes: Findings,
}

/// Written before a run is started and removed once a snapshot records it, so that a kill between the two is seen.
#[derive(Serialize, Deserialize)]
struct Intent {
    run_id: RunId,
    worktree: PathBuf,
}

/// A unit that this claim found unable to start. Its lock keeps others from trying before that is recorded.
struct PassedOver {
    index: usize,
    why: Findings,
    _reservation: Lock,
}

impl Batch<'_> {
    pub fn claim(&self, claimant: &Claimant<'_>) -> Outcome<Claimed> {
        redact::expect_label("--agent", claimant.agent)?;
        claimant.engine.iter().try_for_each(|engine| redact::expect_label("--engine", engine))?;
        let mut seen = self.latest()?;
        self.expect_generation(seen.snapshot.generation)?;
        let (plan, method) = (PlanFile::read(&*self.history().plan()?, self.base)?, self.method(&seen)?);
        self.hold_to_method(&mut seen.snapshot.clone(), &method, claimant)?;
        let mut passed_over = Vec::new();
        for (index, planned) in plan.units.iter().enumerate() {
            let is_pending = |latest: &Latest| {
                latest.snapshot.units.get(index).is_some_and(|unit| unit.status == UnitStatus::Pending)
            };
            // The reservation lets this claim clone at its leisure while others take later units. The snapshot alone decides who has one.
            let reservation = self.home.root.join(self.path(&format!("claims/{}.lock", planned.id)));
            let Some(reservation) = is_pending(&seen).then(|| Lock::try_acquire(&reservation)).transpose()?.flatten()
            else {
                continue;
            };
            seen = self.history().read(Some(&seen))?;
            if !is_pending(&seen) {
                continue;
            }
            let source = planned.source().map(|wanted| wanted.resolve(self.base, &self.home.root)).transpose();
            let (mut started, mut refusal) = (None, None);
            let recorded = source.inspect_err(|why| refusal = Some(why.clone())).and_then(|source| {
                self.extend(&seen, &method, |store, snapshot| {
                    self.hold_to_method(snapshot, &method, claimant)?;
                    let unit = &mut snapshot.units[index];
                    let run = self
                        .start(store, planned, source.as_ref(), unit)
                        .inspect_err(|why| refusal = Some(why.clone()))?;
                    let claim = Claim {
                        agent: Some(claimant.agent.to_owned()),
                        claimed_at: Some(now()),
                        run_id: Some(run.id.clone()),
                        worktree: Some(self.base.root.clone()),
                    };
                    (unit.authorization, unit.actual_engine) = (claim, claimant.engine.map(str::to_owned));
                    unit.set(UnitStatus::Running, "run-started", None);
                    *snapshot.authorization.claims_by_agent.entry(claimant.agent.to_owned()).or_default() += 1;
                    block(snapshot, &passed_over);
                    started = Some((planned.id.clone(), run, source.map(|source| source.notes)));
                    Ok(())
                })
            });
            match (recorded, started, refusal) {
                (Ok(latest), Some((unit, run, notes)), _) => {
                    // A leftover intent is harmless, because the unit now names its run.
                    let _ = Store::lock(self.base)
                        .and_then(|store| store.remove(&self.home.root, &self.intent_path(&unit)));
                    return Ok(claimed(Some((unit, run)), &latest, &passed_over, notes.unwrap_or_default()));
                }
                // A full disk is this claim's trouble, and no fault of the unit.
                (_, _, Some(why))
                    if !why.iter().any(|finding| matches!(finding.code, Code::Io | Code::RecordUnreadable)) =>
                {
                    passed_over.push(PassedOver { index, why, _reservation: reservation });
                }
                (recorded, ..) => drop(recorded?),
            }
        }
        let latest = self.extend(&seen, &method, |_, snapshot| {
            block(snapshot, &passed_over);
            self.hold_to_method(snapshot, &method, claimant)
        })?;
        Ok(claimed(None, &latest, &passed_over, Findings::default()))
    }

    fn hold_to_method(&self, snapshot: &mut Snapshot, method: &Method, claimant: &Claimant<'_>) -> Outcome<()> {
        let (baseline, actual) = (&mut snapshot.recovery, method.digest.to_string());
        if baseline.method_sha256 == actual {
            return Ok(());
        } else if !claimant.accept_drift {
            let message = "files outside the folders that `aas` writes have changed, so later units would be analysed by another method";
            let suspects = match &method.uncommitted_paths[..] {
                [] => "`git log --stat` shows what changed".to_owned(),
                paths => format!("among the uncommitted files are {}", listed(paths.iter().take(5), "and")),
            };
            let help = format!("{suspects}; undo the change, or claim with `--accept-drift`");
            return Err(Finding::new(Code::MethodDrifted, message, help)
                .comparing(&baseline.method_sha256, actual)
                .at(self.path("plan.yaml"))
                .into());
        }
        let from_method_sha256 = std::mem::replace(&mut baseline.method_sha256, actual.clone());
        let drift = Drift {
            agent: claimant.agent.to_owned(),
            accepted_at: now(),
            from_method_sha256,
            to_method_sha256: actual,
            commit: method.head.clone(),
        };
        baseline.accepted_drift.push(drift);
        Ok(())
    }

    fn intent_path(&self, unit_id: &str) -> String {
        self.path(&format!("claims/{unit_id}.intent"))
    }

    fn start(
        &self,
        store: &Store,
        planned: &PlannedUnit,
        source: Option<&Resolved>,
        unit: &mut Unit,
    ) -> Outcome<RunState> {
        if let Some(orphan) = self.orphan(store, planned, unit)? {
            return Ok(orphan);
        }
        let step = planned.opening(self.base)?.plan(&self.base.view(), source)?;
        let intent = Intent { run_id: step.run.id.clone(), worktree: self.base.root.clone() };
        records::write(store, &self.home.root, &self.intent_path(&planned.id), &intent)?;
        Ok(step.apply(store, self.base)?.run)
    }

    /// The run that a killed claim started for this unit and told nobody of. One in another worktree is ended instead.
    fn orphan(&self, store: &Store, planned: &PlannedUnit, unit: &mut Unit) -> Outcome<Option<RunState>> {
        let intent: Option<Intent> = records::read(&self.home.root, &self.intent_path(&planned.id))?;
        let Some(intent) = intent.filter(|intent| !unit.recovery.earlier_runs.contains(&intent.run_id)) else {
            return Ok(None);
        };
        let there = Base::at(&intent.worktree, &self.base.progress);
        let Ok(run) = Run::read(&there.view(), &intent.run_id) else { return Ok(None) };
        // If the kill came before the run was written, its ID may since have gone to somebody's own run.
        let is_untouched = there
            .view()
            .list(&intent.run_id.folder())?
            .iter()
            .all(|name| name == layout::STATE || name.starts_with('.'));
        let is_orphan = is_untouched && run.state.status == Status::Running && run.state.system == planned.system;
        if !is_orphan || self.is_another_units(&intent.run_id)? {
            return Ok(None);
        } else if there.root == self.base.root {
            return Ok(Some(run.state));
        }
        let reason =
            "the claim that started this run was interrupted, and its unit went to another worktree".to_owned();
        let _ = Request::Fail { reason }.rehearse(&there, &intent.run_id)?.apply(store, &there)?;
        unit.recovery.earlier_runs.push(intent.run_id);
        Ok(None)
    }

    fn is_another_units(&self, run: &RunId) -> Outcome<bool> {
        Ok(self.latest()?.snapshot.units.iter().any(|unit| unit.authorization.run_id.as_ref() == Some(run)))
    }
}

fn block(snapshot: &mut Snapshot, passed_over: &[PassedOver]) {
    for PassedOver { index, why, .. } in passed_over {
        let unit = &mut snapshot.units[*index];
        unit.set(
            UnitStatus::Blocked,
            why.iter().next().map_or("cannot-start", |finding| finding.code.name()),
            Some(why.gist()),
        );
        if let Some(conflict) =
            why.iter().find(|finding| finding.path.as_ref().is_some_and(|path| layout::is_within(path, REVIEWS)))
        {
            unit.collision = Collision { destination: conflict.path.clone(), conflict: Some(conflict.message.clone()) };
        }
    }
}

fn claimed(
    unit: Option<(String, RunState)>,
    latest: &Latest,
    passed_over: &[PassedOver],
    mut notes: Findings,
) -> Claimed {
    let snapshot = &latest.snapshot;
    for PassedOver { index, why, .. } in passed_over {
        let id = &snapshot.units[*index].unit_id;
        let help = format!("remove the cause, then: aas batch retry {} {id}", snapshot.run_id);
        notes.push(Finding::new(
            Code::UnitPassedOver,
            format!("the unit `{id}` cannot start, and is now blocked: {}", why.gist()),
            help,
        ));
    }
    Claimed { unit, generation: snapshot.generation, notes }
}
