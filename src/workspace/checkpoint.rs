//! Notes a commit of a workspace that is fit to hand over or merge.

use std::collections::HashSet;

use gix::ObjectId;

use super::description::{Workspace, WorkspaceStatus};
use super::hook::Hook;
use super::lease::{Lease, LeaseStatus};
use super::registry::Registry;
use super::worktree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::io::git::Repository;
use crate::io::store::Store;
use crate::model::layout::{RETAINED, REVIEWS};
use crate::supply::SourceSupply;
use crate::verify::{self, Verification};

impl Registry<'_> {
    /// Stores a clean `HEAD` that verifies, with what the workspace holds and has published.
    pub fn checkpoint(&self, name: &str) -> Outcome<Workspace> {
        let mut workspace = self.ready(name)?;
        if let Some(top) = worktree::moved_to(self.base, &workspace)? {
            workspace.worktree_path = top;
        }

        let worktree = worktree::open(&workspace)?;
        let head = clean_head(&workspace, &worktree)?;
        self.expect_verified(&workspace)?;

        // Verifying is slow, so it came before the lock, and must still be about the same files.
        let store = Store::lock(self.base)?;
        if clean_head(&workspace, &worktree)? != head {
            let problem = "changed while it was being verified";
            return Err(workspace
                .finding(Code::WorkspaceBusy, problem, "repeat the command")
                .into());
        }

        let mut workspace = self.ready(name)?;
        workspace.worktree_path = worktree.path.clone();
        workspace.head_commit = head;
        workspace.relations.artifact_refs =
            self.published_since(&worktree, &workspace.base_commit)?;
        self.note_leases_and_hooks(&mut workspace)?;
        workspace.settle(WorkspaceStatus::Ready);

        self.save(&store, &workspace)?;
        Ok(workspace)
    }

    fn expect_verified(&self, workspace: &Workspace) -> Outcome<()> {
        let there = self.base.in_worktree(&workspace.worktree_path);
        let sources = SourceSupply::new(&there, &there.root, &[])?;
        Verification::of_base(&there, &verify::VerifyOptions::default(), &sources)?
            .findings()
            .deny_errors()?;
        Ok(())
    }

    /// The public files that `HEAD` holds, and that `base_commit` lacks or has otherwise.
    fn published_since(&self, worktree: &Repository, base_commit: &str) -> Outcome<Vec<String>> {
        let before = HashSet::<_>::from_iter(self.public_files(worktree, base_commit)?);

        let mut files = self.public_files(worktree, "HEAD")?;
        files.retain(|file| !before.contains(file));
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    fn public_files(
        &self,
        worktree: &Repository,
        revision: &str,
    ) -> Outcome<Vec<(String, ObjectId)>> {
        let Some(commit) = worktree.commit_at(revision)? else {
            return Ok(Vec::new());
        };

        let mut files = Vec::new();
        for folder in [REVIEWS, RETAINED] {
            let entries = commit.files(&self.base.tracked_as(folder), |_| true)?;
            files.extend(entries.into_iter().map(|entry| (entry.name, entry.id)));
        }
        Ok(files)
    }

    /// Lists the workspace's leases and hooks in its description.
    pub(super) fn note_leases_and_hooks(&self, workspace: &mut Workspace) -> Outcome<()> {
        // Those of an earlier workspace of this name were listed when that was closed.
        let earlier = self.earlier(&workspace.workspace_id)?;
        let is_own = |workspace_id: &String, id: &String| {
            let lists_it = |earlier: &Workspace| {
                earlier.resource_lease_refs.contains(id) || earlier.hook_run_refs.contains(id)
            };
            *workspace_id == workspace.workspace_id && !earlier.iter().any(lists_it)
        };

        let mut leases = self.leases()?;
        leases.retain(|lease| is_own(&lease.workspace_id, &lease.lease_id));
        let mut hooks = self.all::<Hook>()?;
        hooks.retain(|hook| is_own(&hook.workspace_id, &hook.hook_run_id));

        workspace.hook_run_refs = hooks.into_iter().map(|hook| hook.hook_run_id).collect();
        workspace.resource_lease_refs = leases.iter().map(|lease| lease.lease_id.clone()).collect();

        leases.retain(|lease| lease.status == LeaseStatus::Held);
        workspace.relations.lock_scopes = leases.iter().map(Lease::scope).collect();
        Ok(())
    }
}

fn clean_head(workspace: &Workspace, worktree: &Repository) -> Outcome<Option<String>> {
    worktree::expect_committed(workspace, worktree)?;
    worktree.resolve("HEAD")
}
