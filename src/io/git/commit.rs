//! The files of one commit. Every object is hashed as it is read, so a damaged or forged one proves
//! nothing.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::tree::EntryRef;
use gix::objs::{CommitRefIter, Kind as ObjectKind, TreeRefIter};
use gix::odb::pack::data::entry::Header;

use super::objects::Objects;
use super::pack::{Pack, PackRoom, PackWriter};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::file::File;
use crate::syntax::paths;

/// A few trees that name each other many times over can stand for billions of paths.
const MAX_PATHS: usize = 1_000_000;
/// Fewer paths can fill the memory too, if their names are long.
const MAX_PATH_BYTES: usize = 128 << 20;

/// A commit of a repository or of a seal, open for reading its files.
#[derive(Clone)]
pub struct Commit {
    pub id: ObjectId,
    objects: Objects,
    tree: ObjectId,
    /// The folders that have been read, by their IDs.
    trees: RefCell<HashMap<ObjectId, Arc<[TreeEntry]>>>,
}

/// A file, folder or submodule, as its folder lists it.
#[derive(Clone, Debug)]
pub struct TreeEntry {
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

impl From<EntryRef<'_>> for TreeEntry {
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
        let objects = Objects::Repository {
            repository: Box::new(repository),
            location: location.to_owned(),
        };
        Self::among(objects, id)
    }

    /// A commit that has not been made. `trees` holds each folder that is no object yet, and `id` is
    /// that of the commit which it would follow.
    pub(super) fn unmade(
        objects: Objects,
        id: ObjectId,
        tree: ObjectId,
        trees: HashMap<ObjectId, Arc<[TreeEntry]>>,
    ) -> Self {
        Self {
            id,
            objects,
            tree,
            trees: RefCell::new(trees),
        }
    }

    /// The commit `id` of the pack that a seal keeps in `file`.
    pub fn unseal(file: &File, id: &str, room: &mut PackRoom) -> Outcome<Self> {
        let id = ObjectId::from_hex(id.as_bytes()).map_err(|_| {
            let message = format!("{} is not a commit ID", quote_for_message(id));
            Finding::new(Code::SealMismatch, message, "give it in full").at(&file.path)
        })?;

        let pack = Arc::new(Pack::read(&file.path, file.bytes(), id.kind(), room)?);
        let commit = Self::among(Objects::Sealed(Arc::clone(&pack)), id)?;
        let commit = commit.ok_or_else(|| pack.damaged("it lacks the reviewed commit"))?;

        // Anything else would be published with the seal, and no check would ever look at it.
        if commit.count_reached(&pack)? < pack.object_count() {
            return Err(pack.damaged("it holds an object that is no part of the reviewed commit"));
        }
        Ok(commit)
    }

    /// How many objects of `pack` are this commit, or lie in its tree.
    fn count_reached(&self, pack: &Pack) -> Outcome<usize> {
        let mut reached = HashSet::from([self.id]);
        let mut pending = vec![self.tree];
        while let Some(id) = pending.pop() {
            let Some(object) = pack.get(id) else { continue };
            reached.insert(id);
            if object.kind != ObjectKind::Tree {
                continue;
            }

            for entry in TreeRefIter::from_bytes(&object.bytes, id.kind()) {
                let entry = entry.map_err(|_| self.objects.damaged("a folder"))?;
                let child = entry.oid.to_owned();
                if !entry.mode.is_commit() && pack.get(child).is_some() && reached.insert(child) {
                    pending.push(child);
                }
            }
        }
        Ok(reached.len())
    }

    /// The commit as Git stores it, with its author and its message.
    pub fn bytes(&self) -> Outcome<Vec<u8>> {
        self.objects.read(self.id, "the commit")
    }

    fn among(objects: Objects, id: ObjectId) -> Outcome<Option<Self>> {
        if objects.kind_of(id)? != Some(ObjectKind::Commit) {
            return Ok(None);
        }

        let bytes = objects.read(id, "the commit")?;
        let tree = CommitRefIter::from_bytes(&bytes, id.kind())
            .tree_id()
            .map_err(|_| objects.damaged("the commit"))?;

        Ok(Some(Self {
            id,
            objects,
            tree,
            trees: RefCell::default(),
        }))
    }

    /// Whether it comes from a seal, which has neither its history nor its uncited files.
    pub fn is_sealed(&self) -> bool {
        matches!(self.objects, Objects::Sealed(_))
    }

    /// Whether its repository has a commit whose ID starts with these hex digits, if that can be told.
    pub fn knows_commit(&self, hex: &str) -> Option<bool> {
        self.objects.has_commit(hex)
    }

    /// A pack of the commit and all of its folders, to which files can be added.
    pub fn start_pack<'a>(&self, room: &'a mut PackRoom) -> Outcome<PackWriter<'a>> {
        let mut pack = PackWriter::new(self.id.kind(), room);
        pack.add(Header::Commit, self.id, &self.bytes()?)?;

        let mut pending = vec![self.tree];
        while let Some(id) = pending.pop() {
            if pack.holds(id) {
                continue;
            }
            let bytes = self.objects.read(id, "a folder")?;
            pack.add(Header::Tree, id, &bytes)?;

            let entries = self.parse_tree(&bytes)?;
            let folders = entries.iter().filter(|entry| entry.kind == Kind::Folder);
            pending.extend(folders.map(|folder| folder.id));
        }
        Ok(pack)
    }

    /// Where its repository was opened. A seal is no repository.
    pub fn location(&self) -> Option<&Path> {
        match &self.objects {
            Objects::Repository { location, .. } => Some(location),
            Objects::Sealed(_) => None,
        }
    }

    pub(super) fn objects(&self) -> &Objects {
        &self.objects
    }

    pub(super) fn tree_id(&self) -> ObjectId {
        self.tree
    }

    /// What stands at `path`. The empty path is the top folder.
    pub fn entry(&self, path: &str) -> Outcome<Option<TreeEntry>> {
        let mut found = TreeEntry {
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
    pub fn children(&self, entry: &TreeEntry) -> Outcome<Arc<[TreeEntry]>> {
        if entry.kind == Kind::Folder {
            self.tree(entry.id)
        } else {
            Ok(Arc::new([]))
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
    pub fn files(&self, path: &str, enters: impl Fn(&str) -> bool) -> Outcome<Vec<TreeEntry>> {
        let Some(top) = self.entry(path)? else {
            return Ok(Vec::new());
        };
        let name = path.to_owned();
        let mut pending = vec![TreeEntry { name, ..top }];

        let mut files = Vec::new();
        let mut listed = 0;
        let mut listed_bytes = 0;
        while let Some(entry) = pending.pop() {
            if entry.kind != Kind::Folder {
                files.push(entry);
            } else if enters(&entry.name) {
                for child in self.children(&entry)?.iter().rev() {
                    let name = paths::below(&entry.name, &child.name);
                    listed += 1;
                    listed_bytes += name.len();
                    if listed > MAX_PATHS || listed_bytes > MAX_PATH_BYTES {
                        return Err(too_many_paths());
                    }
                    pending.push(TreeEntry { name, ..*child });
                }
            }
        }
        Ok(files)
    }

    /// The bytes of a file, which messages call `path`.
    pub fn read(&self, file: &TreeEntry, path: &str) -> Outcome<Vec<u8>> {
        self.objects.read(file.id, &quote_for_message(path))
    }

    /// Fails as [`Self::read`] would for a file whose bytes are not here, without reading them.
    pub fn expect_bytes(&self, file: &TreeEntry, path: &str) -> Outcome<()> {
        match self.objects.kind_of(file.id)? {
            Some(_) => Ok(()),
            None => Err(self.objects.unavailable(&quote_for_message(path))),
        }
    }

    /// The entries of a folder, sorted by name.
    fn tree(&self, id: ObjectId) -> Outcome<Arc<[TreeEntry]>> {
        if let Some(entries) = self.trees.borrow().get(&id) {
            return Ok(Arc::clone(entries));
        }

        let bytes = self.objects.read(id, "a folder")?;
        let entries: Arc<[TreeEntry]> = self.parse_tree(&bytes)?.into();
        self.trees.borrow_mut().insert(id, Arc::clone(&entries));
        Ok(entries)
    }

    fn parse_tree(&self, bytes: &[u8]) -> Outcome<Vec<TreeEntry>> {
        let mut entries: Vec<TreeEntry> = Vec::new();
        for entry in TreeRefIter::from_bytes(bytes, self.id.kind()) {
            entries.push(entry.map_err(|_| self.objects.damaged("a folder"))?.into());
        }

        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }
}

fn too_many_paths() -> Findings {
    let message = format!(
        "the commit is past the limit of {MAX_PATHS} paths, or {} MiB of them, for one listing",
        MAX_PATH_BYTES >> 20
    );
    Finding::new(Code::LimitExceeded, message, "name a smaller folder").into()
}
