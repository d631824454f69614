//! What Git tracks at a path.

use std::path::Path;

use gix::ObjectId;

use super::failure::failure;
use super::repository::Repository;
use crate::diagnostic::finding::Outcome;

/// The objects that Git has for one path.
#[derive(Clone, Copy, Default)]
pub struct Tracked {
    /// In `HEAD`.
    pub committed: Option<ObjectId>,
    /// In the index.
    pub staged: Option<ObjectId>,
}

impl Tracked {
    /// Whether `HEAD` or the index has the path.
    pub fn anywhere(self) -> bool {
        self.committed.is_some() || self.staged.is_some()
    }
}

impl Repository {
    /// What `HEAD` and the index hold at `path`.
    pub fn tracked(&self, path: &str) -> Outcome<Tracked> {
        let committed = match self.commit_at("HEAD")? {
            Some(head) => head.entry(path)?.map(|entry| entry.id),
            None => None,
        };

        let index = self.index()?;
        let staged = match index.entry_by_path(path.into()) {
            Some(entry) => Some(entry.id),
            None if is_collapsed(&index, path) => committed,
            None => None,
        };

        Ok(Tracked { committed, staged })
    }

    /// Whether the index has the file at `path`, or some file in that folder.
    pub fn tracks(&self, path: &str) -> Outcome<bool> {
        Ok(holds(&**self.index()?, path))
    }

    /// The same, of the index as it was first read. That will do for advice on thousands of files.
    pub fn tracked_at_first(&self, path: &str) -> Outcome<bool> {
        let index = self.first_index.get_or_init(|| self.index());
        Ok(holds(index.as_ref().map_err(Clone::clone)?, path))
    }

    /// The worktree's own index, which is empty until something is added.
    pub(super) fn index(&self) -> Outcome<gix::worktree::Index> {
        self.local()
            .index_or_empty()
            .map_err(self.failed("read the index"))
    }

    /// An index in a file of its own.
    pub(super) fn index_at(&self, file: &Path) -> Outcome<gix::index::File> {
        let skip_checksum = true;
        gix::index::File::at(
            file,
            self.local().object_hash(),
            skip_checksum,
            Default::default(),
        )
        .map_err(|error| failure(file, "read the index", &error))
    }
}

fn holds(index: &gix::index::State, path: &str) -> bool {
    index.entry_by_path(path.into()).is_some()
        || index.path_is_directory(path.into())
        || is_collapsed(index, path)
}

/// A sparse index holds one entry for a whole folder, which is then as in `HEAD`.
fn is_collapsed(index: &gix::index::State, path: &str) -> bool {
    let mut folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
    index.is_sparse() && folders.any(|folder| index.entry_by_path(folder.into()).is_some())
}
