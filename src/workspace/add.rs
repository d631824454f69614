//! Makes a workspace: its branch, its worktree and its files in the registry.

use std::path::{Path, PathBuf};

use super::description::{Operation, Relations, Workspace, WorkspaceStatus};
use super::registry::{Owner, Registered, Registry};
use super::runtime_layout::RuntimeLayout;
use super::worktree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Repository;
use crate::io::git::program::Git;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::name::{NAME_RULE, is_name};

/// A workspace as a user asks for it.
pub struct WorkspaceRequest<'a> {
    pub name: &'a str,
    pub agent: &'a str,
    /// Where the worktree goes. By default, beside the main one.
    pub path: Option<PathBuf>,
    /// The revision at which the branch starts. By default, `HEAD`.
    pub start: Option<&'a str>,
}

impl Registry<'_> {
    /// Makes a workspace, which may have the name of a closed one. Repeating this finishes one
    /// that failed or was interrupted.
    pub fn add(&self, request: &WorkspaceRequest<'_>) -> Outcome<Workspace> {
        expect_usable_name(request.name)?;
        redact::expect_label("--agent", request.agent)?;
        let repository = self.base.required_repository("a workspace")?;

        let store = Store::lock(self.base)?;
        let mut workspace = match self.find::<Workspace>(request.name)? {
            Some(closed) if closed.status == WorkspaceStatus::Closed => {
                let workspace = self.describe(repository, request, Some(&closed))?;
                self.set_aside(&store, &closed)?;
                workspace
            }
            Some(unfinished) => resume(repository, unfinished, request)?,
            None => self.describe(repository, request, None)?,
        };

        self.attempt(&store, &mut workspace, Operation::Add, |workspace| {
            self.add_worktree(repository, workspace)?;
            self.save(&store, &RuntimeLayout::of(workspace))
        })?;
        Ok(workspace)
    }

    /// The workspace that `request` asks for, if its branch and its path are free. `closed` had
    /// the name before.
    fn describe(
        &self,
        repository: &Repository,
        request: &WorkspaceRequest<'_>,
        closed: Option<&Workspace>,
    ) -> Outcome<Workspace> {
        let branch = format!("aas/{}", request.name);

        let beside_main =
            self.top
                .with_file_name(format!("{}-{}", self.repository_id(), request.name));
        let worktree_path = request.path.clone().unwrap_or(beside_main);
        expect_vacant(&worktree_path)?;

        let start = request.start.unwrap_or("HEAD");
        let Some(base_commit) = repository.resolve(start)? else {
            let message = format!("{} names no commit", quote_for_message(start));
            let help = "commit the knowledge base, or give `--base` a commit";
            return Err(Finding::new(Code::Usage, message, help).into());
        };

        let mut base_branch = base_branch(repository, start)?;
        if let Some(tip) = repository.resolve(&format!("refs/heads/{branch}"))? {
            let closed = closed.ok_or_else(|| branch_taken(&branch))?;
            if !repository.has_in_history(&base_commit, &tip)? {
                return Err(branch_unmerged(closed, start).into());
            }
            // A workspace that goes on from its own branch is still meant for the same merge.
            if base_branch.as_ref() == Some(&branch) {
                base_branch.clone_from(&closed.base_branch);
            }
        }

        Ok(Workspace {
            workspace_id: Workspace::id_of(request.name),
            repository_id: self.repository_id(),
            root: self.top.clone(),
            worktree_path,
            branch,
            base_branch,
            base_commit,
            head_commit: None,
            owner: Owner {
                agent_id: request.agent.to_owned(),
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

    /// Makes whichever of the branch and the worktree is still missing.
    fn add_worktree(&self, repository: &Repository, workspace: &Workspace) -> Outcome<()> {
        let path = &workspace.worktree_path;
        if repository.worktrees()?.contains(path) && worktree::is_on_branch(path, workspace) {
            return Ok(());
        }

        self.catch_up_branch(repository, workspace)?;

        // Git translates the reason with which it locks a half-made worktree.
        let git = Git::within(&self.top)
            .env("LC_ALL", "C")
            .args(["worktree", "add", "--quiet"]);
        let git = if is_branch(repository, &workspace.branch)? {
            git.args([path]).args([&workspace.branch])
        } else {
            git.args(["-b", &workspace.branch])
                .args([path])
                .args([&workspace.base_commit])
        };

        git.run()?;
        Ok(())
    }

    /// Moves a closed workspace's branch forward to where the next one starts. No commit is lost.
    fn catch_up_branch(&self, repository: &Repository, workspace: &Workspace) -> Outcome<()> {
        let start = &workspace.base_commit;
        if let Some(tip) = repository.resolve(&workspace.branch_ref())?
            && tip != *start
            && repository.has_in_history(start, &tip)?
        {
            Git::within(&self.top)
                .args(["branch", "--force", &workspace.branch, start])
                .run()?;
        }
        Ok(())
    }
}

/// Takes up an `add` of the same agent that did not finish, perhaps at another path.
fn resume(
    repository: &Repository,
    mut workspace: Workspace,
    request: &WorkspaceRequest<'_>,
) -> Outcome<Workspace> {
    let owner = &workspace.owner.agent_id;
    if !workspace.is_unfinished(Operation::Add) || owner != request.agent {
        let problem = format!("already exists, for {}", quote_for_message(owner));
        return Err(workspace
            .finding(Code::AlreadyExists, &problem, "choose another name")
            .into());
    }

    repository.discard_half_made_worktree(&workspace.worktree_path)?;
    if let Some(path) = &request.path
        && *path != workspace.worktree_path
    {
        expect_vacant(path)?;
        workspace.worktree_path = path.clone();
    }
    Ok(workspace)
}

fn branch_taken(branch: &str) -> Finding {
    let message = format!("the branch `{branch}` already exists");
    Finding::new(Code::AlreadyExists, message, "choose another name")
}

fn branch_unmerged(closed: &Workspace, start: &str) -> Finding {
    let branch = &closed.branch;
    let problem = format!(
        "is closed, but its branch `{branch}` has commits that {} lacks",
        quote_for_message(start)
    );

    let help = format!(
        "merge it, go on from it with `--base {branch}`, or keep it under another name with `git branch --move`"
    );
    closed.finding(Code::AlreadyExists, &problem, help)
}

/// The branch that `start` names, or else the one that is checked out.
fn base_branch(repository: &Repository, start: &str) -> Outcome<Option<String>> {
    let name = start.strip_prefix("refs/heads/").unwrap_or(start);
    if is_branch(repository, name)? {
        Ok(Some(name.to_owned()))
    } else {
        repository.branch()
    }
}

fn is_branch(repository: &Repository, name: &str) -> Outcome<bool> {
    Ok(repository.resolve(&format!("refs/heads/{name}"))?.is_some())
}

fn expect_usable_name(name: &str) -> Outcome<()> {
    let suits_git = !name.contains("..") && !name.ends_with('.') && !name.ends_with(".lock");
    if is_name(name) && suits_git && !name.starts_with(Workspace::PREFIX) {
        return Ok(());
    }

    let message = format!(
        "{} cannot name a workspace and its branch",
        quote_for_message(name)
    );
    Err(Finding::new(Code::Usage, message, NAME_RULE).into())
}

fn expect_vacant(path: &Path) -> Outcome<()> {
    let is_empty_folder = path
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_none());
    if is_empty_folder || !path.exists() {
        return Ok(());
    }

    let message = format!(
        "{} already exists",
        quote_for_message(path.to_string_lossy())
    );
    Err(Finding::new(Code::AlreadyExists, message, "choose another `--path`").into())
}
