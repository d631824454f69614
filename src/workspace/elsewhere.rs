//! What lies in other worktrees and on their branches: runs, and reviews that are not merged.

use std::path::Path;

use super::description::Workspace;
use super::earlier::USE_SEPARATOR;
use super::registry::Registry;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::{self, CLOSED_WORKTREES, ReviewPath};
use crate::model::run_id::RunId;
use crate::publication;

impl Registry<'_> {
    /// The knowledge base on each workspace's branch, closed workspaces included.
    pub fn branches(&self) -> Outcome<Vec<KnowledgeBase>> {
        let mut branches = Vec::new();
        for workspace in self.all::<Workspace>()? {
            branches.extend(at_revision(self.base, &workspace.branch_ref())?);
        }
        Ok(branches)
    }

    /// A note for each publication of `review` that another workspace has, and the caller lacks.
    pub fn unmerged_publications(&self, review: &ReviewPath) -> Outcome<Findings> {
        let here = self.base.view();
        let mut named = Vec::new();
        let mut notes = Findings::default();

        for workspace in self.all::<Workspace>()? {
            let branch = at_revision(self.base, &workspace.branch_ref())?;
            let worktree = workspace
                .is_usable()
                .then(|| self.base.in_worktree(&workspace.worktree_path));

            for there in branch.iter().chain(&worktree) {
                let Some(run) = run_of(&there.view(), review) else {
                    continue;
                };
                if !has_seen(&here, &run) && !named.contains(&run) {
                    let is_committed = there.snapshot().is_some();
                    notes.push(unmerged_note(&workspace, &run, is_committed).at(review));
                    named.push(run);
                }
            }
        }
        Ok(notes)
    }

    /// The reviews on the workspace's branch that the branch it started from lacks.
    pub(super) fn unmerged_reviews(&self, workspace: &Workspace) -> Outcome<Vec<ReviewPath>> {
        let home = self.base.home()?;
        let Some(branch) = at_revision(&home, &workspace.branch_ref())? else {
            return Ok(Vec::new());
        };
        let target = at_revision(&home, &workspace.base_ref())?;
        let start = at_revision(&home, &workspace.base_commit)?;

        let repository = home.required_repository("a workspace")?;
        let tip = repository
            .resolve(&workspace.branch_ref())?
            .unwrap_or_default();
        if repository.has_in_history(&workspace.base_ref(), &tip)? {
            return Ok(Vec::new());
        }

        // A squash or a rebase merges the files and not the commits, so the files are compared.
        let branch = branch.view();
        let target = target.as_ref().unwrap_or(&home).view();
        let start = start.as_ref().unwrap_or(&home).view();

        let mut unmerged = Vec::new();
        for review in branch.reviews()? {
            let blob = branch.blob_id(&review)?;
            if target.blob_id(&review)? == blob {
                continue;
            }

            let is_new = match run_of(&branch, &review) {
                Some(run) => !has_seen(&target, &run),
                None => start.blob_id(&review)? != blob,
            };
            if is_new {
                unmerged.push(review);
            }
        }
        Ok(unmerged)
    }

    /// Says where a run is that the caller's worktree lacks, if another has it or had it.
    pub fn whereabouts(&self, run: &RunId) -> Outcome<Option<Finding>> {
        let has_run = |base: &KnowledgeBase| base.view().exists(&run.file(layout::STATE));

        if let Some(there) = self.base.siblings()?.into_iter().find(has_run) {
            let root = there.root.to_string_lossy();
            let message = format!(
                "the run {run} is in another worktree, {}",
                quote_for_message(&root)
            );
            let help = format!(
                "work on it there: aas -C {} status {run}",
                shell_word(&root)
            );
            return Ok(Some(Finding::new(Code::NotFound, message, help)));
        }

        let saved = self.base.closed_siblings()?.into_iter().find(has_run);
        Ok(saved.map(|saved| self.in_closed_workspace(&saved.root, run)))
    }

    fn in_closed_workspace(&self, saved_root: &Path, run: &RunId) -> Finding {
        let below_closed = saved_root
            .strip_prefix(self.top.join(CLOSED_WORKTREES))
            .unwrap_or(saved_root);
        let below_closed = below_closed.to_string_lossy();
        let id = below_closed
            .split(['/', USE_SEPARATOR])
            .next()
            .unwrap_or_default();

        let folder = saved_root.join(run.folder());
        let message = format!("the run {run} ended in the workspace {id}, which is closed");
        let help = format!(
            "its folder was saved: aas status {}",
            shell_word(&folder.to_string_lossy())
        );
        Finding::new(Code::NotFound, message, help)
    }
}

/// `None` if the revision names no commit, as when its branch was deleted.
fn at_revision(base: &KnowledgeBase, revision: &str) -> Outcome<Option<KnowledgeBase>> {
    let Some(repository) = base.repository()? else {
        return Ok(None);
    };

    match repository.commit_at(revision)? {
        Some(commit) => base.at_commit(&commit).map(Some),
        None => Ok(None),
    }
}

/// The run that published the review at this path, if a run did.
fn run_of(view: &View<'_>, review: &ReviewPath) -> Option<RunId> {
    publication::run_of(&*view.read(review).ok()??)
}

/// Whether the run's publication has reached this knowledge base, whatever became of it there.
fn has_seen(view: &View<'_>, run: &RunId) -> bool {
    view.exists(&run.retained()) || view.exists(&run.withdrawal())
}

fn unmerged_note(workspace: &Workspace, run: &RunId, is_committed: bool) -> Finding {
    let place = if is_committed {
        format!("on its branch `{}`", workspace.branch)
    } else {
        "in its worktree, uncommitted".to_owned()
    };

    let message = format!(
        "{} has a publication of this review {place}: {run}, which is not merged here",
        workspace.workspace_id
    );
    let help = "the two would conflict at the merge; take other work, or merge that one and then inspect again";
    Finding::new(Code::ReviewUnmerged, message, help)
}
