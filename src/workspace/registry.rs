//! The JSON files that describe a repository's workspaces, leases, hooks and composites.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::{disk, json_file};
use crate::model::layout::WORKSPACES;

/// A kind of thing that the registry keeps, each as `<FOLDER>/<ID>.json`.
pub trait Registered: Serialize + DeserializeOwned {
    const FOLDER: &'static str;
    /// What every ID of this kind starts with.
    const PREFIX: &'static str;
    /// What a message calls one.
    const NOUN: &'static str;

    fn id(&self) -> &str;

    /// The ID for a name, which may already be an ID.
    fn id_of(name: &str) -> String {
        let name = name.strip_prefix(Self::PREFIX).unwrap_or(name);
        format!("{}{name}", Self::PREFIX)
    }

    /// The file of the one with this ID, from the top of the main worktree.
    fn path(id: &str) -> String {
        format!("{WORKSPACES}/{}/{id}.json", Self::FOLDER)
    }
}

/// The agent that answers for something in the registry, and the run for which it acts.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub agent_id: String,
    #[serde(default)]
    pub run_id: Option<String>,
}

/// The registry of one repository.
pub struct Registry<'a> {
    /// The knowledge base in the caller's worktree.
    pub(super) base: &'a KnowledgeBase,
    /// The top of the main worktree, which holds the registry.
    pub(super) top: PathBuf,
}

impl<'a> Registry<'a> {
    /// The registry of the repository that `base` lies in, which need not exist yet.
    pub fn of(base: &'a KnowledgeBase) -> Outcome<Self> {
        let top = base.main_top()?;
        Ok(Self { base, top })
    }

    /// Whether any workspace was ever added.
    pub(super) fn is_active(&self) -> bool {
        self.top.join(WORKSPACES).is_dir()
    }

    /// The main worktree's folder name.
    pub(super) fn repository_id(&self) -> String {
        match self.top.file_name() {
            Some(name) => name.to_string_lossy().into_owned(),
            None => "repository".to_owned(),
        }
    }

    fn ids<R: Registered>(&self) -> Outcome<Vec<String>> {
        let folder = format!("{WORKSPACES}/{}", R::FOLDER);
        let names = disk::list(&self.top.join(&folder), &folder)?;

        let ids = names
            .iter()
            .filter_map(|name| name.strip_suffix(".json"))
            .filter(|id| id.starts_with(R::PREFIX));
        Ok(ids.map(str::to_owned).collect())
    }

    /// All of one kind, as they are stored.
    pub(super) fn all<R: Registered>(&self) -> Outcome<Vec<R>> {
        let mut all = Vec::new();
        for id in self.ids::<R>()? {
            all.extend(json_file::read(&self.top, &R::path(&id))?);
        }
        Ok(all)
    }

    /// The one with this name or ID, if there is one.
    pub(super) fn find<R: Registered>(&self, name: &str) -> Outcome<Option<R>> {
        if name.contains('/') {
            return Ok(None);
        }
        json_file::read(&self.top, &R::path(&R::id_of(name)))
    }

    /// The one with this name or ID, which must exist.
    pub(super) fn get<R: Registered>(&self, name: &str) -> Outcome<R> {
        self.find(name)?.ok_or_else(|| {
            let message = format!("there is no {} {}", R::NOUN, quote_for_message(name));
            let help = format!(
                "the records are in `{WORKSPACES}/{}` of the main worktree",
                R::FOLDER
            );
            Finding::new(Code::NotFound, message, help).into()
        })
    }

    /// Nothing is ever deleted from the registry, so a number is never used twice.
    pub(super) fn next_id<R: Registered>(&self) -> Outcome<String> {
        let ids = self.ids::<R>()?;
        let numbers = ids
            .iter()
            .filter_map(|id| id[R::PREFIX.len()..].parse::<u32>().ok());

        let next = u64::from(numbers.max().unwrap_or(0)) + 1;
        Ok(format!("{}{next:06}", R::PREFIX))
    }

    pub(super) fn save<R: Registered>(&self, store: &Store, registered: &R) -> Outcome<()> {
        store.ignore(&self.top, WORKSPACES)?;
        json_file::write(store, &self.top, &R::path(registered.id()), registered)
    }
}

/// The name under which the registry stores a variant of an enum, such as a status.
pub fn stored_name(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}
