//! The system calls that change the disk. All go through [`call`], so that tests can fail each in
//! turn.

use std::fs;
use std::io;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

pub fn call<T>(system_call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    #[cfg(test)]
    super::faults::strike()?;

    system_call()
}

/// Makes a call that not every file system has, and says whether this one has it.
fn optional_call(system_call: impl FnOnce() -> io::Result<()>) -> io::Result<bool> {
    let outcome = call(|| {
        #[cfg(test)]
        super::faults::refuse_optional_call()?;

        system_call()
    });

    match outcome {
        Ok(()) => Ok(true),
        Err(error) => match Errno::from_io_error(&error) {
            Some(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
            _ => Err(error),
        },
    }
}

/// Renames with `flags`. Returns false, having done nothing, where the file system lacks them.
pub fn rename_with(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<bool> {
    optional_call(|| Ok(renameat_with(CWD, from, CWD, to, flags)?))
}

/// Puts a folder's entries on the disk. A file system that cannot do that keeps its own order, and
/// there is nothing better to ask of it.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    optional_call(|| fs::File::open(folder)?.sync_all())?;
    Ok(())
}

/// Makes a folder and those above it, each on the disk before the next.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let Some(parent) = folder.parent() else {
        return Ok(());
    };

    create_folder(parent)?;
    call(|| fs::create_dir_all(folder))?;
    sync_folder(parent)
}
