//! Gives the next pending unit to one agent, and starts its run.

use super::method::Method;
use super::plan::{PlanFile, PlannedUnit};
use super::snapshot::{Claim, Collision, Drift, Snapshot, UnitStatus};
use super::{Batch, Latest, Next};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::listed;
use crate::io::lock::Lock;
use crate::model::clock::now;
use crate::model::layout::REVIEWS;
use crate::model::run_state::RunState;
use crate::syntax::paths;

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

/// A unit that this claim found unable to start. Its lock keeps others from trying before that is recorded.
struct PassedOver {
    index: usize,
    why: Findings,
    _reservation: Lock,
}

/// How trying one unit ended.
enum Attempt {
    Started { run: Box<RunState>, notes: Findings },
    CannotStart(Findings),
}

/// One claim, as it goes through the plan.
struct Claiming<'a> {
    batch: &'a Batch<'a>,
    claimant: &'a Claimant<'a>,
    method: Method,
    seen: Latest,
    passed_over: Vec<PassedOver>,
}

impl Claiming<'_> {
    fn is_pending(&self, index: usize) -> bool {
        self.seen
            .snapshot
            .units
            .get(index)
            .is_some_and(|unit| unit.status == UnitStatus::Pending)
    }

    /// While it holds this, a claim can clone at its leisure, and others take later units.
    fn reserve(&mut self, index: usize, planned: &PlannedUnit) -> Outcome<Option<Lock>> {
        let path = self
            .batch
            .home
            .root
            .join(self.batch.path(&format!("claims/{}.lock", planned.id)));
        let reservation = if self.is_pending(index) {
            Lock::try_acquire(&path)?
        } else {
            None
        };
        if reservation.is_some() {
            self.seen = self.batch.history().read(Some(&self.seen))?;
        }
        Ok(reservation.filter(|_| self.is_pending(index)))
    }

    fn attempt(&mut self, index: usize, planned: &PlannedUnit) -> Outcome<Attempt> {
        // A full disk is this claim's trouble, and no fault of the unit.
        let cannot_start = |why: Findings| {
            if why.has(Code::Io) || why.has(Code::RecordUnreadable) {
                Err(why)
            } else {
                Ok(Attempt::CannotStart(why))
            }
        };
        let (batch, claimant) = (self.batch, self.claimant);
        let source = match planned
            .source()
            .map(|wanted| wanted.resolve(batch.base, &batch.home.root))
            .transpose()
        {
            Ok(source) => source,
            Err(why) => return cannot_start(why),
        };
        let mut next = self.next()?;
        let unit = &mut next.snapshot.units[index];
        let run = match batch.start(&next.store, planned, source.as_ref(), unit) {
            Ok(run) => run,
            Err(why) => return cannot_start(why),
        };
        unit.authorization = Claim {
            agent: Some(claimant.agent.to_owned()),
            claimed_at: Some(now()),
            run_id: Some(run.id.clone()),
            worktree: Some(batch.base.root.clone()),
        };
        unit.actual_engine = claimant.engine.map(str::to_owned);
        unit.set(UnitStatus::Running, "run-started", None);
        *next
            .snapshot
            .authorization
            .claims_by_agent
            .entry(claimant.agent.to_owned())
            .or_default() += 1;
        self.seen = batch.commit(&next, &self.method)?;
        // A leftover intent is harmless, because the unit now names its run.
        let _ = next
            .store
            .remove(&batch.home.root, &batch.intent_path(&planned.id));
        Ok(Attempt::Started {
            run: Box::new(run),
            notes: source.map(|source| source.notes).unwrap_or_default(),
        })
    }

    /// The next generation, with what this claim has to record whether or not it gets a unit.
    fn next(&self) -> Outcome<Next> {
        let mut next = self.batch.begin(&self.seen)?;
        self.batch
            .hold_to_method(&mut next.snapshot, &self.method, self.claimant)?;
        block(&mut next.snapshot, &self.passed_over);
        Ok(next)
    }
}

impl Batch<'_> {
    pub fn claim(&self, claimant: &Claimant<'_>) -> Outcome<Claimed> {
        redact::expect_label("--agent", claimant.agent)?;
        claimant
            .engine
            .iter()
            .try_for_each(|engine| redact::expect_label("--engine", engine))?;
        let seen = self.latest()?;
        let (plan, method) = (
            PlanFile::read(&*self.history().plan()?, self.base)?,
            self.method(&seen)?,
        );
        // Both are checked again under the lock. Here they save a clone that would be in vain.
        self.expect_generation(seen.snapshot.generation)?;
        self.hold_to_method(&mut seen.snapshot.clone(), &method, claimant)?;
        let mut claiming = Claiming {
            batch: self,
            claimant,
            method,
            seen,
            passed_over: Vec::new(),
        };
        for (index, planned) in plan.units.iter().enumerate() {
            let Some(reservation) = claiming.reserve(index, planned)? else {
                continue;
            };
            match claiming.attempt(index, planned)? {
                Attempt::CannotStart(why) => claiming.passed_over.push(PassedOver {
                    index,
                    why,
                    _reservation: reservation,
                }),
                Attempt::Started { run, notes } => {
                    return Ok(claimed(
                        Some((planned.id.clone(), *run)),
                        &claiming.seen,
                        &claiming.passed_over,
                        notes,
                    ));
                }
            }
        }
        let latest = self.commit(&claiming.next()?, &claiming.method)?;
        Ok(claimed(
            None,
            &latest,
            &claiming.passed_over,
            Findings::default(),
        ))
    }

    fn hold_to_method(
        &self,
        snapshot: &mut Snapshot,
        method: &Method,
        claimant: &Claimant<'_>,
    ) -> Outcome<()> {
        let (baseline, actual) = (&mut snapshot.recovery, method.digest.to_string());
        if baseline.method_sha256 == actual {
            return Ok(());
        } else if !claimant.accept_drift {
            let message = "files outside the folders that `aas` writes have changed, so later units would be analysed by another method";
            let suspects = match &method.uncommitted_paths[..] {
                [] => "`git log --stat` shows what changed".to_owned(),
                paths => format!(
                    "among the uncommitted files are {}",
                    listed(paths.iter().take(5), "and")
                ),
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
}

fn block(snapshot: &mut Snapshot, passed_over: &[PassedOver]) {
    for PassedOver { index, why, .. } in passed_over {
        let unit = &mut snapshot.units[*index];
        unit.set(
            UnitStatus::Blocked,
            why.iter()
                .next()
                .map_or("cannot-start", |finding| finding.code.name()),
            Some(why.worst_message()),
        );
        if let Some(conflict) = why.iter().find(|finding| {
            finding
                .path
                .as_ref()
                .is_some_and(|path| paths::is_within(path, REVIEWS))
        }) {
            unit.collision = Collision {
                destination: conflict.path.clone(),
                conflict: Some(conflict.message.clone()),
            };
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
        let help = format!(
            "remove the cause, then: aas batch retry {} {id}",
            snapshot.run_id
        );
        notes.push(Finding::new(
            Code::UnitPassedOver,
            format!(
                "the unit `{id}` cannot start, and is now blocked: {}",
                why.worst_message()
            ),
            help,
        ));
    }
    Claimed {
        unit,
        generation: snapshot.generation,
        notes,
    }
}
