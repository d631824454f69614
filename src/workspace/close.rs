//! Removes a workspace's worktree once nothing in it can be lost. The branch stays.

use std::fs;
use std::path::PathBuf;

use super::Registry;
use super::description::{Workspace, WorkspaceStatus};
use super::lifecycle::expect_committed;
use crate::check::publication;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::disk;
use crate::io::git::program::Git;
use crate::io::git::{Filters, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::{CLOSED_WORKTREES, LOCAL_STATE};
use crate::model::run_state::{SourceKind, Status};
use crate::run::state::Run;

impl Registry<'_> {
    pub fn close(&self, name: &str) -> Outcome<Workspace> {
        let store = Store::lock(self.base)?;
        let mut workspace: Workspace = self.get(name)?;
        if workspace.status == WorkspaceStatus::Closed {
            return Ok(workspace);
        }
        let found = self.find_worktree(&workspace)?;
        workspace.worktree_path = found.clone().unwrap_or(workspace.worktree_path);
        let standing = found.as_ref().filter(|path| path.exists());
        if standing.is_some() {
            self.expect_idle(&workspace)?;
        }
        self.note_relations(&mut workspace)?;
        workspace.relations.lock_scopes.clear();
        workspace.enter(WorkspaceStatus::TearingDown, Some("close"));
        self.attempt(
            &store,
            &mut workspace,
            WorkspaceStatus::Closed,
            |workspace| {
                // The folder is renamed before it is emptied, so that a half-removed worktree is never taken for work.
                let doomed = workspace
                    .worktree_path
                    .with_file_name(format!(".{}.closing", workspace.workspace_id));
                let failed = |error| {
                    disk::failure(
                        "remove the worktree",
                        workspace.worktree_path.display(),
                        &error,
                    )
                };
                if let Some(path) = standing {
                    self.keep_runs(&store, workspace)?;
                    fs::rename(path, &doomed).map_err(failed)?;
                }
                if let Some(path) = &found {
                    Git::within(&self.top)
                        .args(["worktree", "remove"])
                        .args([path])
                        .run()?;
                }
                if doomed.exists() {
                    fs::remove_dir_all(&doomed).map_err(failed)?;
                }
                self.release_where(&store, "its workspace was closed", |lease| {
                    lease.workspace_id == workspace.workspace_id
                })
            },
        )?;
        Ok(workspace)
    }

    /// Where Git has the workspace's worktree: at the recorded path, or wherever `git worktree move` took it.
    fn find_worktree(&self, workspace: &Workspace) -> Outcome<Option<PathBuf>> {
        let (repository, recorded) = (
            self.base.required_repository("a workspace")?,
            &workspace.worktree_path,
        );
        if workspace.is_unfinished("add") {
            repository.discard_half_made_worktree(recorded)?;
        }
        let linked = repository.worktrees()?.split_off(1);
        let has_branch = |path: &&PathBuf| {
            Repository::open(path)
                .and_then(|worktree| worktree.branch())
                .is_ok_and(|branch| branch.as_ref() == Some(&workspace.branch))
        };
        Ok(linked
            .iter()
            .find(|path| *path == recorded)
            .or_else(|| linked.iter().find(has_branch))
            .cloned())
    }

    fn expect_idle(&self, workspace: &Workspace) -> Outcome<()> {
        let (there, worktree) = (
            self.base.in_worktree(&workspace.worktree_path),
            Repository::open(&workspace.worktree_path)?,
        );
        let mut findings = Findings::default();
        for id in there.view().runs()? {
            let (problem, help) = match Run::read(&there.view(), &id).map(|run| run.state.status) {
                Ok(Status::Running) => (
                    "is still running",
                    "publish it or fail it, in that worktree",
                ),
                Err(_) => (
                    "cannot be read, and may be running",
                    "`aas verify` in that worktree says what is wrong with it",
                ),
                Ok(_) => continue,
            };
            findings.push(workspace.finding(
                Code::WorkspaceBusy,
                &format!("has the run {id}, which {problem}"),
                help,
            ));
        }
        findings.ok_or_record(expect_committed(
            workspace,
            &worktree.uncommitted(Filters::Run)?,
        ));
        if worktree.is_locked_worktree() {
            findings.push(workspace.finding(
                Code::WorkspaceBusy,
                "is locked",
                "run `git worktree unlock .` there",
            ));
        }
        if worktree.holds_submodules() {
            let help = "once their commits are pushed, run `git submodule deinit --all` there";
            findings.push(workspace.finding(
                Code::WorkspaceBusy,
                "has submodules checked out, whose repositories would go with it",
                help,
            ));
        }
        let (branch, head) = (
            format!("refs/heads/{}", workspace.branch),
            worktree.resolve("HEAD")?.unwrap_or_default(),
        );
        if worktree.branch()?.is_none() && !worktree.has_in_history(&branch, &head)? {
            findings.push(workspace.finding(
                Code::WorkspaceBusy,
                "is on no branch, and has commits that its own lacks",
                "put them on one with `git switch -c`",
            ));
        }
        findings.into_result()
    }

    /// Saves what Git ignores of each run, and what it published, so that a batch can still verify it.
    fn keep_runs(&self, store: &Store, workspace: &Workspace) -> Outcome<()> {
        let (top, there) = (
            &workspace.worktree_path,
            self.base.in_worktree(&workspace.worktree_path),
        );
        let local_state = disk::walk(top, &there.tracked_as(LOCAL_STATE), |_| true)?;
        for path in local_state
            .into_iter()
            .chain(files_of_runs(&there)?)
            .filter(|path| top.join(path).is_file())
        {
            if let Some(file) = disk::read_within(&top.join(&path), &path, u64::MAX)? {
                store.put(
                    &self.top,
                    &format!("{CLOSED_WORKTREES}/{}/{path}", workspace.workspace_id),
                    file.bytes(),
                )?;
            }
        }
        Ok(())
    }
}

/// The files outside their folders that runs rest on, from the top of the worktree.
fn files_of_runs(base: &KnowledgeBase) -> Outcome<Vec<String>> {
    let (view, mut paths) = (base.view(), Vec::new());
    for run in view
        .runs()?
        .iter()
        .filter_map(|id| Run::read(&view, id).ok())
    {
        let capture = run
            .state
            .source
            .as_ref()
            .filter(|source| source.kind != SourceKind::Git);
        paths.extend(
            capture
                .and_then(|capture| capture.path.strip_prefix(base.top()).ok()?.to_str())
                .map(str::to_owned),
        );
        if let Some((review, _)) = run.state.status.review() {
            let successor = view
                .read(review.as_str())
                .ok()
                .flatten()
                .and_then(|file| publication::run_of(&file));
            let public = [review.to_string(), run.state.id.retained()]
                .into_iter()
                .chain(successor.map(|run| run.retained()));
            paths.extend(public.map(|path| base.tracked_as(&path)));
        }
    }
    Ok(paths)
}
