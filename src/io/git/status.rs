//! Uncommitted changes in a worktree. Nothing is written, not even a refreshed index.

use std::collections::BTreeSet;
use std::fs;

use gix::index::entry::Flags;
use gix::status::{Submodule, UntrackedFiles, tree_index::TrackRenames};
use gix::submodule::config::Ignore;

use super::program::Git;
use super::repository::{Configuration, Repository, open};
use crate::diagnostic::finding::Outcome;
use crate::io::disk;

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

        let skipped_filters = match filters {
            Filters::Run => Vec::new(),
            Filters::Skip => self.forget_filters(&mut repository)?,
        };

        let is_sparse = repository
            .index_or_empty()
            .is_ok_and(|index| index.is_sparse());
        if is_sparse || self.uses_reftable() {
            self.uncommitted_by_git(filters, &skipped_filters)
        } else {
            self.uncommitted_by_gix(&repository, filters)
        }
    }

    /// The edited files that the index tells Git not to look at, and that no status shows.
    pub fn hidden_edits(&self) -> Outcome<BTreeSet<String>> {
        let index = self.index()?;
        let hiding = Flags::ASSUME_VALID | Flags::SKIP_WORKTREE;

        let mut paths = BTreeSet::new();
        for entry in index.entries() {
            if !entry.flags.intersects(hiding) {
                continue;
            }
            let name = entry.path(&index).to_string();
            let path = self.path.join(&name);
            if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
                continue;
            }

            let bytes = fs::read(&path).map_err(|error| disk::failure("read", &name, &error))?;
            if self.blob_id(&bytes)? != entry.id {
                paths.insert(name);
            }
        }
        Ok(paths)
    }

    /// Takes the filters out of the configuration in memory, and returns their names.
    fn forget_filters(&self, repository: &mut gix::Repository) -> Outcome<Vec<String>> {
        let mut config = repository.config_snapshot_mut();

        let mut names = Vec::new();
        let mut ids = Vec::new();
        if let Some(sections) = config.sections_and_ids_by_name("filter") {
            for (section, id) in sections {
                names.extend(section.header().subsection_name().map(ToString::to_string));
                ids.push(id);
            }
        }

        for id in ids {
            config.remove_section_by_id(id);
        }
        config
            .commit()
            .map_err(self.failed("read the configuration"))?;
        Ok(names)
    }

    fn uncommitted_by_gix(
        &self,
        repository: &gix::Repository,
        filters: Filters,
    ) -> Outcome<BTreeSet<String>> {
        let head_tree = match self.commit_at("HEAD")? {
            Some(head) => head.tree_id(),
            None => repository.empty_tree().id,
        };

        // Looking inside a submodule would run that repository's filters.
        let submodules = Submodule::Given {
            ignore: match filters {
                Filters::Run => Ignore::None,
                Filters::Skip => Ignore::Dirty,
            },
            check_dirty: true,
        };

        let changes = repository
            .status(gix::progress::Discard)
            .map_err(self.failed("read the status"))?
            .head_tree(head_tree)
            .untracked_files(UntrackedFiles::Files)
            .tree_index_track_renames(TrackRenames::Disabled)
            .index_worktree_submodules(submodules)
            .into_iter([":/".into()])
            .map_err(self.failed("read the status"))?;

        let mut paths = BTreeSet::new();
        for change in changes {
            let change = change.map_err(self.failed("read the status"))?;
            paths.insert(change.location().to_string());
        }
        Ok(paths)
    }

    /// gix cannot give the status of a sparse index, or of a repository with reftable.
    fn uncommitted_by_git(
        &self,
        filters: Filters,
        skipped_filters: &[String],
    ) -> Outcome<BTreeSet<String>> {
        let mut git = Git::within(&self.path).args(["-c", "core.fsmonitor=false"]);
        for name in skipped_filters {
            for setting in ["clean=", "process=", "required=false"] {
                git = git.args(["-c", &format!("filter.{name}.{setting}")]);
            }
        }

        let submodules = match filters {
            Filters::Run => "--ignore-submodules=none",
            Filters::Skip => "--ignore-submodules=dirty",
        };
        let listing = git
            .args(["--no-optional-locks", "status", "--porcelain", "-z"])
            .args(["--no-renames", "--untracked-files=all", submodules])
            .run()?;

        // Each entry is two letters of status, a space and the path.
        let paths = listing.split('\0').filter_map(|entry| entry.get(3..));
        Ok(paths.map(str::to_owned).collect())
    }
}
