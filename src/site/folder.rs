//! The folder that a site is written to.
//!
//! A record in it lists the files that `aas site` made, and no other file is ever replaced or
//! removed. Pages are written to a draft folder first, so that a refusal leaves the earlier site.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::disk;
use crate::io::lock::Lock;
use crate::io::progress::Progress;
use crate::syntax::paths;

const RECORD: &str = ".aas-site";
const RECORD_HEADING: &str = "# `aas site` made these files, and replaces or removes them.";
const DRAFT: &str = ".aas-site-draft";

/// A site that is being written. Dropping it discards whatever was not put in place.
pub struct SiteFolder {
    path: PathBuf,
    was_there: bool,
    /// The files of the earlier site.
    earlier: BTreeSet<String>,
    written: Mutex<BTreeSet<String>>,
    _lock: Lock,
}

impl SiteFolder {
    /// Claims `path`, which must be new, empty or an earlier site.
    pub fn open(path: &Path, progress: &dyn Progress) -> Outcome<Self> {
        let was_there = path.exists();
        fs::create_dir_all(path).map_err(failed("make the folder", path))?;
        let lock = Lock::acquire(path, "the site", progress)?;
        let earlier = earlier_files(path)?;

        // A build that was killed leaves its draft.
        let draft = path.join(DRAFT);
        if draft.exists() {
            fs::remove_dir_all(&draft).map_err(failed("remove the folder", &draft))?;
        }

        Ok(Self {
            path: path.to_owned(),
            was_there,
            earlier,
            written: Mutex::default(),
            _lock: lock,
        })
    }

    /// Adds a file to the draft. Any thread may.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Outcome<()> {
        let path = self.path.join(DRAFT).join(name);
        make_parent(&path)?;
        fs::write(&path, content).map_err(failed("write the file", &path))?;

        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        written.insert(name.to_owned());
        Ok(())
    }

    /// Puts the draft in place of the earlier site.
    pub fn finish(mut self) -> Outcome<()> {
        let written = self.written.get_mut();
        let written = std::mem::take(written.unwrap_or_else(PoisonError::into_inner));

        // Wherever this is interrupted, the record names every file that is there.
        self.record(written.union(&self.earlier))?;

        // Removing comes first: where names ignore case, a stale name may be that of a new page.
        for stale in self.earlier.difference(&written) {
            let path = self.path.join(stale);
            fs::remove_file(&path).map_err(failed("remove the file", &path))?;

            // This removes only a folder that is empty.
            let _ = fs::remove_dir(self.path.join(paths::parent(stale)));
        }
        for name in &written {
            self.put_in_place(name)?;
        }

        self.record(written.iter())
    }

    fn record<'a>(&self, names: impl Iterator<Item = &'a String>) -> Outcome<()> {
        let mut text = format!("{RECORD_HEADING}\n");
        for name in names {
            text.push_str(name);
            text.push('\n');
        }

        self.write(RECORD, &text)?;
        self.put_in_place(RECORD)
    }

    fn put_in_place(&self, name: &str) -> Outcome<()> {
        let path = self.path.join(name);
        make_parent(&path)?;
        fs::rename(self.path.join(DRAFT).join(name), &path).map_err(failed("write the file", &path))
    }
}

impl Drop for SiteFolder {
    fn drop(&mut self) {
        // What cannot be removed here is removed by the next build.
        let _ = fs::remove_dir_all(self.path.join(DRAFT));
        if !self.was_there {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// The files in `folder`, if `aas site` made them all.
fn earlier_files(folder: &Path) -> Outcome<BTreeSet<String>> {
    let record = disk::read(&folder.join(RECORD), RECORD)?;
    let record = record.map(|file| String::from_utf8_lossy(file.bytes()).into_owned());
    let recorded: BTreeSet<&str> = record.iter().flat_map(|text| text.lines()).collect();

    let mut earlier = BTreeSet::new();
    let entries = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name();
    for entry in entries {
        let entry = entry.map_err(|error| failed("list the folder", folder)(error.into()))?;
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let name = name.to_string_lossy();

        let is_file = entry.file_type().is_file();
        let is_own = name == RECORD || paths::is_within(paths::parent(&name), DRAFT);
        if entry.file_type().is_dir() || (is_file && is_own) {
            continue;
        }
        if !is_file || !recorded.contains(&*name) {
            return Err(not_ours(folder, &name).into());
        }
        earlier.insert(name.into_owned());
    }
    Ok(earlier)
}

fn not_ours(folder: &Path, name: &str) -> Finding {
    let message = format!(
        "this folder holds {}, which `aas site` did not make",
        quote_for_message(name)
    );
    let help = "name a new or empty folder with `--out`, or move that file elsewhere";
    Finding::new(Code::AlreadyExists, message, help).at(folder.display())
}

fn make_parent(path: &Path) -> Outcome<()> {
    match path.parent() {
        Some(parent) => fs::create_dir_all(parent).map_err(failed("make the folder", parent)),
        None => Ok(()),
    }
}

fn failed(doing: &str, path: &Path) -> impl Fn(io::Error) -> Findings {
    move |error| disk::failure(doing, path.display(), &error)
}
