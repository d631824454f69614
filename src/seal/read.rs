//! Opens a publication's seal as a source tree.
//!
//! A seal is untrusted. Its manifest only catches accidents: a pack is held to the commit ID that
//! the publication gives, and a capture's text to the published digest.

use std::rc::Rc;

use super::manifest::{Manifest, SealedFile, sealed_name};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Commit;
use crate::io::git::pack::PackRoom;
use crate::io::git::pack::SEAL_FROM_GIT;
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::SEAL_MANIFEST;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::source::capture::Capture;
use crate::source::declared;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::identity::Identity;
use crate::syntax::paths;

/// A seal whose files are all as its manifest says.
pub struct Seal {
    run: RunId,
    pub manifest: Manifest,
    /// The publication's sources. One that the seal does not hold is out of reach.
    pub tree: SourceTree,
    /// What is left for the sources that it lacks.
    pub room: PackRoom,
}

impl Seal {
    /// The seal of the publication of `run`, which declares `sources`. `None` if it has none.
    pub fn open(view: &View<'_>, run: &RunId, sources: &[DeclaredSource]) -> Outcome<Option<Self>> {
        let Some(manifest) = read_manifest(view, run)? else {
            return Ok(None);
        };
        expect_of_publication(&manifest, run, sources)?;

        let mut findings = Findings::default();
        let mut room = PackRoom::default();
        let tree = declared::tree_of(sources, |position, source| {
            let name = sealed_name(position, source);
            if let Some(listed) = manifest.files.get(&name) {
                let path = run.seal_folder().join(&name);
                match open_source(view, &path, listed, source, &mut room) {
                    Ok(opened) => return opened,
                    Err(damage) => findings.add(damage),
                }
            }
            declared::unopened(source)
        });
        findings.into_result()?;

        let run = run.clone();
        Ok(Some(Self {
            run,
            manifest,
            tree,
            room,
        }))
    }

    /// The source of this name, if the seal holds it. The first source has no name.
    pub fn source(&self, name: Option<&str>) -> Option<&FrozenSource> {
        let mut sources = self.tree.sources().iter();
        sources.find(|source| source.name.as_deref() == name && source.is_at_hand())
    }

    /// Refuses a seal that was made for another result.
    pub fn expect_result(&self, digest: Digest) -> Outcome<()> {
        let sealed = self.manifest.result_sha256;
        if sealed == digest {
            return Ok(());
        }

        let finding = foreign(&self.run, "it was made for another result");
        Err(finding.comparing(digest, sealed).into())
    }

    /// Refuses a review that is not the one that was sealed.
    pub fn expect_review(&self, review: &File) -> Outcome<()> {
        let sealed = self.manifest.review_sha256;
        let actual = review.digest();
        if sealed == actual {
            return Ok(());
        }

        let mut message = format!("the review was sealed as `{sealed}`, but is now `{actual}`");
        if let Some(drift) = review.drift_from(sealed) {
            message += &format!("; {drift}");
        }
        let help = "published files are never edited: keep your changes elsewhere and take the \
            original from Git, or publish a new run";
        let finding = Finding::new(Code::SealMismatch, message, help);
        Err(finding.comparing(sealed, actual).at(&review.path).into())
    }

    /// A warning for each file in the seal's folder that the manifest does not list.
    pub fn strays(&self, view: &View<'_>) -> Findings {
        let folder = self.run.seal_folder();
        let names = match view.list(&folder) {
            Ok(names) => names,
            Err(unreadable) => return unreadable,
        };

        let is_stray = |name: &&String| {
            is_visible(name) && *name != SEAL_MANIFEST && !self.manifest.files.contains_key(*name)
        };
        let stray = |name: &String| {
            let message = "the seal's manifest does not list this file, so it proves nothing";
            let help = "if `aas seal` was interrupted, run it again; otherwise move the file away";
            Finding::new(Code::Leftover, message, help).at(paths::below(&folder, name))
        };
        names.iter().filter(is_stray).map(stray).collect()
    }
}

/// False for what a file manager or an interrupted write leaves behind.
fn is_visible(name: &str) -> bool {
    !name.starts_with('.')
}

fn read_manifest(view: &View<'_>, run: &RunId) -> Outcome<Option<Manifest>> {
    let folder = run.seal_folder();
    if !view.exists(&folder) {
        return Ok(None);
    }

    let path = run.seal_manifest();
    view.refuse_symlinks(&path)?;
    match view.read(&path)? {
        Some(file) => Manifest::parse(&file).map(Some),
        None if view.list(&folder)?.iter().any(|name| is_visible(name)) => {
            Err(damaged(&path, "the seal's manifest is missing").into())
        }
        None => Ok(None),
    }
}

/// Refuses a manifest that names another run, or lists a source which the publication lacks.
fn expect_of_publication(
    manifest: &Manifest,
    run: &RunId,
    sources: &[DeclaredSource],
) -> Outcome<()> {
    if manifest.run_id != run.as_str() {
        let problem = format!("it names the run {}", quote_for_message(&manifest.run_id));
        return Err(foreign(run, &problem).into());
    }

    for (name, listed) in &manifest.files {
        let identity = Identity::new(&listed.identity);
        let is_declared = sources.iter().enumerate().any(|(position, source)| {
            sealed_name(position, source) == *name
                && source.identity == identity
                && source.revision == listed.revision
        });

        if !is_declared {
            let problem = format!(
                "it lists {} for {} at {}, which is not among the publication's sources",
                quote_for_message(name),
                quote_for_message(identity.as_str()),
                quote_for_message(&listed.revision)
            );
            return Err(foreign(run, &problem).into());
        }
    }
    Ok(())
}

fn open_source(
    view: &View<'_>,
    path: &BasePath,
    listed: &SealedFile,
    source: &DeclaredSource,
    room: &mut PackRoom,
) -> Outcome<FrozenSource> {
    let file = read_listed(view, path, listed.sha256)?;
    let DeclaredSource {
        identity, revision, ..
    } = source;

    let Some(declared) = source.capture() else {
        let commit = Commit::unseal(&file, revision, room)?;
        return Ok(FrozenSource::of_commit(commit, identity, revision));
    };

    if declared.sha256 != Some(file.digest()) {
        let message = "the sealed text does not have a digest that the publication gives";
        return Err(damaged(path, message).into());
    }
    let capture = Capture::of_sealed(declared.file.as_deref().unwrap_or_default(), &file);
    Ok(FrozenSource::of_capture(capture, identity, revision))
}

/// A file of the seal, if it has the digest that the manifest lists.
fn read_listed(view: &View<'_>, path: &BasePath, listed: Digest) -> Outcome<Rc<File>> {
    if view.is_symlink(path) {
        view.refuse_symlinks(path)?;
    }
    let Some(file) = view.read(path)? else {
        return Err(damaged(path, "this file of the seal is missing").into());
    };

    let actual = file.digest();
    if actual == listed {
        return Ok(file);
    }

    let mut message = format!("this file was sealed as `{listed}`, but is now `{actual}`");
    if let Some(drift) = file.drift_from(listed) {
        message += &format!("; {drift}");
    }
    Err(damaged(path, &message).comparing(listed, actual).into())
}

fn damaged(path: &str, message: &str) -> Finding {
    Finding::new(Code::SealDamaged, message, SEAL_FROM_GIT).at(path)
}

fn foreign(run: &RunId, problem: &str) -> Finding {
    let message = format!("this seal belongs to another publication: {problem}");
    Finding::new(Code::SealMismatch, message, SEAL_FROM_GIT).at(run.seal_manifest())
}
