//! The cache's folder, in the main worktree.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::SOURCES;

pub fn path(base: &KnowledgeBase) -> Outcome<PathBuf> {
    Ok(base.home()?.root.join(SOURCES))
}

/// Makes the folder, with the rule that has Git ignore it.
pub fn create(base: &KnowledgeBase) -> Outcome<()> {
    if path(base)?.join(".gitignore").exists() {
        return Ok(());
    }

    fs::create_dir_all(&base.root)
        .map_err(|error| disk::failure("make the cache", base.root.display(), &error))?;
    Store::lock(base)?.ignore(&base.home()?.root, SOURCES)
}

/// Whether `repository` is one of the cache's, and not a user's own.
pub fn holds(repository: &Path) -> bool {
    let folder = repository.parent();
    folder.is_some_and(|folder| folder.ends_with(SOURCES))
}
