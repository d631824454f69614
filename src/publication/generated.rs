//! What can be told of a review however damaged it is: whether `aas` wrote it, and for which run.

use std::rc::Rc;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::{GENERATOR, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::syntax::document::salvaged_value;
use crate::syntax::yaml;

/// A top-level value, even of a document that no longer parses.
fn value(file: &File, key: &str) -> Option<String> {
    match file.head() {
        Ok(head) => head.value(key).map(str::to_owned),
        Err(_) => salvaged_value(file.bytes(), key),
    }
}

/// Whether this is the tool's to check and replace. Anything else among the reviews is a person's.
pub fn is_generated(file: &File) -> bool {
    value(file, keys::GENERATED_BY).as_deref() == Some(GENERATOR)
}

/// The run that a generated review names.
pub fn run_of(file: &File) -> Option<RunId> {
    if !is_generated(file) {
        return None;
    }
    RunId::parse(&value(file, keys::ANALYSIS_RUN)?)
}

/// The run that published a review. One whose keys name two runs has only been edited.
pub fn owner_of(file: &File) -> Option<RunId> {
    let run = run_of(file)?;
    let names_own_result =
        file.document().ok()?.value(keys::ANALYSIS_RESULT)? == run.retained().as_str();
    names_own_result.then_some(run)
}

/// The digest that a review has for its result.
pub fn pinned_result(file: &File) -> Option<Digest> {
    Digest::parse(&value(file, keys::RESULT_PIN)?)
}

/// The generated review at `path`. `None` for a person's file or a stray, whatever state it is in.
pub fn generated(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Rc<File>>> {
    match view.read(path) {
        Ok(file) => Ok(file.filter(|file| is_generated(file))),
        Err(unreadable) if start_of(view, path)?.is_some_and(|start| is_generated(&start)) => {
            Err(unreadable)
        }
        Err(_) => Ok(None),
    }
}

/// Whether any review, even one that a person has made their own, pins the result at `retained`.
pub fn is_pinned(view: &View<'_>, retained: &BasePath) -> Outcome<bool> {
    if !view.exists(retained) {
        return Ok(false);
    }

    for path in view.reviews()? {
        if let Some(start) = start_of(view, &path)?
            && value(&start, keys::ANALYSIS_RESULT).as_deref() == Some(retained.as_str())
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Enough of a review of any size to hold its front matter. What is no regular file has none.
fn start_of(view: &View<'_>, path: &ReviewPath) -> Outcome<Option<Rc<File>>> {
    match view.read_head(path, yaml::MAX_BYTES) {
        Err(findings) if findings.has(Code::NotAFile) => Ok(None),
        start => Ok(start?.map(|bytes| File::new(path.as_str(), bytes))),
    }
}
