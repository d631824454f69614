//! The only writer. It holds the lock, and applies plans in order. `docs/publication.md` says why
//! that is safe.

mod calls;
mod durable;
#[cfg(test)]
pub mod faults;
mod folder;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use self::durable::{TEMPORARY_PREFIX, TEMPORARY_SUFFIX, Write};
use super::disk;
use super::knowledge_base::KnowledgeBase;
use super::lock::Lock;
use super::view::View;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::model::file::File;
use crate::model::path::BasePath;
use crate::model::plan::{Change, Phase, Plan};

/// Proof that this process is the only writer in any worktree of the repository.
pub struct Store {
    _lock: Lock,
}

/// Why a plan stopped, and whether it had taken effect by then.
pub struct Stopped {
    pub findings: Findings,
    pub committed: bool,
}

impl From<Stopped> for Findings {
    fn from(stopped: Stopped) -> Self {
        stopped.findings
    }
}

impl Store {
    /// Takes the lock. If somebody else holds it, says so and waits.
    pub fn lock(base: &KnowledgeBase) -> Outcome<Self> {
        let lock = Lock::acquire(&locked_folder(base)?, GUARDED, base.progress.as_ref())?;
        Ok(Self { _lock: lock })
    }

    /// Applies `plan` below `root`, and returns a warning for each file that could not be tidied
    /// away.
    pub fn apply(&self, root: &Path, plan: &Plan) -> Result<Findings, Stopped> {
        let is_past_commit = |change: &Change| change.phase == Phase::Commit && change.is_done();
        let mut committed = plan.changes.iter().any(is_past_commit);
        let mut staged = Vec::new();
        let mut warnings = Findings::default();

        for change in &plan.changes {
            let mut write = Write::new(root, change);
            let outcome = write.perform();
            match change.phase {
                Phase::Stage if write.landed => staged.push(change),
                Phase::Commit if write.landed => committed = true,
                _ => {}
            }

            let Err(mut findings) = outcome else {
                continue;
            };
            if change.phase == Phase::Tidy {
                warnings.push(leftover(change, &findings));
                continue;
            }

            if !committed {
                findings.add(undo(root, &staged));
            }
            return Err(Stopped {
                findings,
                committed,
            });
        }
        Ok(warnings)
    }

    /// Writes one of the tool's own records, in place of whatever it held.
    pub fn put(&self, root: &Path, path: &str, bytes: impl Into<Vec<u8>>) -> Outcome<()> {
        let before = disk::read_within(&root.join(path), path, u64::MAX)?;

        self.apply(root, &Plan::writing(before, File::new(path, bytes)))?;
        Ok(())
    }

    /// Makes `folder` with `files` in it, all at once, so that a kill leaves no part of it there.
    pub fn create_folder(&self, root: &Path, folder: &BasePath, files: &[Rc<File>]) -> Outcome<()> {
        folder::create(root, folder, files)
    }

    /// Removes one of the tool's own records, if it is there.
    pub fn remove(&self, root: &Path, path: &BasePath) -> Outcome<()> {
        let before = disk::read_within(&root.join(path), path, u64::MAX)?;
        let mut plan = Plan::default();
        plan.change(Phase::Commit, path, before, None);

        self.apply(root, &plan)?;
        Ok(())
    }

    /// Makes a folder that Git ignores, whatever the repository's own rules are.
    pub fn ignore(&self, root: &Path, folder: &BasePath) -> Outcome<()> {
        let path = format!("{folder}/.gitignore");
        if root.join(&path).exists() {
            return Ok(());
        }
        self.put(root, &path, "*\n")
    }
}

/// What the lock guards, as a waiting command names it.
const GUARDED: &str = "the knowledge base";

/// The folder that all worktrees share, or the root outside Git.
fn locked_folder(base: &KnowledgeBase) -> Outcome<PathBuf> {
    Ok(match base.repository()? {
        Some(repository) => repository.common_dir(),
        None => base.root.clone(),
    })
}

/// Takes back the changes that readers could see, the last first.
fn undo(root: &Path, staged: &[&Change]) -> Findings {
    let mut findings = Findings::default();
    for change in staged.iter().rev() {
        findings.ok_or_record(Write::new(root, &change.undone()).perform());
    }
    findings
}

fn leftover(change: &Change, cause: &Findings) -> Finding {
    Finding::new(
        Code::Leftover,
        cause.worst_message(),
        "remove the file by hand",
    )
    .at(&change.path)
}

/// Whether this is the name of a file that the store was still writing.
pub fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

/// Plans to remove the temporary files in `folder`. Under the lock no writer is alive, so a kill
/// left them.
pub fn sweep(view: &View<'_>, folder: &BasePath, plan: &mut Plan) -> Outcome<()> {
    if view.refuse_symlinks(folder).is_err() {
        return Ok(());
    }

    for name in view.list(folder)?.iter().filter(|name| is_temporary(name)) {
        let path = folder.join(name);
        if let Ok(file) = view.read(&path) {
            plan.change(Phase::Prepare, &path, file, None);
        }
    }
    Ok(())
}
