//! Whether a publication may write where it is about to.

use std::fmt::Display;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, RunState};
use crate::publication;
use crate::run::incumbent::{self, Incumbent};
use crate::run::inspect;
use crate::run::state::Run;
use crate::run::{moved, taken};

/// Inspects the destination again, and compares it with what inspection recorded. It never takes a
/// fresh answer.
pub fn expected_incumbent(
    view: &View<'_>,
    run: &Run,
    state: &RunState,
) -> Outcome<Option<Incumbent>> {
    let id = &state.id;
    let source = run.required_source()?;
    let (Some(review), Some(expected)) = (&state.destination, state.expected) else {
        let message =
            "the run has not recorded its destination, or what it expects to replace there";
        let help = format!("run `aas inspect {id}`, or give both `--review` and `--expect`");
        let unknown = Finding::new(Code::DestinationUnknown, message, help);
        return Err(unknown.at(&run.file.path).into());
    };

    let mut findings = Findings::default();
    findings.ok_or_record(inspect::admit_sources(view, state, Some(review)));
    let inspected = moved::incumbent_identity(view, review, source, state.moved_from.as_ref())
        .and_then(|identity| incumbent::inspect(view, review, identity));
    let incumbent = findings.ok_or_record(inspected);

    if let Ok(file) = view.read(review) {
        let actual = Expected::of(file.as_ref());
        if actual != expected {
            findings.push(incumbent_changed(id, expected, actual).at(review));
        }
    }
    findings.finish_with(incumbent)
}

fn incumbent_changed(id: &RunId, expected: Expected, actual: Expected) -> Finding {
    let message = format!("inspection found `{expected}` here, but it is now `{actual}`");
    let help = format!(
        "if this run should still replace what is there now, say so with `aas inspect {id}`; \
         otherwise `aas fail` it"
    );
    Finding::new(Code::IncumbentChanged, message, help).comparing(expected, actual)
}

/// Refuses to overwrite a retained result that Git tracks or a review pins.
pub fn expect_retainable(view: &View<'_>, id: &RunId, result: &File) -> Outcome<()> {
    let path = id.retained();
    view.refuse_symlinks(&path)?;
    let tracked = view.tracked(&path)?;

    let is_same = match (view.read(&path)?, view.base.repository()?) {
        (Some(existing), _) => existing.digest() == result.digest(),
        (None, Some(repository)) => {
            let blob = repository.blob_id(result.bytes())?;
            let mut versions = [tracked.committed, tracked.staged].into_iter().flatten();
            versions.all(|version| version == blob)
        }
        (None, None) => true,
    };
    if is_same {
        return Ok(());
    }

    if tracked.anywhere() || publication::is_pinned(view, &path)? {
        let message = "another result has this run's ID, and Git tracks it or a review pins it";
        let conflict = Finding::new(Code::RetainedConflict, message, taken::help(id));
        return Err(conflict.at(path).into());
    }
    Ok(())
}

/// The recorded value, which a flag may repeat or supply, but never override.
pub fn recorded_or_given<T: PartialEq + Display>(
    run: &Run,
    flag: &str,
    recorded: Option<T>,
    given: Option<T>,
    findings: &mut Findings,
) -> Option<T> {
    if let (Some(recorded), Some(given)) = (&recorded, &given)
        && recorded != given
    {
        let message = format!("`{flag}` says `{given}`, but the run has recorded `{recorded}`");
        let help = format!(
            "drop the flag, or record a new answer with `aas inspect {}`",
            run.state.id
        );
        let conflict = Finding::new(Code::FlagConflict, message, help).comparing(recorded, given);
        findings.push(conflict.at(&run.file.path));
    }

    recorded.or(given)
}
