//! One frozen source, opened for reading. Evidence comes from here, and never from a working tree.
//!
//! Its readers do not learn whether it is a commit or a capture: both are files to look up.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::capture::Capture;
use super::file::SourceFile;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::{Commit, Kind};
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::revision::is_commit_id;

/// A source at one revision.
pub struct FrozenSource {
    /// Where a further source stands in its run's tree. `None` for the first source.
    pub name: Option<String>,
    pub identity: Identity,
    /// A commit ID, or a capture's label.
    pub revision: String,
    content: Content,
    /// The extensions of all its files, or `None` if they cannot be listed.
    extensions: OnceCell<Option<HashSet<String>>>,
}

enum Content {
    Commit(Box<Commit>),
    Capture(Capture),
    /// Only what a run or a publication says of the source is known.
    OutOfReach {
        capture_name: Option<String>,
    },
}

/// A file, folder or submodule of a source.
#[derive(Clone, Debug)]
pub struct SourceEntry {
    pub path: String,
    pub kind: Kind,
}

impl FrozenSource {
    fn new(identity: &Identity, revision: &str, content: Content) -> Self {
        Self {
            name: None,
            identity: identity.clone(),
            revision: revision.to_owned(),
            content,
            extensions: OnceCell::new(),
        }
    }

    pub fn of_commit(commit: Commit, identity: &Identity, revision: &str) -> Self {
        Self::new(identity, revision, Content::Commit(Box::new(commit)))
    }

    pub fn of_capture(capture: Capture, identity: &Identity, label: &str) -> Self {
        Self::new(identity, label, Content::Capture(capture))
    }

    /// A source that is not at hand, so that citations of it are skipped. `capture_name` is its
    /// file's name, where it is known to be a capture.
    pub fn out_of_reach(identity: &Identity, revision: &str, capture_name: Option<&str>) -> Self {
        let capture_name = capture_name.map(str::to_owned);
        Self::new(identity, revision, Content::OutOfReach { capture_name })
    }

    pub fn is_at_hand(&self) -> bool {
        !matches!(self.content, Content::OutOfReach { .. })
    }

    /// The name of its file, if the source is a single file and no repository.
    pub fn only_file(&self) -> Option<&str> {
        match &self.content {
            Content::Commit(_) => None,
            Content::Capture(capture) => Some(&capture.name),
            Content::OutOfReach { capture_name } => capture_name.as_deref(),
        }
    }

    /// Whether it is a single file whose name is not known, so that some attributions to it cannot
    /// be recognised.
    pub fn is_unnamed_file(&self) -> bool {
        !self.is_at_hand() && self.only_file().is_none() && !is_commit_id(&self.revision)
    }

    /// How a message names the revision.
    pub fn short_revision(&self) -> String {
        match self.content {
            Content::Commit(_) => self.revision.chars().take(7).collect(),
            _ => quote_for_message(&self.revision),
        }
    }

    /// What stands at `path`. The empty path is the top folder.
    pub fn kind_at(&self, path: &str) -> Outcome<Option<Kind>> {
        match &self.content {
            Content::Commit(commit) => Ok(commit.entry(path)?.map(|entry| entry.kind)),
            Content::Capture(_) if path.is_empty() => Ok(Some(Kind::Folder)),
            Content::Capture(capture) => Ok(capture.answers_to(path).then_some(Kind::File)),
            Content::OutOfReach { .. } => Err(self.not_at_hand()),
        }
    }

    /// What stands directly in `folder`, sorted by name.
    pub fn children(&self, folder: &str) -> Outcome<Vec<SourceEntry>> {
        let Content::Commit(commit) = &self.content else {
            return self.files(folder);
        };
        let Some(entry) = commit.entry(folder)? else {
            return Ok(Vec::new());
        };

        let children = commit.children(&entry)?;
        let entries = children.iter().map(|child| SourceEntry {
            path: paths::below(folder, &child.name),
            kind: child.kind,
        });
        Ok(entries.collect())
    }

    /// Everything at or below `path` that is not a folder, in order.
    pub fn files(&self, path: &str) -> Outcome<Vec<SourceEntry>> {
        match &self.content {
            Content::Commit(commit) => {
                let files = commit.files(path, |_| true)?.into_iter();
                let entries = files.map(|file| SourceEntry {
                    path: file.name,
                    kind: file.kind,
                });
                Ok(entries.collect())
            }
            Content::Capture(capture) if path.is_empty() || capture.answers_to(path) => {
                Ok(vec![SourceEntry {
                    path: capture.name.clone(),
                    kind: Kind::File,
                }])
            }
            Content::Capture(_) => Ok(Vec::new()),
            Content::OutOfReach { .. } => Err(self.not_at_hand()),
        }
    }

    /// Whether any of its files has this extension. A source that cannot be listed may have.
    pub fn may_have_extension(&self, extension: &str) -> bool {
        let extensions = self.extensions.get_or_init(|| {
            let Content::Commit(commit) = &self.content else {
                return None;
            };
            let names = commit.file_names().ok()?;
            let extensions = names.iter().filter_map(|name| paths::extension(name));
            Some(extensions.map(str::to_owned).collect())
        });

        extensions
            .as_ref()
            .is_none_or(|all| all.contains(extension))
    }

    /// The file at `path`, or a finding that says what stands there instead.
    pub fn file(&self, path: &str) -> Outcome<SourceFile<'_>> {
        let commit = match &self.content {
            Content::Commit(commit) => commit,
            Content::Capture(capture) if capture.answers_to(path) => {
                return Ok(SourceFile::Streamed(capture));
            }
            Content::Capture(capture) => {
                let help = format!("its only file is {}", quote_for_message(&capture.name));
                return Err(self.not_citable(path, "is not the capture", &help));
            }
            Content::OutOfReach { .. } => return Err(self.not_at_hand()),
        };

        let Some(entry) = commit.entry(path)? else {
            let help =
                "give the whole path from the top of the repository; `aas source ls` lists them";
            return Err(self.not_citable(path, "does not exist", help));
        };
        match entry.kind {
            Kind::File => commit.read(&entry, path).map(SourceFile::InMemory),
            Kind::Folder => {
                Err(self.not_citable(path, "is a folder, not a file,", "name a file in it"))
            }
            Kind::Submodule => {
                let help = "its files are another source, and need a run of their own";
                Err(self.not_citable(path, "is a submodule", help))
            }
        }
    }

    /// The path in the run's tree of this source's own `path`.
    pub fn path_in_tree(&self, path: &str) -> String {
        match &self.name {
            None => path.to_owned(),
            Some(name) if path.is_empty() || self.only_file().is_some() => name.clone(),
            Some(name) => paths::below(name, path),
        }
    }

    fn not_citable(&self, path: &str, problem: &str, help: &str) -> Findings {
        let name = match self.only_file() {
            Some(_) => quote_for_message(path),
            None => quote_for_message(self.path_in_tree(path)),
        };
        let message = format!("{name} {problem} at {}", self.short_revision());
        Finding::new(Code::CitedFile, message, help).into()
    }

    fn not_at_hand(&self) -> Findings {
        let identity = quote_for_message(self.identity.as_str());
        let message = format!("the source {identity} is not at hand");
        let help = "supply it with `--source IDENTITY=PATH`, or with `--fetch`";
        Finding::new(Code::SourceUnreachable, message, help).into()
    }
}
