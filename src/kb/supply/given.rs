//! The sources that `--source IDENTITY=PATH` names.

use std::path::{Path, PathBuf};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::identity::Identity;

/// The arguments, in order. One identity may have several, such as two versions of a paper.
#[derive(Default)]
pub struct Given(Vec<(Identity, PathBuf)>);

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
        Ok(Self(given))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The paths that were given for `identity`, the last one first.
    pub fn paths_of(&self, identity: &Identity) -> Vec<&Path> {
        let matching = self.0.iter().rev().filter(|(given, _)| given == identity);
        matching.map(|(_, path)| path.as_path()).collect()
    }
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
