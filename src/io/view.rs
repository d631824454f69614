//! What checks read through: the disk, Git's index or a commit, perhaps with a plan laid over it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use gix::ObjectId;

use super::disk;
use super::git::Tracked;
use super::git::{Found, GitFiles, IgnoreRule};
use super::knowledge_base::KnowledgeBase;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::model::file::File;
use crate::model::layout::{self, REVIEWS, RUNS, ReviewPath};
use crate::model::path::BasePath;
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::syntax::paths;

type ByPath<T> = HashMap<BasePath, T>;
/// A file, or `None` if none is there.
type Reading = Outcome<Option<Rc<File>>>;
type FolderNames = Outcome<Rc<[String]>>;

/// The files of a knowledge base, by their paths from its root. Each is read once, so that what is
/// checked is what gets written.
#[derive(Clone)]
pub struct View<'a> {
    pub base: &'a KnowledgeBase,
    readings: Rc<RefCell<ByPath<Reading>>>,
    listings: Rc<RefCell<ByPath<FolderNames>>>,
    /// `None` stands for a file that is to be removed.
    overlay: ByPath<Option<Rc<File>>>,
}

impl KnowledgeBase {
    /// A view that has read nothing yet.
    pub fn view(&self) -> View<'_> {
        View {
            base: self,
            readings: Rc::default(),
            listings: Rc::default(),
            overlay: ByPath::new(),
        }
    }
}

impl View<'_> {
    /// The files as they will be once `plan` is applied.
    pub fn after(&self, plan: &Plan) -> Self {
        let mut view = self.clone();
        for change in &plan.changes {
            view = view.with(&change.path, change.after.clone());
        }
        view
    }

    /// The same files, but with `file` at `path`, or with nothing there.
    pub fn with(mut self, path: &BasePath, file: Option<Rc<File>>) -> Self {
        self.overlay.insert(path.to_owned(), file);
        self
    }

    /// The file at `path`, or `None` if nothing is there.
    pub fn read(&self, path: &BasePath) -> Reading {
        if let Some(planned) = self.overlay.get(path) {
            return Ok(planned.clone());
        }

        let mut readings = self.readings.borrow_mut();
        let reading = readings.entry(path.to_owned());
        reading.or_insert_with(|| self.read_stored(path)).clone()
    }

    fn read_stored(&self, path: &BasePath) -> Reading {
        let limit = if layout::is_in_seal(path) {
            layout::MAX_SEAL_FILE
        } else {
            disk::MAX_DOCUMENT
        };

        let Some(snapshot) = self.base.snapshot() else {
            return disk::read_within(&self.base.root.join(path), path, limit);
        };
        let Some(blob) = self.blob_in(snapshot, path)? else {
            return Ok(None);
        };

        if snapshot.size(blob)? > limit {
            return Err(disk::too_large(path, limit));
        }
        Ok(Some(File::new(path, snapshot.read(blob)?)))
    }

    /// At most the first `limit` bytes of a file, even of one that is too large to read.
    pub fn read_head(&self, path: &BasePath, limit: usize) -> Outcome<Option<Vec<u8>>> {
        let mut bytes = if let Some(planned) = self.overlay.get(path) {
            planned.as_ref().map(|file| file.bytes().to_vec())
        } else if let Some(snapshot) = self.base.snapshot() {
            let blob = self.blob_in(snapshot, path)?;
            blob.map(|blob| snapshot.read(blob)).transpose()?
        } else {
            disk::read_head(&self.base.root.join(path), path, limit as u64)?
        };

        if let Some(bytes) = &mut bytes {
            bytes.truncate(limit);
        }
        Ok(bytes)
    }

    /// A file that has to be there. `help` says how to bring it about.
    pub fn require(&self, path: &BasePath, help: impl FnOnce() -> String) -> Outcome<Rc<File>> {
        self.read(path)?.ok_or_else(|| {
            let message = format!("{} is missing", paths::file_name(path));
            let missing = Finding::new(Code::DocumentMissing, message, help());
            missing.at(path).into()
        })
    }

    /// The ID that Git has, or would have, for the file. Only a file on disk is read for it.
    pub fn blob_id(&self, path: &BasePath) -> Outcome<Option<ObjectId>> {
        if let Some(snapshot) = self.base.snapshot()
            && !self.overlay.contains_key(path)
        {
            return self.blob_in(snapshot, path);
        }

        let repository = self.base.required_repository("comparing with a commit")?;
        match self.read(path)? {
            Some(file) => repository.blob_id(file.bytes()).map(Some),
            None => Ok(None),
        }
    }

    fn blob_in(&self, snapshot: &GitFiles, path: &BasePath) -> Outcome<Option<ObjectId>> {
        match snapshot.find(&self.base.tracked_as(path))? {
            Found::File(blob) => Ok(Some(blob)),
            Found::Folder(_) => Err(disk::not_a_file(path)),
            Found::Nothing | Found::InSubmodule => Ok(None),
        }
    }

    /// Whether a file or a folder is there.
    pub fn exists(&self, path: &BasePath) -> bool {
        if let Some(planned) = self.overlay.get(path) {
            return planned.is_some();
        }

        let is_planned_folder = self
            .overlay
            .iter()
            .any(|(planned, file)| file.is_some() && paths::is_within(planned, path));
        is_planned_folder || self.is_stored(path)
    }

    fn is_stored(&self, path: &BasePath) -> bool {
        let is_on_disk = || self.base.root.join(path).exists();
        let Some(snapshot) = self.base.snapshot() else {
            return is_on_disk();
        };

        match snapshot.find(&self.base.tracked_as(path)) {
            Ok(Found::File(_) | Found::Folder(_)) => true,
            Ok(Found::InSubmodule) => is_on_disk(),
            Ok(Found::Nothing) | Err(_) => false,
        }
    }

    /// Whether the last segment of `path` is a symlink, wherever it leads.
    pub fn is_symlink(&self, path: &BasePath) -> bool {
        match self.base.snapshot() {
            Some(snapshot) => snapshot
                .is_symlink(&self.base.tracked_as(path))
                .unwrap_or(false),
            None => self.base.root.join(path).is_symlink(),
        }
    }

    /// What `HEAD` and Git's index hold at `path`. Outside Git, that is nothing.
    pub fn tracked(&self, path: &BasePath) -> Outcome<Tracked> {
        match self.base.repository()? {
            Some(repository) => repository.tracked(&self.base.tracked_as(path)),
            None => Ok(Tracked::default()),
        }
    }

    /// What `HEAD` holds at `path`, which is cheaper to ask than [`Self::tracked`].
    pub fn committed(&self, path: &BasePath) -> Outcome<Option<ObjectId>> {
        match self.base.repository()? {
            Some(repository) => repository.committed(&self.base.tracked_as(path)),
            None => Ok(None),
        }
    }

    /// Whether `HEAD` has the file at `path` as it is.
    pub fn is_committed(&self, path: &BasePath) -> Outcome<bool> {
        let committed = self.committed(path)?;
        Ok(committed.is_some() && committed == self.blob_id(path)?)
    }

    /// The rule by which Git ignores `path`, so that no clone will have it. The path need not
    /// exist. Nothing is ignored that is tracked, or that lies outside Git.
    pub fn ignored_by(&self, path: &BasePath) -> Outcome<Option<IgnoreRule>> {
        let tracked_as = self.base.tracked_as(path);
        let is_below_top = !tracked_as.is_empty() && !paths::is_within(&tracked_as, "..");
        if !is_below_top {
            return Ok(None);
        }
        let Some(repository) = self.base.repository()? else {
            return Ok(None);
        };

        let is_tracked = match self.base.snapshot() {
            Some(_) => self.is_stored(path),
            None => repository.tracked_at_first(&tracked_as)?,
        };
        if is_tracked {
            return Ok(None);
        }
        self.base.ignore_rules()?.matching(&tracked_as)
    }

    /// The names in a folder, in order. What a plan would add or remove is not among them.
    pub fn list(&self, folder: &BasePath) -> FolderNames {
        let mut listings = self.listings.borrow_mut();
        let listing = listings.entry(folder.to_owned());
        listing.or_insert_with(|| self.list_stored(folder)).clone()
    }

    fn list_stored(&self, folder: &BasePath) -> FolderNames {
        let names = match self.base.snapshot() {
            Some(snapshot) => snapshot.list(&self.base.tracked_as(folder))?,
            None => disk::list(&self.base.root.join(folder), folder)?,
        };
        Ok(names.into())
    }

    /// Every Markdown file among the reviews, people's own included.
    pub fn reviews(&self) -> Outcome<Vec<ReviewPath>> {
        let names = self.list(REVIEWS)?;
        Ok(names
            .iter()
            .filter_map(|name| ReviewPath::named(name))
            .collect())
    }

    /// Every run that has a record here.
    pub fn runs(&self) -> Outcome<Vec<RunId>> {
        let names = self.list(RUNS)?;
        let ids = names.iter().filter_map(|name| RunId::parse(name));
        Ok(ids
            .filter(|id| self.exists(&id.file(layout::STATE)))
            .collect())
    }

    /// Refuses a path that is reached through a symlink, which could lead out of the knowledge base.
    pub fn refuse_symlinks(&self, path: &BasePath) -> Outcome<()> {
        let folders = path
            .match_indices('/')
            .map(|(slash, _)| BasePath::new(&path[..slash]));
        let Some(symlink) = folders
            .chain([path.clone()])
            .find(|step| self.is_symlink(step))
        else {
            return Ok(());
        };

        let finding = Finding::new(
            Code::Symlink,
            "this is a symlink, and published files are never reached through one",
            "put the real file or folder in its place",
        );
        Err(finding.at(symlink).into())
    }
}
