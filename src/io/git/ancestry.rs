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

        if self.is_shallow() {
            return None;
        }

        let repository = self.local();
        let walk = repository.rev_walk([tip.id]).with_hidden([base.id]);
        let mut count = 0;
        for commit in walk.all().ok()? {
            commit.ok()?;
            count += 1;
        }
        Some(count)
    }

    /// `tip` and the commits before it, as far back as this clone has them.
    pub fn history_of(&self, tip: ObjectId) -> Outcome<Vec<ObjectId>> {
        let repository = self.local();
        let walk = repository
            .rev_walk([tip])
            .all()
            .map_err(self.failed("walk the history"))?;

        Ok(walk.map_while(Result::ok).map(|step| step.id).collect())
    }

    /// Whether the clone lacks the older part of its history.
    pub fn is_shallow(&self) -> bool {
        self.local().is_shallow().unwrap_or(true)
    }

    /// The latest commit that both `HEAD` and `other` have. A shallow clone may lack it.
    pub fn merge_base_with_head(&self, other: &Commit) -> Outcome<Option<Commit>> {
        let Some(head) = self.commit_at("HEAD")? else {
            return Ok(None);
        };

        match self.local().merge_base(head.id, other.id) {
            Ok(Some(merge_base)) => self.commit(&merge_base.to_string()),
            Ok(None) | Err(_) => Ok(None),
        }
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
