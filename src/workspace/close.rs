//! Removes a workspace's worktree once nothing in it can be lost. The branch stays.

use std::fs;
use std::path::{Path, PathBuf};

use super::description::{Operation, Workspace, WorkspaceStatus};
use super::registry::Registry;
use super::survey::Inventory;
use super::worktree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, some_of};
use crate::io::disk;
use crate::io::git::Repository;
use crate::io::git::program::Git;
use crate::io::store::Store;
use crate::model::digest::Digest;
use crate::model::layout::ReviewPath;

/// What closing a workspace does, or would do.
pub struct Closing {
    pub workspace: Workspace,
    /// The ignored files and folders that go with the worktree.
    pub ignored: Vec<String>,
    /// The reviews that only its branch holds.
    pub unmerged: Vec<ReviewPath>,
    pub notes: Findings,
}

/// What is left of a workspace's worktree.
enum Remains {
    Whole(Inventory),
    /// An earlier `close` has renamed the folder, and Git still lists it.
    GitEntry,
    /// Git does not list it, and nothing is at its path.
    Nothing,
}

impl Registry<'_> {
    /// Saves the run folders, removes the worktree and releases the leases. Safe to repeat.
    ///
    /// A dry run makes every check, and changes nothing.
    pub fn close(&self, name: &str, is_dry_run: bool) -> Outcome<Closing> {
        let repository = self.base.required_repository("a workspace")?;
        let store = Store::lock(self.base)?;

        let mut workspace: Workspace = self.get(name)?;
        if workspace.status == WorkspaceStatus::Closed {
            return self.describe_closing(workspace, None);
        }
        if workspace.is_unfinished(Operation::Add) && !is_dry_run {
            repository.discard_half_made_worktree(&workspace.worktree_path)?;
        }

        let remains = self.remains(repository, &mut workspace)?;
        let mut closing = self.describe_closing(workspace, Some(&remains))?;
        if is_dry_run {
            return Ok(closing);
        }

        let workspace = &mut closing.workspace;
        let doomed = doomed_path(repository, workspace);
        self.note_leases_and_hooks(workspace)?;
        workspace.relations.lock_scopes.clear();

        self.attempt(&store, workspace, Operation::Close, |workspace| {
            self.remove(&store, workspace, &remains, &doomed)?;
            self.release_where(&store, "its workspace was closed", |lease| {
                lease.workspace_id == workspace.workspace_id
            })
        })?;
        Ok(closing)
    }

    /// Finds the worktree, and moves the workspace's path to it. Refuses if work might be lost.
    fn remains(&self, repository: &Repository, workspace: &mut Workspace) -> Outcome<Remains> {
        let linked = repository.worktrees()?.split_off(1);
        let recorded = &workspace.worktree_path;

        // Once a worktree has been removed by hand, its path may go to another workspace.
        let mut others = self.all::<Workspace>()?;
        others.retain(|other| other.workspace_id != workspace.workspace_id && other.is_usable());
        let is_taken = others
            .iter()
            .any(|other| worktree::is_on_branch(recorded, other));

        // `git worktree move` may have taken it elsewhere.
        let at_recorded = linked.iter().find(|top| *top == recorded && !is_taken);
        let on_branch = || {
            linked
                .iter()
                .find(|top| worktree::is_on_branch(top, workspace))
        };
        let Some(top) = at_recorded.or_else(on_branch) else {
            let was_never_made = workspace.is_unfinished(Operation::Add);
            if recorded.exists() && !is_taken && !was_never_made {
                return Err(worktree::unreadable(workspace).into());
            }
            return Ok(Remains::Nothing);
        };

        workspace.worktree_path = top.clone();
        if top.exists() {
            self.survey(workspace).map(Remains::Whole)
        } else if doomed_path(repository, workspace).exists() {
            Ok(Remains::GitEntry)
        } else {
            // It may only have been moved, and removing Git's entry would cut it off.
            Err(worktree::missing(workspace).into())
        }
    }

    /// `remains` is `None` for a workspace that is closed already.
    fn describe_closing(
        &self,
        workspace: Workspace,
        remains: Option<&Remains>,
    ) -> Outcome<Closing> {
        let mut notes = Findings::default();
        let mut ignored = Vec::new();

        match remains {
            Some(Remains::Whole(survey)) if !survey.ignored.is_empty() => {
                let problem = format!(
                    "has ignored files, which go with its worktree: {}",
                    some_of(&survey.ignored)
                );
                let help = "no copy is kept; `--dry-run` names such files beforehand";
                notes.push(workspace.finding(Code::IgnoredFilesRemoved, &problem, help));
                ignored.extend(survey.ignored.iter().cloned());
            }
            Some(Remains::Nothing) if workspace.failure.is_none() => {
                let path = quote_for_message(workspace.worktree_path.to_string_lossy());
                let problem =
                    format!("no longer has a worktree at {path}, so there are no runs to save");
                let note = workspace.finding(Code::WorkspaceDrifted, &problem, "its branch stays");
                notes.push(note.with_severity(Severity::Note));
            }
            _ => {}
        }

        let unmerged = self.unmerged_reviews(&workspace)?;
        if !unmerged.is_empty() {
            let names: Vec<&str> = unmerged.iter().map(|review| review.file_name()).collect();
            let problem = format!("has reviews that are not merged: {}", some_of(&names));
            let help = format!("they stay on its branch: git merge {}", workspace.branch);
            notes.push(workspace.finding(Code::ReviewUnmerged, &problem, help));
        }

        Ok(Closing {
            workspace,
            ignored,
            unmerged,
            notes,
        })
    }

    /// The folder is renamed before it is emptied, so that a half-removed one is never taken for work.
    fn remove(
        &self,
        store: &Store,
        workspace: &Workspace,
        remains: &Remains,
        doomed: &Path,
    ) -> Outcome<()> {
        let top = &workspace.worktree_path;
        let failed = |error| disk::failure("remove the worktree", top.display(), &error);

        if let Remains::Whole(survey) = remains {
            self.save_files(store, workspace, &survey.kept)?;
            fs::rename(top, doomed).map_err(failed)?;
        }
        if !matches!(remains, Remains::Nothing) {
            Git::within(&self.top)
                .args(["worktree", "remove"])
                .args([top])
                .run()?;
        }
        if doomed.exists() {
            fs::remove_dir_all(doomed).map_err(failed)?;
        }
        Ok(())
    }
}

/// What the worktree is called while it is being removed.
///
/// Sibling repositories may each have a workspace of this name, and their worktrees share a
/// folder. No two worktrees there have one name, so the worktree's name is part of this one.
fn doomed_path(repository: &Repository, workspace: &Workspace) -> PathBuf {
    let top = &workspace.worktree_path;
    let id = &workspace.workspace_id;

    // Format 1 left that part out. Such a folder is ours only if it points to our repository.
    let shared = top.with_file_name(format!(".{id}.closing"));
    let link = fs::read_to_string(shared.join(".git")).unwrap_or_default();
    let git_dir = link
        .strip_prefix("gitdir: ")
        .map(|path| Path::new(path.trim_end()));
    if !top.exists() && git_dir.is_some_and(|git_dir| git_dir.starts_with(repository.common_dir()))
    {
        return shared;
    }

    let name = Digest::of(top.file_name().unwrap_or_default().as_encoded_bytes()).short();
    top.with_file_name(format!(".{id}.{name}.closing"))
}
