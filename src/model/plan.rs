//! A step as data: the files that it changes, in order.

use std::rc::Rc;

use super::file::File;
use super::path::BasePath;

/// Where a change stands relative to the one that makes the step take effect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Phase {
    /// Harmless if the step goes no further.
    Prepare,
    /// Visible to readers, so it is undone if the step fails before it commits.
    Stage,
    Commit,
    /// Owed once the step has committed.
    Finish,
    /// Its failure is only worth a warning.
    Tidy,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: BasePath,
    /// What the file held when the step was planned. The store refuses to replace anything else.
    pub before: Option<Rc<File>>,
    pub after: Option<Rc<File>>,
    pub phase: Phase,
}

impl Change {
    /// The bytes are already in place, though perhaps not yet on the disk.
    pub fn is_done(&self) -> bool {
        self.before.as_ref().map(|file| file.bytes())
            == self.after.as_ref().map(|file| file.bytes())
    }

    pub fn undone(&self) -> Self {
        Self {
            before: self.after.clone(),
            after: self.before.clone(),
            ..self.clone()
        }
    }
}

#[derive(Clone, Default, Debug)]
#[must_use = "a plan does nothing until the store applies it"]
pub struct Plan {
    pub changes: Vec<Change>,
}

impl Plan {
    pub fn change(
        &mut self,
        phase: Phase,
        path: &BasePath,
        before: Option<Rc<File>>,
        after: Option<Rc<File>>,
    ) {
        if before.is_some() || after.is_some() {
            self.changes.push(Change {
                path: path.clone(),
                before,
                after,
                phase,
            });
        }
    }

    /// A plan that writes one file.
    pub fn writing(before: Option<Rc<File>>, after: Rc<File>) -> Self {
        Self {
            changes: vec![Change {
                path: after.path.clone(),
                before,
                after: Some(after),
                phase: Phase::Commit,
            }],
        }
    }
}
