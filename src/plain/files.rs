//! From the files and folders that a user names to the Markdown in them.

use std::collections::BTreeSet;

use super::set;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::layout::{RETAINED, REVIEWS, RUNS};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::publication;
use crate::syntax::paths::{self, is_markdown};

/// What there is to check in one repository, or in one folder outside Git, by paths from its top.
#[derive(Default)]
pub struct Selection {
    pub files: BTreeSet<BasePath>,
    /// The arguments themselves.
    pub named: BTreeSet<BasePath>,
    pub sets: BTreeSet<BasePath>,
    /// Files of a set that were named without the rest of it.
    pub of_sets: BTreeSet<BasePath>,
    /// Files of runs and publications.
    pub left_out: BTreeSet<BasePath>,
}

impl Selection {
    /// Adds a file or a folder that was named, even one that Git ignores.
    pub fn add(&mut self, view: &View<'_>, path: &BasePath) -> Outcome<()> {
        self.named.insert(path.clone());

        let is_file = view.list(path)?.is_empty();
        if is_file && set::is_set(view, &path.parent()) && is_markdown(path) {
            self.of_sets.insert(path.clone());
            return Ok(());
        }

        let heeds_ignores = view.ignored_by(path)?.is_none();
        self.walk(view, path.clone(), heeds_ignores)
    }

    /// As Git does, it enters no other repository, and follows no symlink.
    fn walk(&mut self, view: &View<'_>, top: BasePath, heeds_ignores: bool) -> Outcome<()> {
        let mut pending = vec![top];
        while let Some(path) = pending.pop() {
            let names = view.list(&path)?;
            if names.is_empty() {
                self.add_file(view, path);
                continue;
            }
            if names.iter().any(|name| name == set::MANIFEST) {
                self.sets.insert(path);
                continue;
            }

            for name in names.iter().filter(|name| *name != ".git") {
                let child = path.join(name);
                let is_passed_over = view.is_symlink(&child)
                    || (heeds_ignores && view.ignored_by(&child)?.is_some())
                    || view.exists(&child.join(".git"));
                if !is_passed_over {
                    pending.push(child);
                }
            }
        }
        Ok(())
    }

    fn add_file(&mut self, view: &View<'_>, path: BasePath) {
        if !is_markdown(&path) {
            return;
        }

        if belongs_to_run(view, &path) {
            self.left_out.insert(path);
        } else {
            self.files.insert(path);
        }
    }
}

/// Whether it is a run's document, a retained result or a generated review, in any knowledge base.
pub fn belongs_to_run(view: &View<'_>, path: &BasePath) -> bool {
    let folder = paths::parent(path);
    if let Some(root) = folder.strip_suffix(REVIEWS.as_str()) {
        // A review that rests on a set has no result here, and nothing else proves its citations.
        let review = view.read(path).ok().flatten();
        let run = review.and_then(|review| publication::run_of(&review));
        return run
            .is_some_and(|run| view.exists(&BasePath::new(paths::join(root, &run.retained()))));
    }

    let is_home = |home: &BasePath| paths::ends_in(paths::parent(folder), home);
    RunId::parse(paths::file_name(folder)).is_some() && (is_home(RUNS) || is_home(RETAINED))
}
