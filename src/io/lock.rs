//! Kernel locks, which a kill cannot leave behind.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use super::disk;
use super::progress::Progress;
use crate::diagnostic::finding::{Findings, Outcome};

/// Held until dropped.
pub struct Lock(File);

impl Lock {
    /// Locks a folder, or an empty file that it creates. If somebody else holds the lock, says so
    /// and waits.
    pub fn acquire(path: &Path, guarded: &str, progress: &dyn Progress) -> Outcome<Self> {
        if let Some(lock) = Self::try_acquire(path)? {
            return Ok(lock);
        }

        progress.say(&format!(
            "waiting for another `aas` to release the lock on {guarded}"
        ));
        let file = open(path).map_err(|error| failure(path, &error))?;
        file.lock().map_err(|error| failure(path, &error))?;
        Ok(Self(file))
    }

    /// Like [`Self::acquire`], but `None` if somebody else holds the lock.
    pub fn try_acquire(path: &Path) -> Outcome<Option<Self>> {
        let file = open(path).map_err(|error| failure(path, &error))?;

        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failure(path, &error)),
        }
    }

    /// A handle through which a child process keeps the lock, even if this process is killed.
    pub fn share(&self) -> io::Result<File> {
        self.0.try_clone()
    }
}

impl Drop for Lock {
    /// Closing is not enough: a process that another thread is just starting holds a copy of every
    /// descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> io::Result<File> {
    if path.is_dir() {
        return File::open(path);
    }

    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}

fn failure(path: &Path, error: &io::Error) -> Findings {
    disk::failure("take the lock", path.display(), error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_lock_is_free_even_while_a_copy_of_its_descriptor_lives() {
        let folder = tempfile::tempdir().unwrap();
        let lock = Lock::try_acquire(folder.path()).unwrap().unwrap();
        let _copy = lock.share().unwrap();
        assert!(Lock::try_acquire(folder.path()).unwrap().is_none());

        drop(lock);
        assert!(Lock::try_acquire(folder.path()).unwrap().is_some());
    }
}
