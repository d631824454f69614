//! Tells this machine where a source is.

use std::path::{Path, PathBuf};

use super::bindings::Bindings;
use super::open;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::syntax::identity::Identity;

/// `path` is a Git repository or a captured file. Returns it as it was stored.
pub fn bind(base: &KnowledgeBase, identity: &Identity, path: &Path) -> Outcome<PathBuf> {
    let missing = || {
        Finding::new(
            Code::SourceInvalid,
            format!(
                "there is no folder or file {}",
                quote_for_message(path.to_string_lossy())
            ),
            "correct the path",
        )
    };
    let path = path
        .canonicalize()
        .ok()
        .filter(|path| path.is_dir() || path.is_file())
        .ok_or_else(missing)?;
    if path.is_dir() {
        let help = "name the folder that holds `.git`, or a bare repository";
        open::repository(identity, &path).map_err(|findings| {
            Finding::new(Code::SourceInvalid, findings.worst_message(), help)
        })?;
    }
    Bindings::add(base, identity, path.clone())?;
    Ok(path)
}
