//! The JSON files that only the tool writes: bindings, batch snapshots and workspace records.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk;
use super::store::Store;
use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::without_mark;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{clipped, printable};

/// A snapshot of the largest batch that a plan can describe stays below this.
pub const MAX_RECORD: u64 = 256 << 20;

/// The record at `path` below `root`, or `None` if there is no such file.
pub fn read<T: DeserializeOwned>(root: &Path, path: &str) -> Outcome<Option<T>> {
    match disk::read_within(&root.join(path), path, MAX_RECORD)? {
        Some(file) => parse(file.bytes(), path).map(Some),
        None => Ok(None),
    }
}

/// The record in `bytes`, which findings will call `path`.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], path: &str) -> Outcome<T> {
    serde_json::from_slice(without_mark(bytes)).map_err(|error| unreadable(path, &error).into())
}

fn unreadable(path: &str, error: &serde_json::Error) -> Finding {
    let cause = printable(&clipped(&error.to_string(), 300)).into_owned();
    let finding = Finding::new(
        Code::RecordUnreadable,
        format!("this record cannot be read: {cause}"),
        "undo the edit, or put the file back from a backup",
    );

    Finding {
        line: Some(error.line().max(1)),
        ..finding.at(path)
    }
}

/// Writes the record at `path` below `root`, in place of what is there.
pub fn write(store: &Store, root: &Path, path: &str, record: &impl Serialize) -> Outcome<()> {
    let json = serde_json::to_string_pretty(record)
        .map_err(|error| disk::failure("write the record", path, &error.into()))?;
    store.put(root, path, json + "\n")
}
