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
    /// The bindings that all worktrees share.
    pub fn read(base: &KnowledgeBase) -> Outcome<Self> {
        let stored: Self = json_file::read(&base.home()?.root, &file())?.unwrap_or_default();

        // A stored key may be one of several spellings that count as one, such as a `www.` host.
        let mut bindings = Self::default();
        for (key, path) in stored.0 {
            bindings.insert(&Identity::new(&key), path);
        }
        Ok(bindings)
    }

    pub fn get(&self, identity: &Identity) -> Option<&Path> {
        self.0.get(identity.key()).map(PathBuf::as_path)
    }

    pub fn insert(&mut self, identity: &Identity, path: PathBuf) {
        self.0.insert(identity.key().to_owned(), path);
    }

    /// Keeps one more binding for every worktree.
    pub fn add(base: &KnowledgeBase, identity: &Identity, path: PathBuf) -> Outcome<()> {
        let store = Store::lock(base)?;
        let mut bindings = Self::read(base)?;
        bindings.insert(identity, path);

        let home = base.home()?;
        store.ignore(&home.root, SOURCES)?;
        json_file::write(&store, &home.root, &file(), &bindings)
    }
}
