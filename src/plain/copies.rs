//! Finds the file of the source that is a document itself, and so is no evidence for it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use crate::io::view::View;
use crate::model::path::BasePath;
use crate::source::tree::SourceTree;
use crate::syntax::citation::SourceNames;
use crate::syntax::document::Document;
use crate::syntax::paths::is_markdown;

/// A source, beside the folder in which the documents stand.
pub struct OwnCopies<'a> {
    pub source: &'a SourceTree,
    pub view: &'a View<'a>,
    /// That folder is the source's own worktree.
    pub are_within: bool,
    /// The Markdown that the source has and the worktree lacks, once it has been read.
    pub gone: OnceCell<Candidates>,
}

impl OwnCopies<'_> {
    /// Where the source has `document`, or would have it.
    pub fn path_of(&self, document: &Document) -> Option<String> {
        // `CLAUDE.md` is often a symlink to `AGENTS.md`.
        let base = self.view.base;
        let real = base.root.join(document.path()).canonicalize();
        let path = real.map_or(document.path().to_owned(), |real| base.name(&real));

        if !self.are_within {
            // The source may be another clone of the document's repository.
            return Candidates::read(self.source, [path]).most_like(document);
        }
        if self.source.has_file(&path) {
            return Some(path);
        }
        let gone = self.gone.get_or_init(|| self.read_gone());
        gone.most_like(document).or(Some(path))
    }

    fn read_gone(&self) -> Candidates {
        let files = self.source.files("").unwrap_or_default();
        let paths = files.into_iter().map(|file| file.path);
        let is_gone = |path: &String| is_markdown(path) && !self.view.exists(&BasePath::new(path));
        Candidates::read(self.source, paths.filter(is_gone))
    }
}

/// Files of a source, each with the number of its distinct lines.
#[derive(Default)]
pub struct Candidates {
    files: Vec<(String, usize)>,
    by_line: HashMap<String, Vec<usize>>,
}

impl Candidates {
    fn read(source: &SourceTree, paths: impl IntoIterator<Item = String>) -> Self {
        let mut all = Self::default();
        for path in paths.into_iter().filter(|path| source.has_file(path)) {
            let file = source.file(&path).ok();
            let Some(bytes) = file.as_ref().and_then(|file| file.to_bytes().ok()) else {
                continue;
            };

            let text = String::from_utf8_lossy(&bytes);
            let lines = distinct_lines(&text);
            for line in &lines {
                let holders = all.by_line.entry((*line).to_owned()).or_default();
                holders.push(all.files.len());
            }
            all.files.push((path, lines.len()));
        }
        all
    }

    /// As for a rename in Git, the document has to keep half of the file's lines.
    fn most_like(&self, document: &Document) -> Option<String> {
        let mut kept = vec![0; self.files.len()];
        for line in distinct_lines(&document.text.content) {
            for position in self.by_line.get(line).into_iter().flatten() {
                kept[*position] += 1;
            }
        }

        let pairs = self.files.iter().zip(kept);
        let alike = pairs.filter(|((_, lines), kept)| 2 * kept >= *lines);
        let ((path, _), _) = alike.max_by_key(|(_, kept)| *kept)?;
        Some(path.clone())
    }
}

fn distinct_lines(text: &str) -> HashSet<&str> {
    let lines = text.lines().map(str::trim);
    lines.filter(|line| !line.is_empty()).collect()
}
