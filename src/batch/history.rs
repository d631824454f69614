//! The chain of snapshots. Each pins the one before it, the first pins the plan, and none is ever changed.

use std::rc::Rc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::snapshot::{SCHEMA_VERSION, Snapshot};
use crate::check::ties;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::{self, Store};
use crate::io::{disk, json_file};
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::BATCHES;
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};

/// The copy of the plan, in the batch's folder.
pub const PLAN: &str = "plan.yaml";

/// Pins the newest snapshot, which no later one does.
const NEWEST: &str = "newest.json";

const REPAIR: &str =
    "put the file back from a backup, or create a new batch of the units that remain";

/// The newest snapshot, with the digest of its file.
#[derive(Clone)]
pub struct Latest {
    pub snapshot: Snapshot,
    pub digest: Digest,
}

/// The files of one batch.
pub(super) struct History<'a> {
    /// The knowledge base in the main worktree.
    home: &'a KnowledgeBase,
    name: &'a str,
}

/// How far the history had come at its last write. After a kill it may lag, and a batch of
/// format 1 has none, so it only ever says that there is at least this much.
#[derive(Serialize, Deserialize)]
struct Newest {
    generation: u64,
    sha256: Digest,
}

/// What the chain needs to know of one file.
struct ChainLink {
    digest: Digest,
    /// The digest that it gives for the file before it.
    pins: Option<String>,
}

impl<'a> History<'a> {
    pub fn new(home: &'a KnowledgeBase, name: &'a str) -> Self {
        Self { home, name }
    }

    /// The path of a file in the batch's folder.
    pub fn path(&self, file: &str) -> BasePath {
        BATCHES.join(&format!("{}/{file}", self.name))
    }

    /// Generation 0 is the plan.
    fn path_of(&self, generation: u64) -> BasePath {
        match generation {
            0 => self.path(PLAN),
            _ => self.path(&format!("state/{}", file_name(generation))),
        }
    }

    /// The generations that have a file, in order.
    fn generations(&self) -> Outcome<Vec<u64>> {
        let names = self.home.view().list(&self.path("state"))?;

        let mut generations: Vec<u64> = names
            .iter()
            .filter_map(|name| generation_of(name))
            .collect();
        generations.sort_unstable();
        Ok(generations)
    }

    /// Whether the batch was ever created.
    pub fn exists(&self) -> Outcome<bool> {
        Ok(self.home.view().exists(&self.path(NEWEST)) || !self.generations()?.is_empty())
    }

    /// The copied plan.
    pub fn plan(&self) -> Outcome<Rc<File>> {
        self.file(0)
    }

    /// Verifies the chain, and names the first file that breaks it. If it has been verified as far
    /// as `seen`, this goes on from there.
    pub fn read(&self, seen: Option<&Latest>) -> Outcome<Latest> {
        // A writer adds its snapshot first, so reading in the other order needs no lock.
        let newest: Option<Newest> = json_file::read(&self.home.root, &self.path(NEWEST))?;
        let generations = self.generations()?;

        let last = generations.last().copied().unwrap_or(0);
        if let Some(newest) = &newest
            && newest.generation > last
        {
            let message = format!(
                "this snapshot is missing, and the batch had reached generation {}",
                newest.generation
            );
            return Err(self.broken(last + 1, &message));
        }
        if last == 0 {
            let message = format!("there is no batch `{}`", self.name);
            let missing = Finding::new(
                Code::NotFound,
                message,
                "`aas batch list` lists the batches, and `aas batch create` makes one",
            );
            return Err(missing.at(self.path_of(1)).into());
        }

        // Where there is a gap, the check ends at the file that is missing.
        let first = seen.map_or(0, |seen| seen.snapshot.generation);
        let gap = (1..)
            .zip(&generations)
            .find(|(expected, actual)| expected != *actual);
        let end = gap.map_or(last, |(missing, _)| missing).max(first);
        self.expect_linked(first, end, seen.map(|seen| seen.digest))?;

        if let (Some(newest), None) = (&newest, seen) {
            self.expect_pinned(newest)?;
        }

        match seen {
            Some(seen) if first == last => Ok(seen.clone()),
            _ => self.parse(last),
        }
    }

    /// Checks that each file after `first` pins the one before it.
    fn expect_linked(&self, first: u64, last: u64, first_digest: Option<Digest>) -> Outcome<()> {
        let generations = (first..=last).into_par_iter();
        let links: Vec<Outcome<ChainLink>> = generations
            .map(|generation| self.link(generation))
            .collect();

        let mut previous = first_digest;
        for (generation, link) in (first..).zip(links) {
            let link = link?;
            if generation == first && previous.is_some_and(|seen| seen != link.digest) {
                return Err(self.broken(generation, "this snapshot changed while the command ran"));
            }
            if generation > first && link.pins != previous.map(|digest| digest.to_string()) {
                return Err(self.lost_pin(generation, link.pins.as_deref()));
            }
            previous = Some(link.digest);
        }
        Ok(())
    }

    fn expect_pinned(&self, newest: &Newest) -> Outcome<()> {
        let generation = newest.generation;
        if self.file(generation)?.digest() == newest.sha256 {
            return Ok(());
        }

        let message = format!("this snapshot no longer has the digest that `{NEWEST}` pins");
        Err(self.broken(generation, &message))
    }

    fn link(&self, generation: u64) -> Outcome<ChainLink> {
        let file = self.file(generation)?;
        Ok(ChainLink {
            digest: file.digest(),
            pins: previous_sha256(file.bytes()),
        })
    }

    /// The finding for the file before `holder`, which does not have the digest that `holder` pins.
    fn lost_pin(&self, holder: u64, pinned: Option<&str>) -> Findings {
        if pinned.is_none() {
            return self.broken(holder, "this snapshot pins no earlier one");
        }
        let file = match self.file(holder - 1) {
            Ok(file) => file,
            Err(unreadable) => return unreadable,
        };

        let Some(mut stale) = ties::pin(&file_name(holder), pinned, &file, REPAIR) else {
            return self.broken(holder - 1, "this file changed while the command ran");
        };
        stale.code = Code::BatchBroken;
        stale.at(&file.path).into()
    }

    /// One generation, without a look at the chain.
    pub fn parse(&self, generation: u64) -> Outcome<Latest> {
        let file = self.file(generation)?;
        let snapshot: Snapshot = json_file::parse(file.bytes(), &file.path)
            .map_err(|findings| self.broken(generation, findings.worst_message()))?;

        let is_in_place =
            snapshot.generation == generation && snapshot.previous_generation == generation - 1;
        if snapshot.schema_version != SCHEMA_VERSION || !is_in_place {
            let message =
                format!("this is not generation {generation} of a `{SCHEMA_VERSION}` history");
            return Err(self.broken(generation, &message));
        }

        let digest = file.digest();
        Ok(Latest { snapshot, digest })
    }

    /// The newest snapshot that can be read, whatever state the chain is in.
    pub fn newest_readable(&self) -> Option<Snapshot> {
        let mut generations = self.generations().ok()?.into_iter().rev();
        let newest = generations.find_map(|generation| self.parse(generation).ok())?;
        Some(newest.snapshot)
    }

    fn file(&self, generation: u64) -> Outcome<Rc<File>> {
        let path = self.path_of(generation);
        let file = disk::read_within(&self.home.root.join(&path), &path, json_file::MAX_RECORD)?;
        file.ok_or_else(|| self.broken(generation, "this file of the batch's history is missing"))
    }

    fn broken(&self, generation: u64, message: &str) -> Findings {
        Finding::new(Code::BatchBroken, message, REPAIR)
            .at(self.path_of(generation))
            .into()
    }

    /// Adds a generation. The store refuses to replace a file that is already there.
    pub fn write(&self, store: &Store, snapshot: Snapshot) -> Outcome<Latest> {
        let path = self.path_of(snapshot.generation);
        // Every snapshot is whole, so indentation would be paid for a thousand times over.
        let json = serde_json::to_string(&snapshot)
            .map_err(|error| disk::failure("write the snapshot", &path, &error.into()))?;
        let file = File::new(path, json + "\n");

        let mut plan = Plan::default();
        store::sweep(&self.home.view(), &self.path("state"), &mut plan)?;
        plan.change(Phase::Commit, &file.path, None, Some(Rc::clone(&file)));
        store.apply(&self.home.root, &plan)?;

        // The snapshot has taken effect, and its writer must be told so. A pin that lags is valid.
        let digest = file.digest();
        let newest = Newest {
            generation: snapshot.generation,
            sha256: digest,
        };
        let _ = json_file::write(store, &self.home.root, &self.path(NEWEST), &newest);

        Ok(Latest { snapshot, digest })
    }
}

fn file_name(generation: u64) -> String {
    format!("{generation:06}.json")
}

/// `None` for a name that [`file_name`] does not give.
fn generation_of(name: &str) -> Option<u64> {
    let generation = name.strip_suffix(".json")?.parse().ok()?;
    (generation > 0 && file_name(generation) == name).then_some(generation)
}

/// Finds the one key without parsing the snapshot, which would take several times as long as
/// hashing it. The next snapshot vouches for its bytes.
fn previous_sha256(snapshot: &[u8]) -> Option<String> {
    const KEY: &[u8] = b"\"previous_sha256\":";
    let value = &snapshot[memchr::memmem::find(snapshot, KEY)? + KEY.len()..];

    serde_json::Deserializer::from_slice(value)
        .into_iter()
        .next()?
        .ok()
}
