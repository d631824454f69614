//! One analysis in a batch, as a snapshot holds it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::plan::PlannedUnit;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Findings;
use crate::diagnostic::wording::clipped;
use crate::model::digest::Digest;
use crate::model::run_id::RunId;

/// The most characters of a reason that a snapshot repeats. The run state has all of it.
const LONGEST_CAUSE: usize = 300;

/// A unit's status, who has it, and what came of its earlier runs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub unit_id: String,
    pub status: UnitStatus,
    pub requested_engine: Option<String>,
    pub actual_engine: Option<String>,
    #[serde(rename = "authorization")]
    pub claim: UnitClaim,
    pub collision: Collision,
    #[serde(rename = "recovery")]
    pub attempts: Attempts,
    pub verification: UnitVerification,
}

/// How far a unit has come. `docs/batches.md` says what each means.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum UnitStatus {
    Pending,
    Running,
    Passed,
    Failed,
    Blocked,
    Unknown,
}

impl UnitStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Blocked => "blocked",
            Self::Unknown => "unknown",
        }
    }
}

/// Who took a unit, and which run that started. Empty while nobody has.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct UnitClaim {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    /// The root of the knowledge base in which the run was started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree: Option<PathBuf>,
}

/// The destination that a unit could not have, and why. Empty for most units.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Collision {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<String>,
}

/// What came of a unit's runs.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Attempts {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_runs: Vec<RunId>,
    /// Why the unit is failed, blocked or unknown, or was released.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What its run had published when it first passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<Pins>,
}

/// The exact files of a publication, by which it is recognised once its run is gone.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pins {
    pub review: String,
    pub review_sha256: Digest,
    pub result_sha256: Digest,
}

/// The schema's account of what was checked.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct UnitVerification {
    status: VerificationStatus,
    confirmed: bool,
    /// The review and the retained result of a unit that has passed.
    pub evidence_refs: Vec<String>,
    reason_code: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum VerificationStatus {
    NotStarted,
    Started,
    Passed,
    Failed,
    Unknown,
}

impl UnitVerification {
    fn of(status: UnitStatus, reason_code: &str) -> Self {
        Self {
            status: match status {
                UnitStatus::Pending | UnitStatus::Blocked => VerificationStatus::NotStarted,
                UnitStatus::Running => VerificationStatus::Started,
                UnitStatus::Passed => VerificationStatus::Passed,
                UnitStatus::Failed => VerificationStatus::Failed,
                UnitStatus::Unknown => VerificationStatus::Unknown,
            },
            confirmed: status == UnitStatus::Passed,
            evidence_refs: Vec::new(),
            reason_code: reason_code.to_owned(),
        }
    }
}

impl Unit {
    pub(super) fn pending(planned: &PlannedUnit) -> Self {
        Self {
            unit_id: planned.id.clone(),
            status: UnitStatus::Pending,
            requested_engine: planned.engine.clone(),
            actual_engine: None,
            claim: UnitClaim::default(),
            collision: Collision::default(),
            attempts: Attempts::default(),
            verification: UnitVerification::of(UnitStatus::Pending, "unclaimed"),
        }
    }

    /// `reason_code` is for programs, and `cause` for people.
    pub(super) fn set(&mut self, status: UnitStatus, reason_code: &str, cause: Option<&str>) {
        self.status = status;
        self.verification = UnitVerification::of(status, reason_code);
        self.attempts.cause = cause.map(|cause| clipped(cause, LONGEST_CAUSE).into_owned());
    }

    /// Sets a status that these findings are the reason for.
    pub(super) fn set_because(&mut self, status: UnitStatus, why: &Findings) {
        let gravest = why.iter().rev().max_by_key(|finding| finding.severity);
        let reason_code = gravest.map_or("unreadable", |finding| finding.code.name());
        self.set(status, reason_code, Some(why.worst_message()));
    }

    /// Sets it to passed. One that has passed already stays exactly as it is.
    pub(super) fn pass(&mut self, run: &RunId, pins: Pins) {
        if self.status == UnitStatus::Passed {
            return;
        }

        self.set(UnitStatus::Passed, "run-verified", None);
        self.verification.evidence_refs = vec![pins.review.clone(), run.retained().to_string()];
        self.attempts.published = Some(pins);
    }

    /// Whether its present run has verified at some sync.
    pub(super) fn has_ever_passed(&self) -> bool {
        self.review().is_some()
    }

    /// The review that its present run has published, if a sync has seen that.
    pub(super) fn review(&self) -> Option<&str> {
        match &self.attempts.published {
            Some(pins) => Some(&pins.review),
            None => self.verification.evidence_refs.first().map(String::as_str),
        }
    }

    /// A run that is merely damaged may yet be mended, and would then be a second run of its unit.
    pub(super) fn can_be_retried(&self) -> bool {
        match self.status {
            UnitStatus::Failed | UnitStatus::Blocked => true,
            UnitStatus::Unknown => self.verification.reason_code == Code::NotFound.name(),
            UnitStatus::Pending | UnitStatus::Running | UnitStatus::Passed => false,
        }
    }

    /// Makes it pending, and remembers the run that it had.
    pub(super) fn reopen(&mut self, reason_code: &str, cause: Option<&str>) {
        let claim = std::mem::take(&mut self.claim);
        self.attempts.earlier_runs.extend(claim.run_id);
        self.attempts.published = None;
        self.actual_engine = None;
        self.collision = Collision::default();
        self.set(UnitStatus::Pending, reason_code, cause);
    }

    /// Every run that it has had.
    pub(super) fn runs(&self) -> impl Iterator<Item = &RunId> {
        self.attempts.earlier_runs.iter().chain(&self.claim.run_id)
    }
}
