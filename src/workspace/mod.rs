//! One linked worktree for each agent, and the records about them.
//!
//! This layer runs no hook, provisions nothing outside Git, merges nothing and deletes no record.
//! The run workflow meets it in `destination` alone.

mod close;
pub mod composite;
pub mod description;
pub mod destination;
pub mod hook;
pub mod lease;
mod lifecycle;
mod reconcile;

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::lifecycle::Addition;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::{disk, json_file};
use crate::model::layout::WORKSPACES;

/// One kind of record, kept as `<FOLDER>/<ID>.json`.
pub trait Record: Serialize + DeserializeOwned {
    const FOLDER: &'static str;
    /// What every ID of this kind starts with.
    const PREFIX: &'static str;
    const NOUN: &'static str;

    fn id(&self) -> &str;

    /// The ID for a name, which may already be one.
    fn id_of(name: &str) -> String {
        format!(
            "{}{}",
            Self::PREFIX,
            name.strip_prefix(Self::PREFIX).unwrap_or(name)
        )
    }

    fn path(id: &str) -> String {
        format!("{WORKSPACES}/{}/{id}.json", Self::FOLDER)
    }
}

/// The agent that answers for a record, and the run for which it acts.
#[derive(Clone, PartialEq, Serialize, serde::Deserialize)]
pub struct Owner {
    pub agent_id: String,
    #[serde(default)]
    pub run_id: Option<String>,
}

/// The records of one repository, which lie in its main worktree.
pub struct Registry<'a> {
    base: &'a KnowledgeBase,
    top: PathBuf,
}

impl<'a> Registry<'a> {
    pub fn of(base: &'a KnowledgeBase) -> Outcome<Self> {
        Ok(Self {
            base,
            top: base.main_top()?,
        })
    }

    fn is_active(&self) -> bool {
        self.top.join(WORKSPACES).is_dir()
    }

    /// The main worktree's folder name.
    fn repository_id(&self) -> String {
        self.top
            .file_name()
            .map_or("repository".into(), |name| name.to_string_lossy())
            .into_owned()
    }

    fn ids<R: Record>(&self) -> Outcome<Vec<String>> {
        let folder = format!("{WORKSPACES}/{}", R::FOLDER);
        let names = disk::list(&self.top.join(&folder), &folder)?;
        Ok(names
            .iter()
            .filter_map(|name| name.strip_suffix(".json"))
            .filter(|id| id.starts_with(R::PREFIX))
            .map(str::to_owned)
            .collect())
    }

    fn all<R: Record>(&self) -> Outcome<Vec<R>> {
        self.ids::<R>()?
            .iter()
            .filter_map(|id| json_file::read(&self.top, &R::path(id)).transpose())
            .collect()
    }

    fn find<R: Record>(&self, name: &str) -> Outcome<Option<R>> {
        if name.contains('/') {
            Ok(None)
        } else {
            json_file::read(&self.top, &R::path(&R::id_of(name)))
        }
    }

    fn get<R: Record>(&self, name: &str) -> Outcome<R> {
        let help = format!(
            "the records are in `{WORKSPACES}/{}` of the main worktree",
            R::FOLDER
        );
        self.find(name)?.ok_or_else(|| {
            Finding::new(
                Code::NotFound,
                format!("there is no {} {}", R::NOUN, quote_for_message(name)),
                help,
            )
            .into()
        })
    }

    /// Records are never deleted, so a number is never used twice.
    fn next_id<R: Record>(&self) -> Outcome<String> {
        let highest = self
            .ids::<R>()?
            .iter()
            .filter_map(|id| id[R::PREFIX.len()..].parse::<u32>().ok())
            .max();
        Ok(format!(
            "{}{:06}",
            R::PREFIX,
            u64::from(highest.unwrap_or(0)) + 1
        ))
    }

    fn save<R: Record>(&self, store: &Store, record: &R) -> Outcome<()> {
        store.ignore(&self.top, WORKSPACES)?;
        json_file::write(store, &self.top, &R::path(record.id()), record)
    }
}

/// The name that a status has in its record.
pub fn name_of(status: impl Serialize) -> String {
    serde_json::to_value(status)
        .ok()
        .and_then(|name| name.as_str().map(str::to_owned))
        .unwrap_or_default()
}

/// An outside effect needs somebody's decision, which the record then cites.
fn expect_decision(external: bool, decision: Option<&str>) -> Outcome<()> {
    if external && decision.is_none() {
        return Err(Finding::new(
            Code::Usage,
            "an effect outside this machine needs a decision",
            "cite it with `--decision ID`",
        )
        .into());
    }
    decision
        .iter()
        .try_for_each(|decision| redact::expect_label("--decision", decision))
}
