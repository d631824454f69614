//! Which files differ between two commits.

use std::collections::{BTreeMap, HashMap};

use gix::ObjectId;
use gix::diff::{Options, Rewrites};
use gix::object::tree::diff::ChangeDetached;

use super::commit::Commit;
use super::objects::Objects;
use crate::diagnostic::finding::Outcome;

/// What became of one file.
#[derive(Clone, PartialEq, Debug)]
pub enum FileChange {
    Added(String),
    Edited(String),
    Deleted(String),
    /// It may have been edited too.
    Renamed {
        from: String,
        to: String,
    },
}

impl Commit {
    /// The files in which `later` differs, in the order of their paths, with the added ones last.
    pub fn changes_to(&self, later: &Self) -> Outcome<Vec<FileChange>> {
        let mut deleted = self.file_ids()?;
        let mut added = later.file_ids()?;

        let mut changes = BTreeMap::new();
        deleted.retain(|path, id| {
            let Some(later_id) = added.remove(path) else {
                return true;
            };
            if later_id != *id {
                changes.insert(path.clone(), FileChange::Edited(path.clone()));
            }
            false
        });

        let mut renames = match self.renames_in_repository(later) {
            Some(renames) => renames,
            None => exact_renames(&deleted, &added),
        };
        for from in deleted.into_keys() {
            let change = match renames.remove(&from) {
                Some(to) if added.remove(&to).is_some() => {
                    let from = from.clone();
                    FileChange::Renamed { from, to }
                }
                _ => FileChange::Deleted(from.clone()),
            };
            changes.insert(from, change);
        }

        let added = added.into_keys().map(FileChange::Added);
        Ok(changes.into_values().chain(added).collect())
    }

    fn file_ids(&self) -> Outcome<BTreeMap<String, ObjectId>> {
        let files = self.files("", |_| true)?.into_iter();
        Ok(files.map(|file| (file.name, file.id)).collect())
    }

    /// The renames as Git finds them. `None` unless the repository of `later` has both commits whole.
    fn renames_in_repository(&self, later: &Self) -> Option<HashMap<String, String>> {
        let Objects::Repository { repository, .. } = later.objects() else {
            return None;
        };
        let before = repository.find_tree(self.tree_id()).ok()?;
        let after = repository.find_tree(later.tree_id()).ok()?;

        let mut options = Options::default().with_rewrites(Some(Rewrites::default()));
        options.track_path();
        let changes = repository
            .diff_tree_to_tree(&before, &after, options)
            .ok()?;

        let mut renames = HashMap::new();
        for change in changes {
            if let ChangeDetached::Rewrite {
                source_location,
                location,
                ..
            } = change
            {
                renames.insert(source_location.to_string(), location.to_string());
            }
        }
        Some(renames)
    }
}

/// Pairs files by their IDs, which is all that a seal has of most of them.
fn exact_renames(
    deleted: &BTreeMap<String, ObjectId>,
    added: &BTreeMap<String, ObjectId>,
) -> HashMap<String, String> {
    let mut added_by_id: HashMap<ObjectId, Vec<&String>> = HashMap::new();
    for (path, id) in added {
        added_by_id.entry(*id).or_default().push(path);
    }

    let mut renames = HashMap::new();
    for (from, id) in deleted {
        if let Some([to]) = added_by_id.get(id).map(Vec::as_slice) {
            renames.insert(from.clone(), (*to).clone());
        }
    }
    renames
}
