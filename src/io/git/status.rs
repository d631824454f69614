//! Uncommitted changes in a worktree. Nothing is written, not even a refreshed index.

use std::collections::BTreeSet;

use gix::status::{Submodule, UntrackedFiles, tree_index::TrackRenames};
use gix::submodule::config::Ignore;

use super::program::Git;
use super::{Configuration, Repository, open};
use crate::diagnostic::finding::Outcome;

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
        let mut skipped = Vec::new();
        if filters == Filters::Skip {
            let mut config = repository.config_snapshot_mut();
            let drivers = config
                .sections_and_ids_by_name("filter")
                .into_iter()
                .flatten();
            let drivers: Vec<_> = drivers
                .map(|(section, id)| {
                    (
                        section.header().subsection_name().map(ToString::to_string),
                        id,
                    )
                })
                .collect();
            for (name, id) in drivers {
                skipped.extend(name);
                config.remove_section_by_id(id);
            }
            config
                .commit()
                .map_err(self.failed("read the configuration"))?;
        }
        if self.uses_reftable()
            || repository
                .index_or_empty()
                .is_ok_and(|index| index.is_sparse())
        {
            return self.uncommitted_by_git(filters, &skipped);
        }
        let head = self
            .commit_at("HEAD")?
            .map_or_else(|| repository.empty_tree().id, |head| head.tree_id());
        let status = repository
            .status(gix::progress::Discard)
            .map_err(self.failed("read the status"))?;
        let status = status
            .head_tree(head)
            .untracked_files(UntrackedFiles::Files)
            .tree_index_track_renames(TrackRenames::Disabled);
        // Looking inside a submodule would run that repository's filters.
        let ignore = if filters == Filters::Run {
            Ignore::None
        } else {
            Ignore::Dirty
        };
        let status = status.index_worktree_submodules(Submodule::Given {
            ignore,
            check_dirty: true,
        });
        let changes = status
            .into_iter([":/".into()])
            .map_err(self.failed("read the status"))?;
        changes
            .map(|change| {
                Ok(change
                    .map_err(self.failed("read the status"))?
                    .location()
                    .to_string())
            })
            .collect()
    }

    /// gix cannot give the status of a sparse index, or of a repository with reftable.
    fn uncommitted_by_git(
        &self,
        filters: Filters,
        skipped: &[String],
    ) -> Outcome<BTreeSet<String>> {
        let disabled = skipped.iter().flat_map(|name| {
            ["clean=", "process=", "required=false"].map(|key| format!("filter.{name}.{key}"))
        });
        let settings = disabled
            .chain(["core.fsmonitor=false".to_owned()])
            .flat_map(|setting| ["-c".to_owned(), setting]);
        let submodules = if filters == Filters::Run {
            "--ignore-submodules=none"
        } else {
            "--ignore-submodules=dirty"
        };
        let arguments = [
            "--no-optional-locks",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            submodules,
        ];
        let listing = Git::within(&self.path)
            .args(settings)
            .args(arguments)
            .run()?;
        Ok(listing
            .split('\0')
            .filter_map(|line| line.get(3..))
            .map(str::to_owned)
            .collect())
    }
}
