//! Uncommitted changes in a worktree. Nothing is written, not even a refreshed index.

use std::collections::BTreeSet;

use gix::status::{Submodule, UntrackedFiles, tree_index::TrackRenames};

use super::program::Git;
use super::{Configuration, Repository, open};
use crate::model::finding::Outcome;

/// Whether a repository's clean filters, which are programs of its choosing, may run.
#[derive(Clone, Copy, PartialEq)]
pub enum Filters {
    Run,
    /// A file that only a filter would make equal then counts as changed.
    Skip,
}

impl Repository {
    /// The paths that are modified, staged or untracked, from the top of the worktree.
    pub fn uncommitted(&self, filters: Filters) -> Outcome<BTreeSet<String>> {
        let mut repository = open(&self.path, Configuration::User)?;
        if repository.workdir().is_none() {
            return Ok(BTreeSet::new());
        }
        if filters == Filters::Run && repository.index_or_empty().is_ok_and(|index| index.is_sparse()) {
            return self.uncommitted_by_git();
        }
        if filters == Filters::Skip {
            let mut config = repository.config_snapshot_mut();
            let drivers: Vec<_> =
                config.sections_and_ids_by_name("filter").into_iter().flatten().map(|(_, id)| id).collect();
            for driver in drivers {
                config.remove_section_by_id(driver);
            }
            config.commit().map_err(self.failed("read the configuration"))?;
        }
        let head = self.commit_at("HEAD")?.map_or_else(|| repository.empty_tree().id, |head| head.tree_id());
        let status = repository.status(gix::progress::Discard).map_err(self.failed("read the status"))?;
        let status = status
            .head_tree(head)
            .untracked_files(UntrackedFiles::Files)
            .tree_index_track_renames(TrackRenames::Disabled);
        let status = status.index_worktree_submodules(Submodule::Given {
            ignore: gix::submodule::config::Ignore::Dirty,
            check_dirty: true,
        });
        let changes = status.into_iter([":/".into()]).map_err(self.failed("read the status"))?;
        changes.map(|change| Ok(change.map_err(self.failed("read the status"))?.location().to_string())).collect()
    }

    /// gix cannot compare a sparse index.
    fn uncommitted_by_git(&self) -> Outcome<BTreeSet<String>> {
        let arguments = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let listing = Git::within(&self.path).args(arguments).run()?;
        Ok(listing.split('\0').filter_map(|line| line.get(3..)).map(str::to_owned).collect())
    }
}
