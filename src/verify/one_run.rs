//! One run, verified by itself and in full.

use super::audits;
use super::verification::Verification;
use crate::check::settings::Settings;
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::STATE;
use crate::model::run_id::RunId;
use crate::publication::ignored;
use crate::run::state::Run;
use crate::run::verify;

impl Verification {
    /// Verifies one run against its own source. Fails only if there is no such run. It waits for a
    /// publication that is under way, so the caller must not hold the lock.
    pub fn of_run(base: &KnowledgeBase, id: &RunId, must_be_complete: bool) -> Outcome<Self> {
        let verification = Self::of_run_as_it_is(base, id, must_be_complete)?;

        if verify::may_be_under_way(&verification.findings())
            && let Ok(_lock) = Store::lock(base)
        {
            return Self::of_run_as_it_is(base, id, must_be_complete);
        }
        Ok(verification)
    }

    fn of_run_as_it_is(base: &KnowledgeBase, id: &RunId, must_be_complete: bool) -> Outcome<Self> {
        let view = base.view();
        let types = Settings::read(&view)?.types;

        let mut verification = Self::default();
        verification.summary.runs = 1;

        let run = match Run::read(&view, id) {
            Ok(run) => run,
            Err(missing) if !view.exists(&id.file(STATE)) => return Err(missing),
            Err(invalid) => {
                verification.add(id, invalid.into());
                return Ok(verification);
            }
        };

        let mut verified = if must_be_complete {
            verify::check_complete(&view, &types, &run)
        } else {
            verify::check(&view, &types, &run)
        };
        if let Some((review, _)) = run.state.status.review() {
            verification.summary.reviews = 1;
            verified
                .findings
                .add(ignored::in_publication(&view, review, id));

            let audited = audits::check_run(&view, &run.state);
            verified
                .findings
                .add(audited.unwrap_or_else(|errors| errors));

            let seal = verified.findings.ok_or_record(run.seal(&view)).flatten();
            verification.summary.sealed = usize::from(seal.is_some());
        }

        verification.add(id, verified);
        Ok(verification)
    }
}
