//! One review together with its local run, for a command that goes on to vouch for it.

use super::local_run;
use super::published::{self, Examination};
use super::shared::Shared;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::layout::STATE;
use crate::publication::Publication;

/// Examines a publication, and its run if that is here. It fails on an error, so the findings that
/// it gives are warnings and notes.
pub fn examine(
    view: &View<'_>,
    shared: &Shared<'_>,
    publication: &Publication,
) -> Outcome<Examination> {
    let mut examination = published::examine(view, shared, publication);

    let mut findings = examination.report.findings;
    if view.exists(&publication.run.file(STATE)) {
        findings.add(local_run::check(view, shared, &publication.run));
    }
    examination.report.findings = findings.deny_errors()?;
    Ok(examination)
}
