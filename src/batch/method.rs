//! Fingerprints of the method: the paths that `method:` in the settings lists, or else every file of
//! the worktree. What `aas` itself writes is never part of it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::check::settings::Settings;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::disk;
use crate::io::git::{Commit, Filters, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::digest::{Digest, Hasher};
use crate::model::layout::{LOCAL_STATE, RETAINED, REVIEWS, SETTINGS, WORKSPACES};
use crate::source::capture::Capture;
use crate::syntax::paths;

/// The method in one worktree, now.
pub struct Method {
    /// Of the files' contents, so that committing a change does not change it again.
    pub digest: Digest,
    /// Of all uncommitted changes, whatever `method:` lists.
    pub uncommitted: Digest,
    pub head: Option<String>,
    pub listing: MethodListing,
}

/// What a method is made of.
#[derive(Serialize, Deserialize)]
pub struct MethodListing {
    /// What `method:` lists, from the top of the worktree. `None` if it is not set.
    pub chosen: Option<Vec<String>>,
    pub files: ContentIds,
}

/// An ID of the content at each path from the top of the worktree. `None` for a deleted file.
pub type ContentIds = BTreeMap<String, Option<String>>;

/// Which paths can count at all.
struct Scope {
    /// What `aas` writes, worktrees that lie inside this one, and the plan.
    left_out: Vec<String>,
}

impl Scope {
    fn of(base: &KnowledgeBase, plan_path: Option<&str>) -> Outcome<Self> {
        let mut left_out = vec![WORKSPACES.to_string()];
        left_out.extend([REVIEWS, RETAINED, LOCAL_STATE].map(|folder| base.tracked_as(folder)));
        left_out.extend(plan_path.map(str::to_owned));

        for sibling in base.siblings()? {
            if let Ok(inside) = sibling.top().strip_prefix(base.top())
                && sibling.top() != base.top()
            {
                left_out.push(inside.to_string_lossy().into_owned());
            }
        }
        Ok(Self { left_out })
    }

    fn is_left_out(&self, path: &str) -> bool {
        self.left_out
            .iter()
            .any(|folder| paths::is_within(path, folder))
    }

    fn committed(&self, commit: &Commit) -> Outcome<ContentIds> {
        let mut files = commit.files("", |folder| !self.is_left_out(folder))?;
        files.retain(|file| !self.is_left_out(&file.name));

        let contents = files
            .into_iter()
            .map(|file| (file.name, Some(with_mode(file.id, file.is_executable))));
        Ok(contents.collect())
    }

    /// Outside Git, that is every file.
    fn uncommitted(&self, base: &KnowledgeBase) -> Outcome<ContentIds> {
        let repository = base.repository()?;
        let mut paths = match repository {
            Some(repository) => Vec::from_iter(repository.uncommitted(Filters::Run)?),
            None => disk::walk(base.top(), "", |path| !self.is_left_out(path))?,
        };

        paths.retain(|path| !self.is_left_out(path));
        contents(repository, base.top(), paths)
    }
}

impl Method {
    /// `plan_path` is the batch's own plan, if that lies in the worktree.
    pub fn of(base: &KnowledgeBase, plan_path: Option<&str>) -> Outcome<Self> {
        let scope = Scope::of(base, plan_path)?;
        let head = match base.repository()? {
            Some(repository) => repository.commit_at("HEAD")?,
            None => None,
        };
        let uncommitted = scope.uncommitted(base)?;

        let mut files = match &head {
            Some(head) => scope.committed(head)?,
            None => ContentIds::new(),
        };
        files.extend(uncommitted.clone());
        files.retain(|_, content| content.is_some());
        let listing = MethodListing::narrowed(base, files)?;

        Ok(Self {
            digest: fingerprint(&listing.files),
            uncommitted: fingerprint(&uncommitted),
            head: head.map(|head| head.id.to_string()),
            listing,
        })
    }
}

impl MethodListing {
    /// Those of `files` that the settings count.
    fn narrowed(base: &KnowledgeBase, mut files: ContentIds) -> Outcome<Self> {
        let from_root = Settings::read(&base.view())?.method;
        let chosen =
            from_root.map(|paths| paths.iter().map(|path| base.tracked_as(path)).collect());

        let mut listing = Self {
            chosen,
            files: ContentIds::new(),
        };
        files.retain(|path, _| listing.counts(path));
        listing.files = files;
        Ok(listing)
    }

    /// Every file of the method in this commit, if the repository holds the commit.
    pub fn of_commit(
        base: &KnowledgeBase,
        plan_path: Option<&str>,
        id: &str,
    ) -> Outcome<Option<Self>> {
        let Some(commit) = base.required_repository("reading a commit")?.commit(id)? else {
            return Ok(None);
        };

        let files = Scope::of(base, plan_path)?.committed(&commit)?;
        Ok(Some(Self {
            chosen: None,
            files,
        }))
    }

    /// Whether a file at `path` would be among the chosen ones.
    pub fn counts(&self, path: &str) -> bool {
        match &self.chosen {
            Some(chosen) => chosen.iter().any(|choice| covers(choice, path)),
            None => true,
        }
    }

    /// Refuses a chosen path that covers no file. A misspelt one would let every change pass.
    pub fn expect_no_empty_choice(&self) -> Outcome<()> {
        let mut findings = Findings::default();
        for choice in self.chosen.iter().flatten() {
            if !self.files.keys().any(|path| covers(choice, path)) {
                let message = format!(
                    "`method` lists {}, where there is no file that could count",
                    quote_for_message(choice)
                );
                let help = "name a file or a folder from the root, without wildcards; \
                            what Git ignores and what `aas` writes never counts";
                findings.push(Finding::new(Code::SettingsInvalid, message, help).at(SETTINGS));
            }
        }
        findings.into_result()
    }
}

/// The empty choice is the top of the worktree.
fn covers(choice: &str, path: &str) -> bool {
    choice.is_empty() || paths::is_within(path, choice)
}

fn fingerprint(contents: &ContentIds) -> Digest {
    let mut hasher = Hasher::default();
    for (path, content) in contents {
        let content = content.as_deref().unwrap_or("deleted");
        hasher.update(format!("{path}\0{content}\0"));
    }
    hasher.finish()
}

fn contents(
    repository: Option<&Repository>,
    top: &Path,
    paths: impl IntoIterator<Item = String>,
) -> Outcome<ContentIds> {
    let mut contents = ContentIds::new();
    for path in paths {
        let id = content_id(repository, &top.join(&path))?;
        contents.insert(path, id);
    }
    Ok(contents)
}

/// The ID that Git would give what stands at `path`, where that is cheap to know, or else its digest.
fn content_id(repository: Option<&Repository>, path: &Path) -> Outcome<Option<String>> {
    let Ok(metadata) = path.symlink_metadata() else {
        return Ok(None);
    };

    let bytes = if let Ok(target) = path.read_link() {
        target.into_os_string().into_encoded_bytes()
    } else if !metadata.is_file() {
        return Ok(submodule_id(path));
    } else if metadata.len() > disk::MAX_DOCUMENT {
        return Ok(Some(Capture::open(path, "", None)?.digest.to_string()));
    } else {
        disk::read_head(path, &path.to_string_lossy(), disk::MAX_DOCUMENT)?.unwrap_or_default()
    };

    let id = match repository {
        Some(repository) => repository.blob_id(&bytes)?.to_string(),
        None => Digest::of(&bytes).to_string(),
    };
    let is_executable = metadata.is_file() && metadata.permissions().mode() & 0o100 != 0;
    Ok(Some(with_mode(id, is_executable)))
}

fn with_mode(id: impl Display, is_executable: bool) -> String {
    if is_executable {
        format!("{id} executable")
    } else {
        id.to_string()
    }
}

/// A submodule's commit, with whatever is uncommitted in it. `None` for any other folder.
fn submodule_id(top: &Path) -> Option<String> {
    let submodule = Repository::open(top).ok()?;
    let head = submodule.resolve("HEAD").ok()??;

    let changed = submodule.uncommitted(Filters::Skip).ok()?;
    if changed.is_empty() {
        return Some(head);
    }
    let changed = contents(Some(&submodule), top, changed).ok()?;
    Some(format!("{head} {}", fingerprint(&changed)))
}
