//! Looks through a worktree that is about to be removed, for anything that would be lost with it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::description::Workspace;
use super::registry::Registry;
use super::{keep, worktree};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word, some_of};
use crate::io::disk;
use crate::io::git::Repository;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_state::Status;
use crate::run::state::Run;
use crate::syntax::paths;

/// What becomes of the files in a worktree that Git does not hold. Paths start at its top.
#[derive(Default)]
pub struct Inventory {
    /// The files that are saved.
    pub kept: BTreeSet<String>,
    /// The ignored files that go. A folder that goes whole is one path, which ends in `/`.
    pub ignored: BTreeSet<String>,
}

impl Registry<'_> {
    /// Refuses a worktree that holds work, or that cannot be read in full.
    pub(super) fn survey(&self, workspace: &Workspace) -> Outcome<Inventory> {
        let top = &workspace.worktree_path;
        let worktree = worktree::open_on_any_branch(workspace)?;
        let there = self.base.in_worktree(top);

        let mut tracked = HashSet::new();
        if let Some(head) = worktree.commit_at("HEAD")? {
            tracked.extend(head.files("", |_| true)?.into_iter().map(|file| file.name));
        }
        let mut untracked = disk::walk(top, "", |path| path != ".git" && !tracked.contains(path))?;

        let mut findings = open_runs(workspace, &there)?;
        findings.add(held_by_git(workspace, &worktree)?);
        findings.ok_or_record(worktree::expect_committed(workspace, &worktree));
        findings.add(hidden_edits(workspace, &worktree)?);
        for inner in inner_repositories(top, &untracked) {
            findings.push(self.holds_repository(workspace, inner)?);
        }
        findings.into_result()?;

        let kept = keep::files_of_runs(&there)?;
        untracked.retain(|path| !kept.contains(path));
        let ignored = collapsed(&untracked, tracked.iter().chain(&kept));
        Ok(Inventory { kept, ignored })
    }

    fn holds_repository(&self, workspace: &Workspace, inner: &str) -> Outcome<Finding> {
        let top = workspace.worktree_path.join(inner);
        let is_there = |other: &Workspace| other.closed_at.is_none() && other.worktree_path == top;

        let (what, help) = match self.all::<Workspace>()?.into_iter().find(is_there) {
            Some(other) => (
                format!("the workspace {}", other.workspace_id),
                format!(
                    "close that one first, or move it out: git worktree move {} <path>",
                    shell_word(&top.to_string_lossy())
                ),
            ),
            None => (
                "another repository or worktree".to_owned(),
                "move it out first; a worktree moves with `git worktree move`".to_owned(),
            ),
        };

        let problem = format!("has {what} inside it, at {}", quote_for_message(inner));
        Ok(workspace.finding(Code::WorkspaceBusy, &problem, help))
    }
}

/// A finding for each run in the workspace that is running, or may be.
fn open_runs(workspace: &Workspace, there: &KnowledgeBase) -> Outcome<Findings> {
    let view = there.view();

    let mut findings = Findings::default();
    for id in view.runs()? {
        let (problem, help) = match Run::read(&view, &id) {
            Ok(run) if run.state.status != Status::Running => continue,
            Ok(_) => (
                "is still running",
                "publish it or fail it, in that worktree",
            ),
            Err(_) => (
                "cannot be read, and may be running",
                "`aas verify` in that worktree says what is wrong with it",
            ),
        };
        let problem = format!("has the run {id}, which {problem}");
        findings.push(workspace.finding(Code::WorkspaceBusy, &problem, help));
    }
    Ok(findings)
}

/// The finding for edits that `git status` has been told not to show.
fn hidden_edits(workspace: &Workspace, worktree: &Repository) -> Outcome<Option<Finding>> {
    let edited = worktree.hidden_edits()?;
    if edited.is_empty() {
        return Ok(None);
    }

    let problem = format!("has edits that `git status` hides, in {}", some_of(&edited));
    let help = "there, run `git update-index` on them with `--no-skip-worktree`, and again with \
        `--no-assume-unchanged`; then commit them, or move them out";
    Ok(Some(workspace.finding(Code::WorkspaceBusy, &problem, help)))
}

/// The reasons to keep a worktree that lie in Git's own folder for it.
fn held_by_git(workspace: &Workspace, worktree: &Repository) -> Outcome<Findings> {
    let mut findings = Findings::default();
    let mut busy =
        |problem, help| findings.push(workspace.finding(Code::WorkspaceBusy, problem, help));

    if worktree.is_locked_worktree() {
        busy(
            "is locked",
            "if whoever locked it is done, run `git worktree unlock .` there",
        );
    }
    if worktree.holds_submodules() {
        busy(
            "has submodules checked out, whose repositories would go with it",
            "once their commits are pushed, run `git submodule deinit --all` there",
        );
    }

    let head = worktree.resolve("HEAD")?.unwrap_or_default();
    let is_detached = worktree.branch()?.is_none();
    if is_detached && !worktree.has_in_history(&workspace.branch_ref(), &head)? {
        busy(
            "is on no branch, and has commits that its own lacks",
            "put them on one with `git switch -c`",
        );
    }
    Ok(findings)
}

/// The outermost folders among `files` that are a worktree or a bare repository.
fn inner_repositories<'a>(top: &Path, files: &'a [String]) -> Vec<&'a str> {
    let mut found = BTreeSet::new();
    for path in files {
        let folder = paths::parent(path);
        let is_bare = || {
            ["objects", "refs"]
                .iter()
                .all(|name| top.join(folder).join(name).is_dir())
        };

        if let Some((worktree, _)) = path.split_once("/.git/") {
            found.insert(worktree);
        } else if paths::file_name(path) == ".git"
            || (paths::file_name(path) == "HEAD" && is_bare())
        {
            found.insert(folder);
        }
    }

    let is_outermost = |folder: &&str| folders_above(folder).all(|above| !found.contains(above));
    found.iter().copied().filter(is_outermost).collect()
}

/// `going`, with each folder in which nothing is `staying` as one path.
fn collapsed<'a>(going: &[String], staying: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    let staying_folders: HashSet<&str> = staying.flat_map(|path| folders_above(path)).collect();

    let outermost = |path: &String| match folders_above(path)
        .find(|folder| !staying_folders.contains(folder))
    {
        Some(folder) => format!("{folder}/"),
        None => path.clone(),
    };
    going.iter().map(outermost).collect()
}

/// The folders that `path` lies in, from the top down.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
