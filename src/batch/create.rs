//! Makes a batch from a plan.

use std::path::Path;

use super::handle::Batch;
use super::history::{Latest, PLAN};
use super::method::Method;
use super::plan::BatchPlan;
use super::snapshot::Snapshot;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::disk;
use crate::io::store::Store;
use crate::model::layout::BATCHES;

impl Batch<'_> {
    /// Writes generation 1. Until it is there the batch does not exist, so a kill leaves the name free.
    pub fn create(&self, plan_path: &Path) -> Outcome<Latest> {
        let name = self.base.name(plan_path);
        let Some(file) = disk::read(plan_path, &name)? else {
            let help = "`aas outdated --plan` prints one";
            return Err(Finding::new(Code::NotFound, "there is no such plan", help)
                .at(&name)
                .into());
        };
        let plan = BatchPlan::read(&file, self.base)?;

        let path_in_worktree = plan_path.strip_prefix(self.base.top()).ok();
        let path_in_worktree = path_in_worktree.map(|path| path.to_string_lossy().into_owned());
        let method = Method::of(self.base, path_in_worktree.as_deref())?;
        method.listing.expect_no_empty_choice()?;

        let store = Store::lock(self.base)?;
        let history = self.history();
        if history.exists()? {
            let message = format!("the batch `{}` already exists", self.name);
            let help = "choose another name, or carry it on with `aas analyse --batch` and no plan";
            let taken = Finding::new(Code::AlreadyExists, message, help);
            return Err(taken.at(history.path(PLAN)).into());
        }
        self.expect_generation(0)?;

        store.ignore(&self.home.root, BATCHES)?;
        store.put(&self.home.root, &history.path(PLAN), file.bytes())?;
        self.keep_listing(&store, &method)?;

        let mut snapshot = Snapshot::of_plan(self.name, &plan, &method, path_in_worktree);
        snapshot.advance(file.digest(), &self.base.root, &method);
        history.write(&store, snapshot)
    }
}
