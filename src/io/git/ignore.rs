//! Which paths Git ignores.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;

use super::repository::{Configuration, Repository, open};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::quote_for_message;

/// The ignore rules of a worktree: its `.gitignore` files, `info/exclude` and the user's own.
pub struct IgnoreRules {
    repository: Repository,
    /// Keeps the rules of the last folder that was asked about.
    stack: Mutex<gix::worktree::Stack>,
}

/// The line that makes Git ignore a path. It displays as "`reports/` in `.gitignore:3`".
pub struct IgnoreRule {
    pattern: String,
    /// From the top of the worktree, if it lies in it.
    file: PathBuf,
    line: usize,
}

impl fmt::Display for IgnoreRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{}:{}", self.file.display(), self.line);
        write!(
            f,
            "{} in {}",
            quote_for_message(&self.pattern),
            quote_for_message(place)
        )
    }
}

impl IgnoreRules {
    /// The rules of the worktree whose top the repository was opened at.
    pub fn of(repository: &Repository) -> Outcome<Self> {
        let configured = open(&repository.path, Configuration::User)?;

        // An index would only supply the rules of folders that are not checked out.
        let no_index = gix::index::State::new(configured.object_hash());
        let stack = configured
            .excludes(&no_index, None, Source::WorktreeThenIdMappingIfNotSkipped)
            .map_err(repository.failed("read the ignore rules"))?;

        Ok(Self {
            repository: repository.clone(),
            stack: Mutex::new(stack.detach()),
        })
    }

    /// The rule that keeps `path`, from the top, from being added. The path need not exist.
    pub fn matching(&self, path: &str) -> Outcome<Option<IgnoreRule>> {
        let top = &self.repository.path;
        let mode = if top.join(path).is_dir() {
            Mode::DIR
        } else {
            Mode::FILE
        };

        let mut stack = self.stack.lock().unwrap_or_else(PoisonError::into_inner);
        let rules = stack
            .at_path(Path::new(path), Some(mode), &gix::objs::find::Never)
            .map_err(self.repository.failed("read the ignore rules"))?;

        let Some(found) = rules.matching_exclude_pattern() else {
            return Ok(None);
        };
        if found.pattern.is_negative() {
            return Ok(None);
        }

        let file = found.source.unwrap_or(Path::new(".gitignore"));
        Ok(Some(IgnoreRule {
            pattern: found.pattern.to_string(),
            file: file.strip_prefix(top).unwrap_or(file).to_owned(),
            line: found.sequence_number,
        }))
    }
}
