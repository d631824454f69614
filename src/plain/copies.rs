//! Finds the file of the source that is a document itself, and so is no evidence for it.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::io::view::View;
use crate::model::path::BasePath;
use crate::source::tree::SourceTree;
use crate::syntax::citation::SourceNames;
use crate::syntax::document::Document;
use crate::syntax::paths::is_markdown;

/// Where `source` has each of the `documents`, or would have it, by the document's own path.
/// `are_within` says that `view` shows the source's own worktree.
pub fn own_paths<'a>(
    documents: impl Iterator<Item = &'a Rc<Document>>,
    view: &View<'_>,
    source: &SourceTree,
    are_within: bool,
) -> HashMap<String, String> {
    let gone = LazyCell::new(|| {
        let paths = source.files("").into_iter().flatten().map(|file| file.path);
        let is_gone = |path: &String| is_markdown(path) && !view.exists(&BasePath::new(path));
        Candidates::read(source, paths.filter(is_gone))
    });

    let entry = |document: &Rc<Document>| {
        // `CLAUDE.md` is often a symlink to `AGENTS.md`.
        let real = view.base.root.join(document.path()).canonicalize();
        let path = real.map_or(document.path().to_owned(), |real| view.base.name(&real));

        let own = if !are_within {
            // The source may be another clone of the document's repository.
            Candidates::read(source, [path]).most_like(document)?
        } else if source.has_file(&path) {
            path
        } else {
            gone.most_like(document).unwrap_or(path)
        };
        Some((document.path().to_owned(), own))
    };
    documents.filter_map(entry).collect()
}

/// Files of a source, each with the number of its distinct lines.
#[derive(Default)]
struct Candidates {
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
