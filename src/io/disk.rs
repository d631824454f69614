//! Careful reads of single files and folders.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::rc::Rc;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::model::file::File;

/// The most bytes that a document may have.
pub const MAX_DOCUMENT: u64 = 16 << 20;

/// The finding for a failed system call. `doing` completes "cannot …".
pub fn failure(doing: &str, name: impl std::fmt::Display, error: &io::Error) -> Findings {
    let help = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "free some space, then repeat the command"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "check its permissions, then repeat the command"
        }
        _ => "remove the cause, then repeat the command",
    };
    Finding::new(Code::Io, format!("cannot {doing}: {error}"), help)
        .at(name)
        .into()
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Opens a regular file, and gives its size. Opening anything else could block or never end.
pub fn open(path: &Path, name: &str) -> Outcome<Option<(fs::File, u64)>> {
    match open_if_regular(path) {
        Ok(Some(opened)) => Ok(Some(opened)),
        Ok(None) => Err(not_a_file(name)),
        Err(error) if is_absence(&error) => Ok(None),
        Err(error) => Err(failure("open the file", name, &error)),
    }
}

/// The finding for a folder, or the like, where a file has to be.
pub fn not_a_file(name: &str) -> Findings {
    let help = "put a regular file in its place";
    Finding::new(Code::NotAFile, "this is not a regular file", help)
        .at(name)
        .into()
}

fn open_if_regular(path: &Path) -> io::Result<Option<(fs::File, u64)>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Ok(None);
    }
    Ok(Some((fs::File::open(path)?, metadata.len())))
}

/// At most the first `limit` bytes of a file.
pub fn read_head(path: &Path, name: &str, limit: u64) -> Outcome<Option<Vec<u8>>> {
    match open(path, name)? {
        Some((file, size)) => read_up_to(file, size, limit, name).map(Some),
        None => Ok(None),
    }
}

fn read_up_to(file: fs::File, size: u64, limit: u64, name: &str) -> Outcome<Vec<u8>> {
    // With one byte to spare, finding the end takes no second allocation.
    let mut bytes = Vec::with_capacity(usize::try_from(size.min(limit)).unwrap_or(0) + 1);

    file.take(limit)
        .read_to_end(&mut bytes)
        .map_err(|error| failure("read the file", name, &error))?;
    Ok(bytes)
}

/// A whole document, which findings will call `name`.
pub fn read(path: &Path, name: &str) -> Outcome<Option<Rc<File>>> {
    read_within(path, name, MAX_DOCUMENT)
}

/// A whole file, unless it has more than `limit` bytes.
pub fn read_within(path: &Path, name: &str, limit: u64) -> Outcome<Option<Rc<File>>> {
    let Some((file, size)) = open(path, name)? else {
        return Ok(None);
    };
    if size > limit {
        return Err(too_large(name, limit));
    }

    // The file may have grown since its size was taken.
    let bytes = read_up_to(file, size, limit.saturating_add(1), name)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(name, limit));
    }
    Ok(Some(File::new(name, bytes)))
}

/// The finding for a file of more than `limit` bytes.
pub fn too_large(name: &str, limit: u64) -> Findings {
    let message = format!("the file is past the limit of {} MiB", limit >> 20);
    let help = "shorten it; bulk text belongs in the source";
    Finding::new(Code::LimitExceeded, message, help)
        .at(name)
        .into()
}

/// The names in a folder, in order. A folder that does not exist has none.
pub fn list(path: &Path, name: &str) -> Outcome<Vec<String>> {
    match sorted_names(path) {
        Ok(names) => Ok(names),
        Err(error) if is_absence(&error) => Ok(Vec::new()),
        Err(error) => Err(failure("list the folder", name, &error)),
    }
}

fn sorted_names(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }

    names.sort_unstable();
    Ok(names)
}

/// Every file and symlink below `folder`, as sorted paths from `top`. `enters` says which of those
/// paths to look at and into.
pub fn walk(top: &Path, folder: &str, enters: impl Fn(&str) -> bool) -> Outcome<Vec<String>> {
    let from_top = |entry: &walkdir::DirEntry| {
        let path = entry.path().strip_prefix(top).unwrap_or(entry.path());
        path.to_string_lossy().into_owned()
    };
    let start = top.join(folder);
    let entries = walkdir::WalkDir::new(&start)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| enters(&from_top(entry)));

    let mut paths = Vec::new();
    for entry in entries {
        let entry = match entry.map_err(io::Error::from) {
            Ok(entry) => entry,
            Err(error) if is_absence(&error) => continue,
            Err(error) => return Err(failure("walk the folder", start.display(), &error)),
        };

        if entry.file_type().is_file() || entry.file_type().is_symlink() {
            paths.push(from_top(&entry));
        }
    }
    Ok(paths)
}
