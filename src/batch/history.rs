//! The chain of snapshots. Each pins the one before it, the first pins the plan, and none is ever changed.

use std::rc::Rc;

use rayon::prelude::*;

use super::Batch;
use super::method::Method;
use super::snapshot::{SCHEMA_VERSION, Snapshot, WorktreeIdentity};
use crate::check::ties;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::store::{self, Store};
use crate::io::{disk, json_file};
use crate::model::clock::now;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::plan::{Phase, Plan};

const REPAIR: &str =
    "put the file back from a backup, or create a new batch of the units that remain";

#[derive(Clone)]
pub struct Latest {
    pub snapshot: Snapshot,
    pub digest: Digest,
}

pub struct History<'a>(&'a Batch<'a>);

/// What the chain needs to know of one file.
struct Link {
    digest: Digest,
    pins: Option<String>,
}

impl<'a> History<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        Self(batch)
    }

    /// Generation 0 is the plan.
    fn path(&self, generation: u64) -> String {
        self.0.path(&if generation == 0 {
            "plan.yaml".to_owned()
        } else {
            format!("state/{generation:06}.json")
        })
    }

    fn generations(&self) -> Outcome<Vec<u64>> {
        let number = |name: &String| {
            name.strip_suffix(".json")?
                .parse()
                .ok()
                .filter(|number| *number > 0 && self.path(*number).ends_with(&format!("/{name}")))
        };
        let mut generations: Vec<u64> = self
            .0
            .home
            .view()
            .list(&self.0.path("state"))?
            .iter()
            .filter_map(number)
            .collect();
        generations.sort_unstable();
        Ok(generations)
    }

    pub fn exists(&self) -> Outcome<bool> {
        Ok(!self.generations()?.is_empty())
    }

    fn broken(&self, generation: u64, message: &str) -> Findings {
        Finding::new(Code::BatchBroken, message, REPAIR)
            .at(self.path(generation))
            .into()
    }

    fn file(&self, generation: u64) -> Outcome<Rc<File>> {
        let path = self.path(generation);
        disk::read_within(&self.0.home.root.join(&path), &path, json_file::MAX_RECORD)?
            .ok_or_else(|| self.broken(generation, "this file of the batch's history is missing"))
    }

    /// The copied plan, as generation 1 pins it.
    pub fn plan(&self) -> Outcome<Rc<File>> {
        self.file(0)
    }

    fn link(&self, generation: u64) -> Outcome<Link> {
        const KEY: &str = "\"previous_sha256\":";
        let file = self.file(generation)?;
        // Parsing every snapshot would take several times as long as hashing it, and the next one vouches for its
        // bytes.
        let after_key = memchr::memmem::find(file.bytes(), KEY.as_bytes())
            .map(|at| &file.bytes()[at + KEY.len()..]);
        let pins = after_key.and_then(|rest| {
            serde_json::Deserializer::from_slice(rest)
                .into_iter()
                .next()?
                .ok()
        });
        Ok(Link {
            digest: file.digest(),
            pins,
        })
    }

    /// Verifies the chain, from `seen` if it has been verified that far, and names the first file that breaks it.
    pub fn read(&self, seen: Option<&Latest>) -> Outcome<Latest> {
        let generations = self.generations()?;
        let Some(&last) = generations.last() else {
            return Err(Finding::new(
                Code::NotFound,
                format!("there is no batch `{}`", self.0.name),
                "make one with `aas batch create`",
            )
            .at(self.path(1))
            .into());
        };
        let first = seen.map_or(0, |seen| seen.snapshot.generation);
        let gap = (1..)
            .zip(&generations)
            .find(|(expected, actual)| expected != *actual)
            .map(|(missing, _)| missing);
        let links: Vec<Outcome<Link>> = (first..=gap.unwrap_or(last).max(first))
            .into_par_iter()
            .map(|generation| self.link(generation))
            .collect();
        let mut digest = seen.map(|seen| seen.digest);
        for (generation, link) in (first..).zip(links) {
            let link = link?;
            if generation == first && digest.is_some_and(|seen| seen != link.digest) {
                return Err(self.broken(generation, "this snapshot changed while the command ran"));
            } else if generation > first && link.pins != digest.map(|digest| digest.to_string()) {
                return Err(self.lost_pin(generation, link.pins.as_deref()));
            }
            digest = Some(link.digest);
        }
        seen.filter(|_| first == last)
            .cloned()
            .map_or_else(|| self.parse(last), Ok)
    }

    fn lost_pin(&self, holder: u64, pinned: Option<&str>) -> Findings {
        let Some(pinned) = pinned else {
            return self.broken(holder, "this snapshot pins no earlier one");
        };
        match self
            .file(holder - 1)
            .map(|file| ties::pin(&format!("{holder:06}.json"), Some(pinned), &file, REPAIR))
        {
            Ok(Some(stale)) => Finding {
                code: Code::BatchBroken,
                ..stale.at(self.path(holder - 1))
            }
            .into(),
            Ok(None) => self.broken(holder - 1, "this file changed while the command ran"),
            Err(unreadable) => unreadable,
        }
    }

    fn parse(&self, generation: u64) -> Outcome<Latest> {
        let file = self.file(generation)?;
        let snapshot: Snapshot = json_file::parse(file.bytes(), &file.path)
            .map_err(|findings| self.broken(generation, findings.worst_message()))?;
        if (
            snapshot.schema_version.as_str(),
            snapshot.generation,
            snapshot.previous_generation,
        ) != (SCHEMA_VERSION, generation, generation - 1)
        {
            return Err(self.broken(
                generation,
                &format!("this is not generation {generation} of a `{SCHEMA_VERSION}` history"),
            ));
        }
        Ok(Latest {
            snapshot,
            digest: file.digest(),
        })
    }

    /// Adds the generation after `previous`. The store refuses to replace a file that is already there.
    pub fn write(
        &self,
        store: &Store,
        mut snapshot: Snapshot,
        previous: u64,
        previous_digest: Digest,
        method: &Method,
    ) -> Outcome<Latest> {
        (
            snapshot.generation,
            snapshot.previous_generation,
            snapshot.previous_sha256,
        ) = (previous + 1, previous, previous_digest.to_string());
        (snapshot.captured_at, snapshot.recovery.commit) = (now(), method.head.clone());
        let git_head = method.head.clone().filter(|head| head.len() == 40);
        snapshot.worktree_identity = WorktreeIdentity {
            repo_root: self.0.base.root.clone(),
            git_head,
            dirty_fingerprint: method.uncommitted.to_string(),
        };
        snapshot.collision.units = snapshot
            .units
            .iter()
            .filter(|unit| unit.collision.destination.is_some())
            .map(|unit| unit.unit_id.clone())
            .collect();
        let path = self.path(snapshot.generation);
        // Every snapshot is whole, so indentation would be paid for a thousand times over.
        let json = serde_json::to_string(&snapshot)
            .map_err(|error| disk::failure("write the snapshot", &path, &error.into()))?;
        let file = File::new(path, json + "\n");
        let mut plan = Plan::default();
        store::sweep(&self.0.home.view(), &self.0.path("state"), &mut plan)?;
        plan.change(Phase::Commit, &file.path, None, Some(Rc::clone(&file)));
        store.apply(&self.0.home.root, &plan)?;
        Ok(Latest {
            snapshot,
            digest: file.digest(),
        })
    }
}
