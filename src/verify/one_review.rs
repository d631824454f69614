//! One review together with its local run, for a command that goes on to vouch for it.

use std::rc::Rc;

use super::local_run;
use super::published::{self, ProvedPublication};
use super::shared::Shared;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{ReviewPath, STATE};
use crate::publication;

/// Examines the generated review that was read from `path`, and checks its run if that is here.
pub fn examine(
    view: &View<'_>,
    shared: &Shared<'_>,
    path: &ReviewPath,
    file: &Rc<File>,
) -> ProvedPublication {
    let mut examined = published::examine(view, shared, path, file);

    if let Some(id) = publication::run_of(file)
        && view.exists(&id.file(STATE))
    {
        let of_run = local_run::check(view, shared, &id);
        examined.verified.findings.add(of_run);
    }
    examined
}
