//! Whether a file can be removed without losing its bytes.

use std::rc::Rc;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::store;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::seal::manifest::Manifest;
use crate::syntax::paths;

/// Refuses to remove bytes that neither Git nor a run's folder holds.
pub fn expect_held_elsewhere(view: &View<'_>, run: &RunId, doomed: &[Rc<File>]) -> Outcome<()> {
    let mut findings = Findings::default();
    for file in doomed {
        if is_copy_of_source(view, run, file)
            || view.is_committed(&file.path)?
            || is_in_a_run_folder(view, run, file)?
        {
            continue;
        }

        let message = "neither Git's `HEAD` nor a run's folder holds this file as it is, so \
            removing it would lose it";
        let help = format!(
            "commit it, or copy it into `{}` under a name of its own; then repeat the command",
            run.folder()
        );
        findings.push(Finding::new(Code::WithdrawalRefused, message, help).at(&file.path));
    }
    findings.into_result()
}

/// What `aas` itself sealed is nobody's work, and demanding a commit of it would publish what is being purged.
fn is_copy_of_source(view: &View<'_>, run: &RunId, file: &File) -> bool {
    if !paths::is_within(&file.path, &run.seal_folder()) {
        return false;
    }
    let Ok(Some(manifest)) = view.read(&run.seal_manifest()) else {
        return false;
    };

    Manifest::parse(&manifest).is_ok_and(|listed| {
        let entry = listed.files.get(paths::file_name(&file.path));
        file.path == manifest.path || entry.is_some_and(|entry| entry.sha256 == file.digest())
    })
}

/// The run's own folder is the likeliest, but the run that replaced it has recovery copies too.
fn is_in_a_run_folder(view: &View<'_>, own: &RunId, file: &File) -> Outcome<bool> {
    for run in [own].into_iter().chain(&view.runs()?) {
        // A view keeps what it reads, and there may be thousands of runs.
        let view = view.base.view();
        for name in view.list(&run.folder())?.iter() {
            let path = run.file(name);
            let is_lasting = !store::is_temporary(name) && !view.is_symlink(&path);
            if is_lasting
                && let Ok(Some(copy)) = view.read(&path)
                && copy.bytes() == file.bytes()
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
