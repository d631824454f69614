//! Gives the next pending unit to one agent, and starts its run.

use super::drift;
use super::handle::{Batch, Next};
use super::history::Latest;
use super::method::Method;
use super::plan::{BatchPlan, PlannedUnit};
use super::snapshot::Snapshot;
use super::unit::{Claim, Collision, Unit, UnitStatus};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::redact;
use crate::io::lock::Lock;
use crate::model::clock::now;
use crate::model::layout::REVIEWS;
use crate::model::run_state::RunState;
use crate::syntax::paths;

/// Who claims, and on what terms.
pub struct Claimant<'a> {
    pub agent: &'a str,
    pub engine: Option<&'a str>,
    pub accept_drift: bool,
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

/// A unit that this claim found unable to start.
struct PassedOver {
    index: usize,
    why: Findings,
    /// Keeps others from trying it before the claim has stored that it is blocked.
    _reservation: Lock,
}

/// How trying one unit ended.
enum Attempt {
    Started(Box<RunState>),
    CannotStart(Findings),
}

/// One claim, as it goes through the plan.
struct Claiming<'a> {
    batch: &'a Batch<'a>,
    claimant: &'a Claimant<'a>,
    method: Method,
    /// The newest snapshot that this claim has read or written.
    seen: Latest,
    passed_over: Vec<PassedOver>,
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
        if !claimant.accept_drift {
            self.expect_same_method(&seen.snapshot, &method)?;
        }

        let mut claiming = Claiming {
            batch: self,
            claimant,
            method,
            seen,
            passed_over: Vec::new(),
            notes: Findings::default(),
        };
        let unit = claiming.start_next(&plan)?;
        Ok(claiming.finish(unit))
    }
}

impl Claiming<'_> {
    fn start_next(&mut self, plan: &BatchPlan) -> Outcome<Option<StartedUnit>> {
        for (index, planned) in plan.units.iter().enumerate() {
            let Some(reservation) = self.reserve(index, planned)? else {
                continue;
            };

            match self.attempt(index, planned)? {
                Attempt::Started(run) => {
                    let id = planned.id.clone();
                    return Ok(Some(StartedUnit { id, run: *run }));
                }
                // A full disk is this claim's trouble, and no fault of the unit.
                Attempt::CannotStart(why)
                    if why.has(Code::Io) || why.has(Code::RecordUnreadable) =>
                {
                    return Err(why);
                }
                Attempt::CannotStart(why) => self.passed_over.push(PassedOver {
                    index,
                    why,
                    _reservation: reservation,
                }),
            }
        }

        self.seen = self.batch.commit(&self.begin()?, &self.method)?;
        Ok(None)
    }

    fn is_pending(&self, index: usize) -> bool {
        let unit = self.seen.snapshot.units.get(index);
        unit.is_some_and(|unit| unit.status == UnitStatus::Pending)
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

    fn attempt(&mut self, index: usize, planned: &PlannedUnit) -> Outcome<Attempt> {
        let batch = self.batch;
        let source = match planned.source() {
            None => None,
            Some(request) => match request.resolve(batch.base, &batch.home.root) {
                Ok(source) => Some(source),
                Err(why) => return Ok(Attempt::CannotStart(why)),
            },
        };

        let mut next = self.begin()?;
        let unit = &mut next.snapshot.units[index];
        let (run, remarks) = match batch.start(&next.store, planned, source.as_ref(), unit) {
            Ok(started) => started,
            Err(why) => return Ok(Attempt::CannotStart(why)),
        };

        self.assign(&mut next.snapshot, index, &run);
        self.seen = batch.commit(&next, &self.method)?;
        batch.forget_intent(&next.store, planned);

        self.notes.add(remarks);
        Ok(Attempt::Started(Box::new(run)))
    }

    /// The next generation, with what this claim has to store whether or not it gets a unit.
    fn begin(&self) -> Outcome<Next> {
        let mut next = self.batch.begin(&self.seen)?;
        if self.claimant.accept_drift {
            drift::accept(&mut next.snapshot, &self.method, self.claimant.agent);
        }
        self.batch
            .expect_same_method(&next.snapshot, &self.method)?;

        for PassedOver { index, why, .. } in &self.passed_over {
            block(&mut next.snapshot.units[*index], why);
        }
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
        unit.claim = Claim {
            agent: Some(agent),
            claimed_at: Some(now()),
            run_id: Some(run.id.clone()),
            worktree: Some(self.batch.base.root.clone()),
        };
        unit.actual_engine = self.claimant.engine.map(str::to_owned);
        unit.set(UnitStatus::Running, "run-started", None);
    }

    fn finish(mut self, unit: Option<StartedUnit>) -> Claimed {
        for PassedOver { index, why, .. } in &self.passed_over {
            let id = &self.seen.snapshot.units[*index].unit_id;
            let cause = why.worst_message();
            let message = format!("the unit `{id}` cannot start, and is now blocked: {cause}");
            let help = format!(
                "remove the cause, then: aas batch retry {} {id}",
                self.batch.name
            );
            self.notes
                .push(Finding::new(Code::UnitPassedOver, message, help));
        }

        Claimed {
            unit,
            latest: self.seen,
            notes: self.notes,
        }
    }
}

fn block(unit: &mut Unit, why: &Findings) {
    unit.set_because(UnitStatus::Blocked, why);

    let is_about_review = |finding: &&Finding| {
        let path = finding.path.as_deref();
        path.is_some_and(|path| paths::is_within(path, REVIEWS))
    };
    if let Some(conflict) = why.iter().find(is_about_review) {
        unit.collision = Collision {
            destination: conflict.path.clone(),
            conflict: Some(conflict.message.clone()),
        };
    }
}
