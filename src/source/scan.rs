//! Searches many files on several threads, and reports in their order.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use serde::Serialize;

use super::file::SourceFile;
use super::frozen::{FrozenSource, SourceEntry};
use super::not_text::NotText;
use super::tree::SourceTree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::git::Kind;
use crate::syntax::paths;

/// Each further thread takes 64 MiB of address space from glibc, which `ulimit -v` counts. That is
/// why the search keeps off rayon's pool, which has one for each core.
const MOST_THREADS: usize = 4;
/// A partial clone may lack every file, each for the same reason.
const MOST_WARNINGS: usize = 3;

/// What a search covered, which decides what finding nothing is worth.
#[derive(Default)]
pub struct Coverage {
    /// How many files were searched.
    pub searched: usize,
    pub skipped: Vec<Skipped>,
    /// Why the first few unreadable files could not be read.
    pub warnings: Findings,
}

/// Something that was not searched.
#[derive(Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: SkipReason,
}

/// Why something was not searched.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    /// It is a whole source that is out of reach.
    NotAtHand,
    /// The source is a seal, which holds only the cited files.
    NotSealed,
    Unreadable,
    #[serde(untagged)]
    NotText(NotText),
}

/// Searches every text file at or below `roots`, and passes on what was found in each with its
/// path. All of that is held until the last file is searched, so it has to be small. A file that
/// cannot be read hides no other.
pub fn scan<T: Send>(
    tree: &SourceTree,
    roots: &[&str],
    search: impl Fn(&str, &SourceFile<'_>) -> Outcome<T> + Sync,
    mut each: impl FnMut(&str, T) -> Outcome<()>,
) -> Outcome<Coverage> {
    let roots = distinct(roots);
    let mut coverage = Coverage::default();
    let mut entries = Vec::new();
    for root in &roots {
        coverage.skipped.extend(not_at_hand(tree, root));
        entries.extend(files_at_hand(tree, root)?);
    }

    for (index, outcome) in visit_all(tree, &entries, &search, &|| false) {
        let path = &entries[index].path;
        let reason = match outcome {
            Ok(Visit::Searched(found)) => {
                coverage.searched += 1;
                each(path, found)?;
                continue;
            }
            Ok(Visit::Passed(kind)) => SkipReason::NotText(kind),
            Err(findings) if findings.has(Code::SealIncomplete) => SkipReason::NotSealed,
            Err(findings) => {
                if coverage.warnings.iter().len() < MOST_WARNINGS {
                    coverage.warnings.add(findings.at_most(Severity::Warning));
                }
                SkipReason::Unreadable
            }
        };
        let path = path.clone();
        coverage.skipped.push(Skipped { path, reason });
    }
    Ok(coverage)
}

/// Visits the text files among `entries`, about in their order, until the search `is_over`. False
/// if one could not be read.
pub fn visit_until(
    tree: &SourceTree,
    entries: &[SourceEntry],
    search: impl Fn(&str, &SourceFile<'_>) -> Outcome<()> + Sync,
    is_over: impl Fn() -> bool + Sync,
) -> bool {
    let visits = visit_all(tree, entries, &search, &is_over);
    visits.iter().all(|(_, visit)| visit.is_ok())
}

/// Whether every source that has files at or below `roots` is at hand, and as more than a seal.
pub fn is_whole(tree: &SourceTree, roots: &[&str]) -> bool {
    distinct(roots).into_iter().all(|root| {
        let Some(located) = tree.locate(root) else {
            return false;
        };
        let is_below = |source: &&FrozenSource| {
            let name = source.name.as_deref();
            name.is_some_and(|name| lies_in(name, root))
        };

        let mut sources = tree
            .sources()
            .iter()
            .filter(is_below)
            .chain([located.source]);
        sources.all(|it| it.is_at_hand() && !(it.is_sealed() && it.only_file().is_none()))
    })
}

/// A path as a user types it, in the form that the tree knows.
pub fn tidied(path: &str) -> &str {
    match path
        .strip_prefix("./")
        .unwrap_or(path)
        .trim_end_matches('/')
    {
        "." => "",
        path => path,
    }
}

/// Everything at or below `path` that is not a folder.
pub fn files(tree: &SourceTree, path: &str) -> Outcome<Vec<SourceEntry>> {
    if !matches!(tree.kind_at(path)?, Some(Kind::File | Kind::Folder)) {
        // This fails, and says what is there instead or which path was meant.
        tree.file(path)?;
    }
    tree.files(path)
}

/// The roots less those that lie within another, or the top if there are none.
fn distinct<'a>(roots: &[&'a str]) -> Vec<&'a str> {
    let mut kept: Vec<&str> = Vec::new();
    for root in roots.iter().map(|root| tidied(root)) {
        if !kept.iter().any(|outer| lies_in(root, outer)) {
            kept.retain(|inner| !lies_in(inner, root));
            kept.push(root);
        }
    }

    if kept.is_empty() { vec![""] } else { kept }
}

fn lies_in(path: &str, folder: &str) -> bool {
    folder.is_empty() || paths::is_within(path, folder)
}

fn not_at_hand(tree: &SourceTree, root: &str) -> impl Iterator<Item = Skipped> {
    tree.sources().iter().filter_map(move |source| {
        let path = source.name.as_deref().unwrap_or_default();
        (!source.is_at_hand() && lies_in(path, root)).then(|| Skipped {
            path: if path.is_empty() { "." } else { path }.to_owned(),
            reason: SkipReason::NotAtHand,
        })
    })
}

/// The first source is the top of the tree, so without it the further ones are listed one by one.
fn files_at_hand(tree: &SourceTree, root: &str) -> Outcome<Vec<SourceEntry>> {
    if !root.is_empty() || tree.first().is_none_or(|first| first.is_at_hand()) {
        return files(tree, root);
    }

    let at_hand = tree.sources().iter().filter(|source| source.is_at_hand());
    let names: Vec<&str> = at_hand
        .filter_map(|source| source.name.as_deref())
        .collect();
    let mut entries = Vec::new();
    for name in distinct(&names) {
        entries.extend(files(tree, name)?);
    }
    Ok(entries)
}

enum Visit<T> {
    Searched(T),
    Passed(NotText),
}

/// What became of each entry, by its position. This thread works too, so a system that has no
/// other to give only makes it slower.
fn visit_all<T: Send>(
    tree: &SourceTree,
    entries: &[SourceEntry],
    search: &(impl Fn(&str, &SourceFile<'_>) -> Outcome<T> + Sync),
    is_over: &(impl Fn() -> bool + Sync),
) -> Vec<(usize, Outcome<Visit<T>>)> {
    let visit = |tree: &SourceTree, SourceEntry { path, kind }: &SourceEntry| {
        if *kind == Kind::Submodule {
            return Ok(Visit::Passed(NotText::Submodule));
        }
        let file = tree.file(path)?;
        match tree.not_text(path, &file) {
            Some(kind) => Ok(Visit::Passed(kind)),
            None => search(path, &file).map(Visit::Searched),
        }
    };

    let next = AtomicUsize::new(0);
    let work = |tree: &SourceTree| -> Vec<_> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|_| !is_over());
        let visits = indices.map_while(|index| Some((index, visit(tree, entries.get(index)?))));
        visits.collect()
    };

    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut visits = thread::scope(|scope| {
        let mut helpers = Vec::new();
        for _ in 1..cores.min(MOST_THREADS).min(entries.len()) {
            let tree = tree.clone();
            helpers.extend(thread::Builder::new().spawn_scoped(scope, move || work(&tree)));
        }

        let mut visits = work(tree);
        for helper in helpers {
            visits.extend(
                helper
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            );
        }
        visits
    });
    visits.sort_by_key(|(index, _)| *index);
    visits
}
