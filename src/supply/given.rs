//! The sources that `--source IDENTITY=PATH` names.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, listed, near_miss, quote_for_message, shell_word};
use crate::model::declared_source::DeclaredSource;
use crate::syntax::identity::Identity;

/// The most arguments that get a note of their own, and the most identities that a note lists.
const FEW: usize = 3;

/// The arguments, and the sources that they could have been meant for.
#[derive(Default)]
pub struct Given {
    /// In order. One identity may have several, such as two versions of a paper.
    arguments: Vec<(Identity, PathBuf)>,
    /// The sources of the publications that have been looked at.
    wanted: Mutex<Vec<DeclaredSource>>,
}

impl Given {
    /// Reads arguments whose paths start at `cwd`.
    pub fn parse(cwd: &Path, arguments: &[String]) -> Outcome<Self> {
        let mut given = Vec::new();
        for argument in arguments {
            let Some(source) = split(cwd, argument) else {
                let argument = quote_for_message(argument);
                let message = format!("`--source` {argument} does not end in a path that exists");
                let help = "write `--source IDENTITY=PATH`";
                return Err(Finding::new(Code::Usage, message, help).into());
            };
            given.push(source);
        }
        Ok(Self {
            arguments: given,
            wanted: Mutex::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty()
    }

    pub fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.arguments.iter().map(|(identity, _)| identity)
    }

    /// The paths that were given for `identity`, the last one first.
    pub fn paths_of(&self, identity: &Identity) -> Vec<&Path> {
        let matching = self
            .arguments
            .iter()
            .rev()
            .filter(|(given, _)| given == identity);
        matching.map(|(_, path)| path.as_path()).collect()
    }

    /// Records the sources of a publication, for [`Self::unused`].
    pub fn record_wanted(&self, sources: &[DeclaredSource]) {
        if !self.is_empty() {
            let mut wanted = self.wanted.lock().unwrap_or_else(PoisonError::into_inner);
            wanted.extend_from_slice(sources);
        }
    }

    /// Notes on the arguments that match no source that has been wanted.
    pub fn unused(&self) -> Findings {
        let wanted = self.wanted.lock().unwrap_or_else(PoisonError::into_inner);
        let keys: HashSet<&str> = wanted.iter().map(|source| source.identity.key()).collect();
        let mut unused = self
            .identities()
            .filter(|identity| !keys.contains(identity.key()));

        let mut notes = Findings::default();
        for identity in unused.by_ref().take(FEW) {
            let message = format!(
                "`--source` {} was not used, since no source that was looked for has this identity",
                quote_for_message(identity.as_str())
            );
            let help = what_was_meant(identity.as_str(), &wanted);
            notes.push(Finding::new(Code::SourceUnused, message, help));
        }

        // CI gives each shard the whole list.
        let rest = unused.count();
        if rest > 0 {
            let message = format!(
                "`--source` has {} of no use here",
                counted(rest, "further argument")
            );
            let help = "that is harmless where one list serves several shards or reviews";
            notes.push(Finding::new(Code::SourceUnused, message, help));
        }
        notes
    }
}

/// Suggests the identities among `wanted` that somebody who wrote `given` may have meant.
fn what_was_meant(given: &str, wanted: &[DeclaredSource]) -> String {
    let named = wanted
        .iter()
        .filter(|source| source.cited_as() == Some(given));
    match identities_of(named)[..] {
        [] => {}
        [identity] => {
            let identity = shell_word(identity);
            return format!(
                "that is a source's name; give its identity: `--source {identity}=PATH`"
            );
        }
        _ => return "several sources have that name; give the identity of one".to_owned(),
    }

    let identities = identities_of(wanted.iter());
    if let Some(identity) = near_miss(given, &identities) {
        format!("did you mean {}?", quote_for_message(identity))
    } else if (1..=FEW).contains(&identities.len()) {
        format!("use {}", listed(identities, "or"))
    } else {
        "a review's `source-identity` and its result's `frozen-sources` give the identities"
            .to_owned()
    }
}

/// Each once, and sorted, since publications are looked at in no fixed order.
fn identities_of<'a>(sources: impl Iterator<Item = &'a DeclaredSource>) -> Vec<&'a str> {
    let identities: BTreeSet<&str> = sources.map(|source| source.identity.as_str()).collect();
    identities.into_iter().collect()
}

/// Either side may hold a `=`, so the split is where a real path begins.
fn split(cwd: &Path, argument: &str) -> Option<(Identity, PathBuf)> {
    for (at, _) in argument.match_indices('=') {
        let path = &argument[at + 1..];

        if !path.is_empty()
            && let Ok(real_path) = cwd.join(path).canonicalize()
        {
            return Some((Identity::new(&argument[..at]), real_path));
        }
    }
    None
}
