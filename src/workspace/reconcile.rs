//! Compares the registry with Git and the clock, and changes neither.

use super::description::{Workspace, WorkspaceStatus};
use super::lease::Lease;
use super::registry::{Registered, Registry};
use super::worktree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;

impl Registry<'_> {
    /// The workspaces that are not closed, and each way in which one has drifted.
    pub fn reconcile(&self) -> Outcome<(Vec<Workspace>, Findings)> {
        let mut workspaces = self.workspaces()?;
        workspaces.retain(|workspace| workspace.status != WorkspaceStatus::Closed);

        let mut findings = Findings::default();
        for workspace in &workspaces {
            findings.ok_or_record(expect_as_described(self.base, workspace));
        }
        for lease in self.all::<Lease>()? {
            if lease.has_expired() {
                findings.push(expired(&lease));
            }
        }
        Ok((workspaces, findings))
    }
}

fn expect_as_described(base: &KnowledgeBase, workspace: &Workspace) -> Outcome<()> {
    if let Some(failure) = &workspace.failure {
        let problem = format!("is unfinished: {}", failure.reason);
        let help = workspace.next_action().unwrap_or("close it");
        return Err(workspace
            .finding(Code::WorkspaceDrifted, &problem, help)
            .into());
    }

    if let Some(top) = worktree::moved_to(base, workspace)? {
        let problem = format!(
            "has been moved to {}",
            quote_for_message(top.to_string_lossy())
        );
        let help = format!(
            "move it back, or record that with `aas workspace checkpoint {}`",
            workspace.name()
        );
        return Err(workspace
            .finding(Code::WorkspaceDrifted, &problem, help)
            .into());
    }

    let worktree = worktree::open(workspace)?;
    if let Some(checkpoint) = &workspace.head_commit
        && !worktree.has_in_history("HEAD", checkpoint)?
    {
        let problem = format!("has a `HEAD` whose history lacks its checkpoint {checkpoint}");
        let help = format!(
            "merge that commit back, or accept the change with `aas workspace checkpoint {}`",
            workspace.name()
        );
        return Err(workspace
            .finding(Code::WorkspaceDrifted, &problem, help)
            .into());
    }
    Ok(())
}

fn expired(lease: &Lease) -> Finding {
    let scope = quote_for_message(lease.scope());
    let message = format!("the lease of {} on {scope} has expired", lease.workspace_id);
    let help = format!("aas workspace lease release {}", lease.lease_id);

    Finding::new(Code::WorkspaceDrifted, message, help).at(Lease::path(&lease.lease_id))
}
