//! The files of one commit. Every object is hashed as it is read, so a damaged or forged one proves nothing.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::ObjectId;
use gix::objs::{CommitRefIter, Kind as ObjectKind, TreeRefIter};

use super::failure;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;

const MAX_BLOB: u64 = 256 << 20;
/// A few trees that name each other many times over can stand for billions of paths.
const MAX_PATHS: usize = 1_000_000;

pub struct Commit {
    pub id: ObjectId,
    repository: gix::Repository,
    location: PathBuf,
    tree: ObjectId,
    trees: RefCell<HashMap<ObjectId, Rc<[Entry]>>>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub is_executable: bool,
    pub id: ObjectId,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    File,
    Folder,
    Submodule,
}

impl Commit {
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

    fn object(&self, id: ObjectId, what: &str) -> Outcome<Vec<u8>> {
        let failed = |error: gix::Error| failure(&self.location, "read an object", &error);
        let header = self
            .repository
            .try_find_header(id)
            .map_err(failed)?
            .ok_or_else(|| self.unavailable(what))?;
        if header.size() > MAX_BLOB {
            let message = format!(
                "{what} is past the limit of {} MiB for a cited file",
                MAX_BLOB >> 20
            );
            return Err(Finding::new(
                Code::LimitExceeded,
                message,
                "cite a smaller file, or analyse this one as a capture",
            )
            .into());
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
        let message = format!(
            "{what} is unavailable: the clone at {} lacks its object",
            quote_for_message(self.location.to_string_lossy())
        );
        let help = "fetch what that shallow or partial clone lacks; `aas` itself never does";
        Finding::new(Code::ObjectUnavailable, message, help).into()
    }

    fn damaged(&self, what: &str) -> Findings {
        let message = format!(
            "{what} is unavailable: its object in {} does not match its ID",
            quote_for_message(self.location.to_string_lossy())
        );
        Finding::new(
            Code::ObjectUnavailable,
            message,
            "the repository is damaged; clone it again",
        )
        .into()
    }

    /// The entries of a folder, sorted by name.
    fn tree(&self, id: ObjectId) -> Outcome<Rc<[Entry]>> {
        if let Some(entries) = self.trees.borrow().get(&id) {
            return Ok(Rc::clone(entries));
        }
        let bytes = self.object(id, "a folder")?;
        let mut entries = Vec::new();
        for entry in TreeRefIter::from_bytes(&bytes, id.kind()) {
            let entry = entry.map_err(|_| self.damaged("a folder"))?;
            let kind = match entry.mode {
                mode if mode.is_tree() => Kind::Folder,
                mode if mode.is_commit() => Kind::Submodule,
                _ => Kind::File,
            };
            entries.push(Entry {
                name: String::from_utf8_lossy(entry.filename).into_owned(),
                kind,
                is_executable: entry.mode.is_executable(),
                id: entry.oid.to_owned(),
            });
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Rc::clone(
            self.trees.borrow_mut().entry(id).or_insert(entries.into()),
        ))
    }

    /// What stands at `path`. The empty path is the top folder.
    pub fn entry(&self, path: &str) -> Outcome<Option<Entry>> {
        let mut found = Entry {
            name: String::new(),
            kind: Kind::Folder,
            is_executable: false,
            id: self.tree,
        };
        for name in path.split('/').filter(|_| !path.is_empty()) {
            let entries = self.children(&found)?;
            match entries.binary_search_by(|entry| entry.name.as_str().cmp(name)) {
                Ok(index) => found = entries[index].clone(),
                Err(_) => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    pub fn children(&self, entry: &Entry) -> Outcome<Rc<[Entry]>> {
        if entry.kind == Kind::Folder {
            self.tree(entry.id)
        } else {
            Ok(Rc::new([]))
        }
    }

    /// The names of all files, without their folders. A folder that stands in many places is read once.
    pub fn file_names(&self) -> Outcome<HashSet<String>> {
        let (mut names, mut seen, mut pending) = (HashSet::new(), HashSet::new(), vec![self.tree]);
        while let Some(folder) = pending.pop() {
            for entry in self.tree(folder)?.iter() {
                match entry.kind {
                    Kind::Folder => pending.extend(seen.insert(entry.id).then_some(entry.id)),
                    _ => drop(names.insert(entry.name.clone())),
                }
            }
        }
        Ok(names)
    }

    /// Every file at or below `path`, named by its whole path, in order. Only folders that it `enters` are read.
    pub fn files(&self, path: &str, enters: impl Fn(&str) -> bool) -> Outcome<Vec<Entry>> {
        let mut pending: Vec<Entry> = self
            .entry(path)?
            .map(|top| Entry {
                name: path.to_owned(),
                ..top
            })
            .into_iter()
            .collect();
        let (mut files, mut visited) = (Vec::new(), 0);
        while let Some(entry) = pending.pop() {
            visited += 1;
            if visited > MAX_PATHS {
                let message =
                    format!("the commit is past the limit of {MAX_PATHS} paths for one listing");
                return Err(
                    Finding::new(Code::LimitExceeded, message, "name a smaller folder").into(),
                );
            }
            if entry.kind != Kind::Folder {
                files.push(entry);
            } else if enters(&entry.name) {
                let folder = if entry.name.is_empty() {
                    String::new()
                } else {
                    format!("{}/", entry.name)
                };
                let children = self.children(&entry)?;
                pending.extend(children.iter().rev().map(|child| Entry {
                    name: format!("{folder}{}", child.name),
                    ..*child
                }));
            }
        }
        Ok(files)
    }

    /// The bytes of a file, which messages call `path`.
    pub fn read(&self, file: &Entry, path: &str) -> Outcome<Vec<u8>> {
        self.object(file.id, &quote_for_message(path))
    }
}
