//! Workspaces of several repositories under one task, in merge order. Their merges are never atomic.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::description::{Workspace, WorkspaceStatus};
use super::{Owner, Record, Registry};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::json_file;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::clock::now;
use crate::model::layout::WORKSPACES;
use crate::model::name::{NAME_RULE, is_name};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Composite {
    pub composite_workspace_id: String,
    task_id: String,
    branch_family: String,
    pub status: String,
    owner: Owner,
    pub members: Vec<Member>,
    merge_order: Vec<String>,
    atomic_merge: bool,
    pub recovery: Recovery,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub repository_id: String,
    pub workspace_id: String,
    pub branch: String,
    base_commit: String,
    head_commit: Option<String>,
    pub status: MemberStatus,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemberStatus {
    Running,
    MergeReady,
    Merged,
    Failed,
    /// Its repository is out of reach.
    Blocked,
    /// Closed without a checkpoint, so it has nothing to merge.
    Closed,
}

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Recovery {
    strategy: String,
    failed_repository_id: Option<String>,
    next_repository_id: Option<String>,
    checkpoint_refs: Vec<String>,
    pub next_action: Option<String>,
}

impl Record for Composite {
    const FOLDER: &'static str = "composites";
    const PREFIX: &'static str = "CWS-";
    const NOUN: &'static str = "composite";

    fn id(&self) -> &str {
        &self.composite_workspace_id
    }
}

/// Where this machine keeps each member's repository. The record itself has no place for paths.
#[derive(Default, Serialize, Deserialize)]
struct Locations {
    repositories: BTreeMap<String, PathBuf>,
}

fn locations_path(id: &str) -> String {
    format!("{WORKSPACES}/locations/{id}.json")
}

impl Registry<'_> {
    /// `members` are repositories with the name of a workspace in each, in merge order.
    pub fn create_composite(
        &self,
        name: &str,
        task: &str,
        members: &[(PathBuf, &str)],
    ) -> Outcome<Composite> {
        let usage =
            |message: String, help: &str| Findings::from(Finding::new(Code::Usage, message, help));
        redact::expect_label("--task", task)?;
        if !is_name(name) {
            return Err(usage(
                format!("{} cannot name a composite", quote_for_message(name)),
                NAME_RULE,
            ));
        }
        let (mut locations, mut derived, mut owners) =
            (Locations::default(), Vec::new(), Vec::new());
        for (path, workspace) in members {
            let (member, workspace) = self.member(path, workspace)?;
            if locations
                .repositories
                .insert(member.repository_id.clone(), workspace.root)
                .is_some()
            {
                return Err(usage(
                    format!(
                        "two members have the repository ID {}",
                        quote_for_message(&member.repository_id)
                    ),
                    "name each repository once; their folder names must differ",
                ));
            }
            derived.push(member);
            owners.push(workspace.owner);
        }
        let [owner, _, ..] = &owners[..] else {
            return Err(usage(
                "a composite ties two or more repositories".to_owned(),
                "give `--member` for each",
            ));
        };
        let (store, id) = (Store::lock(self.base)?, Composite::id_of(name));
        if self.find::<Composite>(name)?.is_some() {
            return Err(Finding::new(
                Code::AlreadyExists,
                format!("{id} already exists"),
                "choose another name",
            )
            .at(Composite::path(&id))
            .into());
        }
        let mut composite = Composite {
            composite_workspace_id: id.clone(),
            task_id: task.to_owned(),
            branch_family: "aas/".to_owned(),
            status: String::new(),
            owner: owner.clone(),
            merge_order: derived
                .iter()
                .map(|member| member.repository_id.clone())
                .collect(),
            members: derived,
            atomic_merge: false,
            recovery: Recovery::default(),
            created_at: now(),
            updated_at: now(),
        };
        composite.summarise();
        store.ignore(&self.top, WORKSPACES)?;
        json_file::write(&store, &self.top, &locations_path(&id), &locations)?;
        self.save(&store, &composite).map(|()| composite)
    }

    /// Derives each member from Git again. The warnings name those that are out of reach.
    pub fn sync_composite(&self, name: &str) -> Outcome<(Composite, Findings)> {
        let store = Store::lock(self.base)?;
        let before: Composite = self.get(name)?;
        let locations: Locations =
            json_file::read(&self.top, &locations_path(before.id()))?.unwrap_or_default();
        let (mut composite, mut findings) = (before.clone(), Findings::default());
        for member in &mut composite.members {
            let path = locations
                .repositories
                .get(&member.repository_id)
                .cloned()
                .unwrap_or_else(|| self.top.with_file_name(&member.repository_id));
            match findings.ok_or_record(self.member(&path, &member.workspace_id)) {
                Some((derived, _)) => *member = derived,
                None => member.status = MemberStatus::Blocked,
            }
        }
        composite.summarise();
        if composite != before {
            composite.updated_at = now();
            self.save(&store, &composite)?;
        }
        Ok((composite, findings.at_most(Severity::Warning)))
    }

    fn member(&self, path: &Path, workspace: &str) -> Outcome<(Member, Workspace)> {
        let missing = |_| {
            Finding::new(
                Code::NotFound,
                format!(
                    "there is no repository at {}",
                    quote_for_message(path.to_string_lossy())
                ),
                "put it back, or correct the path",
            )
        };
        let base = KnowledgeBase::at(&path.canonicalize().map_err(missing)?, &self.base.progress);
        let (repository, registry) = (
            base.required_repository("a composite's member")?,
            Registry::of(&base)?,
        );
        let workspace = Workspace {
            root: registry.top.clone(),
            ..registry.get(workspace)?
        };
        let base_branch = workspace
            .base_branch
            .as_ref()
            .map_or("HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
        let status = match (&workspace.head_commit, workspace.status) {
            (Some(checkpoint), _) if repository.has_in_history(&base_branch, checkpoint)? => {
                MemberStatus::Merged
            }
            (_, WorkspaceStatus::Failed) => MemberStatus::Failed,
            (Some(_), _) => MemberStatus::MergeReady,
            (None, WorkspaceStatus::Closed) => MemberStatus::Closed,
            (None, _) => MemberStatus::Running,
        };
        let Workspace {
            workspace_id,
            branch,
            base_commit,
            head_commit,
            ..
        } = workspace.clone();
        Ok((
            Member {
                repository_id: registry.repository_id(),
                workspace_id,
                branch,
                base_commit,
                head_commit,
                status,
            },
            workspace,
        ))
    }
}

impl Composite {
    fn summarise(&mut self) {
        let first = |statuses: &[MemberStatus]| {
            self.members
                .iter()
                .find(|member| statuses.contains(&member.status))
        };
        let failed = first(&[
            MemberStatus::Failed,
            MemberStatus::Blocked,
            MemberStatus::Closed,
        ]);
        let next = self
            .members
            .iter()
            .find(|member| member.status != MemberStatus::Merged);
        let status = match (
            next,
            failed,
            first(&[MemberStatus::Merged]),
            first(&[MemberStatus::Running]),
        ) {
            (None, ..) => "completed",
            (_, Some(_), Some(_), _) => "recovering",
            (_, Some(_), None, _) => "blocked",
            (.., Some(_), _) => "merging",
            (.., Some(_)) => "running",
            _ => "merge_ready",
        };
        let next_action = next.map(
            |Member {
                 repository_id,
                 workspace_id,
                 branch,
                 status,
                 ..
             }| match status {
                MemberStatus::MergeReady => format!("in {repository_id}: git merge {branch}"),
                MemberStatus::Running => {
                    format!("in {repository_id}: aas workspace checkpoint {workspace_id}")
                }
                _ => format!("in {repository_id}: aas workspace reconcile"),
            },
        );
        self.recovery = Recovery {
            strategy: "ordered_checkpoints_with_compensation".to_owned(),
            failed_repository_id: failed.map(|member| member.repository_id.clone()),
            next_repository_id: next.map(|member| member.repository_id.clone()),
            checkpoint_refs: self
                .members
                .iter()
                .filter_map(|member| {
                    Some(format!(
                        "{}@{}",
                        member.repository_id,
                        member.head_commit.as_ref()?
                    ))
                })
                .collect(),
            next_action,
        };
        self.status = status.to_owned();
    }
}
