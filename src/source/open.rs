//! Opens a source where a run recorded it, or where this machine has been told that it is.

use std::path::Path;

use super::bindings::Bindings;
use super::capture::Capture;
use super::frozen::FrozenSource;
use super::tree::SourceTree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::Repository;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_state::{Original, RunState, SourceKind, SourceRecord};
use crate::syntax::identity::Identity;

/// All of a run's sources as one tree. `open` is given each with its name; the first has none.
pub fn tree_of(
    run: &RunState,
    mut open: impl FnMut(Option<&str>, &SourceRecord) -> FrozenSource,
) -> SourceTree {
    let Some(first) = &run.source else {
        return SourceTree::default();
    };

    let mut tree = SourceTree::from(open(None, first));
    for source in &run.further {
        tree.add(&source.name, open(Some(&source.name), &source.record));
    }
    tree
}

/// What is known of all of a run's sources without opening any.
pub fn unopened_tree(run: &RunState) -> SourceTree {
    tree_of(run, |_, record| unopened(record))
}

/// Opens a run's source at its recorded path, or else where it has been bound.
pub fn recorded(base: &KnowledgeBase, record: &SourceRecord) -> Outcome<FrozenSource> {
    let at_recorded_path = match open_at(record, &record.path) {
        Ok(source) => return Ok(source),
        Err(findings) => findings,
    };

    let bindings = Bindings::read(base)?;
    match bindings.get(&record.identity) {
        Some(bound) if bound != record.path => open_at(record, bound).map_err(|mut findings| {
            // A recorded path that is gone is why the binding exists, and no news.
            if record.path.exists() {
                findings.add(at_recorded_path);
            }
            findings
        }),
        _ => Err(at_recorded_path),
    }
}

/// What is known of a run's source without opening it.
pub fn unopened(record: &SourceRecord) -> FrozenSource {
    FrozenSource::out_of_reach(&record.identity, &record.revision, record.file_name())
}

fn open_at(record: &SourceRecord, path: &Path) -> Outcome<FrozenSource> {
    let identity = &record.identity;
    if !path.exists() {
        return Err(out_of_reach(identity, path, "does not exist"));
    }

    match record.kind {
        SourceKind::Git => commit(&repository(identity, path)?, identity, &record.revision),
        SourceKind::Capture(digest) => {
            let name = record.file_name().unwrap_or_default();
            let original = record.original.as_ref().map(Original::declared);
            let capture = Capture::open_either(path, name, digest, original.as_ref())?;

            // A run's documents are held to the frozen text, and to nothing like it.
            if let Some(difference) = &capture.other_text {
                let help = "bind the frozen text, or use the version of `aas` that froze it";
                return Err(Finding::new(Code::CaptureChanged, difference, help).into());
            }
            Ok(FrozenSource::of_capture(
                capture,
                identity,
                &record.revision,
            ))
        }
    }
}

/// The commit `revision` of a repository, as the source `identity`.
pub fn commit(
    repository: &Repository,
    identity: &Identity,
    revision: &str,
) -> Outcome<FrozenSource> {
    let Some(commit) = repository.commit(revision)? else {
        return Err(lacking_commit(repository, identity, revision));
    };
    Ok(FrozenSource::of_commit(commit, identity, revision))
}

pub fn lacking_commit(repository: &Repository, identity: &Identity, revision: &str) -> Findings {
    let problem = format!("lacks the commit {}", quote_for_message(revision));
    out_of_reach(identity, &repository.path, &problem)
}

/// The repository at `path`, which is meant to hold the source `identity`.
pub fn repository(identity: &Identity, path: &Path) -> Outcome<Repository> {
    Repository::open(path).map_err(|_| out_of_reach(identity, path, "is not a Git repository"))
}

fn out_of_reach(identity: &Identity, path: &Path, problem: &str) -> Findings {
    let path = quote_for_message(path.to_string_lossy());
    let message = format!("the source is out of reach: {path} {problem}");
    let identity = shell_word(identity.as_str());
    let help = format!("say where it is now: aas source bind {identity} <path>");
    Finding::new(Code::SourceUnreachable, message, help).into()
}
