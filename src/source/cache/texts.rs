//! Extracted texts. Each lies in a folder named for its digest, under its original's name, so that
//! it is cited like any other capture.

use std::path::{Path, PathBuf};

use super::folder;
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::digest::Digest;

/// Where the text with this digest is, or would be.
pub fn text_location(base: &KnowledgeBase, digest: Digest, name: &str) -> Outcome<PathBuf> {
    let texts = folder::path(base)?.join("texts");
    Ok(texts.join(digest.to_string()).join(name))
}

/// Writes a text at its [`text_location`], in place of a damaged copy if there is one.
pub fn keep_text(base: &KnowledgeBase, location: &Path, text: impl Into<Vec<u8>>) -> Outcome<()> {
    folder::create(base)?;

    let home = base.home()?;
    Store::lock(base)?.put(&home.root, &home.name(location), text)
}
