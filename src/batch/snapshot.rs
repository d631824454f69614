//! One generation of a batch, in the form `spec-work-run-state/v1`.
//!
//! The schema fixes the names of the keys. `docs/batches.md` says what each holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::method::Method;
use super::plan::BatchPlan;
use super::unit::{Unit, UnitStatus};

use crate::model::clock::now;
use crate::model::digest::Digest;

pub const SCHEMA_VERSION: &str = "spec-work-run-state/v1";

/// The schema's `git_head` holds only a SHA-1.
const SHA1_DIGITS: usize = 40;

const LIMITATIONS: [&str; 3] = [
    "A passed unit's identities, digests, types and evidence verify; whether its analysis is right was not checked.",
    "Agent and engine names are as the claimants gave them.",
    "Each unit is as the last claim, sync or retry saw it.",
];

/// A whole batch at one moment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub schema_version: String,
    pub generation: u64,
    pub previous_generation: u64,
    pub previous_sha256: String,
    pub captured_at: Timestamp,
    #[serde(rename = "run_id")]
    pub batch_name: String,
    pub worktree_identity: WorktreeIdentity,
    pub units: Vec<Unit>,
    pub authorization: Claimants,
    pub collision: Collisions,
    pub recovery: MethodBaseline,
    pub limitations: Vec<String>,
}

/// The worktree in which a snapshot was written.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct WorktreeIdentity {
    pub repo_root: PathBuf,
    pub git_head: Option<String>,
    pub dirty_fingerprint: String,
}

/// Who has claimed how often.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Claimants {
    pub claims_by_agent: BTreeMap<String, u64>,
}

/// The units that could not start because of what stands at their destination.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Collisions {
    pub units: Vec<String>,
}

/// The method that claims are held to.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct MethodBaseline {
    pub method_sha256: String,
    /// `HEAD` at this generation, which `git_head` cannot hold in a SHA-256 repository.
    pub commit: Option<String>,
    /// The plan's own file, which is no part of the method.
    pub plan_path: Option<String>,
    pub accepted_drift: Vec<AcceptedDrift>,
}

/// A change of method that a claimant accepted.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct AcceptedDrift {
    pub agent: String,
    pub accepted_at: Timestamp,
    pub from_method_sha256: String,
    pub to_method_sha256: String,
    pub commit: Option<String>,
}

impl Snapshot {
    /// Generation 0, with every unit pending. It is [advanced](Self::advance) before it is written.
    pub(super) fn of_plan(
        name: &str,
        plan: &BatchPlan,
        method: &Method,
        plan_path: Option<String>,
    ) -> Self {
        Self {
            schema_version: SCHEMA_VERSION.to_owned(),
            generation: 0,
            previous_generation: 0,
            previous_sha256: String::new(),
            captured_at: now(),
            batch_name: name.to_owned(),
            worktree_identity: WorktreeIdentity::default(),
            units: plan.units.iter().map(Unit::pending).collect(),
            authorization: Claimants::default(),
            collision: Collisions::default(),
            recovery: MethodBaseline {
                method_sha256: method.digest.to_string(),
                plan_path,
                ..MethodBaseline::default()
            },
            limitations: LIMITATIONS.map(str::to_owned).into(),
        }
    }

    /// Makes this the next generation, which pins `previous` and is written from the worktree at `root`.
    pub(super) fn advance(&mut self, previous: Digest, root: &Path, method: &Method) {
        self.previous_generation = self.generation;
        self.previous_sha256 = previous.to_string();
        self.generation += 1;
        self.captured_at = now();

        self.recovery.commit = method.head.clone();
        self.worktree_identity = WorktreeIdentity {
            repo_root: root.to_owned(),
            git_head: method.head.clone().filter(|head| head.len() == SHA1_DIGITS),
            dirty_fingerprint: method.uncommitted.to_string(),
        };

        let colliding = self
            .units
            .iter()
            .filter(|unit| unit.collision.destination.is_some());
        self.collision.units = colliding.map(|unit| unit.unit_id.clone()).collect();
    }

    /// How many units are in each status that any is in.
    pub fn counts(&self) -> BTreeMap<UnitStatus, usize> {
        let mut counts = BTreeMap::new();
        for unit in &self.units {
            *counts.entry(unit.status).or_default() += 1;
        }
        counts
    }
}
