//! The JSON files that only the tool writes: bindings, batch snapshots and workspace records.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk;
use super::store::Store;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{clipped, printable};

/// A snapshot of the largest batch that a plan can describe stays below this.
pub const MAX_RECORD: u64 = 256 << 20;

pub fn read<T: DeserializeOwned>(root: &Path, path: &str) -> Outcome<Option<T>> {
    disk::read_within(&root.join(path), path, MAX_RECORD)?
        .map(|file| parse(file.bytes(), path))
        .transpose()
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8], path: &str) -> Outcome<T> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map_err(
        |error| {
            let message = format!(
                "this record cannot be read: {}",
                printable(&clipped(&error.to_string(), 300))
            );
            let finding = Finding::new(
                Code::RecordUnreadable,
                message,
                "undo the edit, or put the file back from a backup",
            );
            Finding {
                line: Some(error.line().max(1)),
                ..finding.at(path)
            }
            .into()
        },
    )
}

pub fn write(store: &Store, root: &Path, path: &str, record: &impl Serialize) -> Outcome<()> {
    let json = serde_json::to_string_pretty(record)
        .map_err(|error| disk::failure("write the record", path, &error.into()))?;
    store.put(root, path, json + "\n")
}
