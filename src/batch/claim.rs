//! Gives the next pending unit to one agent, and starts its run.

use super::handle::{Batch, Next};
use super::history::Latest;
use super::method::Method;
use super::passed_over::{PassedOver, Setback, Transfer};
use super::plan::{BatchPlan, PlannedUnit};
use super::preparation::Planner;
use super::snapshot::Snapshot;
use super::unit::{Collision, UnitClaim, UnitStatus};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::redact;
use crate::io::lock::Lock;
use crate::model::clock::now;

use crate::model::run_state::RunState;

/// Who claims, and on what terms.
pub struct Claimant<'a> {
    pub agent: &'a str,
    pub engine: Option<&'a str>,
    pub accept_drift: bool,
    /// Whether to block the units that an outage hits, and go on.
    pub keep_going: bool,
    /// Whether the caller has caught an interrupt. That ends a clone too, which is no fault of its unit.
    pub is_interrupted: fn() -> bool,
}

/// What a claim came to.
pub struct Claimed {
    /// `None` when no unit is left.
    pub unit: Option<StartedUnit>,
    pub latest: Latest,
    pub notes: Findings,
}

/// A unit with the run that was started for it.
pub struct StartedUnit {
    pub id: String,
    pub run: RunState,
}

/// How trying one unit ended.
enum ClaimAttempt {
    Started(Box<RunState>),
    CannotStart(Findings, Transfer),
}

/// One claim, as it goes through the plan.
struct Claiming<'a> {
    batch: &'a Batch<'a>,
    claimant: &'a Claimant<'a>,
    method: Method,
    /// The newest snapshot that this claim has read or written.
    seen: Latest,
    passed_over: PassedOver,
    notes: Findings,
}

impl Batch<'_> {
    /// Starts the run of the first pending unit that can start, in the caller's worktree.
    pub fn claim(&self, claimant: &Claimant<'_>) -> Outcome<Claimed> {
        redact::expect_label("--agent", claimant.agent)?;
        if let Some(engine) = claimant.engine {
            redact::expect_label("--engine", engine)?;
        }

        let seen = self.latest()?;
        let plan = BatchPlan::read(&*self.history().plan()?, self.base)?;
        let method = self.method(&seen)?;

        // Both are checked again under the lock. Here they save a clone that would be in vain.
        self.expect_generation(seen.snapshot.generation)?;
        if claimant.accept_drift {
            method.listing.expect_no_empty_choice()?;
        } else {
            self.expect_same_method(&seen.snapshot, &method)?;
        }

        let notes = self.held_by(claimant.agent, &seen.snapshot)?;
        let mut claiming = Claiming {
            batch: self,
            claimant,
            method,
            seen,
            passed_over: PassedOver::default(),
            notes,
        };
        let unit = claiming.start_next(&plan)?;
        Ok(claiming.finish(unit))
    }
}

impl Claiming<'_> {
    fn start_next(&mut self, plan: &BatchPlan) -> Outcome<Option<StartedUnit>> {
        for (index, planned) in plan.units.iter().enumerate() {
            let Some(_reservation) = self.reserve(index, planned)? else {
                continue;
            };

            match self.attempt(index, planned)? {
                ClaimAttempt::Started(run) => {
                    let id = planned.id.clone();
                    return Ok(Some(StartedUnit { id, run: *run }));
                }
                ClaimAttempt::CannotStart(why, _) if (self.claimant.is_interrupted)() => {
                    return Err(why);
                }
                ClaimAttempt::CannotStart(why, transfer) => self.passed_over.push(Setback {
                    index,
                    unit_id: planned.id.clone(),
                    why,
                    transfer,
                }),
            }

            if !self.claimant.keep_going
                && let Some(outage) = self.passed_over.take_outage(self.batch.name)
            {
                return Err(self.stop(outage));
            }
        }

        self.seen = self.batch.commit(&self.begin()?, &self.method)?;
        Ok(None)
    }

    fn is_pending(&self, index: usize) -> bool {
        let unit = self.seen.snapshot.units.get(index);
        unit.is_some_and(|unit| unit.status == UnitStatus::Pending)
    }

    /// Stores the units that were at fault themselves, if the disk still allows that.
    fn stop(&self, mut outage: Findings) -> Findings {
        let committed = self
            .begin()
            .and_then(|next| self.batch.commit(&next, &self.method));
        if let Ok(latest) = committed {
            outage.add(self.passed_over.notes(&latest.snapshot));
        }
        outage
    }

    /// While it holds this lock, a claim can clone at its leisure, and others take later units.
    fn reserve(&mut self, index: usize, planned: &PlannedUnit) -> Outcome<Option<Lock>> {
        if !self.is_pending(index) {
            return Ok(None);
        }

        let history = self.batch.history();
        let path = history.path(&format!("claims/{}.lock", planned.id));
        let Some(reservation) = Lock::try_acquire(&self.batch.home.root.join(path))? else {
            return Ok(None);
        };

        // Whoever held the lock before may have taken the unit.
        self.seen = history.read(Some(&self.seen))?;
        Ok(self.is_pending(index).then_some(reservation))
    }

    fn attempt(&mut self, index: usize, planned: &PlannedUnit) -> Outcome<ClaimAttempt> {
        let batch = self.batch;
        let root = &batch.home.root;
        let if_remote = |transfer| {
            if planned.is_remote(root) {
                transfer
            } else {
                Transfer::NotNeeded
            }
        };

        let succeeded = if_remote(Transfer::Succeeded);
        let open = |planner: Planner<'_>| self.open(index, planned, planner, succeeded);
        match planned.prepare(batch.base, root, open) {
            Ok(attempt) => attempt,
            Err(why) if why.has(Code::GitFailed) => {
                Ok(ClaimAttempt::CannotStart(why, if_remote(Transfer::Failed)))
            }
            Err(why) => Ok(ClaimAttempt::CannotStart(why, succeeded)),
        }
    }

    fn open(
        &mut self,
        index: usize,
        planned: &PlannedUnit,
        planner: Planner<'_>,
        transfer: Transfer,
    ) -> Outcome<ClaimAttempt> {
        let batch = self.batch;
        let mut next = self.begin()?;
        let unit = &mut next.snapshot.units[index];
        let (run, remarks) = match batch.start(&next.store, planned, planner, unit) {
            Ok(started) => started,
            Err(why) => return Ok(ClaimAttempt::CannotStart(why, transfer)),
        };

        self.assign(&mut next.snapshot, index, &run);
        self.seen = batch.commit(&next, &self.method)?;
        batch.forget_intent(&next.store, planned);

        self.notes.add(remarks);
        Ok(ClaimAttempt::Started(Box::new(run)))
    }

    /// The next generation, with what this claim has to store whether or not it gets a unit.
    fn begin(&self) -> Outcome<Next> {
        let mut next = self.batch.begin(&self.seen)?;
        if self.claimant.accept_drift {
            self.batch
                .accept_drift(&mut next, &self.method, self.claimant.agent)?;
        }
        self.batch
            .expect_same_method(&next.snapshot, &self.method)?;

        self.passed_over.block(&mut next.snapshot);
        Ok(next)
    }

    fn assign(&self, snapshot: &mut Snapshot, index: usize, run: &RunState) {
        let agent = self.claimant.agent.to_owned();
        *snapshot
            .authorization
            .claims_by_agent
            .entry(agent.clone())
            .or_default() += 1;

        let unit = &mut snapshot.units[index];
        unit.claim = UnitClaim {
            agent: Some(agent),
            claimed_at: Some(now()),
            run_id: Some(run.id.clone()),
            worktree: Some(self.batch.base.root.clone()),
        };
        unit.actual_engine = self.claimant.engine.map(str::to_owned);
        unit.collision = Collision::default();
        unit.set(UnitStatus::Running, "run-started", None);
    }

    fn finish(mut self, unit: Option<StartedUnit>) -> Claimed {
        self.notes.add(self.passed_over.notes(&self.seen.snapshot));

        Claimed {
            unit,
            latest: self.seen,
            notes: self.notes,
        }
    }
}
