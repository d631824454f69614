//! Questions about a repository's history.

use std::collections::{HashMap, HashSet};

use gix::ObjectId;

use super::commit::Commit;
use super::repository::Repository;
use crate::diagnostic::finding::Outcome;

/// The whole history of one commit, in which each commit is known by a position.
struct Graph {
    positions: HashMap<ObjectId, usize>,
    parents: Vec<Vec<usize>>,
}

impl Graph {
    /// How many of its commits the history of `base` lacks. `None` if `base` is not among them.
    fn commits_not_in(&self, base: &str) -> Option<usize> {
        let base = ObjectId::from_hex(base.as_bytes()).ok()?;

        let mut is_reached = vec![false; self.parents.len()];
        let mut pending = vec![*self.positions.get(&base)?];
        while let Some(position) = pending.pop() {
            if !is_reached[position] {
                is_reached[position] = true;
                pending.extend(&self.parents[position]);
            }
        }
        Some(is_reached.iter().filter(|is_reached| !**is_reached).count())
    }
}

impl Repository {
    /// For each of `bases`, how many commits `tip` has that it lacks. All are full IDs.
    pub fn commits_since_each(&self, tip: &str, bases: &[&str]) -> Vec<Option<usize>> {
        let behind: HashSet<&str> = bases.iter().copied().filter(|base| *base != tip).collect();

        // One count stops at its base, but several are quicker from one walk of everything.
        let graph = if behind.len() > 1 && !self.is_shallow() {
            self.graph_below(tip)
        } else {
            None
        };

        let count = |base: &str| {
            if let Some(count) = graph.as_ref().and_then(|graph| graph.commits_not_in(base)) {
                return Some(count);
            }
            self.commits_between(&self.commit(base).ok()??, &self.commit(tip).ok()??)
        };
        let counts: HashMap<&str, Option<usize>> =
            behind.into_iter().map(|base| (base, count(base))).collect();

        let count_of = |base: &&str| counts.get(base).copied().unwrap_or(Some(0));
        bases.iter().map(count_of).collect()
    }

    fn graph_below(&self, tip: &str) -> Option<Graph> {
        let repository = self.local();
        let tip = ObjectId::from_hex(tip.as_bytes()).ok()?;

        let mut positions = HashMap::new();
        let mut parent_ids = Vec::new();
        for commit in repository.rev_walk([tip]).all().ok()? {
            let commit = commit.ok()?;
            positions.insert(commit.id, parent_ids.len());
            parent_ids.push(commit.parent_ids);
        }

        let mut parents = Vec::new();
        for ids in parent_ids {
            let known = ids.iter().filter_map(|id| positions.get(id).copied());
            parents.push(known.collect());
        }
        Some(Graph { positions, parents })
    }

    /// How many commits `tip` has that `base` lacks. A shallow history cannot say.
    fn commits_between(&self, base: &Commit, tip: &Commit) -> Option<usize> {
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

        let mut commits = Vec::new();
        for step in walk {
            commits.push(step.map_err(self.failed("walk the history"))?.id);
        }
        Ok(commits)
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
