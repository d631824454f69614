//! What became of each source from one analysis to the next.

use serde::Serialize;

use crate::diagnostic::credentials::masked;
use crate::model::declared_source::DeclaredSource;
use crate::syntax::revision::short_revision;

/// One source of either analysis, changed or not.
#[derive(Debug, Serialize)]
pub struct SourceChange {
    /// `None` for the first source.
    pub name: Option<String>,
    pub old: Option<SourceVersion>,
    pub new: Option<SourceVersion>,
}

#[derive(PartialEq, Debug, Serialize)]
pub struct SourceVersion {
    /// `git` or `capture`.
    kind: &'static str,
    identity: String,
    pub revision: String,
    /// That of a capture's text, where it is known.
    sha256: Option<String>,
}

impl SourceChange {
    /// Sources are matched by their names in the tree.
    pub fn between(old: &[DeclaredSource], new: &[DeclaredSource]) -> Vec<Self> {
        let is_dropped = |source: &&DeclaredSource| new.iter().all(|it| it.name != source.name);
        let named = |among: &[DeclaredSource], name: &Option<String>| {
            let source = among.iter().find(|source| source.name == *name);
            source.map(SourceVersion::of)
        };

        let all = new.iter().chain(old.iter().filter(is_dropped));
        all.map(|DeclaredSource { name, .. }| Self {
            name: name.clone(),
            old: named(old, name),
            new: named(new, name),
        })
        .collect()
    }

    /// Both revisions, if they differ.
    pub fn movement(&self) -> Option<(&str, &str)> {
        let (old, new) = self.old.as_ref().zip(self.new.as_ref())?;
        (old.revision != new.revision).then_some((&old.revision, &new.revision))
    }

    /// What the source is, and what became of it, in a line.
    pub fn account(&self) -> String {
        let account = match (&self.old, &self.new) {
            (Some(old), Some(new)) => transition(old, new),
            (None, Some(new)) => format!("{}, added", new.description()),
            (Some(old), None) => format!("{}, removed", old.description()),
            (None, None) => String::new(),
        };

        match &self.name {
            Some(name) => format!("{name}: {account}"),
            None => account,
        }
    }
}

fn transition(old: &SourceVersion, new: &SourceVersion) -> String {
    let digests = old.sha256.as_ref().zip(new.sha256.as_ref());
    let earlier = old.description();

    if (old.kind, &old.identity) != (new.kind, &new.identity) {
        format!("{earlier} → {}", new.description())
    } else if old.revision != new.revision {
        format!("{earlier} → {}", short_revision(&new.revision))
    } else if digests.is_some_and(|(old, new)| old != new) {
        format!("{earlier}, with another text under the same label")
    } else {
        format!("{earlier}, as before")
    }
}

impl SourceVersion {
    fn of(source: &DeclaredSource) -> Self {
        let digest = source.capture().and_then(|capture| capture.sha256);
        Self {
            kind: if source.is_git() { "git" } else { "capture" },
            identity: masked(source.identity.as_str()).into_owned(),
            revision: source.revision.clone(),
            sha256: digest.map(|digest| digest.to_string()),
        }
    }

    fn description(&self) -> String {
        let kind = match self.kind {
            "git" => "Git repository",
            _ => "Capture (the author's own copy) of",
        };
        let revision = short_revision(&self.revision);
        format!("{kind} {} at {revision}", self.identity)
    }
}
