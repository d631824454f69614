//! One generation of a batch, in the form `spec-work-run-state/v1`. `docs/batches.md` says what each key holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::method::Method;
use super::plan::PlanFile;
use crate::model::clock::now;
use crate::model::run_id::RunId;

pub const SCHEMA_VERSION: &str = "spec-work-run-state/v1";

const LIMITATIONS: [&str; 3] = [
    "A passed unit's identities, digests, types and evidence verify; whether its analysis is right was not checked.",
    "Agent and engine names are as the claimants gave them.",
    "Each unit is as the last claim, sync or retry saw it.",
];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub schema_version: String,
    pub generation: u64,
    pub previous_generation: u64,
    pub previous_sha256: String,
    pub captured_at: Timestamp,
    /// The batch's name.
    pub run_id: String,
    pub worktree_identity: WorktreeIdentity,
    pub units: Vec<Unit>,
    pub authorization: Claimants,
    pub collision: Collisions,
    pub recovery: Baseline,
    pub limitations: Vec<String>,
}

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct WorktreeIdentity {
    pub repo_root: PathBuf,
    pub git_head: Option<String>,
    pub dirty_fingerprint: String,
}

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Claimants {
    pub claims_by_agent: BTreeMap<String, u64>,
}

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Collisions {
    /// The units that could not start because of what stands at their destination.
    pub units: Vec<String>,
}

/// The method that claims are held to.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub method_sha256: String,
    /// `HEAD` at this generation, which `git_head` cannot hold in a SHA-256 repository.
    pub commit: Option<String>,
    /// The plan's own file, which is no part of the method.
    pub plan_path: Option<String>,
    pub accepted_drift: Vec<Drift>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    pub agent: String,
    pub accepted_at: Timestamp,
    pub from_method_sha256: String,
    pub to_method_sha256: String,
    pub commit: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub unit_id: String,
    pub status: UnitStatus,
    pub requested_engine: Option<String>,
    pub actual_engine: Option<String>,
    pub authorization: Claim,
    pub collision: Collision,
    pub recovery: Attempts,
    pub verification: Verification,
}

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

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Claim {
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

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Collision {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<String>,
}

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Attempts {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_runs: Vec<RunId>,
    /// Why the unit is failed, blocked or unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub status: String,
    pub confirmed: bool,
    pub evidence_refs: Vec<String>,
    pub reason_code: String,
}

impl Verification {
    fn of(status: UnitStatus, reason_code: &str) -> Self {
        let verification = match status {
            UnitStatus::Pending | UnitStatus::Blocked => "not-started",
            UnitStatus::Running => "started",
            other => other.name(),
        };
        Self {
            status: verification.to_owned(),
            confirmed: status == UnitStatus::Passed,
            evidence_refs: Vec::new(),
            reason_code: reason_code.to_owned(),
        }
    }
}

impl Unit {
    pub fn set(&mut self, status: UnitStatus, reason_code: &str, cause: Option<&str>) {
        (self.status, self.verification, self.recovery.cause) = (
            status,
            Verification::of(status, reason_code),
            cause.map(str::to_owned),
        );
    }

    pub fn reopen(&mut self) {
        self.recovery
            .earlier_runs
            .extend(std::mem::take(&mut self.authorization).run_id);
        (self.actual_engine, self.collision) = (None, Collision::default());
        self.set(UnitStatus::Pending, "retried", None);
    }
}

impl Snapshot {
    /// All units pending. Writing it fills in its place in the chain.
    pub fn first(name: &str, plan: &PlanFile, method: &Method, plan_path: Option<String>) -> Self {
        let units = plan.units.iter().map(|planned| Unit {
            unit_id: planned.id.clone(),
            status: UnitStatus::Pending,
            requested_engine: planned.engine.clone(),
            actual_engine: None,
            authorization: Claim::default(),
            collision: Collision::default(),
            recovery: Attempts::default(),
            verification: Verification::of(UnitStatus::Pending, "unclaimed"),
        });
        Self {
            schema_version: SCHEMA_VERSION.to_owned(),
            generation: 0,
            previous_generation: 0,
            previous_sha256: String::new(),
            captured_at: now(),
            run_id: name.to_owned(),
            worktree_identity: WorktreeIdentity::default(),
            units: units.collect(),
            authorization: Claimants::default(),
            collision: Collisions::default(),
            recovery: Baseline {
                method_sha256: method.digest.to_string(),
                plan_path,
                ..Baseline::default()
            },
            limitations: LIMITATIONS.map(str::to_owned).into(),
        }
    }
}
