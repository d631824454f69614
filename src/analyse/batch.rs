//! Drives the runs of a batch, several at a time.

use std::mem::take;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{thread, vec};

use serde::Serialize;

use super::driver::{self, Commission, Driven};
use super::process;
use crate::batch::claim::Claimant;
use crate::batch::handle::Batch;
use crate::batch::unit::UnitStatus;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_id::RunId;

/// The name under which units are claimed, by which a later driver knows them for its own.
const CLAIMANT: &str = "aas analyse";

/// So many units in a row whose agent changed no file mean that the agent is down.
const OUTAGE_LENGTH: usize = 3;

/// A sync verifies every finished run, so quick units do not each get one.
const SYNC_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Serialize)]
pub struct DrivenUnit {
    pub unit: String,
    #[serde(flatten)]
    pub run: Driven,
}

/// What the workers share.
struct Roster {
    left_running: vec::IntoIter<(String, RunId)>,
    done: Vec<DrivenUnit>,
    findings: Findings,
    idle_in_a_row: usize,
    is_over: bool,
    synced: Instant,
}

struct Workers<'a> {
    base: &'a KnowledgeBase,
    batch: &'a Batch<'a>,
    commission: &'a Commission,
    roster: Mutex<Roster>,
}

/// Carries on the units that were left running here, and then claims the rest. Returns what came of
/// each, and all that went wrong.
pub fn analyse(
    base: &KnowledgeBase,
    batch: &Batch<'_>,
    commission: &Commission,
    at_once: u16,
) -> Outcome<(Vec<DrivenUnit>, Findings)> {
    let mut left_running = Vec::new();
    for unit in batch.sync()?.snapshot.units {
        let claim = unit.claim;
        let is_own =
            claim.agent.as_deref() == Some(CLAIMANT) && claim.worktree.as_ref() == Some(&base.root);
        if is_own && unit.status == UnitStatus::Running {
            left_running.extend(claim.run_id.map(|run| (unit.unit_id, run)));
        }
    }

    let roster = Mutex::new(Roster {
        left_running: left_running.into_iter(),
        done: Vec::new(),
        findings: Findings::default(),
        idle_in_a_row: 0,
        is_over: false,
        synced: Instant::now(),
    });
    let workers = Workers {
        base,
        batch,
        commission,
        roster,
    };
    thread::scope(|scope| {
        for _ in 1..at_once {
            scope.spawn(|| workers.work());
        }
        workers.work();
    });

    let mut roster = workers.roster();
    roster.findings.ok_or_record(batch.sync());
    if process::is_interrupted() {
        let help = "repeat the command to carry on";
        let finding = Finding::new(Code::Interrupted, "the batch was interrupted", help);
        roster.findings.push(finding);
    }
    roster.done.sort_by(|a, b| a.unit.cmp(&b.unit));
    Ok((take(&mut roster.done), take(&mut roster.findings)))
}

impl Workers<'_> {
    fn work(&self) {
        while let Some((unit, id)) = self.next() {
            match driver::analyse(self.base, &id, self.commission) {
                Ok(run) => self.finish(DrivenUnit { unit, run }),
                // Another driver has it, so this one never took it.
                Err(busy) if busy.has(Code::RunBusy) => {
                    self.roster().findings.add(busy.at_most(Severity::Note))
                }
                Err(findings) => self.roster().findings.add(findings),
            }
        }
    }

    fn next(&self) -> Option<(String, RunId)> {
        let mut roster = self.roster();
        if roster.is_over || process::is_interrupted() {
            return None;
        }
        if let Some(left) = roster.left_running.next() {
            return Some(left);
        }
        // A claim may clone for minutes.
        drop(roster);

        let claimed = self.batch.claim(&Claimant {
            agent: CLAIMANT,
            engine: Some(&self.commission.author.label),
            accept_drift: false,
            keep_going: false,
            is_interrupted: process::is_interrupted,
        });
        let mut roster = self.roster();
        let Some(claimed) = roster.findings.ok_or_record(claimed) else {
            roster.is_over = true;
            return None;
        };

        for note in claimed.notes {
            match note.code {
                Code::UnitHeld => {}
                Code::UnitPassedOver => roster.findings.push(note.with_severity(Severity::Error)),
                _ => roster
                    .findings
                    .add(Findings::from(note).at_most(Severity::Note)),
            }
        }
        claimed.unit.map(|unit| (unit.id, unit.run.id))
    }

    fn finish(&self, mut done: DrivenUnit) {
        let mut roster = self.roster();
        let run = &mut done.run;
        if run.has_stopped {
            roster.findings.add(take(&mut run.findings));
        }

        if run.was_idle && run.has_stopped {
            roster.idle_in_a_row += 1;
        } else if !run.jobs.is_empty() {
            roster.idle_in_a_row = 0;
        }
        if roster.idle_in_a_row == OUTAGE_LENGTH && !roster.is_over && !process::is_interrupted() {
            let message = format!(
                "the agent changed no file for {OUTAGE_LENGTH} units in a row, so no more are claimed"
            );
            let help = "see in their logs why, such as a usage limit, and repeat the command once that is over";
            roster
                .findings
                .push(Finding::new(Code::BatchOutage, message, help));
            roster.is_over = true;
        }
        roster.done.push(done);

        if roster.synced.elapsed() >= SYNC_INTERVAL {
            // If this fails, so will the last sync, which says why.
            let _ = self.batch.sync();
            roster.synced = Instant::now();
        }
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        self.roster.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
