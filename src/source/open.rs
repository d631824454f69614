//! Opens a source where a run recorded it, or where this machine has been told that it is.

use std::path::Path;

use super::bindings::Bindings;
use super::capture::Capture;
use super::frozen::FrozenSource;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::Repository;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::syntax::identity::Identity;
use crate::syntax::paths;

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
    let recorded_path = record.path.to_string_lossy();
    let capture_name = match record.kind {
        SourceKind::Git => None,
        SourceKind::Capture(_) => Some(paths::file_name(&recorded_path)),
    };
    FrozenSource::out_of_reach(&record.identity, &record.revision, capture_name)
}

fn open_at(record: &SourceRecord, path: &Path) -> Outcome<FrozenSource> {
    let identity = &record.identity;
    if !path.exists() {
        return Err(out_of_reach(identity, path, "does not exist"));
    }

    match record.kind {
        SourceKind::Git => commit(&repository(identity, path)?, identity, &record.revision),
        SourceKind::Capture(digest) => {
            let recorded_path = record.path.to_string_lossy();
            let capture = Capture::open(path, paths::file_name(&recorded_path), Some(digest))?;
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
        let problem = format!("lacks the commit {}", quote_for_message(revision));
        return Err(out_of_reach(identity, &repository.path, &problem));
    };
    Ok(FrozenSource::of_commit(commit, identity, revision))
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
