//! One batch as a command sees it, and the two steps by which every writer adds a snapshot.

use super::history::{History, Latest};
use super::method::Method;
use super::snapshot::Snapshot;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::name::{NAME_RULE, is_name};

/// A batch of one name, which need not exist yet.
pub struct Batch<'a> {
    /// The knowledge base in the caller's worktree, where claimed runs start.
    pub(super) base: &'a KnowledgeBase,
    /// The same in the main worktree, which holds the history.
    pub(super) home: KnowledgeBase,
    pub(super) name: &'a str,
    /// Writers refuse unless this is the latest generation.
    expected_generation: Option<u64>,
}

/// The generation that is being written, under the lock.
pub(super) struct Next {
    pub store: Store,
    pub snapshot: Snapshot,
    previous: Latest,
}

impl<'a> Batch<'a> {
    pub fn new(
        base: &'a KnowledgeBase,
        name: &'a str,
        expected_generation: Option<u64>,
    ) -> Outcome<Self> {
        if !is_name(name) {
            let message = format!("{} cannot name a batch", quote_for_message(name));
            return Err(Finding::new(Code::Usage, message, NAME_RULE).into());
        }

        Ok(Self {
            base,
            home: base.home()?,
            name,
            expected_generation,
        })
    }

    pub(super) fn history(&self) -> History<'_> {
        History::new(&self.home, self.name)
    }

    /// The latest snapshot, if the whole chain leads to it.
    pub fn latest(&self) -> Outcome<Latest> {
        self.history().read(None)
    }

    /// The method as it is now in the caller's worktree.
    pub(super) fn method(&self, latest: &Latest) -> Outcome<Method> {
        Method::of(self.base, latest.snapshot.recovery.plan_path.as_deref())
    }

    pub(super) fn expect_generation(&self, actual: u64) -> Outcome<()> {
        let expected = self.expected_generation.unwrap_or(actual);
        if expected == actual {
            return Ok(());
        }

        let message = format!("the batch is at generation {actual}, not {expected}");
        let help = format!("see what changed with `aas batch show {}`", self.name);
        let finding = Finding::new(Code::BatchMoved, message, help).comparing(expected, actual);
        Err(finding.at(self.history().path("state")).into())
    }

    /// Takes the lock. The chain up to `seen` was verified without it, so that a long history
    /// keeps nobody waiting.
    pub(super) fn begin(&self, seen: &Latest) -> Outcome<Next> {
        let store = Store::lock(self.base)?;
        let previous = self.history().read(Some(seen))?;
        self.expect_generation(previous.snapshot.generation)?;

        Ok(Next {
            store,
            snapshot: previous.snapshot.clone(),
            previous,
        })
    }

    /// Adds the snapshot to the history, unless nothing in it has changed.
    pub(super) fn commit(&self, next: &Next, method: &Method) -> Outcome<Latest> {
        if next.snapshot == next.previous.snapshot {
            return Ok(next.previous.clone());
        }

        let mut snapshot = next.snapshot.clone();
        snapshot.advance(next.previous.digest, &self.base.root, method);
        self.history().write(&next.store, snapshot)
    }
}
