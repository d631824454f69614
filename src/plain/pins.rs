//! Finds the commits that the citations of plain files name.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::check::evidence::plain::Pinned;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::{Commit, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::source::frozen::FrozenSource;
use crate::supply::SourceSupply;
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::revision::{abbreviates, is_abbreviated_commit_id, short_revision};

/// Opens each revision once, however many citations name it.
pub struct PinCache<'a> {
    look_up: &'a dyn Fn(&Identity, &str, &mut Findings) -> Pinned,
    default: &'a FrozenSource,
    known: HashMap<(String, String), Pinned>,
    names: HashSet<String>,
}

impl<'a> PinCache<'a> {
    pub fn new(
        default: &'a FrozenSource,
        look_up: &'a dyn Fn(&Identity, &str, &mut Findings) -> Pinned,
    ) -> Self {
        Self {
            look_up,
            default,
            known: HashMap::new(),
            names: HashSet::new(),
        }
    }

    /// Why a source is out of reach goes into `findings`, the first time that it is asked for.
    pub fn get(&mut self, identity: &Identity, revision: &str, findings: &mut Findings) -> Pinned {
        if *identity == self.default.identity && abbreviates(revision, &self.default.revision) {
            return Pinned::Default;
        }
        let key = (identity.key().to_owned(), revision.to_owned());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }

        let mut pinned = (self.look_up)(identity, revision, findings);
        if let Pinned::Further(source) = &mut pinned {
            Rc::make_mut(source).name = Some(self.name(identity, revision));
        }
        self.known.insert(key, pinned.clone());
        pinned
    }

    /// Such as `reflexion@218cf0e`, which is the folder that messages put before its paths.
    fn name(&mut self, identity: &Identity, revision: &str) -> String {
        let repository = paths::file_name(identity.as_str());
        let mut name = format!("{repository}@{}", short_revision(revision));
        while !self.names.insert(name.clone()) {
            name.push('+');
        }
        name
    }
}

/// The source that a citation means if it names none.
pub struct DefaultSource {
    pub source: FrozenSource,
    /// `None` outside Git.
    pub repository: Option<Repository>,
}

impl DefaultSource {
    /// What a revision is that a plain file names: one of this repository, or of one that `supply` has.
    pub fn look_up(
        &self,
        supply: &SourceSupply,
        cache: &KnowledgeBase,
        identity: &Identity,
        revision: &str,
        findings: &mut Findings,
    ) -> Pinned {
        // Git would also read `:/text` or `main@{1}`, which no forge does.
        let is_name = |c: char| c.is_alphanumeric() || "._-+/".contains(c);
        if !revision.chars().all(is_name) {
            return Pinned::Unknown;
        }

        let found = self.find(supply, cache, identity, revision);
        let found = found.unwrap_or_else(|failure| {
            findings.push(unreachable(identity, &failure));
            None
        });
        match found {
            Some(pinned) => pinned,
            None if is_abbreviated_commit_id(revision) => {
                Pinned::Further(FrozenSource::out_of_reach(identity, revision, None).into())
            }
            None => Pinned::Unknown,
        }
    }

    /// `None` if no repository at hand can tell.
    fn find(
        &self,
        supply: &SourceSupply,
        cache: &KnowledgeBase,
        identity: &Identity,
        revision: &str,
    ) -> Outcome<Option<Pinned>> {
        let further = |commit: Commit| {
            Pinned::Further(FrozenSource::of_commit(commit, identity, revision).into())
        };

        let is_own = *identity == self.source.identity;
        let own = self.repository.as_ref().filter(|_| is_own);
        if let Some(own) = own
            && let Some(commit) = own.commit_at(revision)?
        {
            // The branch that is being checked is read as it is about to be, with what is staged.
            let is_checked = !is_abbreviated_commit_id(revision)
                && self.source.commit().is_some_and(|it| it.id == commit.id)
                && own.branch()?.as_deref() == Some(revision);
            return Ok(Some(if is_checked {
                Pinned::Default
            } else {
                further(commit)
            }));
        }

        let linked = supply.linked(cache, identity, revision)?;
        let Some(repository) = linked.as_ref().or(own) else {
            return Ok(None);
        };
        if let Some(commit) = repository.commit_at(revision)? {
            return Ok(Some(further(commit)));
        }

        // A shallow clone cannot tell that a commit does not exist.
        let head = repository.commit_at("HEAD")?;
        let is_lacking = is_abbreviated_commit_id(revision)
            && head.is_some_and(|head| head.knows_commit(revision) == Some(false));
        Ok(is_lacking.then_some(Pinned::NoSuchCommit))
    }
}

/// What a set's citation names. Only a whole commit ID can be held to upstream.
pub fn of_set(
    identity: &Identity,
    revision: &str,
    open: impl FnOnce(&DeclaredSource) -> FrozenSource,
) -> Pinned {
    let source = DeclaredSource::inferred(identity, revision);
    if source.is_git() {
        Pinned::Further(open(&source).into())
    } else {
        Pinned::Unknown
    }
}

fn unreachable(identity: &Identity, failure: &Findings) -> Finding {
    let message = format!(
        "the citations of {} were skipped: {}",
        quote_for_message(identity.as_str()),
        failure.worst_message()
    );
    let help = "give `--source URL=PATH` a clone that is up to date";
    Finding::new(Code::SourceSkipped, message, help).with_severity(Severity::Warning)
}
