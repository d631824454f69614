//! What `--fetch` learns of a source from its own repository.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostic::finding::Outcome;
use crate::io::git::Repository;
use crate::io::git::program::Git;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::source::cache;

/// How fetching one repository ended. `None` until that has been tried.
type FetchAttempt = Mutex<Option<Outcome<Repository>>>;

/// Fetches each repository once, however many reviews and threads ask for it. So no thread finds
/// a clone's lock taken by another, which would look like a second `aas`.
#[derive(Default)]
pub struct Upstreams(Mutex<HashMap<String, Arc<FetchAttempt>>>);

impl Upstreams {
    /// The source's clone, brought up to date. It may still lack the commit.
    pub fn fetch(
        &self,
        base: &KnowledgeBase,
        url: &str,
        source: &DeclaredSource,
    ) -> Outcome<Repository> {
        let attempt = self.attempt_for(base, source)?;
        let mut attempt = attempt.lock().unwrap_or_else(PoisonError::into_inner);

        match &*attempt {
            Some(Err(failure)) => return Err(failure.clone()),
            Some(Ok(clone)) if clone.commit(&source.revision)?.is_some() => {
                cache::keep(base, &clone.path, &source.revision)?;
                return Ok(clone.clone());
            }
            // A commit that no branch brought has to be asked for by its ID.
            Some(Ok(_)) | None => {}
        }

        let fetched = cache::fetch(base, url, Some(&source.revision));
        *attempt = Some(fetched.clone());
        fetched
    }

    /// Gives a commit that is already in the cache a ref there. It may have come with a branch that
    /// upstream later rewrites. A cache that cannot be written still serves, so failure is no fault.
    pub fn keep(&self, base: &KnowledgeBase, url: &str, source: &DeclaredSource) {
        if let Ok(attempt) = self.attempt_for(base, source)
            && let Ok(clone) = cache::location(base, url)
        {
            let _only_thread_in_clone = attempt.lock();
            let _ = cache::keep(base, &clone, &source.revision);
        }
    }

    fn attempt_for(
        &self,
        base: &KnowledgeBase,
        source: &DeclaredSource,
    ) -> Outcome<Arc<FetchAttempt>> {
        let mut attempts = self.0.lock().unwrap_or_else(PoisonError::into_inner);

        // Making the cache takes the knowledge base's lock, so one thread does that for all.
        if attempts.is_empty() {
            cache::create(base)?;
        }

        let key = source.identity.key().to_owned();
        Ok(Arc::clone(attempts.entry(key).or_default()))
    }
}

/// Where a Git source can be fetched. An identity is somebody else's text, so it reaches Git only
/// as a plain HTTPS address.
pub fn url_of(source: &DeclaredSource) -> Option<&str> {
    let url = source.identity.as_str();
    let is_plain =
        url.starts_with("https://") && !url.contains(|c: char| c.is_whitespace() || c.is_control());

    (is_plain && source.is_git()).then_some(url)
}

/// Whether a branch or a tag of a freshly fetched clone holds the commit.
pub fn is_on_branch_or_tag(clone: &Repository, commit: &str) -> Outcome<bool> {
    let holder = Git::of(&clone.path)
        .args(["for-each-ref", "--count=1", "--contains", commit])
        .args(["refs/heads", "refs/tags"])
        .run()?;
    Ok(!holder.trim().is_empty())
}
