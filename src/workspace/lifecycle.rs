//! Adding a workspace, and checkpointing it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::description::{Relations, RuntimeLayout, Workspace, WorkspaceStatus};
use super::hook::Hook;
use super::lease::LeaseStatus;
use super::{Owner, Record, Registry};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::{counted, listed, quote_for_message};
use crate::io::git::program::Git;
use crate::io::git::{Filters, Repository};
use crate::io::store::Store;
use crate::kb::supply::SourceSupply;
use crate::kb::verify::{self, Verification};
use crate::model::clock::now;
use crate::model::layout::{RETAINED, REVIEWS};
use crate::model::name::{NAME_RULE, is_name};

pub struct Addition<'a> {
    pub name: &'a str,
    pub agent: &'a str,
    pub path: Option<PathBuf>,
    pub base: Option<&'a str>,
}

impl Registry<'_> {
    /// Repeating it finishes one that failed or was interrupted.
    pub fn add(&self, addition: &Addition<'_>) -> Outcome<Workspace> {
        let name = addition.name;
        if !is_name(name)
            || name.contains("..")
            || name.ends_with('.')
            || name.ends_with(".lock")
            || name.starts_with(Workspace::PREFIX)
        {
            return Err(Finding::new(
                Code::Usage,
                format!(
                    "{} cannot name a workspace and its branch",
                    quote_for_message(name)
                ),
                NAME_RULE,
            )
            .into());
        }
        redact::expect_label("--agent", addition.agent)?;
        let repository = self.base.required_repository("a workspace")?;
        let store = Store::lock(self.base)?;
        let mut workspace = match self.find::<Workspace>(name)? {
            Some(earlier)
                if !earlier.is_unfinished("add") || earlier.owner.agent_id != addition.agent =>
            {
                return Err(earlier
                    .finding(
                        Code::AlreadyExists,
                        &format!(
                            "already exists, for {}",
                            quote_for_message(&earlier.owner.agent_id)
                        ),
                        "choose another name",
                    )
                    .into());
            }
            Some(earlier) => {
                repository.discard_half_made_worktree(&earlier.worktree_path)?;
                addition
                    .path
                    .iter()
                    .filter(|path| **path != earlier.worktree_path)
                    .try_for_each(|path| expect_vacant(path))?;
                Workspace {
                    worktree_path: addition
                        .path
                        .clone()
                        .unwrap_or(earlier.worktree_path.clone()),
                    ..earlier
                }
            }
            None => self.new_workspace(repository, addition)?,
        };
        workspace.enter(WorkspaceStatus::Preparing, Some("add"));
        self.attempt(
            &store,
            &mut workspace,
            WorkspaceStatus::Ready,
            |workspace| {
                self.add_worktree(repository, workspace)?;
                self.save(&store, &RuntimeLayout::of(workspace))
            },
        )?;
        Ok(workspace)
    }

    /// Records that `work` has begun, does it, and records how it ended.
    pub(super) fn attempt(
        &self,
        store: &Store,
        workspace: &mut Workspace,
        goal: WorkspaceStatus,
        work: impl FnOnce(&Workspace) -> Outcome<()>,
    ) -> Outcome<()> {
        self.save(store, workspace)?;
        let outcome = work(workspace);
        match (&outcome, &mut workspace.failure) {
            (Err(findings), Some(failure)) => {
                (failure.reason, workspace.status) = (
                    redact::redacted(findings.worst_message()),
                    WorkspaceStatus::Failed,
                )
            }
            _ => {
                workspace.enter(goal, None);
                workspace.closed_at = (goal == WorkspaceStatus::Closed).then(now);
            }
        }
        let saved = self.save(store, workspace);
        outcome.and(saved)
    }

    fn new_workspace(
        &self,
        repository: &Repository,
        addition: &Addition<'_>,
    ) -> Outcome<Workspace> {
        let (branch, start) = (
            format!("aas/{}", addition.name),
            addition.base.unwrap_or("HEAD"),
        );
        let start_branch = start.strip_prefix("refs/heads/").unwrap_or(start);
        let path = addition.path.clone().unwrap_or_else(|| {
            self.top
                .with_file_name(format!("{}-{}", self.repository_id(), addition.name))
        });
        let is_branch = |name: &str| {
            repository
                .resolve(&format!("refs/heads/{name}"))
                .map(|commit| commit.is_some())
        };
        if is_branch(&branch)? {
            return Err(Finding::new(
                Code::AlreadyExists,
                format!("the branch `{branch}` already exists"),
                "choose another name",
            )
            .into());
        }
        expect_vacant(&path)?;
        let unknown = || {
            Finding::new(
                Code::Usage,
                format!("{} names no commit", quote_for_message(start)),
                "commit the knowledge base, or give `--base` a commit",
            )
        };
        let base_commit = repository.resolve(start)?.ok_or_else(unknown)?;
        Ok(Workspace {
            workspace_id: Workspace::id_of(addition.name),
            repository_id: self.repository_id(),
            root: self.top.clone(),
            worktree_path: path,
            branch,
            base_branch: if is_branch(start_branch)? {
                Some(start_branch.to_owned())
            } else {
                repository.branch()?
            },
            base_commit,
            head_commit: None,
            owner: Owner {
                agent_id: addition.agent.to_owned(),
                run_id: None,
            },
            status: WorkspaceStatus::Preparing,
            hook_run_refs: Vec::new(),
            resource_lease_refs: Vec::new(),
            relations: Relations::default(),
            failure: None,
            created_at: now(),
            updated_at: now(),
            closed_at: None,
        })
    }

    fn add_worktree(&self, repository: &Repository, workspace: &Workspace) -> Outcome<()> {
        let path = &workspace.worktree_path;
        if repository.worktrees()?.contains(path)
            && Repository::open(path)
                .and_then(|added| added.branch())?
                .as_ref()
                == Some(&workspace.branch)
        {
            return Ok(());
        }
        let git = Git::within(&self.top)
            .env("LC_ALL", "C")
            .args(["worktree", "add", "--quiet"]);
        match repository.resolve(&format!("refs/heads/{}", workspace.branch))? {
            Some(_) => git.args([path]).args([&workspace.branch]),
            None => git
                .args(["-b", &workspace.branch])
                .args([path])
                .args([&workspace.base_commit]),
        }
        .run()
        .map(drop)
    }

    /// Records a clean `HEAD` that verifies, with what the workspace holds and has published.
    pub fn checkpoint(&self, name: &str) -> Outcome<Workspace> {
        let workspace = self.ready(name)?;
        let (worktree, there) = (
            self.open_worktree(&workspace)?,
            self.base.in_worktree(&workspace.worktree_path),
        );
        let clean_head = || {
            expect_committed(&workspace, &worktree.uncommitted(Filters::Run)?)
                .and_then(|()| worktree.resolve("HEAD"))
        };
        let head = clean_head()?;
        let sources = SourceSupply::new(&there, &there.root, &[])?;
        Verification::of_base(&there, &verify::Options::default(), &sources)?
            .findings()
            .deny_errors()?;
        // Verifying is slow, so it happens before the lock is taken, and must still be about the same files.
        let store = Store::lock(self.base)?;
        if clean_head()? != head {
            return Err(workspace
                .finding(
                    Code::WorkspaceBusy,
                    "changed while it was being verified",
                    "repeat the command",
                )
                .into());
        }
        let mut workspace = self.ready(name)?;
        let published = |revision: &str| -> Outcome<Vec<(String, String)>> {
            let Some(commit) = worktree.commit_at(revision)? else {
                return Ok(Vec::new());
            };
            let folders = [REVIEWS, RETAINED]
                .map(|folder| commit.files(&there.tracked_as(folder), |_| true))
                .into_iter()
                .collect::<Outcome<Vec<_>>>()?;
            Ok(folders
                .concat()
                .into_iter()
                .map(|file| (file.name, file.id.to_string()))
                .collect())
        };
        let before: HashSet<(String, String)> =
            published(&workspace.base_commit)?.into_iter().collect();
        workspace.relations.artifact_refs = published("HEAD")?
            .into_iter()
            .filter(|file| !before.contains(file))
            .map(|(path, _)| path)
            .collect();
        workspace.head_commit = head;
        self.note_relations(&mut workspace)?;
        workspace.enter(WorkspaceStatus::Ready, None);
        self.save(&store, &workspace).map(|()| workspace)
    }

    pub(super) fn note_relations(&self, workspace: &mut Workspace) -> Outcome<()> {
        let leases: Vec<_> = self
            .leases()?
            .into_iter()
            .filter(|lease| lease.workspace_id == workspace.workspace_id)
            .collect();
        workspace.resource_lease_refs = leases.iter().map(|lease| lease.lease_id.clone()).collect();
        workspace.relations.lock_scopes = leases
            .iter()
            .filter(|lease| lease.status == LeaseStatus::Held)
            .map(|lease| lease.scope())
            .collect();
        workspace.hook_run_refs = self
            .all::<Hook>()?
            .into_iter()
            .filter(|hook| hook.workspace_id == workspace.workspace_id)
            .map(|hook| hook.hook_run_id)
            .collect();
        Ok(())
    }
}

pub(super) fn expect_committed(workspace: &Workspace, changed: &BTreeSet<String>) -> Outcome<()> {
    let problem = format!(
        "has uncommitted changes in {}, among them {}",
        counted(changed.len(), "file"),
        listed(changed.iter().take(3), "and")
    );
    if changed.is_empty() {
        Ok(())
    } else {
        Err(workspace
            .finding(
                Code::WorkspaceBusy,
                &problem,
                "commit them there, or discard them yourself",
            )
            .into())
    }
}

fn expect_vacant(path: &Path) -> Outcome<()> {
    if path.exists()
        && !path
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none())
    {
        let message = format!(
            "{} already exists",
            quote_for_message(path.to_string_lossy())
        );
        return Err(Finding::new(Code::AlreadyExists, message, "choose another `--path`").into());
    }
    Ok(())
}
