//! What several commands ask of a workspace's worktree.

use std::path::{Path, PathBuf};

use super::description::Workspace;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{counted, listed, quote_for_message, shell_word};
use crate::io::git::{Filters, Repository};
use crate::io::knowledge_base::KnowledgeBase;

/// The workspace's worktree, if it is at its recorded path and on its own branch.
pub fn open(workspace: &Workspace) -> Outcome<Repository> {
    let worktree = open_on_any_branch(workspace)?;

    let branch = worktree.branch()?;
    if branch.as_ref() == Some(&workspace.branch) {
        return Ok(worktree);
    }

    let actual = branch.map_or("no branch".to_owned(), quote_for_message);
    let problem = format!("is on {actual}, not on its branch `{}`", workspace.branch);
    let help = format!("run `git switch {}` there", workspace.branch);
    Err(workspace
        .finding(Code::WorkspaceDrifted, &problem, help)
        .into())
}

/// The worktree at the workspace's recorded path.
pub fn open_on_any_branch(workspace: &Workspace) -> Outcome<Repository> {
    let top = &workspace.worktree_path;
    if !top.exists() {
        return Err(missing(workspace).into());
    }
    Repository::open(top).map_err(|_| unreadable(workspace).into())
}

/// The finding for a worktree whose folder is not there.
pub fn missing(workspace: &Workspace) -> Finding {
    let path = workspace.worktree_path.to_string_lossy();
    let problem = format!("has lost its worktree at {}", quote_for_message(&path));

    // `git worktree prune` would also cut off every other worktree that has been moved.
    let help = format!(
        "if it was moved, move it back, or run `git worktree repair` in it; \
         only if it was deleted: git worktree remove {}; aas workspace close {}",
        shell_word(&path),
        workspace.name()
    );
    workspace.finding(Code::WorkspaceDrifted, &problem, help)
}

/// The finding for a folder that is there, and that Git does not take for the worktree.
pub fn unreadable(workspace: &Workspace) -> Finding {
    let path = workspace.worktree_path.to_string_lossy();
    let problem = format!(
        "has a folder at {} that cannot be read as its worktree",
        quote_for_message(&path)
    );

    let help = format!(
        "in the main worktree, run `git worktree repair {}`; if the folder is no worktree any more, rename it",
        shell_word(&path)
    );
    workspace.finding(Code::WorkspaceDrifted, &problem, help)
}

/// Where Git has taken the worktree, if it is no longer at its recorded path.
pub fn moved_to(base: &KnowledgeBase, workspace: &Workspace) -> Outcome<Option<PathBuf>> {
    if workspace.worktree_path.exists() {
        return Ok(None);
    }

    let linked = base
        .required_repository("a workspace")?
        .worktrees()?
        .split_off(1);
    Ok(linked.into_iter().find(|top| is_on_branch(top, workspace)))
}

/// Whether the worktree at `top` can be read, and is on the workspace's branch.
pub fn is_on_branch(top: &Path, workspace: &Workspace) -> bool {
    let branch = Repository::open(top).and_then(|worktree| worktree.branch());
    branch.is_ok_and(|branch| branch.as_ref() == Some(&workspace.branch))
}

/// Refuses a worktree with changes that no commit holds.
pub fn expect_committed(workspace: &Workspace, worktree: &Repository) -> Outcome<()> {
    let changed = worktree.uncommitted(Filters::Run)?;
    if changed.is_empty() {
        return Ok(());
    }

    let problem = format!(
        "has uncommitted changes in {}, among them {}",
        counted(changed.len(), "file"),
        listed(changed.iter().take(3), "and")
    );
    let help = "commit them there, or move them out of the worktree";
    Err(workspace
        .finding(Code::WorkspaceBusy, &problem, help)
        .into())
}
