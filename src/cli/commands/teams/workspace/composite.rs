use clap::Subcommand;

use super::answers::One;
use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::render::table::table;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::workspace::composite::{Composite, Member};
use crate::workspace::registry::{Registry, stored_name};

#[derive(Subcommand)]
pub enum CompositeCommand {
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
    let (path, workspace) = text.rsplit_once('=').ok_or("write PATH=WORKSPACE")?;
    Ok((path.to_owned(), workspace.to_owned()))
}

impl CompositeCommand {
    pub fn execute(&self, context: &Context, registry: &Registry<'_>) -> Outcome<Report> {
        match self {
            Self::Create {
                name,
                task,
                members,
            } => {
                let members: Vec<_> = members
                    .iter()
                    .map(|(path, workspace)| (context.cwd.join(path), workspace.as_str()))
                    .collect();

                let record = registry.create_composite(name, task, &members)?;
                Ok(Report::of(&One { record }))
            }
            Self::Sync { name } => {
                let (record, warnings) = registry.sync_composite(name)?;
                Ok(Report::of(&One { record }).remarking(warnings))
            }
        }
    }
}

impl Answer for One<Composite> {
    fn text(&self) -> String {
        let composite = &self.record;
        let status = stored_name(composite.status);

        let mut text = format!("{} is {status}.\n", composite.composite_workspace_id);
        text += &table(composite.members.iter().map(row));
        if let Some(action) = &composite.recovery.next_action {
            text += &format!("Next, {}\n", inert(action));
        }
        text
    }
}

fn row(member: &Member) -> [String; 4] {
    [
        format!("  {}", member.repository_id),
        member.workspace_id.clone(),
        member.branch.clone(),
        stored_name(member.status),
    ]
}
