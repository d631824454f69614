//! What outlives a workspace's worktree: its runs, and the files that they rest on.

use std::collections::BTreeSet;

use super::description::Workspace;
use super::registry::Registry;
use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::layout::LOCAL_STATE;
use crate::model::run_state::RunState;
use crate::publication;
use crate::run::state::Run;
use crate::syntax::paths;

impl Registry<'_> {
    /// Copies these files of the worktree into the registry, where they keep their paths.
    pub(super) fn save_files(
        &self,
        store: &Store,
        workspace: &Workspace,
        paths: &BTreeSet<String>,
    ) -> Outcome<()> {
        let folder = self.saved_folder(workspace)?;

        for path in paths {
            if let Some(file) =
                disk::read_within(&workspace.worktree_path.join(path), path, u64::MAX)?
            {
                store.put(&self.top, &format!("{folder}/{path}"), file.bytes())?;
            }
        }
        Ok(())
    }
}

/// The files that the runs of a worktree need in order to verify, from its top.
pub fn files_of_runs(base: &KnowledgeBase) -> Outcome<BTreeSet<String>> {
    let view = base.view();

    let mut files = BTreeSet::from_iter(files_below(base, LOCAL_STATE)?);
    for id in view.runs()? {
        if let Ok(run) = Run::read(&view, &id) {
            files.extend(captures(base, &run.state));
            files.extend(published(&view, &run.state)?);
        }
    }

    files.retain(|path| base.top().join(path).is_file());
    Ok(files)
}

fn files_below(base: &KnowledgeBase, folder: &str) -> Outcome<Vec<String>> {
    disk::walk(base.top(), &base.tracked_as(folder), |_| true)
}

/// The run's captures that lie in the worktree. Extracted text lies in the shared cache.
fn captures(base: &KnowledgeBase, run: &RunState) -> Vec<String> {
    let mut captures = Vec::new();
    for (_, source) in run.sources() {
        if source.file_name().is_some()
            && let Ok(inside) = source.path.strip_prefix(base.top())
        {
            captures.push(inside.to_string_lossy().into_owned());
        }
    }
    captures
}

/// The run's review and retained folder, seal included, and the folder of the run that replaced it.
fn published(view: &View<'_>, run: &RunState) -> Outcome<Vec<String>> {
    let Some((review, _)) = run.status.review() else {
        return Ok(Vec::new());
    };
    let current = view.read(review).ok().flatten();
    let current_run = current.and_then(|file| publication::run_of(&file));

    let mut files = vec![view.base.tracked_as(review.as_str())];
    for id in current_run.iter().chain([&run.id]) {
        files.extend(files_below(view.base, paths::parent(&id.retained()))?);
    }
    Ok(files)
}
