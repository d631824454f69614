//! Fingerprints of the method: every file of the worktree but those that `aas` itself writes.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::diagnostic::finding::Outcome;
use crate::io::disk;
use crate::io::git::{Filters, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::digest::{Digest, Hasher};
use crate::model::layout::{LOCAL_STATE, RETAINED, REVIEWS, WORKSPACES};
use crate::source::capture::Capture;
use crate::syntax::paths;

pub struct Method {
    /// Of the files' contents, so that committing a change does not change it again.
    pub digest: Digest,
    /// Of the uncommitted changes alone.
    pub uncommitted: Digest,
    pub head: Option<String>,
    pub uncommitted_paths: Vec<String>,
}

/// A content ID for each path, or nothing for a path that was deleted.
type Contents = BTreeMap<String, Option<String>>;

impl Method {
    pub fn of(base: &KnowledgeBase, plan_path: Option<&str>) -> Outcome<Self> {
        let written = [REVIEWS, RETAINED, LOCAL_STATE].map(|folder| base.tracked_as(folder));
        let nested = base.siblings()?.into_iter().filter_map(|sibling| {
            Some(
                sibling
                    .top()
                    .strip_prefix(base.top())
                    .ok()?
                    .to_str()?
                    .to_owned(),
            )
        });
        let written: Vec<String> = written
            .into_iter()
            .chain(nested.filter(|path| !path.is_empty()))
            .collect();
        let outside = written
            .iter()
            .map(String::as_str)
            .chain([WORKSPACES])
            .chain(plan_path)
            .collect::<Vec<_>>();
        let counts = |path: &str| !outside.iter().any(|folder| paths::is_within(path, folder));
        let repository = base.repository()?;
        let head = repository
            .map(|repository| repository.commit_at("HEAD"))
            .transpose()?
            .flatten();
        let changed = match repository {
            Some(repository) => repository.uncommitted(Filters::Run)?.into_iter().collect(),
            None => disk::walk(base.top(), "", counts)?,
        };
        let uncommitted = contents(
            repository,
            base.top(),
            changed.into_iter().filter(|path| counts(path)),
        )?;
        let committed = head
            .as_ref()
            .map(|head| head.files("", counts))
            .transpose()?
            .unwrap_or_default();
        let mut all: Contents = committed
            .into_iter()
            .filter(|file| counts(&file.name))
            .map(|file| (file.name, Some(with_mode(file.id, file.is_executable))))
            .collect();
        all.extend(uncommitted.clone());
        all.retain(|_, content| content.is_some());
        Ok(Self {
            digest: fingerprint(&all),
            uncommitted: fingerprint(&uncommitted),
            head: head.map(|head| head.id.to_string()),
            uncommitted_paths: uncommitted.into_keys().collect(),
        })
    }
}

fn fingerprint(contents: &Contents) -> Digest {
    let mut hasher = Hasher::default();
    for (path, content) in contents {
        hasher.update(format!(
            "{path}\0{}\0",
            content.as_deref().unwrap_or("deleted")
        ));
    }
    hasher.finish()
}

fn contents(
    repository: Option<&Repository>,
    top: &Path,
    paths: impl IntoIterator<Item = String>,
) -> Outcome<Contents> {
    paths
        .into_iter()
        .map(|path| content_id(repository, &top.join(&path)).map(|id| (path, id)))
        .collect()
}

/// The ID that Git would give what stands at `path`, where that is cheap to know, and otherwise its digest.
fn content_id(repository: Option<&Repository>, path: &Path) -> Outcome<Option<String>> {
    let Ok(metadata) = path.symlink_metadata() else {
        return Ok(None);
    };
    let bytes = match path.read_link() {
        Ok(target) => target.into_os_string().into_encoded_bytes(),
        Err(_) if !metadata.is_file() => {
            return Ok(Repository::open(path)
                .and_then(|nested| nested_id(&nested))
                .ok()
                .flatten());
        }
        Err(_) if metadata.len() > disk::MAX_DOCUMENT => {
            return Ok(Some(Capture::open(path, "", None)?.digest.to_string()));
        }
        Err(_) => {
            disk::read_head(path, &path.to_string_lossy(), disk::MAX_DOCUMENT)?.unwrap_or_default()
        }
    };
    let id = repository.map_or_else(
        || Ok(Digest::of(&bytes).to_string()),
        |repository| repository.blob_id(&bytes).map(|id| id.to_string()),
    )?;
    Ok(Some(with_mode(
        id,
        metadata.is_file() && metadata.permissions().mode() & 0o100 != 0,
    )))
}

fn with_mode(id: impl Display, is_executable: bool) -> String {
    format!("{id}{}", if is_executable { " executable" } else { "" })
}

/// A submodule's commit, with whatever is uncommitted in it.
fn nested_id(nested: &Repository) -> Outcome<Option<String>> {
    let changed = contents(
        Some(nested),
        &nested.path,
        nested.uncommitted(Filters::Skip)?,
    )?;
    Ok(nested.resolve("HEAD")?.map(|head| {
        if changed.is_empty() {
            head
        } else {
            format!("{head} {}", fingerprint(&changed))
        }
    }))
}
