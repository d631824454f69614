//! One change to one file: whole or not at all, and on the disk before the next begins.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write as _};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::RenameFlags;

use super::calls::{call, create_folder, rename_with, sync_folder};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::disk;
use crate::model::file::File;
use crate::model::layout::{RETAINED, REVIEWS, RUNS};
use crate::model::plan::Change;
use crate::syntax::paths;

pub const TEMPORARY_PREFIX: &str = ".aas-";
pub const TEMPORARY_SUFFIX: &str = ".tmp";

/// A change on its way to the disk.
pub struct Write<'a> {
    root: &'a Path,
    change: &'a Change,
    target: PathBuf,
    folder: PathBuf,
    /// Readers see the change, even if a later call failed.
    pub landed: bool,
}

impl<'a> Write<'a> {
    pub fn new(root: &'a Path, change: &'a Change) -> Self {
        let target = root.join(&change.path);
        let folder = target.parent().unwrap_or(root).to_owned();

        Self {
            root,
            change,
            target,
            folder,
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

        if outcome.is_err() || self.change.after.is_none() {
            self.remove_empty_run_folders();
        }
        outcome
    }

    fn remove(&mut self) -> Outcome<()> {
        self.expect_before(&self.target)?;

        call(|| fs::remove_file(&self.target)).map_err(self.failed("remove the file"))?;
        self.landed = true;

        sync_folder(&self.folder).map_err(self.failed("sync its folder"))
    }

    fn replace(&mut self, file: &File) -> Outcome<()> {
        create_folder(&self.folder).map_err(self.failed("create its folder"))?;
        let (handle, temporary) = self
            .create_temporary()
            .map_err(self.failed("create a temporary file beside it"))?;

        let moved = match self.fill(handle, file) {
            Ok(()) => self.move_in(&temporary),
            Err(error) => Err(self.failed("write the file")(error)),
        };
        if moved.is_err() && !self.landed {
            let _ = call(|| fs::remove_file(&temporary));
        }
        moved?;

        self.sync_folders()
    }

    fn create_temporary(&self) -> io::Result<(fs::File, PathBuf)> {
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(TEMPORARY_PREFIX)
            .suffix(TEMPORARY_SUFFIX)
            .permissions(Permissions::from_mode(0o666));

        call(|| Ok(builder.tempfile_in(&self.folder)?.keep()?))
    }

    fn fill(&self, mut handle: fs::File, file: &File) -> io::Result<()> {
        if let Ok(replaced) = fs::metadata(&self.target) {
            call(|| handle.set_permissions(replaced.permissions()))?;
        }

        call(|| handle.write_all(file.bytes()))?;
        call(|| handle.sync_all())
    }

    /// Renames the temporary file into place, without ever destroying bytes that the plan did not
    /// expect there.
    fn move_in(&mut self, temporary: &Path) -> Outcome<()> {
        self.expect_before(&self.target)?;

        let flags = match self.change.before {
            None => RenameFlags::NOREPLACE,
            Some(_) if paths::is_within(&self.change.path, REVIEWS) => RenameFlags::EXCHANGE,
            Some(_) => RenameFlags::empty(),
        };
        let has_flags = rename_with(temporary, &self.target, flags)
            .map_err(|error| self.rename_failed(error))?;
        if !has_flags {
            call(|| fs::rename(temporary, &self.target))
                .map_err(|error| self.rename_failed(error))?;
        }
        self.landed = true;

        if has_flags && flags == RenameFlags::EXCHANGE {
            self.drop_displaced(temporary)?;
        }
        Ok(())
    }

    /// An editor takes no lock, and may save a review between the comparison and the rename. So the
    /// two files are exchanged, and exchanged back if the displaced one turns out to be that save.
    fn drop_displaced(&mut self, displaced: &Path) -> Outcome<()> {
        if let Err(unexpected) = self.expect_before(displaced) {
            if let Ok(true) = rename_with(displaced, &self.target, RenameFlags::EXCHANGE) {
                self.landed = false;
            }
            return Err(unexpected);
        }

        call(|| fs::remove_file(displaced)).map_err(self.failed("remove the file that it replaced"))
    }

    /// Refuses unless `path` holds what the plan expected to replace.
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

    fn sync_folders(&self) -> Outcome<()> {
        sync_folder(&self.folder).map_err(self.failed("sync its folder"))?;

        // A killed attempt may have made a retained result's folder without syncing its entry.
        if paths::is_within(&self.change.path, RETAINED)
            && let Some(above) = self.folder.parent()
        {
            sync_folder(above).map_err(self.failed("sync its folder"))?;
        }
        Ok(())
    }

    /// A run's folder stands for its ID, so none is left empty, nor any folder within it.
    fn remove_empty_run_folders(&self) {
        let is_of_a_run = |folder: &str| {
            let above = paths::parent(folder);
            paths::is_within(above, RUNS) || paths::is_within(above, RETAINED)
        };

        let mut folder = paths::parent(&self.change.path);
        // Removal fails harmlessly at the first folder that holds anything.
        while is_of_a_run(folder) && call(|| fs::remove_dir(self.root.join(folder))).is_ok() {
            folder = paths::parent(folder);
        }
    }

    fn failed(&self, doing: &'static str) -> impl Fn(io::Error) -> Findings {
        move |error| disk::failure(doing, &self.change.path, &error)
    }

    fn rename_failed(&self, error: io::Error) -> Findings {
        match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotFound => self.changed_meanwhile(),
            _ => self.failed("rename the file into place")(error),
        }
    }

    fn changed_meanwhile(&self) -> Findings {
        let message =
            "something else changed this file while the command ran, and that change was kept";
        let help = "look at the file, then repeat the command";
        Finding::new(Code::FileChanged, message, help)
            .at(&self.change.path)
            .into()
    }
}
