//! The memory input of a revision, which lists what changed in the sources.

use super::follow::Follower;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::{code_span, printable};
use crate::model::run_id::RunId;
use crate::model::run_state::RunState;
use crate::source::changes::FileChange;
use crate::source::frozen::FrozenSource;

/// Keeps the input far below the limit for a document.
const MOST_LISTED: usize = 5_000;

/// The whole input. It has no placeholder.
pub fn text(run: &RunState, earlier: &RunId, follower: &Follower<'_>) -> Outcome<String> {
    let id = &run.id;
    let mut text = format!(
        "# Memory commission for {id}\n\n\
         System: {}\n\n\
         This run revises {earlier}, and keeps its boundary and its records. Read the source only \
         through `aas source ls|show|grep|quote {id}`.\n\n\
         ## What changed in the source\n",
        shown(&run.system)
    );

    for (position, (reviewed, frozen)) in follower.sources().enumerate() {
        let identity = shown(frozen.identity.as_str());
        let revision = shown(&frozen.revision);
        if reviewed.revision == frozen.revision {
            text += &format!("\nNothing in {identity}, which stays at {revision}.\n");
            continue;
        }

        let reviewed_revision = shown(&reviewed.revision);
        text += &format!("\n{identity} has moved from {reviewed_revision} to {revision}.\n\n");
        text += &list(reviewed, frozen, follower.changes(position)?)?;
    }
    Ok(text)
}

fn list(reviewed: &FrozenSource, frozen: &FrozenSource, changes: &[FileChange]) -> Outcome<String> {
    if changes.is_empty() {
        return Ok("No file differs.\n".to_owned());
    }
    let named = |path: &str| shown(&frozen.path_in_tree(path));

    let mut text = String::new();
    for change in changes.iter().take(MOST_LISTED) {
        text += &match change {
            FileChange::Added(path) => format!("- added: {}\n", named(path)),
            FileChange::Edited(path) => format!("- edited: {}\n", named(path)),
            FileChange::Deleted(path) => format!("- deleted: {}\n", named(path)),
            FileChange::Renamed { from, to } if reviewed.has_same_file(from, frozen, to)? => {
                format!("- only renamed: {} to {}\n", named(from), named(to))
            }
            FileChange::Renamed { from, to } => {
                format!("- renamed and edited: {} to {}\n", named(from), named(to))
            }
        };
    }

    if changes.len() > MOST_LISTED {
        text += &format!("- and {} more\n", changes.len() - MOST_LISTED);
    }
    Ok(text)
}

/// The input is free text, so not even a code span keeps a name from reading as a placeholder.
fn shown(name: &str) -> String {
    code_span(&printable(name).replace("{{", "{ {"))
}
