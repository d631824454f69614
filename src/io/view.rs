//! What checks read through: the disk, or the disk with a plan laid over it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::disk;
use super::knowledge_base::KnowledgeBase;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::model::file::File;
use crate::model::layout::{self, REVIEWS, RUNS, ReviewPath};
use crate::model::plan::Plan;
use crate::model::run_id::RunId;
use crate::syntax::paths;

type Files<T> = HashMap<String, T>;
/// A file, or nothing if none is there.
type Reading = Outcome<Option<Rc<File>>>;
type Listing = Outcome<Rc<[String]>>;

/// Reads each file once, so that what is checked is what gets written.
#[derive(Clone)]
pub struct View<'a> {
    pub base: &'a KnowledgeBase,
    disk: Rc<RefCell<Files<Reading>>>,
    listings: Rc<RefCell<Files<Listing>>>,
    overlay: Files<Option<Rc<File>>>,
}

impl<'a> View<'a> {
    pub fn new(base: &'a KnowledgeBase) -> Self {
        Self {
            base,
            disk: Rc::default(),
            listings: Rc::default(),
            overlay: Files::new(),
        }
    }

    /// The files as they will be once `plan` is applied.
    pub fn after(&self, plan: &Plan) -> Self {
        plan.changes.iter().fold(self.clone(), |view, change| {
            view.with(&change.path, change.after.clone())
        })
    }

    pub fn with(mut self, path: &str, file: Option<Rc<File>>) -> Self {
        self.overlay.insert(path.to_owned(), file);
        self
    }

    pub fn read(&self, path: &str) -> Reading {
        if let Some(planned) = self.overlay.get(path) {
            return Ok(planned.clone());
        }
        let mut files = self.disk.borrow_mut();
        files
            .entry(path.to_owned())
            .or_insert_with(|| disk::read(&self.base.root.join(path), path))
            .clone()
    }

    /// A file that has to be there. `help` says how to bring it about.
    pub fn require(&self, path: &str, help: impl FnOnce() -> String) -> Outcome<Rc<File>> {
        let missing = || {
            Finding::new(
                Code::DocumentMissing,
                format!("{} is missing", paths::file_name(path)),
                help(),
            )
        };
        self.read(path)?.ok_or_else(|| missing().at(path).into())
    }

    /// Whether a file or a folder is there.
    pub fn exists(&self, path: &str) -> bool {
        match self.overlay.get(path) {
            Some(planned) => planned.is_some(),
            None => {
                let will_hold = |(planned, file): (&String, &Option<Rc<File>>)| {
                    file.is_some() && paths::is_within(planned, path)
                };
                self.overlay.iter().any(will_hold) || self.base.root.join(path).exists()
            }
        }
    }

    /// The names in a folder on disk, in order.
    pub fn list(&self, folder: &str) -> Listing {
        let mut listings = self.listings.borrow_mut();
        listings
            .entry(folder.to_owned())
            .or_insert_with(|| disk::list(&self.base.root.join(folder), folder).map(Rc::from))
            .clone()
    }

    /// Every Markdown file among the reviews, people's own included.
    pub fn reviews(&self) -> Outcome<Vec<ReviewPath>> {
        Ok(self
            .list(REVIEWS)?
            .iter()
            .filter_map(|name| ReviewPath::named(name))
            .collect())
    }

    /// Every run that has a record here.
    pub fn runs(&self) -> Outcome<Vec<RunId>> {
        let names = self.list(RUNS)?;
        Ok(names
            .iter()
            .filter_map(|name| RunId::parse(name))
            .filter(|id| self.exists(&id.file(layout::STATE)))
            .collect())
    }

    /// Refuses a path that is reached through a symlink, which could lead out of the knowledge base.
    pub fn refuse_symlinks(&self, path: &str) -> Outcome<()> {
        let mut prefixes = path
            .match_indices('/')
            .map(|(end, _)| &path[..end])
            .chain([path]);
        match prefixes.find(|prefix| self.base.root.join(prefix).is_symlink()) {
            Some(link) => {
                let message =
                    "this is a symlink, and published files are never reached through one";
                Err(Finding::new(
                    Code::Symlink,
                    message,
                    "put the real file or folder in its place",
                )
                .at(link)
                .into())
            }
            None => Ok(()),
        }
    }
}
