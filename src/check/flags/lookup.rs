//! Which names and phrases no source has. The cited files have nearly all of them, so the rest of
//! the tree is read only for what those lack, and only until that is found.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use aho_corasick::AhoCorasick;

use super::phrase;
use crate::diagnostic::finding::Outcome;
use crate::io::git::Kind;
use crate::source::file::SourceFile;
use crate::source::frozen::SourceEntry;
use crate::source::lines::each_block;
use crate::source::notebook::{self, is_notebook};
use crate::source::scan;
use crate::source::tree::SourceTree;
use crate::syntax::paths;
use crate::syntax::words::splits_word;

/// These are large, and seldom what an author speaks of, so they are read last.
const DATA: [&str; 9] = [
    "csv", "json", "jsonl", "lock", "log", "map", "svg", "tsv", "txt",
];
/// Each is compared with every word of the source.
const MOST_SUGGESTIONS: usize = 50;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    /// A name or a path, as it is spelt.
    Name(String),
    /// As [`phrase::folded`] gives it.
    Phrase(String),
}

/// What is looked for, each with the files in which it does not count: the documents that allude
/// to it, where those are files of the source.
pub type Wants<'a> = BTreeMap<&'a Wanted, BTreeSet<&'a str>>;

/// What no source has, each with the real name that is most like it.
pub type Lacking<'a> = BTreeMap<&'a Wanted, Option<String>>;

/// It is empty unless every source could be read whole.
pub fn lacking<'a>(
    tree: &SourceTree,
    cited: &BTreeSet<&str>,
    mut wanted: Wants<'a>,
) -> Lacking<'a> {
    if wanted.is_empty() || !scan::is_whole(tree, &[]) {
        return Lacking::new();
    }

    let is_file = |path: &&&str| matches!(tree.kind_at(path), Ok(Some(Kind::File)));
    let entry = |path: &&str| SourceEntry {
        path: (*path).to_owned(),
        kind: Kind::File,
    };
    let cited_files = cited.iter().filter(is_file).map(entry);
    if !strike_out(tree, cited_files.collect(), &mut wanted) || wanted.is_empty() {
        return Lacking::new();
    }

    let Ok(files) = tree.files("") else {
        return Lacking::new();
    };
    let others = files.iter().filter(|it| !cited.contains(it.path.as_str()));
    if !strike_out(tree, others.cloned().collect(), &mut wanted) {
        return Lacking::new();
    }
    with_nearest(tree, &files, wanted)
}

fn is_data(path: &str) -> bool {
    paths::extension(path).is_some_and(|extension| DATA.contains(&extension))
}

/// Takes out of `wanted` what these files or their paths have. False if one could not be read.
fn strike_out(tree: &SourceTree, mut files: Vec<SourceEntry>, wanted: &mut Wants<'_>) -> bool {
    let (names, phrases) = wanted
        .iter()
        .partition(|(it, _)| matches!(it, Wanted::Name(_)));
    let (Some(names), Some(phrases)) = (Needles::of(names), Needles::of(phrases)) else {
        return false;
    };

    let search_text = |path: &str, text: &SourceFile<'_>| {
        // A phrase may run on from one block of lines into the next.
        let mut window = String::new();
        each_block(text, |block| {
            names.search(path, block.bytes);
            if !phrases.are_all_found() {
                let longest = phrases.automaton.max_pattern_len();
                let kept = window.len().saturating_sub(longest + 1);
                window.drain(..window.floor_char_boundary(kept));
                window += &phrase::folded(&String::from_utf8_lossy(block.bytes));
                phrases.search(path, window.as_bytes());
            }
        })
    };
    let search = |path: &str, file: &SourceFile<'_>| -> Outcome<()> {
        if is_notebook(path) {
            for cell in notebook::cells(&file.to_bytes()?, path).unwrap_or_default() {
                search_text(path, &cell.file())?;
            }
        }
        search_text(path, file)
    };

    for file in &files {
        names.search("", file.path.as_bytes());
    }
    files.sort_by_key(|file| is_data(&file.path));
    let is_over = || names.are_all_found() && phrases.are_all_found();
    let is_all_read = scan::visit_until(tree, &files, search, is_over);

    // Names sort before phrases.
    let mut found = names.found.into_iter().chain(phrases.found);
    wanted.retain(|_, _| found.next().is_some_and(|it| !it.load(Ordering::Relaxed)));
    is_all_read
}

/// Texts to be found as whole words, by several threads at once.
struct Needles<'a> {
    automaton: AhoCorasick,
    found: Vec<AtomicBool>,
    not_in: Vec<&'a BTreeSet<&'a str>>,
}

impl<'a> Needles<'a> {
    fn of(wanted: Vec<(&&Wanted, &'a BTreeSet<&'a str>)>) -> Option<Self> {
        let (wanted, not_in): (Vec<&&Wanted>, _) = wanted.into_iter().unzip();
        let texts = wanted
            .iter()
            .map(|(Wanted::Name(it) | Wanted::Phrase(it))| it);
        let automaton = AhoCorasick::new(texts).ok()?;
        let found = (0..automaton.patterns_len()).map(|_| AtomicBool::new(false));
        Some(Self {
            found: found.collect(),
            automaton,
            not_in,
        })
    }

    fn are_all_found(&self) -> bool {
        self.found.iter().all(|it| it.load(Ordering::Relaxed))
    }

    fn search(&self, path: &str, text: &[u8]) {
        if self.are_all_found() {
            return;
        }

        let splits_at = |offset: usize| splits_word(&text[..offset], &text[offset..]);
        for hit in self.automaton.find_overlapping_iter(text) {
            let found = &self.found[hit.pattern()];
            let is_news =
                !found.load(Ordering::Relaxed) && !self.not_in[hit.pattern()].contains(path);
            if is_news && !splits_at(hit.start()) && !splits_at(hit.end()) {
                found.store(true, Ordering::Relaxed);
            }
        }
    }
}

fn with_nearest<'a>(tree: &SourceTree, files: &[SourceEntry], wanted: Wants<'a>) -> Lacking<'a> {
    let mut words = None;
    let mut lacking = Lacking::new();
    for wanted in wanted.into_keys() {
        let nearest = match wanted {
            Wanted::Phrase(_) => None,
            Wanted::Name(_) if lacking.len() >= MOST_SUGGESTIONS => None,
            Wanted::Name(path) if path.contains('/') => {
                nearest(path, files.iter().map(|file| &file.path))
            }
            Wanted::Name(name) => {
                let words = words.get_or_insert_with(|| words_of_code(tree, files));
                nearest(name, words.iter())
            }
        };
        lacking.insert(wanted, nearest);
    }
    lacking
}

/// The words of the files that are no data, as they may be shown.
fn words_of_code(tree: &SourceTree, files: &[SourceEntry]) -> HashSet<String> {
    const LARGEST: u64 = 256 << 10;

    let all = Mutex::new(HashSet::new());
    let collect = |_: &str, file: &SourceFile<'_>| {
        if file.size() > LARGEST {
            return Ok(());
        }

        let screened = file.screened();
        let bytes = screened.to_bytes()?;
        let words = bytes.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
        let words: HashSet<&[u8]> = words.filter(|word| word.len() > 3).collect();
        if let Ok(mut all) = all.lock() {
            all.extend(words.iter().map(|it| String::from_utf8_lossy(it).into()));
        }
        Ok(())
    };

    let code = Vec::from_iter(files.iter().filter(|it| !is_data(&it.path)).cloned());
    scan::visit_until(tree, &code, collect, || false);
    all.into_inner().unwrap_or_default()
}

/// Only those that start or end as `name` does are compared, which spares nearly all.
fn nearest<'a>(written: &str, real: impl Iterator<Item = &'a String>) -> Option<String> {
    let name = written.to_lowercase();
    let start = &name[..name.floor_char_boundary(3)];
    let end = &name[name.floor_char_boundary(name.len().saturating_sub(4))..];

    let scored = real.filter_map(|real| {
        let folded = real.to_lowercase();
        let is_akin = folded.starts_with(start) || folded.ends_with(end);
        // A document that is a file of the source has the very name.
        let is_comparable = is_akin && real.len() <= 2 * name.len() && *real != written;
        is_comparable.then(|| (strsim::normalized_levenshtein(&name, &folded), real))
    });
    let (likeness, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))?;
    (likeness >= 0.5).then(|| best.clone())
}
