//! The example in `kb-fixtures/`, and the people around `aas` in the demo: the source's author and the analyst.

use std::fs;
use std::path::{Path, PathBuf};

use crate::check::types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::disk;
use crate::io::git::program::Git;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::run::authoring::draft;
use crate::run::state::Run;

pub const SYSTEM: &str = "Almanac";
const ORIGIN: &str = "https://example.org/almanac";
/// Words that the review quotes, and what a careless analyst makes of them.
pub const MISQUOTE: (&str, &str) = ("the same mistake twice", "the same error twice");

const README: &str = include_str!("../../kb-fixtures/source/README.md");
const SOURCE: [(&str, &str); 3] = [
    ("README.md", README),
    (
        "almanac/agent.py",
        include_str!("../../kb-fixtures/source/almanac/agent.py"),
    ),
    (
        "almanac/lessons.py",
        include_str!("../../kb-fixtures/source/almanac/lessons.py"),
    ),
];
const COMPARISON: &str = include_str!("../../kb-fixtures/analysis/memory-comparison.yaml");

fn analysis(kind: DocumentKind) -> &'static str {
    match kind {
        DocumentKind::Input => include_str!("../../kb-fixtures/analysis/memory-input.md"),
        DocumentKind::Report => include_str!("../../kb-fixtures/analysis/memory-report.md"),
        DocumentKind::Result => include_str!("../../kb-fixtures/analysis/result.md"),
        DocumentKind::Review => include_str!("../../kb-fixtures/analysis/review-candidate.md"),
    }
}

/// Two Git repositories side by side.
pub struct Example {
    pub source: PathBuf,
    pub root: PathBuf,
}

impl Example {
    /// Makes the source and an empty repository in `folder`, which must be new or empty, or else in a temporary one.
    pub fn create(folder: Option<&Path>) -> Outcome<Self> {
        let made = match folder {
            Some(folder) => fs::create_dir_all(folder).and_then(|()| folder.canonicalize()),
            None => tempfile::Builder::new()
                .prefix("aas-demo-")
                .tempdir()
                .and_then(|folder| folder.keep().canonicalize()),
        };
        let folder = made.map_err(|error| {
            disk::failure(
                "make the folder",
                folder.unwrap_or(&std::env::temp_dir()).display(),
                &error,
            )
        })?;
        if !disk::list(&folder, &folder.to_string_lossy())?.is_empty() {
            return Err(Finding::new(
                Code::AlreadyExists,
                "this folder is not empty",
                "name a new one, or none",
            )
            .at(folder.display())
            .into());
        }
        let example = Self {
            source: folder.join("almanac"),
            root: folder.join("base"),
        };
        for repository in [&example.source, &example.root] {
            Git::within(&folder)
                .args(["init", "--quiet", "--initial-branch=main"])
                .args([repository])
                .run()?;
        }
        Git::within(&example.source)
            .args(["remote", "add", "origin", ORIGIN])
            .run()?;
        SOURCE
            .iter()
            .try_for_each(|(path, content)| write(&example.source.join(path), content))?;
        commit(&example.source, "Learn from failed commands").map(|()| example)
    }

    /// Adds a commit that changes a cited file, but nothing that is quoted.
    pub fn move_source_on(&self) -> Outcome<()> {
        write(
            &self.source.join("README.md"),
            &format!("{README}\nThe lessons are plain text, so you can edit them.\n"),
        )?;
        commit(&self.source, "Say that lessons can be edited")
    }
}

/// Commits everything under a made-up name, whatever the user has configured.
pub fn commit(repository: &Path, message: &str) -> Outcome<()> {
    Git::within(repository).args(["add", "--all"]).run()?;
    let identity = [
        "-c",
        "user.name=aas demo",
        "-c",
        "user.email=demo@example.invalid",
        "-c",
        "commit.gpgSign=false",
    ];
    Git::within(repository)
        .args(identity)
        .args(["commit", "--quiet", "--allow-empty", "--message", message])
        .run()
        .map(drop)
}

fn write(path: &Path, content: &str) -> Outcome<()> {
    let written = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, content));
    written.map_err(|error| disk::failure("write the file", path.display(), &error))
}

/// Writes the four documents of a run, as finished drafts. `edit` sees each before the next pins it.
pub fn write_analysis(
    base: &KnowledgeBase,
    id: &RunId,
    edit: impl Fn(DocumentKind, String) -> String,
) -> Outcome<()> {
    let view = base.view();
    let run = Run::read(&view, id)?.state;
    let mut variables = draft::variables(&view, &run)?;
    COMPARISON.clone_into(&mut variables.comparison);
    let mut pin = None;
    for kind in DocumentKind::ALL {
        let mut text = variables.fill(analysis(kind));
        if let Some(document_type) = types::built_in(kind) {
            text = draft::tie(
                &*File::new(id.document_path(kind), text).document()?,
                &run,
                document_type,
                kind,
                pin,
            )?;
        }
        let text = edit(kind, text);
        write(&base.root.join(id.document_path(kind)), &text)?;
        pin = Some(File::new("", text).digest());
    }
    Ok(())
}
