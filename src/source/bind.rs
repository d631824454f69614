//! Tells this machine where a source is.

use std::path::{Path, PathBuf};

use super::bindings::Bindings;
use super::open;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_state::SourceRecord;
use crate::syntax::identity::Identity;

/// `path` is a Git repository or a captured file. Returns it as it was stored.
pub fn bind(base: &KnowledgeBase, identity: &Identity, path: &Path) -> Outcome<PathBuf> {
    let path = match path.canonicalize() {
        Ok(real) if real.is_dir() || real.is_file() => real,
        _ => {
            let path = quote_for_message(path.to_string_lossy());
            let message = format!("there is no folder or file {path}");
            return Err(Finding::new(Code::SourceInvalid, message, "correct the path").into());
        }
    };

    if path.is_dir()
        && let Err(findings) = open::repository(identity, &path)
    {
        let help = "name the folder that holds `.git`, or a bare repository";
        return Err(Finding::new(Code::SourceInvalid, findings.worst_message(), help).into());
    }

    Bindings::add(base, identity, path.clone())?;
    Ok(path)
}

/// Binds a run's `frozen` source where the same source has just been `found`, if that is elsewhere.
pub fn follow(base: &KnowledgeBase, frozen: &SourceRecord, found: &SourceRecord) -> Outcome<()> {
    let is_other_text = frozen.kind != found.kind;
    if frozen.path == found.path || is_other_text {
        return Ok(());
    }
    Bindings::add(base, &frozen.identity, found.path.clone())
}
