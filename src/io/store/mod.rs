//! The only writer. It holds the lock, and applies plans in order. `docs/publication.md` says why that is safe.

mod durable;
#[cfg(test)]
pub mod faults;

use std::path::{Path, PathBuf};

use self::durable::{TEMPORARY_PREFIX, TEMPORARY_SUFFIX, Write};
use super::disk;
use super::knowledge_base::KnowledgeBase;
use super::lock::Lock;
use super::view::View;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::model::file::File;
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
    pub fn lock(base: &KnowledgeBase) -> Outcome<Self> {
        let folder: PathBuf = base
            .repository()?
            .map_or_else(|| base.root.clone(), |repository| repository.common_dir());
        Ok(Self {
            _lock: Lock::acquire(&folder, "the knowledge base", base.progress.as_ref())?,
        })
    }

    /// Applies `plan` below `root`, and returns a warning for each file that could not be tidied away.
    pub fn apply(&self, root: &Path, plan: &Plan) -> Result<Findings, Stopped> {
        let mut committed = plan
            .changes
            .iter()
            .any(|change| change.phase == Phase::Commit && change.is_done());
        let (mut staged, mut warnings) = (Vec::<&Change>::new(), Findings::default());
        for change in &plan.changes {
            let mut write = Write::new(root, change);
            let outcome = write.perform();
            committed |= write.landed && change.phase == Phase::Commit;
            if write.landed && change.phase == Phase::Stage {
                staged.push(change);
            }
            match outcome {
                Ok(()) => {}
                Err(findings) if change.phase == Phase::Tidy => {
                    warnings.push(
                        Finding::new(
                            Code::Leftover,
                            findings.worst_message(),
                            "remove the file by hand",
                        )
                        .at(&change.path),
                    );
                }
                Err(mut findings) => {
                    for change in staged.iter().rev().filter(|_| !committed) {
                        findings.ok_or_record(Write::new(root, &change.undone()).perform());
                    }
                    return Err(Stopped {
                        findings,
                        committed,
                    });
                }
            }
        }
        Ok(warnings)
    }

    /// Writes one of the tool's own records, in place of whatever it held.
    pub fn put(&self, root: &Path, path: &str, bytes: impl Into<Vec<u8>>) -> Outcome<()> {
        let before = disk::read_within(&root.join(path), path, u64::MAX)?;
        self.apply(root, &Plan::writing(before, File::new(path, bytes)))?;
        Ok(())
    }

    pub fn remove(&self, root: &Path, path: &str) -> Outcome<()> {
        let mut plan = Plan::default();
        plan.change(
            Phase::Commit,
            path,
            disk::read_within(&root.join(path), path, u64::MAX)?,
            None,
        );
        self.apply(root, &plan)?;
        Ok(())
    }

    /// Makes a folder that Git ignores, whatever the repository's own rules are.
    pub fn ignore(&self, root: &Path, folder: &str) -> Outcome<()> {
        let path = format!("{folder}/.gitignore");
        if root.join(&path).exists() {
            Ok(())
        } else {
            self.put(root, &path, "*\n")
        }
    }
}

pub fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

/// Plans to remove the temporary files in `folder`. Under the lock no writer is alive, so a kill left them.
pub fn sweep(view: &View<'_>, folder: &str, plan: &mut Plan) -> Outcome<()> {
    let names = if view.refuse_symlinks(folder).is_ok() {
        view.list(folder)?
    } else {
        Default::default()
    };
    for path in names
        .iter()
        .filter(|name| is_temporary(name))
        .map(|name| format!("{folder}/{name}"))
    {
        plan.change(Phase::Prepare, &path, view.read(&path).ok().flatten(), None);
    }
    Ok(())
}
