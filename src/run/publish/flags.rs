//! How a flag of `publish` stands to what the run has recorded.

use std::fmt::Display;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::run::state::Run;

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
