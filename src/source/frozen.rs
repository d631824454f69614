//! A frozen source, opened for reading. Evidence comes from here, and never from a working tree.

use std::path::Path;

use super::bindings::Bindings;
use super::capture::{CHUNK, Capture};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::{Commit, Kind, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::syntax::citation::Names;
use crate::syntax::identity::Identity;
use crate::syntax::paths;

pub struct FrozenSource {
    pub identity: Identity,
    pub revision: String,
    pub content: Content,
}

pub enum Content {
    Commit(Box<Commit>),
    Capture(Capture),
}

/// One file of a source, which can be read more than once.
pub enum SourceFile<'a> {
    Blob(Vec<u8>),
    Capture(&'a Capture),
}

impl SourceFile<'_> {
    pub fn read(&self, each: &mut dyn FnMut(&[u8])) -> Outcome<()> {
        match self {
            Self::Blob(bytes) => bytes.chunks(CHUNK).for_each(each),
            Self::Capture(capture) => capture.read(each)?,
        }
        Ok(())
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Blob(bytes) => bytes.len() as u64,
            Self::Capture(capture) => capture.size,
        }
    }
}

impl FrozenSource {
    /// Opens a run's source where the run recorded it, or else where it has been bound.
    pub fn open(base: &KnowledgeBase, source: &SourceRecord) -> Outcome<Self> {
        Self::open_at(source, &source.path).or_else(|recorded| {
            match Bindings::read(base)?.get(&source.identity) {
                Some(bound) if bound != source.path => {
                    Self::open_at(source, bound).map_err(|mut findings| {
                        findings.add(if source.path.exists() {
                            recorded
                        } else {
                            Findings::default()
                        });
                        findings
                    })
                }
                _ => Err(recorded),
            }
        })
    }

    fn open_at(source: &SourceRecord, path: &Path) -> Outcome<Self> {
        let (identity, revision) = (&source.identity, source.revision.as_str());
        match source.kind {
            _ if !path.exists() => Err(unreachable(identity, path, "does not exist")),
            SourceKind::Git => Self::commit(&open_repository(identity, path)?, identity, revision),
            SourceKind::Capture(digest) => {
                let capture = Capture::open(
                    path,
                    paths::file_name(&source.path.to_string_lossy()),
                    Some(digest),
                )?;
                Ok(Self::capture(capture, identity, revision))
            }
        }
    }

    pub fn commit(repository: &Repository, identity: &Identity, revision: &str) -> Outcome<Self> {
        let lacking = || {
            unreachable(
                identity,
                &repository.path,
                &format!("lacks the commit {}", quote_for_message(revision)),
            )
        };
        let content = Content::Commit(Box::new(repository.commit(revision)?.ok_or_else(lacking)?));
        Ok(Self {
            identity: identity.clone(),
            revision: revision.to_owned(),
            content,
        })
    }

    pub fn capture(capture: Capture, identity: &Identity, revision: &str) -> Self {
        Self {
            identity: identity.clone(),
            revision: revision.to_owned(),
            content: Content::Capture(capture),
        }
    }

    pub fn names(&self) -> Names<'_> {
        let capture = if let Content::Capture(capture) = &self.content {
            Some(capture.name.as_str())
        } else {
            None
        };
        Names {
            identity: Some(&self.identity),
            capture,
        }
    }

    /// How a message names the revision.
    pub fn short_revision(&self) -> String {
        match self.content {
            Content::Commit(_) => self.revision.chars().take(7).collect(),
            Content::Capture(_) => quote_for_message(&self.revision),
        }
    }

    /// The file at `path`. A capture answers to its file name, in any folder.
    pub fn file(&self, path: &str) -> Outcome<SourceFile<'_>> {
        let refusal = |what: &str, help: &str| {
            Finding::new(
                Code::CitedFile,
                format!(
                    "{} {what} at {}",
                    quote_for_message(path),
                    self.short_revision()
                ),
                help,
            )
            .into()
        };
        match &self.content {
            Content::Capture(capture) if paths::file_name(path) == capture.name => {
                Ok(SourceFile::Capture(capture))
            }
            Content::Capture(capture) => Err(refusal(
                "is not the capture",
                &format!("its only file is {}", quote_for_message(&capture.name)),
            )),
            Content::Commit(commit) => match commit.entry(path)? {
                Some(entry) if entry.kind == Kind::File => {
                    commit.read(&entry, path).map(SourceFile::Blob)
                }
                Some(entry) if entry.kind == Kind::Folder => {
                    Err(refusal("is a folder, not a file,", "name a file in it"))
                }
                Some(_) => Err(refusal(
                    "is a submodule",
                    "its files are another source, and need a run of their own",
                )),
                None => Err(refusal(
                    "does not exist",
                    "give the whole path from the top of the repository; `aas source ls` lists them",
                )),
            },
        }
    }
}

pub fn open_repository(identity: &Identity, path: &Path) -> Outcome<Repository> {
    Repository::open(path).map_err(|_| unreachable(identity, path, "is not a Git repository"))
}

fn unreachable(identity: &Identity, path: &Path, why: &str) -> Findings {
    let message = format!(
        "the source is out of reach: {} {why}",
        quote_for_message(path.to_string_lossy())
    );
    let help = format!(
        "say where it is now: aas source bind {} <path>",
        shell_word(identity.as_str())
    );
    Finding::new(Code::SourceUnreachable, message, help).into()
}
