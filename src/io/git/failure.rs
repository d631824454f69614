//! The finding for an error of gix.

use std::error::Error;
use std::path::Path;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;

/// Names the innermost cause, which is the telling one. `doing` completes "cannot …".
pub fn failure(path: &Path, doing: &str, error: &dyn Error) -> Findings {
    let mut cause = error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }

    let place = quote_for_message(path.to_string_lossy());
    let finding = Finding::new(
        Code::GitFailed,
        format!("cannot {doing} at {place}: {cause}"),
        "see whether `git status` and `git fsck` work there",
    );
    finding.into()
}
