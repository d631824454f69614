//! Makes a checkout of a commit that survives only in a seal.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::sealed_name;
use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::io::git::Commit;
use crate::io::git::pack::PackRoom;
use crate::io::git::program::Git;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::layout::SOURCES;
use crate::model::run_id::RunId;
use crate::source::cache;

const PREFIX: &str = "sealed-";

/// Whether [`checkout`] made this repository, whose `HEAD` then says nothing of upstream's.
pub fn is_checkout(repository: &Path) -> bool {
    let name = repository.file_name().unwrap_or_default();
    cache::holds(repository) && name.to_string_lossy().starts_with(PREFIX)
}

/// Unpacks the Git source at `position` among those of `run` from its seal, into a bare repository
/// beside the clones, and returns where that is. It takes the lock.
///
/// The commit stays out of the source's own clone, where it would pass for upstream's.
pub fn checkout(
    base: &KnowledgeBase,
    run: &RunId,
    position: usize,
    source: &DeclaredSource,
) -> Outcome<PathBuf> {
    let path = run.seal_folder().join(&sealed_name(position, source));
    let pack = base
        .view()
        .require(&path, || "take the seal from Git".to_owned())?;

    // Git is given only what has passed this reader's limits.
    let commit = Commit::unseal(&pack, &source.revision, &mut PackRoom::default())?;

    let store = Store::lock(base)?;
    let home = base.home()?;
    store.ignore(&home.root, SOURCES)?;

    // Two seals of one commit may hold different files, so the pack gives the name.
    let name = format!("{PREFIX}{}.git", pack.digest().short());
    let checkout = home.root.join(SOURCES).join(name);
    if !checkout.exists() {
        let partial = checkout.with_extension("partial");
        make_repository(&partial, &pack, &commit)?;
        fs::rename(&partial, &checkout)
            .map_err(|error| disk::failure("unpack the seal", checkout.display(), &error))?;
    }
    Ok(checkout)
}

/// A shallow repository that holds the pack, with its commit as `HEAD`.
fn make_repository(folder: &Path, pack: &File, commit: &Commit) -> Outcome<()> {
    let failed = |error| disk::failure("unpack the seal", folder.display(), &error);
    if folder.exists() {
        fs::remove_dir_all(folder).map_err(failed)?;
    }
    fs::create_dir_all(folder).map_err(failed)?;

    let format = format!("--object-format={}", commit.id.kind()).to_lowercase();
    Git::within(folder)
        .args(["init", "--quiet", "--bare", "--template=", &format])
        .run()?;

    let pack_path = folder.join("objects/pack/pack-seal.pack");
    fs::write(&pack_path, pack.bytes()).map_err(failed)?;
    Git::of(folder)
        .args(["index-pack"])
        .args([pack_path])
        .run()?;

    let id = commit.id.to_string();
    fs::write(folder.join("shallow"), format!("{id}\n")).map_err(failed)?;
    Git::of(folder)
        .args(["update-ref", "--no-deref", "HEAD", &id])
        .run()?;
    Ok(())
}
