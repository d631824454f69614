//! Where this machine keeps each source, as `aas source bind` was told.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::finding::Outcome;
use crate::io::json_file;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::SOURCES;
use crate::syntax::identity::Identity;

/// Paths by the key of their identity.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Bindings(BTreeMap<String, PathBuf>);

fn file() -> String {
    format!("{SOURCES}/bindings.json")
}

impl Bindings {
    pub fn read(base: &KnowledgeBase) -> Outcome<Self> {
        Ok(json_file::read(&base.home()?.root, &file())?.unwrap_or_default())
    }

    pub fn get(&self, identity: &Identity) -> Option<&Path> {
        self.0.get(identity.key()).map(PathBuf::as_path)
    }

    pub fn insert(&mut self, identity: &Identity, path: PathBuf) {
        self.0.insert(identity.key().to_owned(), path);
    }

    /// Keeps one more binding for every worktree.
    pub fn add(base: &KnowledgeBase, identity: &Identity, path: PathBuf) -> Outcome<()> {
        let (store, home) = (Store::lock(base)?, base.home()?);
        let mut bindings = Self::read(base)?;
        bindings.insert(identity, path);
        store.ignore(&home.root, SOURCES)?;
        json_file::write(&store, &home.root, &file(), &bindings)
    }
}
