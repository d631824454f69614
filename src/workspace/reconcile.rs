//! Compares the records with Git and the clock, and changes neither.

use super::description::{Workspace, WorkspaceStatus};
use super::lease::Lease;
use super::{Record, Registry};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Repository;

impl Registry<'_> {
    /// The workspaces that are not closed, and each way in which one has drifted.
    pub fn reconcile(&self) -> Outcome<(Vec<Workspace>, Findings)> {
        let mut workspaces = self.workspaces()?;
        workspaces.retain(|workspace| workspace.status != WorkspaceStatus::Closed);
        let mut findings = Findings::default();
        for workspace in &workspaces {
            findings.ok_or_record(self.expect_as_recorded(workspace));
        }
        for lease in self
            .all::<Lease>()?
            .iter()
            .filter(|lease| lease.has_expired())
        {
            let message = format!(
                "the lease of {} on {} has expired",
                lease.workspace_id,
                quote_for_message(lease.scope())
            );
            let help = format!("aas workspace lease release {}", lease.lease_id);
            findings.push(
                Finding::new(Code::WorkspaceDrifted, message, help)
                    .at(Lease::path(&lease.lease_id)),
            );
        }
        Ok((workspaces, findings))
    }

    fn expect_as_recorded(&self, workspace: &Workspace) -> Outcome<()> {
        if let Some(failure) = &workspace.failure {
            return Err(workspace
                .finding(
                    Code::WorkspaceDrifted,
                    &format!("is unfinished: {}", failure.reason),
                    failure.next_action.as_deref().unwrap_or("close it"),
                )
                .into());
        }
        let worktree = self.open_worktree(workspace)?;
        match &workspace.head_commit {
            Some(checkpoint) if !worktree.has_in_history("HEAD", checkpoint)? => {
                let help = format!(
                    "merge that commit back, or accept the change with `aas workspace checkpoint {}`",
                    workspace.name()
                );
                Err(workspace
                    .finding(
                        Code::WorkspaceDrifted,
                        &format!("has a `HEAD` whose history lacks its checkpoint {checkpoint}"),
                        help,
                    )
                    .into())
            }
            _ => Ok(()),
        }
    }

    /// The workspace's worktree, if it is there and on its own branch.
    pub(super) fn open_worktree(&self, workspace: &Workspace) -> Outcome<Repository> {
        let gone = |_| {
            let problem = format!(
                "has lost its worktree at {}",
                quote_for_message(workspace.worktree_path.to_string_lossy())
            );
            workspace.finding(
                Code::WorkspaceDrifted,
                &problem,
                format!(
                    "put it back, or run `aas workspace close {}`",
                    workspace.name()
                ),
            )
        };
        let worktree = Repository::open(&workspace.worktree_path).map_err(gone)?;
        let branch = worktree.branch()?;
        if branch.as_ref() == Some(&workspace.branch) {
            return Ok(worktree);
        }
        let problem = format!(
            "is on {}, not on its branch `{}`",
            branch.map_or("no branch".to_owned(), quote_for_message),
            workspace.branch
        );
        Err(workspace
            .finding(
                Code::WorkspaceDrifted,
                &problem,
                format!("run `git switch {}` there", workspace.branch),
            )
            .into())
    }
}
