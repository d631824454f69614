//! Searches many files on several threads, and reports in their order with bounded memory.

use std::num::NonZero;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, Scope};

use serde::Serialize;

use super::list;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::git::Kind;
use crate::source::file::SourceFile;
use crate::source::frozen::SourceEntry;
use crate::source::not_text::NotText;
use crate::source::tree::SourceTree;
use crate::syntax::paths;

/// Each further thread takes 64 MiB of address space from glibc, which `ulimit -v` counts.
const MOST_THREADS: usize = 4;
/// Threads take turns, each with this many files.
const FILES_PER_TURN: usize = 32;
const EVENTS_PER_PARCEL: usize = 256;
/// How far a thread may run ahead of what has been reported.
const PARCELS_AHEAD: usize = 16;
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

/// Looks for one thing in one text file at a time.
pub(super) trait Searcher: Sync {
    type Hit: Send;

    fn search(
        &self,
        path: &str,
        file: &SourceFile<'_>,
        each: &mut dyn FnMut(Self::Hit),
    ) -> Outcome<()>;
}

/// Searches every text file at or below `roots`, and passes on each hit with its file's path. A
/// file that cannot be read hides no other.
pub(super) fn scan<S: Searcher>(
    tree: &SourceTree,
    roots: &[&str],
    searcher: &S,
    mut each: impl FnMut(&str, S::Hit),
) -> Outcome<Coverage> {
    let roots = distinct(roots);
    let mut coverage = Coverage::default();
    let mut entries = Vec::new();
    for root in &roots {
        coverage.skipped.extend(not_at_hand(tree, root));
        entries.extend(files_at_hand(tree, root)?);
    }

    coverage.searched = entries.len();
    in_order(tree, &entries, searcher, |entry, event| match event {
        Event::Hit(hit) => each(&entry.path, hit),
        Event::Skipped(reason, findings) => {
            let path = entry.path.clone();
            coverage.searched -= 1;
            coverage.skipped.push(Skipped { path, reason });
            if coverage.warnings.iter().len() < MOST_WARNINGS {
                coverage.warnings.add(findings.at_most(Severity::Warning));
            }
        }
    });
    Ok(coverage)
}

/// The roots less those that lie within another, or the top if there are none.
fn distinct<'a>(roots: &[&'a str]) -> Vec<&'a str> {
    let mut kept: Vec<&str> = Vec::new();
    for root in roots.iter().map(|root| list::tidied(root)) {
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
        return list::files(tree, root);
    }

    let at_hand = tree.sources().iter().filter(|source| source.is_at_hand());
    let names: Vec<&str> = at_hand
        .filter_map(|source| source.name.as_deref())
        .collect();
    let mut entries = Vec::new();
    for name in distinct(&names) {
        entries.extend(list::files(tree, name)?);
    }
    Ok(entries)
}

enum Event<Hit> {
    Hit(Hit),
    Skipped(SkipReason, Findings),
}

fn visit<S: Searcher>(
    tree: &SourceTree,
    entry: &SourceEntry,
    searcher: &S,
    each: &mut dyn FnMut(Event<S::Hit>),
) {
    let mut search = || {
        if entry.kind == Kind::Submodule {
            return Ok(Some(NotText::Submodule));
        }

        let file = tree.file(&entry.path)?;
        let not_text = tree.not_text(&entry.path, &file);
        if not_text.is_none() {
            searcher.search(&entry.path, &file, &mut |hit| each(Event::Hit(hit)))?;
        }
        Outcome::Ok(not_text)
    };

    let none = Findings::default();
    match search() {
        Ok(None) => {}
        Ok(Some(kind)) => each(Event::Skipped(SkipReason::NotText(kind), none)),
        Err(findings) if findings.has(Code::SealIncomplete) => {
            each(Event::Skipped(SkipReason::NotSealed, none));
        }
        Err(findings) => each(Event::Skipped(SkipReason::Unreadable, findings)),
    }
}

/// Some events from another thread, each with its file.
struct Parcel<'a, Hit> {
    events: Vec<(&'a SourceEntry, Event<Hit>)>,
    ends_turn: bool,
}

/// Visits each entry. The turns go round the threads, this one included, so taking each turn's
/// events from its thread restores the order.
fn in_order<S: Searcher>(
    tree: &SourceTree,
    entries: &[SourceEntry],
    searcher: &S,
    mut each: impl FnMut(&SourceEntry, Event<S::Hit>),
) {
    let turns = entries.chunks(FILES_PER_TURN);
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = cores.min(MOST_THREADS).min(turns.len());

    thread::scope(|scope| {
        let mut helpers = vec![None];
        for index in 1..threads {
            let its_turns = turns.clone().skip(index).step_by(threads);
            helpers.push(spawn(scope, tree.clone(), its_turns, searcher));
        }

        for (turn, helper) in turns.zip(helpers.iter().cycle()) {
            let Some(parcels) = helper else {
                for entry in turn {
                    visit(tree, entry, searcher, &mut |event| each(entry, event));
                }
                continue;
            };

            for parcel in parcels {
                for (entry, event) in parcel.events {
                    each(entry, event);
                }
                if parcel.ends_turn {
                    break;
                }
            }
        }
    });
}

/// Starts a thread on `turns`. `None` if the system has none to give.
fn spawn<'scope, S: Searcher>(
    scope: &'scope Scope<'scope, '_>,
    tree: SourceTree,
    turns: impl Iterator<Item = &'scope [SourceEntry]> + Send + 'scope,
    searcher: &'scope S,
) -> Option<Receiver<Parcel<'scope, S::Hit>>> {
    let (sender, receiver) = mpsc::sync_channel(PARCELS_AHEAD);
    let work = move || turns.for_each(|turn| take_turn(&tree, turn, searcher, &sender));

    thread::Builder::new().spawn_scoped(scope, work).ok()?;
    Some(receiver)
}

fn take_turn<'a, S: Searcher>(
    tree: &SourceTree,
    turn: &'a [SourceEntry],
    searcher: &S,
    sender: &SyncSender<Parcel<'a, S::Hit>>,
) {
    // Sending fails only when the reader has gone, and then nobody is left to tell.
    let send = |events, ends_turn| drop(sender.send(Parcel { events, ends_turn }));

    let mut events = Vec::new();
    for entry in turn {
        visit(tree, entry, searcher, &mut |event| {
            events.push((entry, event));
            if events.len() == EVENTS_PER_PARCEL {
                send(std::mem::take(&mut events), false);
            }
        });
    }
    send(events, true);
}
