//! Fixes the source that a user names to exact bytes: a commit, or a file with its digest.

use super::cache;
use super::capture::Capture;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, quote_for_message};
use crate::io::git::{Filters, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::syntax::identity::{Identity, is_url};
use std::path::{Path, PathBuf};

/// A source as a user names it.
#[derive(Clone)]
pub enum SourceRequest {
    Git {
        location: String,
        revision: Option<String>,
        identity: Option<String>,
    },
    Capture {
        file: PathBuf,
        label: String,
        identity: String,
    },
}

/// A source fixed to exact bytes.
pub struct ResolvedSource {
    pub source: SourceRecord,
    pub notes: Findings,
}

fn invalid(message: String, help: &str) -> Findings {
    Finding::new(Code::SourceInvalid, message, help).into()
}

/// The path as a run state will hold it.
fn recordable(path: &Path) -> Outcome<PathBuf> {
    let name = quote_for_message(path.to_string_lossy());
    let real = path
        .canonicalize()
        .map_err(|error| invalid(format!("cannot find {name}: {error}"), "correct the path"))?;
    if real.to_str().is_some() {
        Ok(real)
    } else {
        Err(invalid(
            format!("the path {name} is not UTF-8"),
            "move the source, or rename its folder",
        ))
    }
}

/// Identities and labels are cited in code spans, so they have to fit in one.
fn citable<'a>(text: &'a str, flag: &str) -> Outcome<&'a str> {
    let text = text.trim();
    if text.is_empty() || text.contains(|c: char| c.is_control() || c == '`') {
        return Err(invalid(
            format!("`{flag}` cannot be {}", quote_for_message(text)),
            "give one line of text, without backticks",
        ));
    }
    Ok(text)
}

impl SourceRequest {
    /// From the five flags of a source, or the five keys of a planned unit.
    pub fn of(
        git: Option<String>,
        revision: Option<String>,
        capture: Option<PathBuf>,
        label: Option<String>,
        identity: Option<String>,
    ) -> Option<Self> {
        match git {
            Some(location) => Some(Self::Git {
                location,
                revision,
                identity,
            }),
            None => Some(Self::Capture {
                file: capture?,
                label: label?,
                identity: identity?,
            }),
        }
    }

    pub fn url(&self, from: &Path) -> Option<&str> {
        match self {
            Self::Git { location, .. } if is_url(location) && !from.join(location).exists() => {
                Some(location)
            }
            _ => None,
        }
    }

    /// Relative paths start at `from`. This may clone, so it runs before the lock is taken.
    pub fn resolve(&self, base: &KnowledgeBase, from: &Path) -> Outcome<ResolvedSource> {
        match self {
            Self::Capture {
                file,
                label,
                identity,
            } => {
                let (identity, revision) = (
                    Identity::new(citable(identity, "--identity")?),
                    citable(label, "--label")?.to_owned(),
                );
                let path = recordable(&from.join(file))?;
                let kind = SourceKind::Capture(Capture::open(&path, "", None)?.digest);
                Ok(ResolvedSource {
                    source: SourceRecord {
                        identity,
                        revision,
                        path,
                        kind,
                    },
                    notes: Findings::default(),
                })
            }
            Self::Git {
                location,
                revision,
                identity,
            } => {
                let given = identity
                    .as_deref()
                    .map(|identity| citable(identity, "--identity"))
                    .transpose()?
                    .map(Identity::new);
                let identify = |remote: Option<&str>| {
                    let message = format!(
                        "{} has no `origin` on a host, so it has no stable name",
                        quote_for_message(location)
                    );
                    given
                        .or_else(|| Identity::of_remote(remote?))
                        .ok_or_else(|| {
                            invalid(
                                message,
                                "give it one with `--identity`, such as its public URL",
                            )
                        })
                };
                let revision = revision.as_deref().unwrap_or("HEAD");
                match self.url(from) {
                    Some(url) => commit(
                        identify(Some(url))?,
                        &cache::fetch(base, url, Some(revision))?,
                        revision,
                    ),
                    None => {
                        let not_git = |_| {
                            invalid(
                                format!(
                                    "{} is not the top of a Git repository",
                                    quote_for_message(location)
                                ),
                                "name the folder that holds `.git`, a bare repository or a URL",
                            )
                        };
                        let repository = Repository::open(&recordable(&from.join(location))?)
                            .map_err(not_git)?;
                        commit(
                            identify(repository.origin().as_deref())?,
                            &repository,
                            revision,
                        )
                    }
                }
            }
        }
    }
}

fn commit(identity: Identity, repository: &Repository, revision: &str) -> Outcome<ResolvedSource> {
    let name = quote_for_message(repository.path.to_string_lossy());
    let unknown = || {
        invalid(
            format!("{} names no commit in {name}", quote_for_message(revision)),
            "give `--rev` a branch, a tag or a commit that is there",
        )
    };
    let revision = repository
        .commit_at(revision)?
        .ok_or_else(unknown)?
        .id
        .to_string();
    // This is only a courtesy, so a worktree whose status cannot be read is no reason to refuse.
    let changed = repository
        .uncommitted(Filters::Skip)
        .map_or(0, |paths| paths.len());
    let message = format!(
        "{name} has uncommitted changes in {}, and those are not frozen",
        counted(changed, "file")
    );
    let note = (changed > 0).then(|| {
        Finding::new(
            Code::SourceUncommitted,
            message,
            "read the source with `aas source`, never from that folder",
        )
    });
    Ok(ResolvedSource {
        source: SourceRecord {
            identity,
            revision,
            path: recordable(&repository.path)?,
            kind: SourceKind::Git,
        },
        notes: note.into(),
    })
}
