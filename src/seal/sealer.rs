//! Makes the files of a seal, and plans them into a publication or out of a failed one.

use std::cmp::Reverse;
use std::rc::Rc;

use super::contents;
use super::manifest::{Manifest, SealedFile, sealed_name};
use crate::check::evidence::proof::Proof;
use crate::check::seal::{SEALED_DOCUMENTS, cited_paths};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::pack::PackRoom;
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, ReviewPath, SEAL_MANIFEST};
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::source::tree::SourceTree;
use crate::syntax::paths;

/// A seal of more bytes than this gets a note.
const LARGE: usize = 1 << 20;
/// How many files that note names.
const LARGEST_FILES: usize = 3;

/// Gathers what a publication whose citations have been proved is to keep of its sources.
pub struct Sealer<'a> {
    pub run: &'a RunId,
    /// The sources in which the citations were proved.
    pub tree: &'a SourceTree,
    /// The citations of each document that was checked.
    pub proofs: &'a [(DocumentKind, Vec<Proof>)],
    /// Paths in the tree, and commits, whose secrets have been declared harmless.
    pub allowed_secrets: &'a [String],
    pub room: PackRoom,
}

/// The files that make a seal, or that add sources to one.
pub struct NewSeal {
    /// In the order in which they are written, so the manifest is the last.
    pub files: Vec<Rc<File>>,
    pub notes: Findings,
}

impl Sealer<'_> {
    /// Adds `sources`, each with its position among the publication's, to what `manifest` lists.
    pub fn add(
        &self,
        mut manifest: Manifest,
        sources: &[(usize, &DeclaredSource)],
    ) -> Outcome<NewSeal> {
        let proofs: Vec<&Proof> = self
            .proofs
            .iter()
            .filter(|(kind, _)| SEALED_DOCUMENTS.contains(kind))
            .flat_map(|(_, proofs)| proofs)
            .collect();

        let mut files = Vec::new();
        let mut shares = Vec::new();
        let mut room = self.room;
        let mut findings = Findings::default();
        for &(position, source) in sources {
            let cited = cited_paths(self.tree, position, &proofs);
            let opened = &self.tree.sources()[position];
            let contents = contents::of(opened, &cited, self.allowed_secrets, &mut room);
            let Some(contents) = findings.ok_or_record(contents) else {
                continue;
            };

            let name = sealed_name(position, source);
            let file = File::new(paths::below(&self.run.seal_folder(), &name), contents.bytes);
            let listed = SealedFile {
                identity: source.identity.to_string(),
                revision: source.revision.clone(),
                sha256: file.digest(),
            };

            manifest.files.insert(name, listed);
            files.push(file);
            shares.extend(contents.shares);
        }
        findings.into_result()?;

        files.push(File::new(self.run.seal_manifest(), manifest.to_bytes()));
        let notes = self.note_if_large(&files, shares).into();
        Ok(NewSeal { files, notes })
    }

    fn note_if_large(
        &self,
        files: &[Rc<File>],
        mut shares: Vec<(String, usize)>,
    ) -> Option<Finding> {
        let size: usize = files.iter().map(|file| file.bytes().len()).sum();
        if size <= LARGE {
            return None;
        }

        shares.sort_by_key(|(_, share)| Reverse(*share));
        let largest: Vec<String> = shares
            .iter()
            .take(LARGEST_FILES)
            .map(|(path, share)| format!("{} ({})", quote_for_message(path), in_kib(*share)))
            .collect();

        let message = format!(
            "the seal takes {}; its largest files are {}",
            in_kib(size),
            largest.join(", ")
        );
        let help = "Git's history keeps it for good; for a smaller one, cite no logs or data";
        Some(Finding::new(Code::SealLarge, message, help).at(self.run.seal_manifest()))
    }
}

/// The note that the seal of `review` lacks the text of a capture.
pub fn capture_left_out(source: &DeclaredSource, review: &ReviewPath) -> Finding {
    let name = source.cited_as().unwrap_or(source.identity.as_str());
    let message = format!(
        "the capture {} is not sealed, so a clone will skip its quotes",
        quote_for_message(name)
    );
    let help = format!(
        "if its whole text is yours to republish, seal the published review with: {}",
        command_for_captures(review)
    );
    Finding::new(Code::CaptureNotSealed, message, help)
}

/// It names the review, since the right to republish one capture says nothing of the others.
pub fn command_for_captures(review: &ReviewPath) -> String {
    format!("aas seal --captures {}", shell_word(review.file_name()))
}

fn in_kib(bytes: usize) -> String {
    format!("{} KiB", bytes.div_ceil(1024))
}

/// Plans that the run's seal be `files`, before the commit point. What an earlier attempt left
/// there goes, unless Git tracks it. With no files, this takes a seal back.
pub fn plan_seal(view: &View<'_>, run: &RunId, files: &[Rc<File>]) -> Outcome<Plan> {
    let folder = run.seal_folder();
    let mut plan = Plan::default();

    // The manifest is the first by name, so a seal stops being one before it loses a file.
    for path in own_files(view, &folder)? {
        let is_replaced = files.iter().any(|file| file.path == path);
        if !is_replaced && !view.tracked(&path)?.anywhere() {
            plan.change(
                Phase::Stage,
                &path,
                view.read(&path).unwrap_or_default(),
                None,
            );
        }
    }

    for file in files {
        view.refuse_symlinks(&file.path)?;
        let before = view.read(&file.path)?;
        plan.change(Phase::Stage, &file.path, before, Some(Rc::clone(file)));
    }
    Ok(plan)
}

/// The files in a seal's folder that sealing may have written. None is reached through a symlink.
fn own_files(view: &View<'_>, folder: &BasePath) -> Outcome<Vec<BasePath>> {
    if !view.exists(folder) || view.refuse_symlinks(folder).is_err() {
        return Ok(Vec::new());
    }

    let names = view.list(folder)?;
    let own = names
        .iter()
        .filter(|name| *name == SEAL_MANIFEST || name.starts_with("source-"));
    Ok(own.map(|name| folder.join(name)).collect())
}
