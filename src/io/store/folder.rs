//! A new folder of several files: whole or not at all.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::rc::Rc;

use super::calls::{call, sync_folder};
use super::durable::{TEMPORARY_PREFIX, TEMPORARY_SUFFIX, Write};
use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::model::file::File;
use crate::model::path::BasePath;
use crate::model::plan::{Change, Phase};

/// Writes `files` into a temporary folder, and renames that to `folder`, which must not hold
/// anything. The temporary name is always the same, so the next attempt clears what a kill left.
pub fn create(root: &Path, folder: &BasePath, files: &[Rc<File>]) -> Outcome<()> {
    let name = folder.file_name();
    let temporary = folder
        .parent()
        .join(&format!("{TEMPORARY_PREFIX}{name}{TEMPORARY_SUFFIX}"));
    let failed = |error| disk::failure("create the folder", folder, &error);

    clear(&root.join(&temporary)).map_err(failed)?;
    let moved = fill(root, &temporary, files).and_then(|()| {
        call(|| fs::rename(root.join(&temporary), root.join(folder))).map_err(failed)
    });
    if moved.is_err() {
        let _ = clear(&root.join(&temporary));
    }
    moved?;

    sync_folder(&root.join(folder.parent())).map_err(failed)
}

fn fill(root: &Path, folder: &BasePath, files: &[Rc<File>]) -> Outcome<()> {
    for file in files {
        let change = Change {
            path: folder.join(file.path.file_name()),
            before: None,
            after: Some(Rc::clone(file)),
            phase: Phase::Prepare,
        };
        Write::new(root, &change).perform()?;
    }
    Ok(())
}

fn clear(folder: &Path) -> io::Result<()> {
    match call(|| fs::remove_dir_all(folder)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
