use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::run::arguments;
use crate::workspace::{Addition, Registry, description, name_of};

mod composite;
mod hook;
mod lease;

/// Give each agent a linked worktree, and keep records of leases, hooks and composites
#[derive(Args)]
#[command(after_help = "Example:\n  aas workspace add one --agent agent-one")]
pub struct Workspace {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a worktree, its branch aas/<NAME> and its records
    #[command(after_help = "Example:\n  aas workspace add one --agent agent-one --path ../kb-one")]
    Add {
        /// The workspace's name
        name: String,
        /// Who works in it
        #[arg(long, value_name = "ID")]
        agent: String,
        /// Where the worktree goes [default: beside the main one]
        #[arg(long, value_name = "DIR")]
        path: Option<std::path::PathBuf>,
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
    #[command(after_help = "Example:\n  aas workspace close one")]
    Close {
        /// The workspace's name
        name: String,
    },
    /// Claim things that only one workspace should use at a time
    #[command(subcommand, after_help = "Example:\n  aas workspace lease list")]
    Lease(lease::Action),
    /// Keep the record of a hook that you run yourself
    #[command(
        subcommand,
        after_help = "Example:\n  aas workspace hook request one --phase setup --command-ref scripts/seed"
    )]
    Hook(hook::Action),
    /// Tie workspaces of several repositories to one task
    #[command(
        subcommand,
        after_help = "Example:\n  aas workspace composite sync pair"
    )]
    Composite(composite::Action),
}

/// An effect beyond this machine, and the decision that allows it.
#[derive(Args)]
struct Decision {
    /// This has an effect outside this machine
    #[arg(long, requires = "decision")]
    external: bool,
    /// The decision that allows it
    #[arg(long, value_name = "ID")]
    decision: Option<String>,
}

impl Workspace {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let registry = Registry::of(&base)?;
        let one = |workspace: description::Workspace| {
            Report::done(
                listing(std::slice::from_ref(&workspace)),
                json!({"record": workspace}),
            )
        };
        let many = |workspaces: Vec<description::Workspace>| {
            Report::done(listing(&workspaces), json!({"records": workspaces}))
        };
        match &self.action {
            Action::Add {
                name,
                agent,
                path,
                base,
            } => {
                let path = path
                    .as_ref()
                    .map(|path| arguments::absolute(&context.cwd, path));
                registry
                    .add(&Addition {
                        name,
                        agent,
                        path,
                        base: base.as_deref(),
                    })
                    .map(one)
            }
            Action::List => registry.workspaces().map(many),
            Action::Reconcile => registry
                .reconcile()
                .map(|(workspaces, drift)| many(workspaces).judged(drift, Severity::Error)),
            Action::Checkpoint { name } => registry.checkpoint(name).map(one),
            Action::Close { name } => registry.close(name).map(one),
            Action::Lease(action) => action.execute(&registry),
            Action::Hook(action) => action.execute(context, &registry),
            Action::Composite(action) => action.execute(context, &registry),
        }
    }
}

fn listing(workspaces: &[description::Workspace]) -> String {
    let row = |workspace: &description::Workspace| {
        let checkpoint = or_dash(
            workspace
                .head_commit
                .as_ref()
                .and_then(|commit| commit.get(..7)),
        );
        let path = workspace.worktree_path.display().to_string();
        [
            workspace.workspace_id.clone(),
            name_of(workspace.status),
            workspace.owner.agent_id.clone(),
            workspace.branch.clone(),
            checkpoint,
            path,
        ]
    };
    headed(
        [
            "workspace",
            "status",
            "agent",
            "branch",
            "checkpoint",
            "path",
        ],
        workspaces.iter().map(row),
        "There are no workspaces.",
    )
}
