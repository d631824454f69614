//! The files of one commit. Every object is hashed as it is read, so a damaged or forged one proves
//! nothing.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::ObjectId;
use gix::objs::tree::EntryRef;
use gix::objs::{CommitRefIter, Kind as ObjectKind, TreeRefIter};

use super::failure::failure;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::paths;

const MAX_BLOB: u64 = 256 << 20;
/// A few trees that name each other many times over can stand for billions of paths.
const MAX_PATHS: usize = 1_000_000;

/// A commit, open for reading its files.
pub struct Commit {
    pub id: ObjectId,
    repository: gix::Repository,
    location: PathBuf,
    tree: ObjectId,
    /// The folders that have been read, by their IDs.
    trees: RefCell<HashMap<ObjectId, Rc<[Entry]>>>,
}

/// A file, folder or submodule, as its folder lists it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub is_executable: bool,
    /// A symbolic link is a file that holds the path which it leads to.
    pub is_symlink: bool,
    pub id: ObjectId,
}

/// What an entry is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    File,
    Folder,
    Submodule,
}

impl From<EntryRef<'_>> for Entry {
    fn from(entry: EntryRef<'_>) -> Self {
        let kind = if entry.mode.is_tree() {
            Kind::Folder
        } else if entry.mode.is_commit() {
            Kind::Submodule
        } else {
            Kind::File
        };

        Self {
            name: String::from_utf8_lossy(entry.filename).into_owned(),
            kind,
            is_executable: entry.mode.is_executable(),
            is_symlink: entry.mode.is_link(),
            id: entry.oid.to_owned(),
        }
    }
}

impl Commit {
    /// `None` if the repository has no commit with this ID.
    pub(super) fn open(
        repository: gix::Repository,
        id: ObjectId,
        location: &Path,
    ) -> Outcome<Option<Self>> {
        let header = repository
            .try_find_header(id)
            .map_err(|error| failure(location, "read a commit", &error))?;
        if header.is_none_or(|header| header.kind() != ObjectKind::Commit) {
            return Ok(None);
        }

        let mut commit = Self {
            id,
            repository,
            location: location.to_owned(),
            tree: id,
            trees: RefCell::default(),
        };
        let bytes = commit.object(id, "the commit")?;
        commit.tree = CommitRefIter::from_bytes(&bytes, id.kind())
            .tree_id()
            .map_err(|_| commit.damaged("the commit"))?;
        Ok(Some(commit))
    }

    pub(super) fn tree_id(&self) -> ObjectId {
        self.tree
    }

    /// What stands at `path`. The empty path is the top folder.
    pub fn entry(&self, path: &str) -> Outcome<Option<Entry>> {
        let mut found = Entry {
            name: String::new(),
            kind: Kind::Folder,
            is_executable: false,
            is_symlink: false,
            id: self.tree,
        };
        if path.is_empty() {
            return Ok(Some(found));
        }

        for name in path.split('/') {
            let entries = self.children(&found)?;
            match entries.binary_search_by(|entry| entry.name.as_str().cmp(name)) {
                Ok(index) => found = entries[index].clone(),
                Err(_) => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    /// What stands directly in a folder, sorted by name. Anything else has no children.
    pub fn children(&self, entry: &Entry) -> Outcome<Rc<[Entry]>> {
        if entry.kind == Kind::Folder {
            self.tree(entry.id)
        } else {
            Ok(Rc::new([]))
        }
    }

    /// The names of all files, without their folders. A folder that stands in many places is read
    /// once.
    pub fn file_names(&self) -> Outcome<HashSet<String>> {
        let mut names = HashSet::new();
        let mut seen = HashSet::new();
        let mut pending = vec![self.tree];

        while let Some(folder) = pending.pop() {
            for entry in self.tree(folder)?.iter() {
                if entry.kind != Kind::Folder {
                    names.insert(entry.name.clone());
                } else if seen.insert(entry.id) {
                    pending.push(entry.id);
                }
            }
        }
        Ok(names)
    }

    /// Every file at or below `path`, named by its whole path, in order. Only folders that it
    /// `enters` are read.
    pub fn files(&self, path: &str, enters: impl Fn(&str) -> bool) -> Outcome<Vec<Entry>> {
        let Some(top) = self.entry(path)? else {
            return Ok(Vec::new());
        };
        let name = path.to_owned();
        let mut pending = vec![Entry { name, ..top }];

        let mut files = Vec::new();
        let mut visited = 0;
        while let Some(entry) = pending.pop() {
            visited += 1;
            if visited > MAX_PATHS {
                return Err(too_many_paths());
            }

            if entry.kind != Kind::Folder {
                files.push(entry);
            } else if enters(&entry.name) {
                for child in self.children(&entry)?.iter().rev() {
                    let name = paths::below(&entry.name, &child.name);
                    pending.push(Entry { name, ..*child });
                }
            }
        }
        Ok(files)
    }

    /// The bytes of a file, which messages call `path`.
    pub fn read(&self, file: &Entry, path: &str) -> Outcome<Vec<u8>> {
        self.object(file.id, &quote_for_message(path))
    }

    /// The entries of a folder, sorted by name.
    fn tree(&self, id: ObjectId) -> Outcome<Rc<[Entry]>> {
        if let Some(entries) = self.trees.borrow().get(&id) {
            return Ok(Rc::clone(entries));
        }

        let bytes = self.object(id, "a folder")?;
        let mut entries: Vec<Entry> = Vec::new();
        for entry in TreeRefIter::from_bytes(&bytes, id.kind()) {
            entries.push(entry.map_err(|_| self.damaged("a folder"))?.into());
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));

        let entries: Rc<[Entry]> = entries.into();
        self.trees.borrow_mut().insert(id, Rc::clone(&entries));
        Ok(entries)
    }

    /// The bytes of an object, which messages call `what`.
    fn object(&self, id: ObjectId, what: &str) -> Outcome<Vec<u8>> {
        let failed = |error: gix::Error| failure(&self.location, "read an object", &error);
        let Some(header) = self.repository.try_find_header(id).map_err(failed)? else {
            return Err(self.unavailable(what));
        };
        if header.size() > MAX_BLOB {
            return Err(too_large(what));
        }

        let object = self.repository.find_object(id).map_err(failed)?.detach();
        let hashed = gix::objs::compute_hash(id.kind(), object.kind, &object.data);
        if hashed.is_ok_and(|hashed| hashed == id) {
            Ok(object.data)
        } else {
            Err(self.damaged(what))
        }
    }

    fn unavailable(&self, what: &str) -> Findings {
        let location = quote_for_message(self.location.to_string_lossy());
        let message = format!("{what} is unavailable: the clone at {location} lacks its object");
        let help = "fetch what that shallow or partial clone lacks; `aas` itself never does";
        Finding::new(Code::ObjectUnavailable, message, help).into()
    }

    fn damaged(&self, what: &str) -> Findings {
        let location = quote_for_message(self.location.to_string_lossy());
        let message =
            format!("{what} is unavailable: its object in {location} does not match its ID");
        let help = "the repository is damaged; clone it again";
        Finding::new(Code::ObjectUnavailable, message, help).into()
    }
}

fn too_large(what: &str) -> Findings {
    let limit = MAX_BLOB >> 20;
    let message = format!("{what} is past the limit of {limit} MiB for a cited file");
    let help = "cite a smaller file, or analyse this one as a capture";
    Finding::new(Code::LimitExceeded, message, help).into()
}

fn too_many_paths() -> Findings {
    let message = format!("the commit is past the limit of {MAX_PATHS} paths for one listing");
    Finding::new(Code::LimitExceeded, message, "name a smaller folder").into()
}
