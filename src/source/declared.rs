//! Opens a source that a publication declares, and holds it to what was published.

use std::path::Path;

use super::capture::Capture;
use super::frozen::FrozenSource;
use super::open;
use super::tree::SourceTree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::declared_source::{DeclaredCapture, DeclaredSource};

/// A publication's sources as one tree. `open` is given each with its position.
pub fn tree_of(
    sources: &[DeclaredSource],
    mut open: impl FnMut(usize, &DeclaredSource) -> FrozenSource,
) -> SourceTree {
    let mut tree = SourceTree::default();
    for (position, source) in sources.iter().enumerate() {
        let opened = open(position, source);
        match &source.name {
            None => tree = opened.into(),
            Some(name) => tree.add(name, opened),
        }
    }
    tree
}

/// What is known of a source that is not at hand.
pub fn unopened(source: &DeclaredSource) -> FrozenSource {
    let file = source.capture().and_then(|capture| capture.file.as_deref());
    FrozenSource::out_of_reach(&source.identity, &source.revision, file)
}

/// Opens what lies at `path` as `source`: a repository that has its commit, or a file that has its
/// digest or its original's.
pub fn open_at(source: &DeclaredSource, path: &Path) -> Outcome<FrozenSource> {
    let identity = &source.identity;

    match source.capture() {
        None if path.is_file() => Err(wrong_kind(source, path, "a file", "a Git repository")),
        None => open::commit(
            &open::repository(identity, path)?,
            identity,
            &source.revision,
        ),
        Some(_) if path.is_dir() => Err(wrong_kind(source, path, "a folder", "a captured file")),
        Some(declared) => {
            let capture = open_capture(declared, path)?;
            Ok(FrozenSource::of_capture(
                capture,
                identity,
                &source.revision,
            ))
        }
    }
}

fn open_capture(declared: &DeclaredCapture, path: &Path) -> Outcome<Capture> {
    let name_here = path.file_name().unwrap_or_default().to_string_lossy();
    let name = declared.file.as_deref().unwrap_or(&name_here);

    match declared.sha256 {
        Some(digest) => Capture::open_either(path, name, digest, declared.original.as_ref()),
        None => Capture::open(path, name, None),
    }
}

fn wrong_kind(source: &DeclaredSource, path: &Path, actual: &str, expected: &str) -> Findings {
    let message = format!(
        "{} is {actual}, but the source {} is {expected}",
        quote_for_message(path.to_string_lossy()),
        quote_for_message(source.identity.as_str())
    );
    Finding::new(Code::SourceInvalid, message, format!("name {expected}")).into()
}
