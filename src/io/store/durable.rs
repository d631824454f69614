//! One change to one file: whole or not at all, and on the disk before the next begins.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::disk;
use crate::model::file::File;
use crate::model::layout::{RETAINED, REVIEWS, RUNS};
use crate::model::plan::Change;
use crate::syntax::paths;

pub const TEMPORARY_PREFIX: &str = ".aas-";
pub const TEMPORARY_SUFFIX: &str = ".tmp";

/// Every system call that changes the disk goes through here, so that tests can fail each in turn.
fn call<T>(system_call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    #[cfg(test)]
    super::faults::strike()?;
    system_call()
}

pub struct Write<'a> {
    change: &'a Change,
    target: PathBuf,
    folder: PathBuf,
    /// Readers see the change, even if a later call failed.
    pub landed: bool,
}

impl<'a> Write<'a> {
    pub fn new(root: &Path, change: &'a Change) -> Self {
        let target = root.join(&change.path);
        Self {
            change,
            folder: target.parent().unwrap_or(root).to_owned(),
            target,
            landed: false,
        }
    }

    pub fn perform(&mut self) -> Outcome<()> {
        let outcome = match &self.change.after {
            // Whoever wrote these bytes may have been killed before they were synced.
            Some(_) if self.change.is_done() => self.sync_folders(),
            Some(file) => self.replace(file),
            None => self.remove(),
        };
        // A run's folder stands for its ID, so none is left empty. This fails harmlessly if the folder holds anything.
        if self.is_in_run_folder() && (outcome.is_err() || self.change.after.is_none()) {
            let _ = call(|| fs::remove_dir(&self.folder));
        }
        outcome
    }

    fn is_in_run_folder(&self) -> bool {
        [RUNS, RETAINED].contains(&paths::parent(paths::parent(&self.change.path)))
    }

    fn failed(&self, doing: &'static str) -> impl Fn(io::Error) -> Findings {
        move |error| disk::failure(doing, &self.change.path, &error)
    }

    fn remove(&mut self) -> Outcome<()> {
        self.expect_before(&self.target)?;
        call(|| fs::remove_file(&self.target)).map_err(self.failed("remove the file"))?;
        self.landed = true;
        sync(&self.folder).map_err(self.failed("sync its folder"))
    }

    fn replace(&mut self, file: &File) -> Outcome<()> {
        create_folder(&self.folder).map_err(self.failed("create its folder"))?;
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(TEMPORARY_PREFIX)
            .suffix(TEMPORARY_SUFFIX)
            .permissions(Permissions::from_mode(0o666));
        let created = call(|| Ok(builder.tempfile_in(&self.folder)?.keep()?));
        let (handle, temporary) =
            created.map_err(self.failed("create a temporary file beside it"))?;
        let moved = self
            .fill(handle, file)
            .map_err(self.failed("write the file"))
            .and_then(|()| self.move_in(&temporary));
        if moved.is_err() && !self.landed {
            let _ = call(|| fs::remove_file(&temporary));
        }
        moved.and_then(|()| self.sync_folders())
    }

    fn fill(&self, mut handle: fs::File, file: &File) -> io::Result<()> {
        if let Ok(replaced) = fs::metadata(&self.target) {
            call(|| handle.set_permissions(replaced.permissions()))?;
        }
        call(|| handle.write_all(file.bytes()))?;
        call(|| handle.sync_all())
    }

    /// Renames the temporary file into place, without ever destroying bytes that the plan did not expect there.
    ///
    /// An editor takes no lock, and may save a review between the comparison and the rename. So the two files are
    /// exchanged, and exchanged back if the displaced one turns out to be that save.
    fn move_in(&mut self, temporary: &Path) -> Outcome<()> {
        self.expect_before(&self.target)?;
        let flags = match self.change.before {
            None => RenameFlags::NOREPLACE,
            Some(_) if paths::is_within(&self.change.path, REVIEWS) => RenameFlags::EXCHANGE,
            Some(_) => RenameFlags::empty(),
        };
        let target = self.target.clone();
        let rename = || call(|| Ok(renameat_with(CWD, temporary, CWD, &target, flags)?));
        let exchanged = match rename() {
            Ok(()) => flags == RenameFlags::EXCHANGE,
            Err(error)
                if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) =>
            {
                return Err(self.changed_meanwhile());
            }
            Err(error)
                if matches!(
                    Errno::from_io_error(&error),
                    Some(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP)
                ) =>
            {
                call(|| fs::rename(temporary, &target))
                    .map_err(self.failed("rename the file into place"))?;
                false
            }
            Err(error) => return Err(self.failed("rename the file into place")(error)),
        };
        self.landed = true;
        if !exchanged {
            return Ok(());
        }
        if let Err(unexpected) = self.expect_before(temporary) {
            self.landed = rename().is_err();
            return Err(unexpected);
        }
        call(|| fs::remove_file(temporary)).map_err(self.failed("remove the file that it replaced"))
    }

    fn expect_before(&self, path: &Path) -> Outcome<()> {
        let expected = self.change.before.as_ref().map(|file| file.bytes());
        let limit = expected.map_or(0, <[u8]>::len) as u64 + 1;
        let actual = disk::read_head(path, &self.change.path, limit)?;
        if actual.as_deref() == expected {
            Ok(())
        } else {
            Err(self.changed_meanwhile())
        }
    }

    fn changed_meanwhile(&self) -> Findings {
        let message =
            "something else changed this file while the command ran, and that change was kept";
        Finding::new(
            Code::FileChanged,
            message,
            "look at the file, then repeat the command",
        )
        .at(&self.change.path)
        .into()
    }

    fn sync_folders(&self) -> Outcome<()> {
        // A killed attempt may have made a retained result's folder without syncing its entry.
        let above = self
            .folder
            .parent()
            .filter(|_| paths::is_within(&self.change.path, RETAINED));
        [self.folder.as_path()]
            .into_iter()
            .chain(above)
            .try_for_each(sync)
            .map_err(self.failed("sync its folder"))
    }
}

fn sync(folder: &Path) -> io::Result<()> {
    call(|| fs::File::open(folder)?.sync_all())
}

fn create_folder(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else {
        return Ok(());
    };
    create_folder(parent)?;
    call(|| fs::create_dir_all(folder))?;
    sync(parent)
}
