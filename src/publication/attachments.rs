//! What is added beside a retained result, which itself never changes. `--since`, a purge and the
//! check for ignored files all read this one list, so none can miss a kind.

use crate::diagnostic::finding::Outcome;
use crate::io::store;
use crate::io::view::View;
use crate::model::layout::{AUDITS, SEAL};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;

const FOLDERS: [&str; 2] = [AUDITS, SEAL];

/// The folders, whether or not they are there.
pub fn folders(run: &RunId) -> [BasePath; FOLDERS.len()] {
    FOLDERS.map(|name| run.retained_folder().join(name))
}

/// The paths of the files in them. A seal's manifest is last, so that a removal which is repeated
/// still knows the others.
pub fn files(view: &View<'_>, run: &RunId) -> Outcome<Vec<BasePath>> {
    let mut files = Vec::new();
    for folder in folders(run) {
        let names = view.list(&folder)?;
        let lasting = names.iter().filter(|name| !store::is_temporary(name));
        files.extend(lasting.map(|name| folder.join(name)));
    }

    files.sort_by_key(|path| *path == run.seal_manifest());
    Ok(files)
}
