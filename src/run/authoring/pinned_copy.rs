//! A copy of each document as it was when the next one pinned it, so that `pin` can show what changed since.

use std::rc::Rc;
use std::time::Duration;

use similar::TextDiff;

use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};

/// After this long the diff is still true, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);
const CONTEXT_LINES: usize = 1;

/// The copy is hidden, so that nobody takes it for the document and edits it.
fn path_of_copy(pinned: &File) -> BasePath {
    let name = pinned.path.file_name();
    pinned.path.parent().join(&format!(".pinned-{name}"))
}

/// Adds to `plan`, which writes a pin of `pinned`, that a copy of it is kept.
pub fn plan_copy(view: &View<'_>, pinned: &Rc<File>, plan: &mut Plan) -> Outcome<()> {
    let path = path_of_copy(pinned);
    let earlier = view.read(&path)?;

    plan.change(Phase::Tidy, &path, earlier, Some(Rc::clone(pinned)));
    Ok(())
}

/// How `pinned` differs from the bytes whose digest is `old_pin`: a unified diff, or a sentence if
/// the eye could not see it. `None` if those bytes are not at hand.
pub fn change_since(view: &View<'_>, pinned: &File, old_pin: Digest) -> Option<String> {
    if old_pin == pinned.digest() {
        return Some(String::new());
    }
    if let Some(drift) = pinned.drift_from(old_pin) {
        return Some(format!("{drift}\n"));
    }

    let copy = view.read(&path_of_copy(pinned)).ok()??;
    if copy.digest() != old_pin {
        return None;
    }

    let old = copy.text().ok()?.content.replace("\r\n", "\n");
    let new = pinned.text().ok()?.content.replace("\r\n", "\n");
    let diff = TextDiff::configure()
        .timeout(PATIENCE)
        .diff_lines(&old, &new);
    let unified = diff
        .unified_diff()
        .context_radius(CONTEXT_LINES)
        .to_string();

    // Taking a secret out is a likely reason for the edit.
    Some(masked(&unified).into_owned())
}
