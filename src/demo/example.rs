//! The example in `kb-fixtures/`, and the people around `aas` in the demo: the source's author
//! and the analyst.

use std::fs;
use std::path::{Path, PathBuf};

use super::example_systems::{ALMANAC, DAYBOOK, ExampleSystem};
use crate::check::placeholders::OPENING;
use crate::check::types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::disk;
use crate::io::git::program::Git;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::run::authoring::draft;
use crate::run::authoring::tie::tie;
use crate::run::state::Run;

/// Words that the review quotes, and what a careless analyst makes of them.
pub const MISQUOTE: (&str, &str) = ("the same mistake twice", "the same error twice");

/// A knowledge base, with the repositories of the systems beside it.
pub struct Example {
    /// Almanac's repository.
    pub source: PathBuf,
    pub root: PathBuf,
}

impl Example {
    /// Makes the sources and an empty repository in `folder`, which must be new or empty, or else in
    /// a temporary one.
    pub fn create(folder: Option<&Path>) -> Outcome<Self> {
        let folder = empty_folder(folder)?;
        let example = Self {
            source: folder.join(ALMANAC.folder),
            root: folder.join("base"),
        };

        make_repository(&folder, &example.root)?;
        for system in [ALMANAC, DAYBOOK] {
            make_source(&folder, &system)?;
        }
        Ok(example)
    }

    /// The folder that holds them all.
    pub fn folder(&self) -> &Path {
        self.root.parent().unwrap_or(&self.root)
    }

    /// Adds a commit that moves cited lines, but changes none.
    pub fn move_source_on(&self) -> Outcome<()> {
        let path = self.source.join("almanac/lessons.py");
        let remark = "# The lessons are plain text, so you can edit them.";

        write(&path, &format!("{remark}\n{}", read(&path)?))?;
        commit(&self.source, "Say that lessons can be edited")
    }

    /// Runs `visit` on a fresh clone of the knowledge base, while the source is nowhere to be
    /// found. Afterwards the clone is gone, and the source is back.
    pub fn in_clone_without_source(&self, visit: impl FnOnce(&Path) -> Outcome<()>) -> Outcome<()> {
        let clone = self.root.with_file_name("clone");
        Git::within(&self.root)
            .args(["clone", "--quiet", "."])
            .args([&clone])
            .run()?;

        let away = self.source.with_file_name("away");
        rename(&self.source, &away)?;
        let visited = visit(&clone);
        rename(&away, &self.source)?;

        fs::remove_dir_all(&clone)
            .map_err(|error| disk::failure("remove the clone", clone.display(), &error))?;
        visited
    }
}

fn make_repository(folder: &Path, repository: &Path) -> Outcome<()> {
    Git::within(folder)
        .args(["init", "--quiet", "--initial-branch=main"])
        .args([repository])
        .run()?;
    Ok(())
}

fn make_source(folder: &Path, system: &ExampleSystem) -> Outcome<()> {
    let source = folder.join(system.folder);
    make_repository(folder, &source)?;

    let origin = format!("https://example.org/{}", system.folder);
    Git::within(&source)
        .args(["remote", "add", "origin", &origin])
        .run()?;

    write(&source.join("README.md"), system.readme)?;
    for (path, content) in system.code {
        write(&source.join(path), content)?;
    }
    commit(&source, system.purpose)
}

/// The real path of `wanted`, which is made if need be, or of a temporary folder that is kept.
fn empty_folder(wanted: Option<&Path>) -> Outcome<PathBuf> {
    let made = match wanted {
        Some(folder) => fs::create_dir_all(folder).map(|()| folder.to_owned()),
        None => tempfile::TempDir::with_prefix("aas-demo-").map(tempfile::TempDir::keep),
    };
    let folder = made.and_then(fs::canonicalize).map_err(|error| {
        let place = wanted.map_or_else(std::env::temp_dir, Path::to_owned);
        disk::failure("make the folder", place.display(), &error)
    })?;

    if !disk::list(&folder, &folder.to_string_lossy())?.is_empty() {
        let message = "this folder is not empty";
        let finding = Finding::new(Code::AlreadyExists, message, "name a new one, or none");
        return Err(finding.at(folder.display()).into());
    }
    Ok(folder)
}

/// Commits everything under a made-up name, whatever the user has configured.
pub fn commit(repository: &Path, message: &str) -> Outcome<()> {
    Git::within(repository).args(["add", "--all"]).run()?;
    Git::within(repository)
        .args(["-c", "user.name=aas demo"])
        .args(["-c", "user.email=demo@example.invalid"])
        .args(["-c", "commit.gpgSign=false"])
        .args(["commit", "--quiet", "--allow-empty", "--message", message])
        .run()?;
    Ok(())
}

fn rename(from: &Path, to: &Path) -> Outcome<()> {
    fs::rename(from, to).map_err(|error| disk::failure("move the folder", from.display(), &error))
}

pub(super) fn read(path: &Path) -> Outcome<String> {
    fs::read_to_string(path).map_err(|error| disk::failure("read the file", path.display(), &error))
}

pub(super) fn write(path: &Path, content: &str) -> Outcome<()> {
    let failed = |error| disk::failure("write the file", path.display(), &error);

    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    fs::write(path, content).map_err(failed)
}

/// Writes the four documents of a run, as finished drafts.
pub fn write_analysis(base: &KnowledgeBase, id: &RunId, system: &ExampleSystem) -> Outcome<()> {
    let view = base.view();
    let run = Run::read(&view, id)?.state;
    let mut variables = draft::variables(&view, &run)?;
    system.comparison.clone_into(&mut variables.comparison);

    let mut pin = None;
    for (kind, template) in DocumentKind::ALL.into_iter().zip(system.documents) {
        let path = id.document_path(kind);
        let mut text = variables.fill(template);
        if let Some(document_type) = types::built_in(kind) {
            let document = File::new(&path, text).document()?;
            text = tie(&document, &run, document_type, kind, pin)?;
        }

        write(&base.root.join(path), &text)?;
        pin = Some(Digest::of(text));
    }
    Ok(())
}

/// Rewrites one document of a run, as its analyst would.
pub fn edit(
    base: &KnowledgeBase,
    id: &RunId,
    kind: DocumentKind,
    change: impl Fn(&str) -> String,
) -> Outcome<()> {
    let path = base.root.join(id.document_path(kind));
    write(&path, &change(&read(&path)?))
}

/// `text` with `answer` in place of its first placeholder.
pub fn answered(text: &str, answer: &str) -> String {
    let Some((before, placeholder)) = text.split_once(OPENING) else {
        return text.to_owned();
    };
    let after = placeholder.split_once("}}").map_or("", |(_, after)| after);
    [before, answer, after].concat()
}
