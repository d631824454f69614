//! What outlives a workspace's worktree: its runs, and the files that they rest on.

use super::description::Workspace;
use super::registry::Registry;
use crate::check::publication;
use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::layout::{CLOSED_WORKTREES, LOCAL_STATE};
use crate::model::run_state::{RunState, SourceKind};
use crate::run::state::Run;

impl Registry<'_> {
    /// Saves what Git ignores of each run, and what it published, so that a batch can still verify it.
    pub(super) fn keep_runs(&self, store: &Store, workspace: &Workspace) -> Outcome<()> {
        let top = &workspace.worktree_path;
        let there = self.base.in_worktree(top);
        let view = there.view();

        let mut paths = disk::walk(top, &there.tracked_as(LOCAL_STATE), |_| true)?;
        for id in view.runs()? {
            if let Ok(run) = Run::read(&view, &id) {
                paths.extend(capture(&view, &run.state));
                paths.extend(publication(&view, &run.state));
            }
        }

        for path in paths.iter().filter(|path| top.join(path).is_file()) {
            if let Some(file) = disk::read_within(&top.join(path), path, u64::MAX)? {
                let copy = format!("{CLOSED_WORKTREES}/{}/{path}", workspace.workspace_id);
                store.put(&self.top, &copy, file.bytes())?;
            }
        }
        Ok(())
    }
}

/// The run's capture, from the top of the worktree, if it lies inside.
fn capture(view: &View<'_>, run: &RunState) -> Option<String> {
    let source = run.source.as_ref()?;
    if source.kind == SourceKind::Git {
        return None;
    }

    let inside = source.path.strip_prefix(view.base.top()).ok()?;
    Some(inside.to_str()?.to_owned())
}

/// The run's review and retained result, and the result of whichever run has replaced that review.
fn publication(view: &View<'_>, run: &RunState) -> Vec<String> {
    let Some((review, _)) = run.status.review() else {
        return Vec::new();
    };

    let mut paths = vec![review.to_string(), run.id.retained()];
    if let Ok(Some(current)) = view.read(review.as_str()) {
        paths.extend(publication::run_of(&current).map(|run| run.retained()));
    }
    paths
        .iter()
        .map(|path| view.base.tracked_as(path))
        .collect()
}
