//! Makes a composite, and derives its members from their repositories.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::composite::{Composite, Member, MemberStatus};
use super::description::{Workspace, WorkspaceStatus};
use super::registry::{Registered, Registry};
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

/// Where this machine keeps each member's repository. A composite's schema has no place for paths.
#[derive(Default, Serialize, Deserialize)]
struct Locations {
    repositories: BTreeMap<String, PathBuf>,
}

fn locations_path(id: &str) -> String {
    format!("{WORKSPACES}/locations/{id}.json")
}

impl Registry<'_> {
    /// `wanted` are repositories with the name of a workspace in each, in merge order.
    pub fn create_composite(
        &self,
        name: &str,
        task: &str,
        wanted: &[(PathBuf, &str)],
    ) -> Outcome<Composite> {
        redact::expect_label("--task", task)?;
        if !is_name(name) {
            let message = format!("{} cannot name a composite", quote_for_message(name));
            return Err(Finding::new(Code::Usage, message, NAME_RULE).into());
        }
        let (composite, locations) = self.gather(name, task, wanted)?;
        let id = composite.id();

        let store = Store::lock(self.base)?;
        if self.find::<Composite>(name)?.is_some() {
            let taken = Finding::new(
                Code::AlreadyExists,
                format!("{id} already exists"),
                "choose another name",
            );
            return Err(taken.at(Composite::path(id)).into());
        }

        store.ignore(&self.top, WORKSPACES)?;
        json_file::write(&store, &self.top, &locations_path(id), &locations)?;
        self.save(&store, &composite)?;
        Ok(composite)
    }

    /// The composite of the `wanted` workspaces, which belongs to the owner of the first.
    fn gather(
        &self,
        name: &str,
        task: &str,
        wanted: &[(PathBuf, &str)],
    ) -> Outcome<(Composite, Locations)> {
        let mut locations = Locations::default();
        let mut members = Vec::new();
        let mut owners = Vec::new();

        for (path, workspace) in wanted {
            let base = self.repository_at(path)?;
            let registry = Registry::of(&base)?;
            let workspace: Workspace = registry.get(workspace)?;

            let id = registry.repository_id();
            if locations.repositories.contains_key(&id) {
                let message = format!(
                    "two members have the repository ID {}",
                    quote_for_message(id)
                );
                let help = "name each repository once; their folder names must differ";
                return Err(Finding::new(Code::Usage, message, help).into());
            }

            members.push(registry.member(&workspace)?);
            owners.push(workspace.owner);
            locations.repositories.insert(id, registry.top);
        }

        let [owner, _, ..] = &owners[..] else {
            let message = "a composite ties two or more repositories";
            return Err(Finding::new(Code::Usage, message, "give `--member` for each").into());
        };
        Ok((
            Composite::new(name, task, owner.clone(), members),
            locations,
        ))
    }

    /// Derives each member from Git again. The warnings name those that are out of reach.
    pub fn sync_composite(&self, name: &str) -> Outcome<(Composite, Findings)> {
        let store = Store::lock(self.base)?;
        let before: Composite = self.get(name)?;
        let locations: Locations =
            json_file::read(&self.top, &locations_path(before.id()))?.unwrap_or_default();

        let mut composite = before.clone();
        let mut findings = Findings::default();
        for member in &mut composite.members {
            match findings.ok_or_record(self.derive_again(member, before.created_at, &locations)) {
                Some(derived) => *member = derived,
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

    /// `joined_at` is when the composite was made.
    fn derive_again(
        &self,
        member: &Member,
        joined_at: Timestamp,
        locations: &Locations,
    ) -> Outcome<Member> {
        let beside_this_one = self.top.with_file_name(&member.repository_id);
        let path = locations.repositories.get(&member.repository_id);
        let base = self.repository_at(path.unwrap_or(&beside_this_one))?;

        let registry = Registry::of(&base)?;
        let present: Workspace = registry.get(&member.workspace_id)?;

        // The member's name may since have gone to a workspace that has nothing to do with the task.
        let earlier = registry.earlier(&member.workspace_id)?;
        let joined = earlier.iter().chain([&present]).rfind(|workspace| {
            workspace.created_at <= joined_at && workspace.base_commit == member.base_commit
        });
        registry.member(joined.unwrap_or(&present))
    }

    fn repository_at(&self, path: &Path) -> Outcome<KnowledgeBase> {
        let Ok(path) = path.canonicalize() else {
            let message = format!(
                "there is no repository at {}",
                quote_for_message(path.to_string_lossy())
            );
            return Err(
                Finding::new(Code::NotFound, message, "put it back, or correct the path").into(),
            );
        };
        Ok(KnowledgeBase::at(&path, &self.base.progress))
    }

    /// One of this registry's workspaces as a member.
    fn member(&self, workspace: &Workspace) -> Outcome<Member> {
        let repository = self.base.required_repository("a composite's member")?;
        let is_merged = match &workspace.head_commit {
            Some(checkpoint) => repository.has_in_history(&workspace.base_ref(), checkpoint)?,
            None => false,
        };

        let status = if is_merged {
            MemberStatus::Merged
        } else if workspace.status == WorkspaceStatus::Failed {
            MemberStatus::Failed
        } else if workspace.head_commit.is_some() {
            MemberStatus::MergeReady
        } else if workspace.status == WorkspaceStatus::Closed {
            MemberStatus::Closed
        } else {
            MemberStatus::Running
        };

        Ok(Member {
            repository_id: self.repository_id(),
            workspace_id: workspace.workspace_id.clone(),
            branch: workspace.branch.clone(),
            base_commit: workspace.base_commit.clone(),
            head_commit: workspace.head_commit.clone(),
            status,
        })
    }
}
