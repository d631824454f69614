//! Removes a workspace's worktree once nothing in it can be lost. The branch stays.

use std::fs;
use std::path::{Path, PathBuf};

use super::description::{Operation, Workspace, WorkspaceStatus};
use super::registry::Registry;
use super::worktree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::disk;
use crate::io::git::Repository;
use crate::io::git::program::Git;
use crate::io::store::Store;
use crate::model::run_state::Status;
use crate::run::state::Run;

impl Registry<'_> {
    /// Saves the run folders, removes the worktree and releases the leases. Safe to repeat.
    pub fn close(&self, name: &str) -> Outcome<Workspace> {
        let store = Store::lock(self.base)?;
        let mut workspace: Workspace = self.get(name)?;
        if workspace.status == WorkspaceStatus::Closed {
            return Ok(workspace);
        }

        let known_to_git = self.find_worktree(&workspace)?;
        if let Some(path) = &known_to_git {
            workspace.worktree_path = path.clone();
            if path.exists() {
                self.expect_idle(&workspace)?;
            }
        }

        self.note_leases_and_hooks(&mut workspace)?;
        workspace.relations.lock_scopes.clear();

        self.attempt(&store, &mut workspace, Operation::Close, |workspace| {
            self.remove_worktree(&store, workspace, known_to_git.as_deref())?;
            self.release_where(&store, "its workspace was closed", |lease| {
                lease.workspace_id == workspace.workspace_id
            })
        })?;
        Ok(workspace)
    }

    /// Where Git has the worktree: at the recorded path, or wherever `git worktree move` took it.
    fn find_worktree(&self, workspace: &Workspace) -> Outcome<Option<PathBuf>> {
        let repository = self.base.required_repository("a workspace")?;
        if workspace.is_unfinished(Operation::Add) {
            repository.discard_half_made_worktree(&workspace.worktree_path)?;
        }

        let linked = repository.worktrees()?.split_off(1);
        if linked.contains(&workspace.worktree_path) {
            return Ok(Some(workspace.worktree_path.clone()));
        }
        Ok(linked
            .into_iter()
            .find(|top| worktree::is_on_branch(top, workspace)))
    }

    /// The folder is renamed before it is emptied, so that a half-removed one is never taken for work.
    fn remove_worktree(
        &self,
        store: &Store,
        workspace: &Workspace,
        known_to_git: Option<&Path>,
    ) -> Outcome<()> {
        let top = &workspace.worktree_path;
        let doomed = top.with_file_name(format!(".{}.closing", workspace.workspace_id));
        let failed = |error| disk::failure("remove the worktree", top.display(), &error);

        if let Some(top) = known_to_git {
            if top.exists() {
                self.keep_runs(store, workspace)?;
                fs::rename(top, &doomed).map_err(failed)?;
            }
            Git::within(&self.top)
                .args(["worktree", "remove"])
                .args([top])
                .run()?;
        }

        if doomed.exists() {
            fs::remove_dir_all(&doomed).map_err(failed)?;
        }
        Ok(())
    }

    /// Refuses a worktree that holds anything which would be lost with it.
    fn expect_idle(&self, workspace: &Workspace) -> Outcome<()> {
        let worktree = Repository::open(&workspace.worktree_path)?;
        let busy =
            |problem: &str, help: &str| workspace.finding(Code::WorkspaceBusy, problem, help);

        let mut findings = self.open_runs(workspace)?;
        findings.ok_or_record(worktree::expect_committed(workspace, &worktree));

        if worktree.is_locked_worktree() {
            findings.push(busy("is locked", "run `git worktree unlock .` there"));
        }
        if worktree.holds_submodules() {
            findings.push(busy(
                "has submodules checked out, whose repositories would go with it",
                "once their commits are pushed, run `git submodule deinit --all` there",
            ));
        }

        let head = worktree.resolve("HEAD")?.unwrap_or_default();
        let is_detached = worktree.branch()?.is_none();
        if is_detached && !worktree.has_in_history(&workspace.branch_ref(), &head)? {
            findings.push(busy(
                "is on no branch, and has commits that its own lacks",
                "put them on one with `git switch -c`",
            ));
        }
        findings.into_result()
    }

    /// A finding for each run in the workspace that is running, or may be.
    fn open_runs(&self, workspace: &Workspace) -> Outcome<Findings> {
        let there = self.base.in_worktree(&workspace.worktree_path);
        let view = there.view();

        let mut findings = Findings::default();
        for id in view.runs()? {
            let (problem, help) = match Run::read(&view, &id) {
                Ok(run) if run.state.status != Status::Running => continue,
                Ok(_) => (
                    "is still running",
                    "publish it or fail it, in that worktree",
                ),
                Err(_) => (
                    "cannot be read, and may be running",
                    "`aas verify` in that worktree says what is wrong with it",
                ),
            };
            let problem = format!("has the run {id}, which {problem}");
            findings.push(workspace.finding(Code::WorkspaceBusy, &problem, help));
        }
        Ok(findings)
    }
}
