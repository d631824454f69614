//! One frozen source, opened for reading. Evidence comes from here, and never from a working tree.
//!
//! Its readers do not learn whether it is a commit or a capture: both are files to look up.

use std::cell::OnceCell;

use super::capture::Capture;
use super::file::SourceFile;
use super::not_text::NotText;
use super::path_index::{FileNames, PathIndex};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{listed, quote_for_message};
use crate::io::git::{Commit, Kind};
use crate::model::declared_source::DeclaredSource;
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::revision::{is_commit_id, short_revision};

/// A source at one revision.
#[derive(Clone)]
pub struct FrozenSource {
    /// Where a further source stands in its run's tree. `None` for the first source.
    pub name: Option<String>,
    pub identity: Identity,
    /// A commit ID, or a capture's label.
    pub revision: String,
    content: Backing,
    /// `None` if its files cannot be listed.
    file_names: OnceCell<Option<FileNames>>,
    path_index: OnceCell<PathIndex>,
}

#[derive(Clone)]
enum Backing {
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
    fn new(identity: &Identity, revision: &str, content: Backing) -> Self {
        Self {
            name: None,
            identity: identity.clone(),
            revision: revision.to_owned(),
            content,
            file_names: OnceCell::new(),
            path_index: OnceCell::new(),
        }
    }

    pub fn of_commit(commit: Commit, identity: &Identity, revision: &str) -> Self {
        Self::new(identity, revision, Backing::Commit(Box::new(commit)))
    }

    pub fn of_capture(capture: Capture, identity: &Identity, label: &str) -> Self {
        Self::new(identity, label, Backing::Capture(capture))
    }

    /// A source that is not at hand, so that citations of it are skipped. `capture_name` is its
    /// file's name, where it is known to be a capture.
    pub fn out_of_reach(identity: &Identity, revision: &str, capture_name: Option<&str>) -> Self {
        let capture_name = capture_name.map(str::to_owned);
        Self::new(identity, revision, Backing::OutOfReach { capture_name })
    }

    pub fn is_at_hand(&self) -> bool {
        !matches!(self.content, Backing::OutOfReach { .. })
    }

    /// The commit, if the source is one and is at hand.
    pub fn commit(&self) -> Option<&Commit> {
        match &self.content {
            Backing::Commit(commit) => Some(commit),
            _ => None,
        }
    }

    /// The capture, if the source is one and is at hand.
    pub fn capture(&self) -> Option<&Capture> {
        match &self.content {
            Backing::Capture(capture) => Some(capture),
            _ => None,
        }
    }

    /// Whether it is read from a seal, which has only the cited files of a commit, and no history.
    pub fn is_sealed(&self) -> bool {
        match &self.content {
            Backing::Commit(commit) => commit.is_sealed(),
            Backing::Capture(capture) => capture.is_sealed,
            Backing::OutOfReach { .. } => false,
        }
    }

    /// Whether this is the very source that a publication declares, as anybody can check.
    pub fn is_exactly(&self, declared: &DeclaredSource) -> bool {
        match (&self.content, declared.capture()) {
            (Backing::Commit(_), None) => true,
            (Backing::Capture(capture), Some(declared)) => declared.sha256 == Some(capture.digest),
            _ => false,
        }
    }

    /// Fails if a commit names a file at `path`, but its bytes are not here.
    pub fn expect_bytes(&self, path: &str) -> Outcome<()> {
        if let Backing::Commit(commit) = &self.content
            && let Some(entry) = commit.entry(path)?
            && entry.kind == Kind::File
        {
            commit.expect_bytes(&entry, &self.path_in_tree(path))?;
        }
        Ok(())
    }

    /// The name of its file, if the source is a single file and no repository.
    pub fn only_file(&self) -> Option<&str> {
        match &self.content {
            Backing::Commit(_) => None,
            Backing::Capture(capture) => Some(&capture.name),
            Backing::OutOfReach { capture_name } => capture_name.as_deref(),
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
            Backing::Commit(_) => short_revision(&self.revision).to_owned(),
            _ => quote_for_message(&self.revision),
        }
    }

    /// What stands at `path`. The empty path is the top folder.
    pub fn kind_at(&self, path: &str) -> Outcome<Option<Kind>> {
        match &self.content {
            Backing::Commit(commit) => Ok(commit.entry(path)?.map(|entry| entry.kind)),
            Backing::Capture(_) if path.is_empty() => Ok(Some(Kind::Folder)),
            Backing::Capture(capture) => Ok(capture.answers_to(path).then_some(Kind::File)),
            Backing::OutOfReach { .. } => Err(self.not_at_hand()),
        }
    }

    /// The commit that is pinned at `path`, if a submodule stands there.
    pub fn submodule_commit(&self, path: &str) -> Outcome<Option<String>> {
        let Backing::Commit(commit) = &self.content else {
            return Ok(None);
        };

        let submodule = commit
            .entry(path)?
            .filter(|entry| entry.kind == Kind::Submodule);
        Ok(submodule.map(|entry| entry.id.to_string()))
    }

    /// What stands directly in `folder`, sorted by name.
    pub fn children(&self, folder: &str) -> Outcome<Vec<SourceEntry>> {
        let Backing::Commit(commit) = &self.content else {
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
            Backing::Commit(commit) => {
                let files = commit.files(path, |_| true)?.into_iter();
                let entries = files.map(|file| SourceEntry {
                    path: file.name,
                    kind: file.kind,
                });
                Ok(entries.collect())
            }
            Backing::Capture(capture) if path.is_empty() || capture.answers_to(path) => {
                Ok(vec![SourceEntry {
                    path: capture.name.clone(),
                    kind: Kind::File,
                }])
            }
            Backing::Capture(_) => Ok(Vec::new()),
            Backing::OutOfReach { .. } => Err(self.not_at_hand()),
        }
    }

    /// Whether its repository has a commit whose ID starts with these hex digits, if that can be told.
    pub fn knows_commit(&self, hex: &str) -> Option<bool> {
        match &self.content {
            Backing::Commit(commit) => commit.knows_commit(hex),
            _ => None,
        }
    }

    /// Why its text may differ from the one that was frozen, if another extractor made it.
    pub fn other_text(&self) -> Option<&str> {
        match &self.content {
            Backing::Capture(capture) => capture.other_text.as_deref(),
            _ => None,
        }
    }

    fn file_names(&self) -> Option<&FileNames> {
        let names = self.file_names.get_or_init(|| match &self.content {
            Backing::Commit(commit) => commit.file_names().ok().map(FileNames::from),
            _ => None,
        });
        names.as_ref()
    }

    /// Whether any of its files has this extension. A source that cannot be listed may have.
    pub fn may_have_extension(&self, extension: &str) -> bool {
        self.file_names()
            .is_none_or(|all| all.extensions.contains(extension))
    }

    /// Whether a file of this name is known to stand in any of its folders.
    pub fn has_file_named(&self, name: &str) -> bool {
        self.file_names()
            .is_some_and(|all| all.names.contains(name))
    }

    fn path_index(&self) -> &PathIndex {
        self.path_index.get_or_init(|| {
            let files = self.files("").unwrap_or_default();
            PathIndex::of(files.into_iter().map(|file| file.path))
        })
    }

    /// The one file whose path ends in `tail`, if no other's does.
    pub fn only_path_ending_in(&self, tail: &str) -> Option<&str> {
        match self.path_index().resembling(tail, 2)[..] {
            [path] if paths::ends_in(path, tail) => Some(path),
            _ => None,
        }
    }

    /// What `file`, which was read from `path`, is if it is not text.
    pub fn not_text(&self, path: &str, file: &SourceFile<'_>) -> Option<NotText> {
        let (Backing::Commit(commit), SourceFile::InMemory(bytes)) = (&self.content, file) else {
            return None;
        };

        if commit
            .entry(path)
            .is_ok_and(|entry| entry.is_some_and(|entry| entry.is_symlink))
        {
            let target = String::from_utf8_lossy(bytes).into_owned();
            return Some(NotText::Symlink { target });
        }
        NotText::of(bytes)
    }

    /// The file at `path`, or a finding that says what stands there instead.
    pub fn file(&self, path: &str) -> Outcome<SourceFile<'_>> {
        let commit = match &self.content {
            Backing::Commit(commit) => commit,
            Backing::Capture(capture) if capture.answers_to(path) => {
                return Ok(SourceFile::Streamed(capture));
            }
            Backing::Capture(capture) => {
                let help = format!("its only file is {}", quote_for_message(&capture.name));
                return Err(self.not_citable(path, "is not the capture", &help));
            }
            Backing::OutOfReach { .. } => return Err(self.not_at_hand()),
        };

        let Some(entry) = commit.entry(path)? else {
            return Err(self.missing(commit, path));
        };
        match entry.kind {
            Kind::File => commit.read(&entry, path).map(SourceFile::InMemory),
            Kind::Folder => {
                Err(self.not_citable(path, "is a folder, not a file,", "name a file in it"))
            }
            Kind::Submodule => Err(NotText::Submodule.finding(&self.path_in_tree(path)).into()),
        }
    }

    /// Says what is in the way of a path that does not exist, or which real paths are like it.
    fn missing(&self, commit: &Commit, path: &str) -> Findings {
        const SUGGESTIONS: usize = 5;

        for (end, _) in path.match_indices('/') {
            let folder = &path[..end];
            let obstacle = match commit.entry(folder) {
                Ok(Some(entry)) if entry.kind == Kind::Submodule => Some(NotText::Submodule),
                Ok(Some(entry)) if entry.is_symlink => self
                    .file(folder)
                    .ok()
                    .and_then(|link| self.not_text(folder, &link)),
                Ok(Some(_)) => None,
                _ => break,
            };
            if let Some(obstacle) = obstacle {
                return obstacle.finding(&self.path_in_tree(folder)).into();
            }
        }

        let similar = self.path_index().resembling(path, SUGGESTIONS);
        let help = if similar.is_empty() {
            "give the whole path from the top of the repository".to_owned()
        } else {
            let similar = similar.iter().map(|path| self.path_in_tree(path));
            format!(
                "did you mean {}? A path is given whole, in the letter case and Unicode form that Git holds",
                listed(similar, "or")
            )
        };
        self.not_citable(path, "does not exist", &help)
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
