//! Makes a unit pending again.

use super::handle::Batch;
use super::history::{Latest, PLAN};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};

impl Batch<'_> {
    /// Reopens a unit whose run has ended without a review, or is gone.
    pub fn retry(&self, unit_id: &str) -> Outcome<Latest> {
        let seen = self.latest()?;
        let method = self.method(&seen)?;

        let mut next = self.begin(&seen)?;
        let unit = next.snapshot.unit_mut(unit_id)?;
        if !unit.can_be_retried() {
            let message = format!(
                "the unit `{unit_id}` is {}, so there is nothing to retry",
                unit.status.name()
            );
            let help = format!(
                "once its run has failed, or the run's folder is gone, `aas batch sync {}` records that",
                self.name
            );
            let finding = Finding::new(Code::IllegalTransition, message, help);
            return Err(finding.at(self.history().path(PLAN)).into());
        }

        unit.reopen();
        self.commit(&next, &method)
    }
}
