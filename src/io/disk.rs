//! Careful reads of single files and folders.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::rc::Rc;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::model::file::File;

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
    let opened = fs::metadata(path).and_then(|metadata| {
        Ok(if metadata.is_file() {
            Some((fs::File::open(path)?, metadata.len()))
        } else {
            None
        })
    });
    match opened {
        Ok(None) => Err(Finding::new(
            Code::NotAFile,
            "this is not a regular file",
            "put a regular file in its place",
        )
        .at(name)
        .into()),
        Ok(file) => Ok(file),
        Err(error) if is_absence(&error) => Ok(None),
        Err(error) => Err(failure("open the file", name, &error)),
    }
}

/// At most the first `limit` bytes of a file.
pub fn read_head(path: &Path, name: &str, limit: u64) -> Outcome<Option<Vec<u8>>> {
    open(path, name)?
        .map(|(file, size)| read_up_to(file, size, limit, name))
        .transpose()
}

fn read_up_to(file: fs::File, size: u64, limit: u64, name: &str) -> Outcome<Vec<u8>> {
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

pub fn read_within(path: &Path, name: &str, limit: u64) -> Outcome<Option<Rc<File>>> {
    let Some((file, size)) = open(path, name)? else {
        return Ok(None);
    };
    let bytes = if size <= limit {
        Some(read_up_to(file, size, limit.saturating_add(1), name)?)
    } else {
        None
    };
    // The file may have grown since its size was taken.
    let Some(bytes) = bytes.filter(|bytes| bytes.len() as u64 <= limit) else {
        let message = format!("the file is past the limit of {} MiB", limit >> 20);
        return Err(Finding::new(
            Code::LimitExceeded,
            message,
            "shorten it; bulk text belongs in the source",
        )
        .at(name)
        .into());
    };
    Ok(Some(File::new(name, bytes)))
}

/// The names in a folder, in order. A folder that does not exist has none.
pub fn list(path: &Path, name: &str) -> Outcome<Vec<String>> {
    let names = fs::read_dir(path).and_then(|entries| {
        entries
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect::<io::Result<Vec<_>>>()
    });
    match names {
        Ok(mut names) => {
            names.sort_unstable();
            Ok(names)
        }
        Err(error) if is_absence(&error) => Ok(Vec::new()),
        Err(error) => Err(failure("list the folder", name, &error)),
    }
}

/// Every file and symlink below `folder`, as sorted paths from `top`.
pub fn walk(top: &Path, folder: &str, enters: impl Fn(&str) -> bool) -> Outcome<Vec<String>> {
    let relative = |path: &Path| {
        path.strip_prefix(top)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    };
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(top.join(folder))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| enters(&relative(entry.path())))
    {
        match entry.map_err(io::Error::from) {
            Ok(entry) if entry.file_type().is_file() || entry.file_type().is_symlink() => {
                paths.push(relative(entry.path()))
            }
            Err(error) if !is_absence(&error) => {
                return Err(failure(
                    "walk the folder",
                    top.join(folder).display(),
                    &error,
                ));
            }
            _ => {}
        }
    }
    Ok(paths)
}
