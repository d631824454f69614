//! What several commands ask of a workspace's worktree.

use std::path::Path;

use super::description::Workspace;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::{counted, listed, quote_for_message};
use crate::io::git::{Filters, Repository};

/// The workspace's worktree, if it is at its recorded path and on its own branch.
pub fn open(workspace: &Workspace) -> Outcome<Repository> {
    let Ok(worktree) = Repository::open(&workspace.worktree_path) else {
        let path = quote_for_message(workspace.worktree_path.to_string_lossy());
        let problem = format!("has lost its worktree at {path}");
        let help = format!(
            "put it back, or run `aas workspace close {}`",
            workspace.name()
        );
        return Err(workspace
            .finding(Code::WorkspaceDrifted, &problem, help)
            .into());
    };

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
    let help = "commit them there, or discard them yourself";
    Err(workspace
        .finding(Code::WorkspaceBusy, &problem, help)
        .into())
}
