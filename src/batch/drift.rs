//! Holds claims to one method, or notes in the history who accepted a change of it.

use std::collections::BTreeSet;

use super::handle::{Batch, Next};
use super::history::PLAN;
use super::method::{Method, MethodListing};
use super::snapshot::{AcceptedDrift, Snapshot};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::some_of;
use crate::io::json_file;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::digest::Digest;
use crate::model::layout::SETTINGS;
use crate::model::path::BasePath;

impl Batch<'_> {
    /// Refuses a method other than the one that `snapshot` holds claims to.
    pub(super) fn expect_same_method(&self, snapshot: &Snapshot, method: &Method) -> Outcome<()> {
        let baseline = &snapshot.recovery.method_sha256;
        if *baseline == method.digest.to_string() {
            return Ok(());
        }

        let changed = match self.baseline_listing(snapshot) {
            Some(before) => self.changed_paths(&before, &method.listing),
            None => BTreeSet::new(),
        };
        let place = if changed.is_empty() {
            String::new()
        } else {
            format!(" in {}", some_of(&changed))
        };

        let message =
            format!("the method has changed{place}, so later units would be analysed differently");
        let help = "claim with `--accept-drift`, or set the change aside until the batch is done; \
                    `method:` in `aas.yaml` can list the paths that count";
        let finding =
            Finding::new(Code::MethodDrifted, message, help).comparing(baseline, method.digest);
        Err(finding.at(self.history().path(PLAN)).into())
    }

    /// Makes `method` the one that later claims are held to.
    pub(super) fn accept_drift(
        &self,
        next: &mut Next,
        method: &Method,
        agent: &str,
    ) -> Outcome<()> {
        let baseline = &mut next.snapshot.recovery;
        let digest = method.digest.to_string();
        if baseline.method_sha256 == digest {
            return Ok(());
        }

        baseline.accepted_drift.push(AcceptedDrift {
            agent: agent.to_owned(),
            accepted_at: now(),
            from_method_sha256: baseline.method_sha256.clone(),
            to_method_sha256: digest.clone(),
            commit: method.head.clone(),
        });
        baseline.method_sha256 = digest;
        self.keep_listing(&next.store, method)
    }

    /// Keeps what a fingerprint was made of, so that a later drift can be named.
    pub(super) fn keep_listing(&self, store: &Store, method: &Method) -> Outcome<()> {
        json_file::write(
            store,
            &self.home.root,
            &self.listing_path(method.digest),
            &method.listing,
        )
    }

    fn listing_path(&self, digest: Digest) -> BasePath {
        self.history().path(&format!("methods/{digest}.json"))
    }

    /// This only improves a message, so whatever cannot be read is `None`.
    fn baseline_listing(&self, snapshot: &Snapshot) -> Option<MethodListing> {
        let baseline = &snapshot.recovery;
        let path = self.listing_path(Digest::parse(&baseline.method_sha256)?);
        if let Ok(Some(listing)) = json_file::read(&self.home.root, &path) {
            return Some(listing);
        }

        // A batch of format 1 kept no listing, but names the commit at which its method was fixed.
        let commit = match baseline.accepted_drift.last() {
            Some(drift) => drift.commit.clone(),
            None => self.history().parse(1).ok()?.snapshot.recovery.commit,
        };
        MethodListing::of_commit(self.base, baseline.plan_path.as_deref(), &commit?).ok()?
    }

    /// The files that differ. If other paths count than did before, the settings are among them.
    fn changed_paths(&self, before: &MethodListing, after: &MethodListing) -> BTreeSet<String> {
        let mut changed = BTreeSet::new();
        if before.chosen != after.chosen {
            changed.insert(self.base.tracked_as(SETTINGS));
        }

        for path in before.files.keys().chain(after.files.keys()) {
            let counts = before.counts(path) && after.counts(path);
            if counts && before.files.get(path) != after.files.get(path) {
                changed.insert(path.clone());
            }
        }
        changed
    }
}
