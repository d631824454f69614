//! How one source differs between two of its revisions.

use super::frozen::FrozenSource;
use crate::diagnostic::finding::Outcome;
pub use crate::io::git::FileChange;

impl FrozenSource {
    /// The files in which `later` differs, by the source's own paths.
    pub fn changes_to(&self, later: &Self) -> Outcome<Vec<FileChange>> {
        if let (Some(earlier), Some(later)) = (self.commit(), later.commit()) {
            return earlier.changes_to(later);
        }

        let (Some(earlier), Some(later)) = (self.capture(), later.capture()) else {
            return Ok(Vec::new());
        };
        let change = if earlier.name != later.name {
            Some(FileChange::Renamed {
                from: earlier.name.clone(),
                to: later.name.clone(),
            })
        } else if earlier.digest != later.digest {
            Some(FileChange::Edited(later.name.clone()))
        } else {
            None
        };
        Ok(change.into_iter().collect())
    }

    /// Whether the file at `path` has the bytes that `later` has at `later_path`. Neither is read.
    pub fn has_same_file(&self, path: &str, later: &Self, later_path: &str) -> Outcome<bool> {
        if let (Some(earlier), Some(later)) = (self.commit(), later.commit()) {
            let before = earlier.entry(path)?.map(|entry| entry.id);
            let after = later.entry(later_path)?.map(|entry| entry.id);
            return Ok(before.is_some() && before == after);
        }

        match (self.capture(), later.capture()) {
            (Some(earlier), Some(later)) => Ok(earlier.digest == later.digest),
            _ => Ok(false),
        }
    }
}
