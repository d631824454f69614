//! An effect outside this machine needs somebody's decision, which the lease or hook then cites.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::redact;

/// How far a lease or a hook reaches, and who allowed that.
#[derive(Clone, Copy, Default)]
pub struct Effect<'a> {
    pub is_external: bool,
    pub decision: Option<&'a str>,
}

impl Effect<'_> {
    /// Refuses an external effect without a decision, and a decision that cannot be stored.
    pub(super) fn expect_allowed(self) -> Outcome<()> {
        match self.decision {
            Some(decision) => redact::expect_label("--decision", decision),
            None if self.is_external => {
                let message = "an effect outside this machine needs a decision";
                Err(Finding::new(Code::Usage, message, "cite it with `--decision ID`").into())
            }
            None => Ok(()),
        }
    }
}
