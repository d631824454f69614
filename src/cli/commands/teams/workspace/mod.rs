mod answers;
mod composite;
mod hook;
mod lease;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;

use self::answers::{Tabular, many, one};
use crate::cli::context::Context;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::model::layout::ReviewPath;
use crate::run::arguments;
use crate::workspace::add::WorkspaceRequest;
use crate::workspace::description::Workspace;
use crate::workspace::registry::{Registry, stored_name};

/// Give each agent a linked worktree, and keep records of leases, hooks and composites
#[derive(Args)]
#[command(after_help = "Example:\n  aas workspace add one --agent agent-one")]
pub struct WorkspaceCommand {
    #[command(subcommand)]
    action: WorkspaceAction,
}

#[derive(Subcommand)]
enum WorkspaceAction {
    /// Make a worktree, its branch aas/<NAME> and its records
    ///
    /// The name of a closed workspace can be used again, once its branch is merged.
    #[command(after_help = "Example:\n  aas workspace add one --agent agent-one --path ../kb-one")]
    Add {
        /// The workspace's name
        name: String,

        /// Who works in it
        #[arg(long, value_name = "ID")]
        agent: String,

        /// Where the worktree goes [default: beside the main one]
        #[arg(long, value_name = "DIR")]
        path: Option<PathBuf>,

        /// Where the branch starts [default: HEAD]
        #[arg(long, value_name = "REV")]
        base: Option<String>,
    },

    /// List the workspaces
    #[command(after_help = "Example:\n  aas workspace list")]
    List,

    /// Compare the records with Git and the clock, and exit 1 on drift
    #[command(after_help = "Example:\n  aas workspace reconcile")]
    Reconcile,

    /// Record a clean HEAD that verifies, for handoff or merge
    #[command(after_help = "Example:\n  aas workspace checkpoint one")]
    Checkpoint {
        /// The workspace's name
        name: String,
    },

    /// Save the run folders, release the leases and remove the worktree. The branch stays
    ///
    /// This refuses while the worktree holds a running run, uncommitted work or another repository.
    /// Other files that Git ignores are removed with it, and named.
    #[command(
        after_help = "Examples:\n  aas workspace close one --dry-run\n  aas workspace close one"
    )]
    Close {
        /// The workspace's name
        name: String,

        /// Make every check and name what would be removed, but change nothing
        #[arg(long)]
        dry_run: bool,
    },

    /// Claim things that only one workspace should use at a time
    #[command(subcommand, after_help = "Example:\n  aas workspace lease list")]
    Lease(lease::LeaseCommand),

    /// Keep the record of a hook that you run yourself
    #[command(
        subcommand,
        after_help = "Example:\n  aas workspace hook request one --phase setup --command-ref scripts/seed"
    )]
    Hook(hook::HookCommand),

    /// Tie workspaces of several repositories to one task
    #[command(
        subcommand,
        after_help = "Example:\n  aas workspace composite sync pair"
    )]
    Composite(composite::CompositeCommand),
}

impl WorkspaceCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let registry = Registry::of(&base)?;

        match &self.action {
            WorkspaceAction::Add {
                name,
                agent,
                path,
                base,
            } => {
                let request = WorkspaceRequest {
                    name,
                    agent,
                    path: path
                        .as_ref()
                        .map(|path| arguments::absolute(&context.cwd, path)),
                    start: base.as_deref(),
                };
                registry.add(&request).map(one)
            }
            WorkspaceAction::List => registry.workspaces().map(many),
            WorkspaceAction::Reconcile => {
                let (workspaces, drift) = registry.reconcile()?;
                Ok(many(workspaces).judged(drift, Severity::Error))
            }
            WorkspaceAction::Checkpoint { name } => registry.checkpoint(name).map(one),
            WorkspaceAction::Close { name, dry_run } => {
                let closing = registry.close(name, *dry_run)?;
                let answer = Closed {
                    record: closing.workspace,
                    dry_run: *dry_run,
                    removed_ignored: closing.ignored,
                    unmerged_reviews: closing.unmerged,
                };
                Ok(Report::of(&answer).remarking(closing.notes))
            }
            WorkspaceAction::Lease(command) => command.execute(&registry),
            WorkspaceAction::Hook(command) => command.execute(context, &registry),
            WorkspaceAction::Composite(command) => command.execute(context, &registry),
        }
    }
}

#[derive(Serialize)]
struct Closed {
    record: Workspace,
    dry_run: bool,
    removed_ignored: Vec<String>,
    unmerged_reviews: Vec<ReviewPath>,
}

impl Answer for Closed {
    fn text(&self) -> String {
        if self.dry_run {
            return format!(
                "{} can be closed. Nothing was changed.\n",
                self.record.workspace_id
            );
        }
        Workspace::table(std::slice::from_ref(&self.record))
    }
}

impl Tabular for Workspace {
    fn table(workspaces: &[Self]) -> String {
        let headings = [
            "workspace",
            "status",
            "agent",
            "branch",
            "checkpoint",
            "path",
        ];
        headed(
            headings,
            workspaces.iter().map(row),
            "There are no workspaces.",
        )
    }
}

fn row(workspace: &Workspace) -> [String; 6] {
    let checkpoint = workspace.head_commit.as_ref();
    [
        workspace.workspace_id.clone(),
        stored_name(workspace.status),
        workspace.owner.agent_id.clone(),
        workspace.branch.clone(),
        or_dash(checkpoint.and_then(|commit| commit.get(..7))),
        workspace.worktree_path.display().to_string(),
    ]
}
