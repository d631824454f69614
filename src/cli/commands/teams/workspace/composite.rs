use clap::Subcommand;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::render::table::table;
use crate::cli::report::Report;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::workspace::composite::Member;
use crate::workspace::{Registry, name_of};

#[derive(Subcommand)]
pub(super) enum Action {
    /// Tie two or more workspaces to one task, in merge order
    #[command(
        after_help = "Example:\n  aas workspace composite create pair --task T-1 --member .=one --member ../site=two"
    )]
    Create {
        /// The composite's name
        name: String,
        /// The task that they share
        #[arg(long)]
        task: String,
        /// A repository's path and a workspace in it. Give it once for each
        #[arg(long = "member", value_name = "PATH=WORKSPACE", required = true, value_parser = member)]
        members: Vec<(String, String)>,
    },
    /// Derive each member from Git, and name the next to merge
    #[command(after_help = "Example:\n  aas workspace composite sync pair")]
    Sync {
        /// The composite's name
        name: String,
    },
}

fn member(text: &str) -> Result<(String, String), &'static str> {
    text.rsplit_once('=')
        .map(|(path, workspace)| (path.to_owned(), workspace.to_owned()))
        .ok_or("write PATH=WORKSPACE")
}

impl Action {
    pub fn execute(&self, context: &Context, registry: &Registry<'_>) -> Outcome<Report> {
        let (composite, warnings) = match self {
            Self::Create {
                name,
                task,
                members,
            } => {
                let members: Vec<_> = members
                    .iter()
                    .map(|(path, workspace)| (context.cwd.join(path), workspace.as_str()))
                    .collect();
                (
                    registry.create_composite(name, task, &members)?,
                    Findings::default(),
                )
            }
            Self::Sync { name } => registry.sync_composite(name)?,
        };
        let row = |member: &Member| {
            [
                format!("  {}", member.repository_id),
                member.workspace_id.clone(),
                member.branch.clone(),
                name_of(member.status),
            ]
        };
        let next = composite
            .recovery
            .next_action
            .as_ref()
            .map_or(String::new(), |action| format!("Next, {}\n", inert(action)));
        let text = format!(
            "{} is {}.\n{}{next}",
            composite.composite_workspace_id,
            composite.status,
            table(composite.members.iter().map(row))
        );
        Ok(Report::done(text, json!({"record": composite})).remarking(warnings))
    }
}
