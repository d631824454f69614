//! Questions about a repository's history.

use gix::ObjectId;

use super::commit::Commit;
use super::repository::Repository;
use crate::diagnostic::finding::Outcome;

impl Repository {
    /// How many commits `tip` has that `base` lacks. A shallow history cannot say.
    pub fn commits_between(&self, base: &Commit, tip: &Commit) -> Option<usize> {
        if base.id == tip.id {
            return Some(0);
        }

        let repository = self.local();
        if repository.is_shallow().ok()? {
            return None;
        }

        let walk = repository.rev_walk([tip.id]).with_hidden([base.id]);
        let mut count = 0;
        for commit in walk.all().ok()? {
            commit.ok()?;
            count += 1;
        }
        Some(count)
    }

    /// Whether `tip`, or a commit before it, has this blob at `path`.
    pub fn ever_held(&self, tip: &Commit, path: &str, blob: ObjectId) -> Outcome<bool> {
        let repository = self.local();
        let walk = repository
            .rev_walk([tip.id])
            .all()
            .map_err(self.failed("walk the history"))?;

        for step in walk.map_while(Result::ok) {
            if let Some(commit) = self.commit(&step.id.to_string())?
                && commit.entry(path)?.is_some_and(|entry| entry.id == blob)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the history of the revision `tip` holds the commit `ancestor`.
    pub fn has_in_history(&self, tip: &str, ancestor: &str) -> Outcome<bool> {
        let Some(tip) = self.commit_at(tip)? else {
            return Ok(false);
        };
        let Some(ancestor) = self.commit(ancestor)? else {
            return Ok(false);
        };

        self.local()
            .is_ancestor(ancestor.id, tip.id)
            .map_err(self.failed("walk the history"))
    }
}
