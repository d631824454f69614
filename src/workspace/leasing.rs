//! Takes, renews and releases leases.

use super::description::Workspace;
use super::lease::{Lease, LeaseRequest, LeaseStatus};
use super::registry::{Registered, Registry};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::redact;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::layout;
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::run::state::Run;

impl Registry<'_> {
    /// Every lease as it stands now, which may be ahead of its file.
    pub fn leases(&self) -> Outcome<Vec<Lease>> {
        let stored = self.all()?.into_iter();
        stored.map(|lease| self.up_to_date(lease)).collect()
    }

    /// The leases that are stored as held on this resource, each as it stands now.
    pub(super) fn leases_on(&self, request: &LeaseRequest<'_>) -> Outcome<Vec<Lease>> {
        let mut stored = self.all::<Lease>()?;
        stored.retain(|lease| lease.status == LeaseStatus::Held && lease.is_on(request));
        stored
            .into_iter()
            .map(|lease| self.up_to_date(lease))
            .collect()
    }

    fn up_to_date(&self, mut lease: Lease) -> Outcome<Lease> {
        if lease.has_expired() {
            lease.status = LeaseStatus::Stale;
        } else if lease.status == LeaseStatus::Held && self.has_outlived_its_run(&lease)? {
            lease.release("its run has ended");
        }
        Ok(lease)
    }

    fn has_outlived_its_run(&self, lease: &Lease) -> Outcome<bool> {
        let Some(id) = lease.owner.run_id.as_deref().and_then(RunId::parse) else {
            return Ok(false);
        };
        let workspace: Workspace = self.get(&lease.workspace_id)?;
        let there = self.base.in_worktree(&workspace.worktree_path);
        let view = there.view();

        let is_removed = there.root.exists() && !view.exists(&id.file(layout::STATE));
        let has_ended = Run::read(&view, &id).is_ok_and(|run| run.state.status != Status::Running);
        Ok(is_removed || has_ended)
    }

    /// Takes a lease for the workspace of this name, or renews the one that it holds.
    pub fn acquire(&self, workspace: &str, request: &LeaseRequest<'_>) -> Outcome<Lease> {
        redact::expect_label("--key", request.key)?;
        request.effect.expect_allowed()?;

        let store = Store::lock(self.base)?;
        self.take(&store, &self.ready(workspace)?, request)
    }

    /// The holder may ask again, which renews its lease. Anybody else is refused, and nothing is stored.
    pub(super) fn take(
        &self,
        store: &Store,
        workspace: &Workspace,
        request: &LeaseRequest<'_>,
    ) -> Outcome<Lease> {
        let wanted = Lease::new(self.next_id::<Lease>()?, workspace, request);
        let earlier = self.leases_on(request)?;
        if let Some(held) = earlier
            .iter()
            .find(|lease| lease.status == LeaseStatus::Held)
        {
            return self.renew(store, held.clone(), &wanted);
        }

        for mut lapsed in earlier {
            lapsed.updated_at = now();
            self.save(store, &lapsed)?;
        }
        self.save(store, &wanted)?;
        Ok(wanted)
    }

    fn renew(&self, store: &Store, mut held: Lease, wanted: &Lease) -> Outcome<Lease> {
        let is_same_holder = held.workspace_id == wanted.workspace_id && held.owner == wanted.owner;
        if !is_same_holder || held.external_side_effect != wanted.external_side_effect {
            return Err(held.refusal().at(Lease::path(&held.lease_id)).into());
        }

        if wanted.expires_at.is_some() {
            held.expires_at = wanted.expires_at;
            held.updated_at = now();
            self.save(store, &held)?;
        }
        Ok(held)
    }

    /// Gives a lease up. Safe to repeat.
    pub fn release(&self, id: &str) -> Outcome<Lease> {
        let store = Store::lock(self.base)?;
        let mut lease: Lease = self.get(id)?;

        if lease.status != LeaseStatus::Released {
            lease.release("released on request");
            self.save(&store, &lease)?;
        }
        Ok(lease)
    }

    /// Releases each held lease that `is_over`.
    pub(super) fn release_where(
        &self,
        store: &Store,
        reason: &str,
        is_over: impl Fn(&Lease) -> bool,
    ) -> Outcome<()> {
        for mut lease in self.all::<Lease>()? {
            if lease.status == LeaseStatus::Held && is_over(&lease) {
                lease.release(reason);
                self.save(store, &lease)?;
            }
        }
        Ok(())
    }
}
