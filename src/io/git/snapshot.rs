//! The files of a commit or of an index, for any number of threads to read in place of the disk.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::index::entry::{Flags, Mode, Stage};

use super::commit::{Commit, Kind, TreeEntry};
use super::objects::Objects;
use super::repository::Repository;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::paths;

/// As many as Linux follows before it calls a path a loop.
const MAX_SYMLINKS: usize = 40;

/// Files as Git holds them, by their paths from the top. A folder is read when it is first entered.
pub struct GitFiles {
    repository: Repository,
    top: Folder,
}

/// What a path leads to, once its symlinks are followed.
pub enum Found<'a> {
    Nothing,
    File(ObjectId),
    Folder(&'a Folder),
    /// A submodule, or something in one. Its files are another repository's.
    InSubmodule,
}

/// A folder of a snapshot.
pub enum Folder {
    /// Spelled out by an index.
    Listed(Nodes),
    /// A tree object, and what it holds once that has been read.
    Tree(ObjectId, OnceLock<Outcome<Nodes>>),
}

type Nodes = BTreeMap<String, SnapshotNode>;

/// What stands under one name in a folder.
pub enum SnapshotNode {
    File(ObjectId),
    Symlink(ObjectId),
    Folder(Folder),
    Submodule,
}

impl Folder {
    fn of_tree(id: ObjectId) -> Self {
        Self::Tree(id, OnceLock::new())
    }

    /// Adds an entry of an index, with the folders on the way to it.
    fn insert(&mut self, path: &str, node: SnapshotNode) {
        let Self::Listed(nodes) = self else {
            return;
        };
        let Some((name, rest)) = path.split_once('/') else {
            nodes.insert(path.to_owned(), node);
            return;
        };

        let empty = || SnapshotNode::Folder(Self::Listed(Nodes::new()));
        if let SnapshotNode::Folder(folder) = nodes.entry(name.to_owned()).or_insert_with(empty) {
            folder.insert(rest, node);
        }
    }
}

impl GitFiles {
    /// The files of a commit.
    pub fn of_commit(repository: &Repository, commit: &Commit) -> Self {
        Self {
            repository: repository.clone(),
            top: Folder::of_tree(commit.tree_id()),
        }
    }

    /// The files that a commit made now would hold. `index_file` stands in for the worktree's own
    /// index, as `GIT_INDEX_FILE` does.
    pub fn of_index(repository: &Repository, index_file: Option<&Path>) -> Outcome<Self> {
        let top = match index_file {
            Some(file) => staged_files(&*repository.index_at(file)?)?,
            None => staged_files(&**repository.index()?)?,
        };

        Ok(Self {
            repository: repository.clone(),
            top,
        })
    }

    /// These files as a source to read, although Git has stored no commit or tree of them.
    pub fn as_commit(&self) -> Outcome<Commit> {
        let repository = self.repository.local();
        let null = repository.object_hash().null();
        let head = self.repository.commit_at("HEAD")?;

        let mut trees = HashMap::new();
        let top = self.as_tree(&self.top, null, &mut trees)?;
        let objects = Objects::Repository {
            repository: Box::new(repository),
            location: self.repository.path.clone(),
        };
        Ok(Commit::unmade(
            objects,
            head.map_or(null, |head| head.id),
            top,
            trees,
        ))
    }

    /// The ID of a folder. One that an index spells out gets a made-up one, and a place in `trees`.
    fn as_tree(
        &self,
        folder: &Folder,
        null: ObjectId,
        trees: &mut HashMap<ObjectId, Arc<[TreeEntry]>>,
    ) -> Outcome<ObjectId> {
        let nodes = match folder {
            Folder::Tree(id, _) => return Ok(*id),
            Folder::Listed(nodes) => nodes,
        };

        let mut entries = Vec::new();
        for (name, node) in nodes {
            let (kind, id) = match node {
                SnapshotNode::File(id) | SnapshotNode::Symlink(id) => (Kind::File, *id),
                SnapshotNode::Folder(inner) => (Kind::Folder, self.as_tree(inner, null, trees)?),
                SnapshotNode::Submodule => (Kind::Submodule, null),
            };
            entries.push(TreeEntry {
                name: name.clone(),
                kind,
                is_executable: false,
                is_symlink: matches!(node, SnapshotNode::Symlink(_)),
                id,
            });
        }

        let id = self.repository.blob_id(&trees.len().to_be_bytes())?;
        trees.insert(id, entries.into());
        Ok(id)
    }

    /// What `path` leads to. A symlink that leaves the repository, or loops, leads to nothing.
    pub fn find(&self, path: &str) -> Outcome<Found<'_>> {
        let mut path = path.to_owned();

        for _ in 0..MAX_SYMLINKS {
            match self.descend(&path)? {
                Descent::Ended(found) => return Ok(found),
                Descent::Redirected(target) => path = target,
            }
        }
        Ok(Found::Nothing)
    }

    /// Walks down `path` as far as its first symlink.
    fn descend(&self, path: &str) -> Outcome<Descent<'_>> {
        let names: Vec<&str> = path.split('/').filter(|name| !name.is_empty()).collect();
        let mut folder = &self.top;

        for (depth, name) in names.iter().enumerate() {
            let rest = &names[depth + 1..];
            let found = match self.nodes(folder)?.get(*name) {
                Some(SnapshotNode::Folder(inner)) => {
                    folder = inner;
                    continue;
                }
                Some(SnapshotNode::Symlink(id)) => {
                    return self.redirect(&names[..depth].join("/"), *id, &rest.join("/"));
                }
                Some(SnapshotNode::File(id)) if rest.is_empty() => Found::File(*id),
                Some(SnapshotNode::Submodule) => Found::InSubmodule,
                Some(SnapshotNode::File(_)) | None => Found::Nothing,
            };
            return Ok(Descent::Ended(found));
        }
        Ok(Descent::Ended(Found::Folder(folder)))
    }

    fn redirect(&self, folder: &str, symlink: ObjectId, rest: &str) -> Outcome<Descent<'_>> {
        let target = self.read(symlink)?;
        let target = String::from_utf8_lossy(&target);
        if target.starts_with('/') {
            return Ok(Descent::Ended(Found::Nothing));
        }

        let target = paths::join(folder, &target);
        Ok(Descent::Redirected(paths::join(&target, rest)))
    }

    /// Whether the last segment of `path` is itself a symlink.
    pub fn is_symlink(&self, path: &str) -> Outcome<bool> {
        let Found::Folder(parent) = self.find(paths::parent(path))? else {
            return Ok(false);
        };

        let node = self.nodes(parent)?.get(paths::file_name(path));
        Ok(matches!(node, Some(SnapshotNode::Symlink(_))))
    }

    /// The names in a folder, in order. What is no folder has none.
    pub fn list(&self, path: &str) -> Outcome<Vec<String>> {
        match self.find(path)? {
            Found::Folder(folder) => Ok(self.nodes(folder)?.keys().cloned().collect()),
            _ => Ok(Vec::new()),
        }
    }

    /// The paths of all folders that hold something called `name`. Of folders that are exactly
    /// alike only one is entered, since a few trees can stand for billions of paths.
    pub fn folders_holding(&self, name: &str) -> Outcome<Vec<String>> {
        let mut holders = Vec::new();
        let mut entered = HashSet::new();
        let mut pending = vec![(String::new(), &self.top)];

        while let Some((path, folder)) = pending.pop() {
            if let Folder::Tree(id, _) = folder
                && !entered.insert(*id)
            {
                continue;
            }

            let nodes = self.nodes(folder)?;
            for (child, node) in nodes {
                if let SnapshotNode::Folder(inner) = node {
                    pending.push((paths::below(&path, child), inner));
                }
            }
            if nodes.contains_key(name) {
                holders.push(path);
            }
        }
        Ok(holders)
    }

    /// The size of a file, which is known without reading it.
    pub fn size(&self, file: ObjectId) -> Outcome<u64> {
        let header = self.repository.local().find_header(file);
        Ok(header
            .map_err(self.repository.failed("read a file"))?
            .size())
    }

    /// The bytes of a file.
    pub fn read(&self, file: ObjectId) -> Outcome<Vec<u8>> {
        let repository = self.repository.local();
        let object = repository.find_object(file);
        Ok(object
            .map_err(self.repository.failed("read a file"))?
            .detach()
            .data)
    }

    fn nodes<'a>(&self, folder: &'a Folder) -> Outcome<&'a Nodes> {
        match folder {
            Folder::Listed(nodes) => Ok(nodes),
            Folder::Tree(id, nodes) => {
                let nodes = nodes.get_or_init(|| self.read_tree(*id));
                nodes.as_ref().map_err(Clone::clone)
            }
        }
    }

    fn read_tree(&self, id: ObjectId) -> Outcome<Nodes> {
        let repository = self.repository.local();
        let tree = repository
            .find_tree(id)
            .map_err(self.repository.failed("read a folder"))?;
        let tree = tree
            .decode()
            .map_err(self.repository.failed("read a folder"))?;

        let mut nodes = Nodes::new();
        for entry in tree.entries.into_iter().map(TreeEntry::from) {
            let node = match entry.kind {
                Kind::File if entry.is_symlink => SnapshotNode::Symlink(entry.id),
                Kind::File => SnapshotNode::File(entry.id),
                Kind::Folder => SnapshotNode::Folder(Folder::of_tree(entry.id)),
                Kind::Submodule => SnapshotNode::Submodule,
            };
            nodes.insert(entry.name, node);
        }
        Ok(nodes)
    }
}

enum Descent<'a> {
    Ended(Found<'a>),
    /// A symlink was met, and this is the path with its target in its place.
    Redirected(String),
}

fn staged_files(index: &gix::index::State) -> Outcome<Folder> {
    let mut top = Folder::Listed(Nodes::new());

    for entry in index.entries() {
        let path = entry.path(index).to_string();
        if entry.stage() != Stage::Unconflicted {
            return Err(unmerged(&path).into());
        }
        // `git add --intent-to-add` names a file, but stages none of it.
        if entry.flags.contains(Flags::INTENT_TO_ADD) {
            continue;
        }

        let node = match entry.mode {
            Mode::SYMLINK => SnapshotNode::Symlink(entry.id),
            Mode::COMMIT => SnapshotNode::Submodule,
            // A sparse index holds one entry for a whole folder.
            Mode::DIR => SnapshotNode::Folder(Folder::of_tree(entry.id)),
            _ => SnapshotNode::File(entry.id),
        };
        top.insert(path.trim_end_matches('/'), node);
    }
    Ok(top)
}

fn unmerged(path: &str) -> Finding {
    Finding::new(
        Code::MergeConflict,
        format!(
            "Git's index holds an unresolved conflict in {}",
            quote_for_message(path)
        ),
        "resolve it and `git add` the file; of a published file, take one side whole",
    )
}
