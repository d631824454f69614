//! Many analyses shared out among agents. This calls the run workflow, which knows nothing of it.

pub mod claim;
mod history;
mod intent;
pub mod leases;
mod method;
pub mod plan;
pub mod refresh;
pub mod snapshot;
mod sync;

use std::path::Path;

use self::history::History;
pub use self::history::Latest;
use self::method::Method;
use self::plan::PlanFile;
use self::snapshot::{Snapshot, Unit, UnitStatus};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{quote_for_message, suggestion};
use crate::io::disk;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::BATCHES;
use crate::model::name::{NAME_RULE, is_name};

pub struct Batch<'a> {
    /// The caller's worktree, where claimed runs start.
    base: &'a KnowledgeBase,
    /// The main worktree, which holds the history.
    home: KnowledgeBase,
    name: &'a str,
    /// Writers refuse unless this is the latest generation.
    expected_generation: Option<u64>,
}

impl<'a> Batch<'a> {
    pub fn new(
        base: &'a KnowledgeBase,
        name: &'a str,
        expected_generation: Option<u64>,
    ) -> Outcome<Self> {
        if !is_name(name) {
            return Err(Finding::new(
                Code::Usage,
                format!("{} cannot name a batch", quote_for_message(name)),
                NAME_RULE,
            )
            .into());
        }
        Ok(Self {
            base,
            home: base.home()?,
            name,
            expected_generation,
        })
    }

    fn path(&self, name: &str) -> String {
        format!("{BATCHES}/{}/{name}", self.name)
    }

    fn history(&self) -> History<'_> {
        History::new(self)
    }

    /// Writes generation 1. Until it is there the batch does not exist, so a kill leaves the name free.
    pub fn create(&self, plan_path: &Path) -> Outcome<Latest> {
        let name = self.base.name(plan_path);
        let missing = || {
            Finding::new(
                Code::NotFound,
                "there is no such plan",
                "`aas outdated --plan` prints one",
            )
            .at(&name)
        };
        let file = disk::read(plan_path, &name)?.ok_or_else(missing)?;
        let plan = PlanFile::read(&file, self.base)?;
        let plan_in_worktree = plan_path
            .strip_prefix(self.base.top())
            .ok()
            .map(|path| path.to_string_lossy().into_owned());
        let method = Method::of(self.base, plan_in_worktree.as_deref())?;
        let store = Store::lock(self.base)?;
        if self.history().exists()? {
            return Err(Finding::new(
                Code::AlreadyExists,
                format!("the batch `{}` already exists", self.name),
                "choose another name",
            )
            .at(self.path("plan.yaml"))
            .into());
        }
        self.expect_generation(0)?;
        store.ignore(&self.home.root, BATCHES)?;
        store.put(&self.home.root, &self.path("plan.yaml"), file.bytes())?;
        self.history().write(
            &store,
            Snapshot::first(self.name, &plan, &method, plan_in_worktree),
            0,
            file.digest(),
            &method,
        )
    }

    /// The latest snapshot, if the whole chain leads to it.
    pub fn latest(&self) -> Outcome<Latest> {
        self.history().read(None)
    }

    pub fn retry(&self, unit_id: &str) -> Outcome<Latest> {
        let seen = self.latest()?;
        let (method, mut next) = (self.method(&seen)?, self.begin(&seen)?);
        let ids: Vec<&str> = seen
            .snapshot
            .units
            .iter()
            .take(20)
            .map(|unit| unit.unit_id.as_str())
            .collect();
        let unknown = || {
            Finding::new(
                Code::NotFound,
                format!("the batch has no unit {}", quote_for_message(unit_id)),
                suggestion(unit_id, &ids),
            )
        };
        let unit: &mut Unit = next
            .snapshot
            .units
            .iter_mut()
            .find(|unit| unit.unit_id == unit_id)
            .ok_or_else(unknown)?;
        // A run that is merely damaged may yet be mended, and would then be a second run of its unit.
        let is_gone = unit.status == UnitStatus::Unknown
            && unit.verification.reason_code == Code::NotFound.name();
        if !is_gone && !matches!(unit.status, UnitStatus::Failed | UnitStatus::Blocked) {
            let message = format!(
                "the unit `{unit_id}` is {}, so there is nothing to retry",
                unit.status.name()
            );
            let help = format!(
                "once its run has failed, or the run's folder is gone, `aas batch sync {}` records that",
                self.name
            );
            return Err(Finding::new(Code::IllegalTransition, message, help)
                .at(self.path("plan.yaml"))
                .into());
        }
        unit.reopen();
        self.commit(&next, &method)
    }

    fn method(&self, latest: &Latest) -> Outcome<Method> {
        Method::of(self.base, latest.snapshot.recovery.plan_path.as_deref())
    }

    fn expect_generation(&self, actual: u64) -> Outcome<()> {
        let Some(expected) = self
            .expected_generation
            .filter(|expected| *expected != actual)
        else {
            return Ok(());
        };
        let message = format!("the batch is at generation {actual}, not {expected}");
        let finding = Finding::new(
            Code::BatchMoved,
            message,
            format!("see what changed with `aas batch show {}`", self.name),
        );
        Err(finding
            .comparing(expected, actual)
            .at(self.path("state"))
            .into())
    }

    /// Takes the lock. The chain up to `seen` was verified without it, so that a long history keeps nobody waiting.
    fn begin(&self, seen: &Latest) -> Outcome<Next> {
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
    fn commit(&self, next: &Next, method: &Method) -> Outcome<Latest> {
        let Next {
            store,
            previous,
            snapshot,
        } = next;
        if *snapshot == previous.snapshot {
            return Ok(previous.clone());
        }
        self.history().write(
            store,
            snapshot.clone(),
            previous.snapshot.generation,
            previous.digest,
            method,
        )
    }
}

/// The generation that is being written, under the lock.
struct Next {
    store: Store,
    previous: Latest,
    snapshot: Snapshot,
}
