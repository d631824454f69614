//! Fixes a repository that a user names to one commit.

use std::path::Path;

use super::cache;
use super::resolved::{ResolvedSource, invalid, publishable_identity, recordable};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{counted, quote_for_message};
use crate::io::git::program::Git;
use crate::io::git::{Filters, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::syntax::identity::{Identity, has_private_host, is_url};

/// `--git`, with the flags that go with it.
#[derive(Clone)]
pub struct GitRequest {
    /// A path or a URL.
    pub location: String,
    /// `None` for `HEAD`.
    pub revision: Option<String>,
    /// `None` for the remote's address.
    pub identity: Option<String>,
}

impl GitRequest {
    pub(super) fn url(&self, from: &Path) -> Option<&str> {
        let is_remote = is_url(&self.location) && !from.join(&self.location).exists();
        is_remote.then_some(&self.location)
    }

    pub(super) fn resolve(&self, base: &KnowledgeBase, from: &Path) -> Outcome<ResolvedSource> {
        let Some(url) = self.url(from) else {
            return self.resolve_checkout(from);
        };

        let identity = self.identity(Some(url))?;
        let (clone, commit) = cache::fetch_to_freeze(base, url, self.revision())?;
        self.resolved(identity, Some(url), &clone, commit)
    }

    pub(super) fn resolve_checkout(&self, from: &Path) -> Outcome<ResolvedSource> {
        let path = recordable(&from.join(&self.location))?;
        let Ok(repository) = Repository::open(&path) else {
            let location = quote_for_message(&self.location);
            let message = format!("{location} is not the top of a Git repository");
            let help = "name the folder that holds `.git`, a bare repository or a URL";
            return Err(invalid(message, help));
        };

        let origin = repository.origin();
        let identity = self.identity(origin.as_deref())?;
        let commit = repository.commit_at(self.revision())?;
        let commit = commit.map(|commit| commit.id.to_string());

        let mut resolved = self.resolved(identity, origin.as_deref(), &repository, commit)?;
        let unpushed = unpushed_note(&repository, &resolved.source.revision);
        resolved.notes.add(uncommitted_note(&repository));
        resolved.notes.add(unpushed);
        Ok(resolved)
    }

    fn revision(&self) -> &str {
        self.revision.as_deref().unwrap_or("HEAD")
    }

    /// The identity that was given, or else that of the `remote`.
    fn identity(&self, remote: Option<&str>) -> Outcome<Identity> {
        if let Some(given) = &self.identity {
            return publishable_identity(given, "--identity");
        }

        remote.and_then(Identity::of_remote).ok_or_else(|| {
            let location = quote_for_message(&self.location);
            let message = format!("{location} has no `origin` on a host, so it has no stable name");
            let help = "give it one with `--identity`, such as its public URL";
            invalid(message, help)
        })
    }

    /// `commit` is what the revision names in `repository`, if it names anything.
    fn resolved(
        &self,
        identity: Identity,
        remote: Option<&str>,
        repository: &Repository,
        commit: Option<String>,
    ) -> Outcome<ResolvedSource> {
        let Some(commit) = commit else {
            let revision = quote_for_message(self.revision());
            let message = format!("{revision} names no commit in {}", place_of(repository));
            let help = "give `--rev` a branch, a tag, another ref or a commit that is there";
            return Err(invalid(message, help));
        };

        let is_alias = self.identity.is_none() && remote.is_some_and(has_private_host);
        let alias = is_alias.then(|| alias_note(&identity));

        let mut resolved = ResolvedSource::from(SourceRecord {
            identity,
            revision: commit,
            path: recordable(&repository.path)?,
            kind: SourceKind::Git,
            original: None,
        });
        resolved.notes.add(alias);
        Ok(resolved)
    }
}

fn place_of(repository: &Repository) -> String {
    quote_for_message(repository.path.to_string_lossy())
}

fn alias_note(identity: &Identity) -> Finding {
    let identity = quote_for_message(identity.as_str());
    let message = format!("the host of {identity} looks like an alias in your SSH configuration");
    let help = "if readers cannot reach it there, freeze it with `--identity` and its public URL";
    Finding::new(Code::SourceAlias, message, help)
}

/// This is only a courtesy, so a worktree whose status cannot be read gets none.
fn uncommitted_note(repository: &Repository) -> Option<Finding> {
    let changed = repository.uncommitted(Filters::Skip).ok()?;
    if changed.is_empty() {
        return None;
    }

    let message = format!(
        "{} has uncommitted changes in {}, and those are not frozen",
        place_of(repository),
        counted(changed.len(), "file")
    );
    let help = "read the source with `aas source`, never from that folder";
    Some(Finding::new(Code::SourceUncommitted, message, help))
}

/// A courtesy too. A checkout without remote-tracking branches cannot tell what was pushed.
fn unpushed_note(repository: &Repository, commit: &str) -> Option<Finding> {
    let has_branch = |filter: &[&str]| {
        let git = Git::of(&repository.common_dir()).args(["for-each-ref", "--count=1"]);
        let found = git.args(filter).args(["refs/remotes/"]).run().ok()?;
        Some(!found.is_empty())
    };
    if !has_branch(&[])? || has_branch(&["--contains", commit])? {
        return None;
    }

    let message = format!(
        "no remote-tracking branch of {} holds {commit}, so readers will not find it",
        place_of(repository)
    );
    let help = "push it before you publish, or freeze a public commit with `--rev`";
    Some(Finding::new(Code::SourceUnpushed, message, help))
}
