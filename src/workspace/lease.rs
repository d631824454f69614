//! Leases on things that only one workspace should use at a time.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::decision::Effect;
use super::description::Workspace;
use super::registry::{Owner, Registered, stored_name};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::wording::quote_for_message;
use crate::model::clock::now;
use crate::model::layout;
use crate::model::run_id::RunId;

/// One workspace's hold on one resource.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lease {
    pub lease_id: String,
    pub workspace_id: String,
    resource_type: ResourceType,
    resource_key: String,
    pub status: LeaseStatus,
    pub owner: Owner,
    allocation: Allocation,
    pub external_side_effect: bool,
    decision_id: Option<String>,
    acquired_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    released_at: Option<Timestamp>,
    release_reason: Option<String>,
    created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// The kinds of resource that the schema knows. A review's destination is `Custom`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResourceType {
    Port,
    DatabaseNamespace,
    CachePrefix,
    TemporaryPath,
    Process,
    Socket,
    Custom,
}

impl ResourceType {
    pub const ALL: [Self; 7] = [
        Self::Port,
        Self::DatabaseNamespace,
        Self::CachePrefix,
        Self::TemporaryPath,
        Self::Process,
        Self::Socket,
        Self::Custom,
    ];
}

/// Whether a lease still keeps others out. A stale one has expired.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeaseStatus {
    Held,
    Released,
    Stale,
}

/// How the resource was chosen.
#[derive(Clone, Serialize, Deserialize)]
struct Allocation {
    strategy: Strategy,
    value: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Strategy {
    /// It follows from a run's destination.
    DeterministicCandidate,
    Manual,
}

impl Registered for Lease {
    const FOLDER: &'static str = "leases";
    const PREFIX: &'static str = "RL-";
    const NOUN: &'static str = "lease";

    fn id(&self) -> &str {
        &self.lease_id
    }
}

/// A lease as a user or a run asks for it.
pub struct LeaseRequest<'a> {
    pub resource_type: ResourceType,
    pub key: &'a str,
    pub ttl_seconds: Option<u32>,
    pub effect: Effect<'a>,
    /// The lease lasts as long as this run does.
    pub run: Option<&'a RunId>,
}

impl<'a> LeaseRequest<'a> {
    /// For the review whose path from the top of the worktree is `key`.
    pub(super) fn for_destination(key: &'a str, run: Option<&'a RunId>) -> Self {
        Self {
            resource_type: ResourceType::Custom,
            key,
            ttl_seconds: None,
            effect: Effect::default(),
            run,
        }
    }

    fn expiry(&self) -> Option<Timestamp> {
        let lifetime = SignedDuration::from_secs(self.ttl_seconds?.into());
        Timestamp::now().checked_add(lifetime).ok()
    }
}

impl Lease {
    pub(super) fn new(lease_id: String, workspace: &Workspace, request: &LeaseRequest<'_>) -> Self {
        let strategy = match request.run {
            Some(_) => Strategy::DeterministicCandidate,
            None => Strategy::Manual,
        };

        Self {
            lease_id,
            workspace_id: workspace.workspace_id.clone(),
            resource_type: request.resource_type,
            resource_key: request.key.to_owned(),
            status: LeaseStatus::Held,
            owner: Owner {
                agent_id: workspace.owner.agent_id.clone(),
                run_id: request.run.map(RunId::to_string),
            },
            allocation: Allocation {
                strategy,
                value: request.key.to_owned(),
            },
            external_side_effect: request.effect.is_external,
            decision_id: request.effect.decision.map(str::to_owned),
            acquired_at: Some(now()),
            expires_at: request.expiry(),
            released_at: None,
            release_reason: None,
            created_at: now(),
            updated_at: now(),
        }
    }

    /// The resource, as `type:key`.
    pub fn scope(&self) -> String {
        format!("{}:{}", stored_name(self.resource_type), self.resource_key)
    }

    /// Whether it is stored as held, although its time has run out.
    pub(super) fn has_expired(&self) -> bool {
        let is_overdue = self
            .expires_at
            .is_some_and(|expiry| expiry <= Timestamp::now());
        self.status == LeaseStatus::Held && is_overdue
    }

    /// Whether it is on the resource that `request` asks for.
    pub(super) fn is_on(&self, request: &LeaseRequest<'_>) -> bool {
        // Two reviews may not differ by letter case alone, so neither may two leases on reviews.
        let is_same_key = if request.key.contains(layout::REVIEWS.as_str()) {
            self.resource_key.to_lowercase() == request.key.to_lowercase()
        } else {
            self.resource_key == request.key
        };
        self.resource_type == request.resource_type && is_same_key
    }

    pub(super) fn is_for(&self, run: &RunId) -> bool {
        self.owner.run_id.as_deref() == Some(run.as_str())
    }

    pub(super) fn release(&mut self, reason: &str) {
        self.status = LeaseStatus::Released;
        self.release_reason = Some(reason.to_owned());
        self.released_at = Some(now());
        self.updated_at = now();
    }

    /// What somebody else who asks for the resource is told.
    pub(super) fn refusal(&self) -> Finding {
        let mut message = format!(
            "{} is leased to {} in {}",
            quote_for_message(&self.resource_key),
            quote_for_message(&self.owner.agent_id),
            self.workspace_id
        );
        if let Some(run) = &self.owner.run_id {
            message += &format!(", for the run {run}");
        }

        let help = format!(
            "take other work; if the holder is gone for good, release its unit with `aas batch release`, or else: aas workspace lease release {}",
            self.lease_id
        );
        Finding::new(Code::LeaseHeld, message, help)
    }
}
