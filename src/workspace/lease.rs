//! Claims on things that only one workspace should use at a time.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::description::Workspace;
use super::{Owner, Record, Registry, expect_decision};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::quote_for_message;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::layout;
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::run::state::Run;

pub const RESOURCE_TYPES: [&str; 7] = [
    "port",
    "database_namespace",
    "cache_prefix",
    "temporary_path",
    "process",
    "socket",
    "custom",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Lease {
    pub lease_id: String,
    pub workspace_id: String,
    pub resource_type: String,
    pub resource_key: String,
    pub status: LeaseStatus,
    pub owner: Owner,
    allocation: Allocation,
    external_side_effect: bool,
    decision_id: Option<String>,
    acquired_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    released_at: Option<Timestamp>,
    release_reason: Option<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeaseStatus {
    Held,
    Released,
    Stale,
}

#[derive(Clone, Serialize, Deserialize)]
struct Allocation {
    strategy: String,
    value: String,
}

impl Record for Lease {
    const FOLDER: &'static str = "leases";
    const PREFIX: &'static str = "RL-";
    const NOUN: &'static str = "lease";

    fn id(&self) -> &str {
        &self.lease_id
    }
}

#[derive(Default)]
pub struct LeaseRequest<'a> {
    pub resource_type: &'a str,
    pub key: &'a str,
    pub ttl_seconds: Option<u32>,
    pub external: bool,
    pub decision: Option<&'a str>,
    /// The lease lasts as long as this run does.
    pub run: Option<&'a RunId>,
}

impl LeaseRequest<'_> {
    fn expiry(&self) -> Option<Timestamp> {
        Timestamp::now()
            .checked_add(SignedDuration::from_secs(self.ttl_seconds?.into()))
            .ok()
    }
}

impl Lease {
    pub fn scope(&self) -> String {
        format!("{}:{}", self.resource_type, self.resource_key)
    }

    /// It is recorded as held, but its time has run out.
    pub fn has_expired(&self) -> bool {
        self.status == LeaseStatus::Held
            && self
                .expires_at
                .is_some_and(|expiry| expiry <= Timestamp::now())
    }

    /// Two reviews may not differ by letter case alone, so neither may two leases on reviews.
    pub fn is_on(&self, wanted: &LeaseRequest<'_>) -> bool {
        let is_review = wanted.key.contains(layout::REVIEWS);
        self.resource_type == wanted.resource_type
            && (self.resource_key == wanted.key
                || (is_review && self.resource_key.to_lowercase() == wanted.key.to_lowercase()))
    }

    fn release(&mut self, reason: &str) {
        (
            self.status,
            self.released_at,
            self.release_reason,
            self.updated_at,
        ) = (
            LeaseStatus::Released,
            Some(now()),
            Some(reason.to_owned()),
            now(),
        );
    }

    pub fn refusal(&self) -> Finding {
        let run = self
            .owner
            .run_id
            .as_ref()
            .map_or(String::new(), |run| format!(", for the run {run}"));
        let message = format!(
            "{} is leased to {} in {}{run}",
            quote_for_message(&self.resource_key),
            quote_for_message(&self.owner.agent_id),
            self.workspace_id
        );
        Finding::new(
            Code::LeaseHeld,
            message,
            format!(
                "take other work; if the holder is gone for good: aas workspace lease release {}",
                self.lease_id
            ),
        )
    }
}

impl Registry<'_> {
    /// Every lease as it stands now, which may be ahead of its record.
    pub fn leases(&self) -> Outcome<Vec<Lease>> {
        self.all()?
            .into_iter()
            .map(|lease| self.settled(lease))
            .collect()
    }

    fn settled(&self, mut lease: Lease) -> Outcome<Lease> {
        if lease.has_expired() {
            lease.status = LeaseStatus::Stale;
        } else if let Some(run) = lease
            .owner
            .run_id
            .as_deref()
            .and_then(RunId::parse)
            .filter(|_| lease.status == LeaseStatus::Held)
        {
            let there = self
                .base
                .in_worktree(&self.get::<Workspace>(&lease.workspace_id)?.worktree_path);
            let is_removed = there.root.exists() && !there.view().exists(&run.file(layout::STATE));
            if is_removed
                || Run::read(&there.view(), &run)
                    .is_ok_and(|run| run.state.status != Status::Running)
            {
                lease.release("its run has ended");
            }
        }
        Ok(lease)
    }

    /// The leases that are recorded as held on this resource, each as it stands now.
    pub(super) fn claims_on(&self, wanted: &LeaseRequest<'_>) -> Outcome<Vec<Lease>> {
        let recorded = self
            .all::<Lease>()?
            .into_iter()
            .filter(|lease| lease.status == LeaseStatus::Held && lease.is_on(wanted));
        recorded.map(|lease| self.settled(lease)).collect()
    }

    pub fn acquire(&self, workspace: &str, wanted: &LeaseRequest<'_>) -> Outcome<Lease> {
        redact::expect_label("--key", wanted.key)?;
        expect_decision(wanted.external, wanted.decision)?;
        let store = Store::lock(self.base)?;
        self.take(&store, &self.ready(workspace)?, wanted)
    }

    /// The holder may ask again, which renews its lease. Anybody else is refused, and gets no record.
    pub(super) fn take(
        &self,
        store: &Store,
        workspace: &Workspace,
        wanted: &LeaseRequest<'_>,
    ) -> Outcome<Lease> {
        let owner = Owner {
            agent_id: workspace.owner.agent_id.clone(),
            run_id: wanted.run.map(RunId::to_string),
        };
        let (held, lapsed): (Vec<Lease>, Vec<Lease>) = self
            .claims_on(wanted)?
            .into_iter()
            .partition(|lease| lease.status == LeaseStatus::Held);
        if let Some(mut held) = held.into_iter().next() {
            if held.workspace_id != workspace.workspace_id
                || held.owner != owner
                || held.external_side_effect != wanted.external
            {
                return Err(Findings::from(
                    held.refusal().at(Lease::path(&held.lease_id)),
                ));
            } else if wanted.ttl_seconds.is_some() {
                (held.expires_at, held.updated_at) = (wanted.expiry(), now());
                self.save(store, &held)?;
            }
            return Ok(held);
        }
        for lease in lapsed {
            self.save(
                store,
                &Lease {
                    updated_at: now(),
                    ..lease
                },
            )?;
        }
        let strategy = if wanted.run.is_some() {
            "deterministic_candidate"
        } else {
            "manual"
        };
        let lease = Lease {
            lease_id: self.next_id::<Lease>()?,
            workspace_id: workspace.workspace_id.clone(),
            resource_type: wanted.resource_type.to_owned(),
            resource_key: wanted.key.to_owned(),
            status: LeaseStatus::Held,
            owner,
            allocation: Allocation {
                strategy: strategy.to_owned(),
                value: wanted.key.to_owned(),
            },
            external_side_effect: wanted.external,
            decision_id: wanted.decision.map(str::to_owned),
            acquired_at: Some(now()),
            expires_at: wanted.expiry(),
            released_at: None,
            release_reason: None,
            created_at: now(),
            updated_at: now(),
        };
        self.save(store, &lease).map(|()| lease)
    }

    /// Safe to repeat.
    pub fn release(&self, id: &str) -> Outcome<Lease> {
        let store = Store::lock(self.base)?;
        let mut lease: Lease = self.get(id)?;
        if lease.status != LeaseStatus::Released {
            lease.release("released on request");
            self.save(&store, &lease)?;
        }
        Ok(lease)
    }

    pub(super) fn release_where(
        &self,
        store: &Store,
        reason: &str,
        is_over: impl Fn(&Lease) -> bool,
    ) -> Outcome<()> {
        for mut lease in self
            .all::<Lease>()?
            .into_iter()
            .filter(|lease| lease.status == LeaseStatus::Held && is_over(lease))
        {
            lease.release(reason);
            self.save(store, &lease)?;
        }
        Ok(())
    }
}
