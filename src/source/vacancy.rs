//! Where in a run's tree a further source may stand.

use super::name::{SOURCE_NAME_RULE, is_source_name};
use super::request::SourceRequest;
use super::tree::SourceTree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Kind;
use crate::model::declared_source::DeclaredSource;
use crate::syntax::paths;

/// A path of the tree that no file answers to yet.
pub enum Vacancy {
    /// Any source may stand here.
    Free,
    /// Only the commit that is pinned here may.
    Submodule { commit: String },
}

impl Vacancy {
    /// Refuses a name by which a citation could mean two things. All of `tree` must be at hand.
    pub fn at(tree: &SourceTree, name: &str) -> Outcome<Self> {
        if !is_source_name(name) {
            let message = format!("{} cannot name a source", quote_for_message(name));
            return Err(Finding::new(Code::Usage, message, SOURCE_NAME_RULE).into());
        }

        let Some(located) = tree.locate(name) else {
            return Ok(Self::Free);
        };
        if let Some(commit) = located.source.submodule_commit(located.path)? {
            return Ok(Self::Submodule { commit });
        }

        if tree.kind_at(name)?.is_some() {
            return Err(taken(name, "is already a path of the run's sources"));
        }
        if let Some(outer) = &located.source.name {
            let outer = quote_for_message(outer);
            let problem = format!("lies in the source {outer}, and is no submodule of it");
            return Err(taken(name, &problem));
        }

        let mut folder = paths::parent(name);
        while !folder.is_empty() {
            if tree
                .kind_at(folder)?
                .is_some_and(|kind| kind != Kind::Folder)
            {
                let folder = quote_for_message(folder);
                let problem = format!("lies below {folder}, which is a file or a submodule");
                return Err(taken(name, &problem));
            }
            folder = paths::parent(folder);
        }
        Ok(Self::Free)
    }

    /// `request`, with a submodule's commit as its default revision.
    pub fn completed(self, mut request: SourceRequest) -> SourceRequest {
        if let Self::Submodule { commit } = self
            && let SourceRequest::Git(git) = &mut request
        {
            git.revision.get_or_insert(commit);
        }
        request
    }

    /// Refuses a source that may not stand here.
    pub fn admit(&self, name: &str, source: &DeclaredSource) -> Outcome<()> {
        let Self::Submodule { commit } = self else {
            return Ok(());
        };
        if source.is_git() && source.revision == *commit {
            return Ok(());
        }

        let message = format!(
            "{} is a submodule that is pinned at {commit}, not at {}",
            quote_for_message(name),
            quote_for_message(&source.revision)
        );
        let help = "give its repository with `--git` and no `--rev`, or choose another name";
        let finding = Finding::new(Code::SourceNameTaken, message, help);
        Err(finding.comparing(commit, &source.revision).into())
    }
}

fn taken(name: &str, problem: &str) -> Findings {
    let message = format!("{} {problem}", quote_for_message(name));
    Finding::new(Code::SourceNameTaken, message, "choose another name").into()
}
