//! Removes a workspace's worktree once nothing in it can be lost. The branch stays.

use std::path::PathBuf;

use super::Registry;
use super::identity::{Workspace, WorkspaceStatus};
use super::lifecycle::expect_committed;
use crate::check::publication;
use crate::check::state::Run;
use crate::io::base::Base;
use crate::io::disk;
use crate::io::git::program::Git;
use crate::io::git::{Filters, Repository};
use crate::io::store::Store;
use crate::model::code::Code;
use crate::model::finding::{Findings, Outcome};
use crate::model::layout::{CLOSED_WORKTREES, LOCAL_STATE};
use crate::model::run_state::{SourceKind, Status};

impl Registry<'_> {
    pub fn close(&self, name: &str) -> Outcome<Workspace> {
        let store = Store::lock(self.base)?;
        let mut workspace: Workspace = self.get(name)?;
        if workspace.status == WorkspaceStatus::Closed {
            return Ok(workspace);
        }
        let was_killed = workspace.status == WorkspaceStatus::TearingDown;
        let found = self.find_worktree(&workspace, was_killed)?;
        workspace.worktree_path = found.clone().unwrap_or(workspace.worktree_path);
        let is_half_removed =
            found.as_ref().is_some_and(|path| path.exists()) && self.expect_idle(&workspace, was_killed)?;
        self.note_relations(&mut workspace)?;
        workspace.relations.lock_scopes.clear();
        workspace.enter(WorkspaceStatus::TearingDown, Some("close"));
        self.attempt(&store, &mut workspace, WorkspaceStatus::Closed, |workspace| {
            if let Some(path) = &found {
                self.keep_runs(&store, workspace)?;
                Git::within(&self.top)
                    .args(["worktree", "remove"])
                    .args(is_half_removed.then_some("--force"))
                    .args([path])
                    .run()?;
            }
            self.release_where(&store, "its workspace was closed", |lease| lease.workspace_id == workspace.workspace_id)
        })?;
        Ok(workspace)
    }

    /// Where Git has the workspace's worktree: at the recorded path, or wherever `git worktree move` took it.
    fn find_worktree(&self, workspace: &Workspace, was_killed: bool) -> Outcome<Option<PathBuf>> {
        let (repository, recorded) = (self.base.required_repository("a workspace")?, &workspace.worktree_path);
        if workspace.is_unfinished("add") {
            repository.discard_half_made_worktree(recorded)?;
        }
        let linked = repository.worktrees()?.split_off(1);
        if !linked.contains(recorded) {
            let has_branch = |path: &PathBuf| {
                Repository::open(path)
                    .and_then(|worktree| worktree.branch())
                    .is_ok_and(|branch| branch.as_ref() == Some(&workspace.branch))
            };
            return Ok(linked.into_iter().find(has_branch));
        }
        if was_killed && recorded.exists() && !recorded.join(".git").exists() {
            Git::within(&self.top).args(["worktree", "repair"]).run()?;
        }
        Ok(Some(recorded.clone()))
    }

    /// Returns whether a killed removal has already deleted some files, which are then no uncommitted work.
    fn expect_idle(&self, workspace: &Workspace, was_killed: bool) -> Outcome<bool> {
        let (there, worktree) =
            (self.base.in_worktree(&workspace.worktree_path), Repository::open(&workspace.worktree_path)?);
        let mut findings = Findings::default();
        for id in there.view().runs()? {
            let (problem, help) = match Run::read(&there.view(), &id).map(|run| run.state.status) {
                Ok(Status::Running) => ("is still running", "publish it or fail it, in that worktree"),
                Err(_) => {
                    ("cannot be read, and may be running", "`aas verify` in that worktree says what is wrong with it")
                }
                Ok(_) => continue,
            };
            findings.push(workspace.finding(Code::WorkspaceBusy, &format!("has the run {id}, which {problem}"), help));
        }
        // Once `.gitignore` is deleted, the saved run folders look like untracked files.
        let local_state = self.base.tracked_as(LOCAL_STATE);
        let is_remnant = |path: &String| {
            was_killed
                && (path.starts_with(&local_state) || workspace.worktree_path.join(path).symlink_metadata().is_err())
        };
        let (remnants, changed): (Vec<String>, Vec<String>) =
            worktree.uncommitted(Filters::Run)?.into_iter().partition(is_remnant);
        findings.keep(expect_committed(workspace, changed.iter()));
        let (branch, head) =
            (format!("refs/heads/{}", workspace.branch), worktree.resolve("HEAD")?.unwrap_or_default());
        if worktree.branch()?.is_none() && !worktree.has_in_history(&branch, &head)? {
            findings.push(workspace.finding(
                Code::WorkspaceBusy,
                "is on no branch, and has commits that its own lacks",
                "put them on one with `git switch -c`",
            ));
        }
        findings.or_else(Some(!remnants.is_empty()))
    }

    /// Saves what Git ignores of each run, and what it published, so that the run can still be verified.
    fn keep_runs(&self, store: &Store, workspace: &Workspace) -> Outcome<()> {
        let (top, there) = (&workspace.worktree_path, self.base.in_worktree(&workspace.worktree_path));
        let local_state = disk::walk(top, &there.tracked_as(LOCAL_STATE), |_| true)?;
        for path in local_state.into_iter().chain(files_of_runs(&there)?).filter(|path| top.join(path).is_file()) {
            if let Some(file) = disk::read_within(&top.join(&path), &path, u64::MAX)? {
                store.put(&self.top, &format!("{CLOSED_WORKTREES}/{}/{path}", workspace.workspace_id), file.bytes())?;
            }
        }
        Ok(())
    }
}

/// The files outside their folders that runs rest on, from the top of the worktree.
fn files_of_runs(base: &Base) -> Outcome<Vec<String>> {
    let (view, mut paths) = (base.view(), Vec::new());
    for run in view.runs()?.iter().filter_map(|id| Run::read(&view, id).ok()) {
        let capture = run.state.source.as_ref().filter(|source| source.kind != SourceKind::Git);
        paths.extend(
            capture.and_then(|capture| capture.path.strip_prefix(base.top()).ok()?.to_str()).map(str::to_owned),
        );
        if let Some((review, _)) = run.state.status.review() {
            let successor = view.read(review.as_str()).ok().flatten().and_then(|file| publication::run_of(&file));
            let public =
                [review.to_string(), run.state.id.retained()].into_iter().chain(successor.map(|run| run.retained()));
            paths.extend(public.map(|path| base.tracked_as(&path)));
        }
    }
    Ok(paths)
}
