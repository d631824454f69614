//! Sources that no publication declares: those of Commonplace's sets, and of permalinks.

use super::options::SourceSupply;
use super::search::Search;
use super::upstream;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::git::Repository;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::{DeclaredKind, DeclaredSource};
use crate::source::frozen::FrozenSource;
use crate::source::{declared, open};
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_abbreviated_commit_id;

impl SourceSupply {
    /// One source, looked for as a publication's is. `is_new` says that no review at `--since` named
    /// it. What there is to say goes into `findings`.
    pub fn single(
        &self,
        base: &KnowledgeBase,
        source: &DeclaredSource,
        is_required: bool,
        is_new: bool,
        findings: &mut Findings,
    ) -> FrozenSource {
        self.given.record_wanted(std::slice::from_ref(source));
        let mut search = Search {
            supply: self,
            view: &base.view(),
            source,
            siblings: &[],
            recorded: None,
            sealed: None,
            is_required,
            is_new,
            reason: None,
            findings: Findings::default(),
        };

        let found = search.find();
        findings.add(search.findings);
        found.unwrap_or_else(|| declared::unopened(source))
    }

    /// The identities that `--source` names.
    pub fn given_identities(&self) -> Vec<Identity> {
        self.given.identities().cloned().collect()
    }

    /// The repository in which to look up a permalink's revision, if `--source` or `--fetch` has one.
    /// Only upstream's own may lack that revision.
    pub fn linked(
        &self,
        base: &KnowledgeBase,
        identity: &Identity,
        revision: &str,
    ) -> Outcome<Option<Repository>> {
        let source = DeclaredSource {
            kind: DeclaredKind::Git,
            ..DeclaredSource::inferred(identity, revision)
        };
        self.given.record_wanted(std::slice::from_ref(&source));
        let is_commit = is_abbreviated_commit_id(revision);

        if let Some(path) = self.given.paths_of(identity).first() {
            let given = open::repository(identity, path)?;
            if given.resolve(revision)?.is_some() {
                return Ok(Some(given));
            }

            // It may only be behind, which says nothing against the link.
            if is_commit && !self.fetch {
                return Err(open::lacking_commit(&given, identity, revision));
            }
        }

        // A link to a branch is worth no clone, since it says nothing that will stay true.
        let is_wanted = self.fetch && is_commit;
        let Some(url) = upstream::url_of(&source).filter(|_| is_wanted) else {
            return Ok(None);
        };

        if let Some(path) = self.cached(base, &source)
            && let Ok(clone) = Repository::open(&path)
            && matches!(clone.commit_at(revision), Ok(Some(_)))
        {
            return Ok(Some(clone));
        }
        self.upstreams.fetch(base, url, &source).map(Some)
    }
}
