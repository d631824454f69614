//! All the sources of a run or a publication, read as one tree.
//!
//! The first source is the top of the tree. A further repository is the folder of its name, and a
//! further capture the file of its name.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::file::SourceFile;
use super::frozen::{FrozenSource, SourceEntry};
use super::lines::FORM_FEED;
use super::not_text::NotText;
use super::notebook::{self, Cell};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::git::Kind;
use crate::syntax::paths;
use crate::syntax::place::Place;

/// What the checker and `aas source` read. It is empty for a run that has frozen nothing.
#[derive(Clone, Default)]
pub struct SourceTree {
    sources: Vec<FrozenSource>,
    /// Where it holds documents that cite it, by their own paths. None is evidence for itself.
    pub own_paths: HashMap<String, String>,
    /// Those that have been read, by path. Their images are not kept, so they are small.
    notebooks: RefCell<HashMap<String, Arc<[Cell]>>>,
}

/// A path of the tree, as the source that holds it knows it.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    /// The source's position in [`SourceTree::sources`].
    pub index: usize,
    pub source: &'a FrozenSource,
    pub path: &'a str,
}

impl From<FrozenSource> for SourceTree {
    fn from(first: FrozenSource) -> Self {
        Self {
            sources: vec![first],
            ..Self::default()
        }
    }
}

impl SourceTree {
    /// Puts a further source at `name`.
    pub fn add(&mut self, name: &str, mut source: FrozenSource) {
        source.name = Some(name.to_owned());
        self.sources.push(source);
    }

    /// The first source, then the further ones.
    pub fn sources(&self) -> &[FrozenSource] {
        &self.sources
    }

    pub fn first(&self) -> Option<&FrozenSource> {
        self.sources.first()
    }

    /// The source that `path` leads into, whether or not it has such a file.
    pub fn locate<'a>(&'a self, path: &'a str) -> Option<Located<'a>> {
        let mut located = Located {
            index: 0,
            source: self.first()?,
            path,
        };

        // A submodule may have one of its own, so the longest name wins.
        let mut longest = 0;
        for (index, source) in self.sources.iter().enumerate() {
            let Some(name) = &source.name else { continue };
            if name.len() < longest || !paths::is_within(path, name) {
                continue;
            }

            let below = path[name.len()..].trim_start_matches('/');
            let path = match source.only_file() {
                Some(file) if below.is_empty() => file,
                Some(_) => continue,
                None => below,
            };
            longest = name.len();
            located = Located {
                index,
                source,
                path,
            };
        }
        Some(located)
    }

    /// The names of the further sources.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.sources
            .iter()
            .filter_map(|source| source.name.as_deref())
    }

    fn require<'a>(&'a self, path: &'a str) -> Outcome<Located<'a>> {
        self.locate(path).ok_or_else(|| {
            let help = "freeze one with `aas freeze`";
            Finding::new(Code::SourceNotFrozen, "the run has no source yet", help).into()
        })
    }

    /// What stands at `path`. The empty path is the top folder.
    pub fn kind_at(&self, path: &str) -> Outcome<Option<Kind>> {
        if self
            .names()
            .any(|name| paths::is_within(paths::parent(name), path))
        {
            return Ok(Some(Kind::Folder));
        }

        let located = self.require(path)?;
        located.source.kind_at(located.path)
    }

    /// The file at `path`, or a finding that says what stands there instead.
    pub fn file(&self, path: &str) -> Outcome<SourceFile<'_>> {
        let located = self.require(path)?;
        self.sources[located.index].file(located.path)
    }

    /// What `file`, which was read from `path`, is if it is not text.
    pub fn not_text(&self, path: &str, file: &SourceFile<'_>) -> Option<NotText> {
        let located = self.locate(path)?;
        located.source.not_text(located.path, file)
    }

    /// The text in which the lines of `place` count: its file, or its cell of a notebook.
    pub fn text(&self, place: &Place) -> Outcome<SourceFile<'_>> {
        let path = &place.path;
        if let Some(number) = place.cell() {
            let cells = self.cells(path)?;
            return Ok(notebook::numbered(&cells, number, path)?.file());
        }

        let file = self.file(path)?;
        match self.not_text(path, &file) {
            Some(not_text) => Err(not_text.finding(path).into()),
            None => Ok(file),
        }
    }

    /// The cells of a notebook, which is parsed once however many of them are cited.
    pub fn cells(&self, path: &str) -> Outcome<Arc<[Cell]>> {
        if let Some(cells) = self.notebooks.borrow().get(path) {
            return Ok(Arc::clone(cells));
        }

        let file = self.text(&Place::whole(path))?;
        let cells: Arc<[Cell]> = notebook::cells(&file.to_bytes()?, path)?.into();
        self.notebooks
            .borrow_mut()
            .insert(path.to_owned(), Arc::clone(&cells));
        Ok(cells)
    }

    /// Whether `path` is the text of a PDF, whose readers look things up by page.
    pub fn has_pages(&self, path: &str) -> bool {
        let Some(name) = self.locate(path).and_then(|it| it.source.only_file()) else {
            return false;
        };
        if let Some(extension) = paths::extension(name)
            && extension.starts_with(char::is_alphabetic)
        {
            return extension.eq_ignore_ascii_case("pdf");
        }

        // A download may be named just `2303.11366`.
        let mut has_break = false;
        let mut look = |chunk: &[u8]| has_break |= chunk.contains(&FORM_FEED);
        self.file(path)
            .and_then(|file| file.read(&mut look))
            .is_ok()
            && has_break
    }

    /// What stands directly in `folder`, sorted by name.
    pub fn children(&self, folder: &str) -> Outcome<Vec<SourceEntry>> {
        let located = self.require(folder)?;
        let mut entries = self.in_tree(located.source, located.source.children(located.path)?);

        for source in &self.sources {
            let Some(name) = &source.name else { continue };
            if paths::parent(name) == folder {
                let kind = match source.only_file() {
                    Some(_) => Kind::File,
                    None => Kind::Folder,
                };
                let path = name.clone();
                entries.push(SourceEntry { path, kind });
            }

            // A name such as `papers/first` may lead through folders that no source has.
            for (end, _) in name.match_indices('/') {
                let path = name[..end].to_owned();
                if paths::parent(&path) == folder {
                    let kind = Kind::Folder;
                    entries.push(SourceEntry { path, kind });
                }
            }
        }

        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Ok(entries)
    }

    /// Everything at or below `path` that is not a folder, source by source. A further source
    /// that is not at hand is left out, unless `path` leads into it.
    pub fn files(&self, path: &str) -> Outcome<Vec<SourceEntry>> {
        let located = self.require(path)?;
        let mut entries = self.in_tree(located.source, located.source.files(located.path)?);

        for (index, source) in self.sources.iter().enumerate() {
            let Some(name) = &source.name else { continue };
            let is_below = path.is_empty() || paths::is_within(name, path);
            if is_below && index != located.index && source.is_at_hand() {
                entries.extend(self.in_tree(source, source.files("")?));
            }
        }
        Ok(entries)
    }

    /// Gives a source's entries their paths in the tree, less each submodule that has been added.
    fn in_tree(&self, source: &FrozenSource, mut entries: Vec<SourceEntry>) -> Vec<SourceEntry> {
        if source.name.is_some() {
            for entry in &mut entries {
                entry.path = source.path_in_tree(&entry.path);
            }
        }

        let is_added = |path: &String| {
            self.sources
                .iter()
                .any(|other| other.name.as_ref() == Some(path))
        };
        entries.retain(|entry| entry.kind != Kind::Submodule || !is_added(&entry.path));
        entries
    }
}
