//! The three ways in which a running run completes.

use super::destination::{expect_retainable, expected_incumbent, recorded_or_given};
use super::documents::{CheckedDocuments, check_documents, check_reviewed_result, public_changes};
use super::{copies, gates, seal};
use crate::audit::standing::{AuditSummary, Standing};
use crate::check::chain::Chain;
use crate::check::flags::Scrutiny;
use crate::check::gates::evaluation::{Evaluation, Truth};
use crate::check::settings::Settings;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::view::View;
use crate::model::layout::{DocumentKind, INCUMBENT_REVIEW, ReviewPath};
use crate::model::path::BasePath;
use crate::model::plan::Plan;
use crate::model::run_state::{Disposition, Ending, Expected, RunState, Status};
use crate::run::state::Run;
use crate::run::step::{self, Step};
use crate::run::{audits, fail};

/// Gathers every finding on a publication, and plans it if they are notes at worst.
pub struct Publisher<'a> {
    pub view: &'a View<'a>,
    pub run: &'a Run,
    pub settings: &'a Settings,
    /// The path of the review to publish.
    pub candidate: &'a BasePath,
    pub allowed_secrets: &'a [String],
    pub presumes_audit: bool,
    pub findings: Findings,
}

impl Publisher<'_> {
    /// Completes a run whose result is blocked or out of scope. Nothing becomes public.
    pub fn without_review(mut self, disposition: Disposition) -> Outcome<Step> {
        let mut state = self.run.state.clone();
        let chain = Chain::new(self.view, &self.run.state, None, self.candidate);

        let evidence = self.check(&chain);
        self.flag(&chain, &evidence);
        let notes = self.findings.deny_warnings()?;

        state.status = Status::Complete {
            result: chain.require(DocumentKind::Result)?.digest(),
            ending: Ending::Unpublished(disposition),
        };
        let plan = fail::plan_rollback(self.view, &state.id)?;
        Ok(Step::advancing(self.run, state, plan)?.remarking(notes))
    }

    /// Publishes the candidate, and keeps copies of what it replaces.
    pub fn with_review(mut self, state: RunState, gates: &mut Evaluation) -> Outcome<Step> {
        let view = self.view;
        let chain = Chain::new(view, &state, state.destination.as_ref(), self.candidate);

        let evidence = self.check(&chain);
        let flags = self.flag(&chain, &evidence);

        let incumbent = expected_incumbent(view, self.run, &state).unwrap_or_else(|findings| {
            self.findings.add(findings);
            None
        });
        if let Ok(result) = chain.require(DocumentKind::Result) {
            let retainable = expect_retainable(view, &state.id, &result);
            self.findings.ok_or_record(retainable);
        }
        self.findings
            .add(check_reviewed_result(&state, &chain, self.settings));
        let standing = self.audit(&chain, &evidence)?;
        *gates = self.evaluate_gates(&state, &chain, &evidence, flags, standing.summary());

        // A run without a destination has a finding that says so.
        let Some(review) = &state.destination else {
            return Err(self.findings);
        };
        self.findings = self.findings.deny_warnings()?;

        let sealing = self.settings.seal;
        let (seal, notes) = seal::plan(
            view,
            &state,
            &chain,
            &evidence,
            sealing,
            self.allowed_secrets,
        )?;
        self.findings.add(notes);

        let mut plan = copies::keep_incumbent(view, &state.id, incumbent)?;
        plan.changes.extend(seal.changes);
        plan.changes
            .extend(audits::plan(view, &state.id, &standing.audits, &chain)?.changes);
        self.completing(&state, &chain, review, plan)
    }

    /// Finishes after an interruption. The review is already public, so the incumbent and the gates
    /// have had their say, and any seal or audit is whole.
    pub fn finishing(mut self, mut state: RunState, review: &ReviewPath) -> Outcome<Step> {
        let view = self.view;

        // A run written by hand has recorded nothing yet, and then the recovery copy is the record.
        let copy = view.read(&state.id.file(INCUMBENT_REVIEW))?;
        let replaced = self
            .run
            .state
            .expected
            .unwrap_or(Expected::of(copy.as_ref()));
        state.expected = recorded_or_given(
            self.run,
            "--expect",
            Some(replaced),
            state.expected,
            &mut self.findings,
        );

        let review_bytes_at = if view.exists(self.candidate) {
            self.candidate
        } else {
            review
        };
        let chain = Chain::new(view, &state, Some(review), review_bytes_at);

        self.check(&chain);
        for path in [review, &state.id.retained()] {
            self.findings.ok_or_record(view.refuse_symlinks(path));
        }
        self.findings = self.findings.deny_warnings()?;

        self.completing(&state, &chain, review, Plan::default())
    }

    fn check(&mut self, chain: &Chain<'_>) -> CheckedDocuments {
        let types = &self.settings.types;
        let (findings, evidence) =
            check_documents(self.view, self.run, chain, chain.needed(), types);

        self.findings.add(findings);
        evidence
    }

    /// Adds the flags of every document, and counts those of the two that become public.
    fn flag(&mut self, chain: &Chain<'_>, evidence: &CheckedDocuments) -> usize {
        // Only a gate has a use for the count.
        let scrutiny = if self.settings.gates.is_empty() {
            Scrutiny::Phrases
        } else {
            Scrutiny::All
        };

        let mut count = 0;
        for (kind, flags) in evidence.flags(chain, scrutiny) {
            if kind != DocumentKind::Report {
                count += flags.iter().len();
            }
            self.findings.add(flags);
        }
        count
    }

    /// Adds what second readers hold against the documents, as far as those can be read.
    fn audit(&mut self, chain: &Chain<'_>, evidence: &CheckedDocuments) -> Outcome<Standing> {
        let id = &self.run.state.id;

        // Without a verdict, only the settings have a use for the passages.
        let is_counted = self.settings.requires_audit || !self.settings.gates.is_empty();
        if self.presumes_audit || !is_counted && audits::in_progress(self.view, id)?.is_empty() {
            return Ok(Standing::of(&Vec::new(), Vec::new()));
        }

        let mut documents = Vec::new();
        let mut proofs = Vec::new();
        for kind in audits::AUDITED {
            if let Some(document) = chain.document(kind) {
                documents.push((kind, document));
                proofs.push(evidence.checked.proofs_of(kind).unwrap_or_default());
            }
        }

        let standing = audits::standing_of(self.view, id, &documents, &proofs, &evidence.tree)?;
        self.findings.add(audits::refusals(
            &standing,
            id,
            self.settings.requires_audit,
        ));
        Ok(standing)
    }

    fn evaluate_gates(
        &mut self,
        state: &RunState,
        chain: &Chain<'_>,
        evidence: &CheckedDocuments,
        flags: usize,
        audit: AuditSummary,
    ) -> Evaluation {
        if self.settings.gates.is_empty() {
            return Evaluation::none(Truth::Met);
        }
        let Some(facts) = gates::facts(
            self.view,
            self.run,
            state,
            chain,
            &evidence.checked,
            flags,
            audit,
        ) else {
            return Evaluation::none(Truth::NotEvaluated);
        };

        let (evaluation, findings) = Evaluation::of(&self.settings.gates, &facts);
        self.findings.add(findings);
        evaluation
    }

    /// The step of a publication that has passed every check: the recovery copies, the public
    /// writes, and then the run state. [`Step::advancing`] puts them in the order of their phases.
    fn completing(
        self,
        state: &RunState,
        chain: &Chain<'_>,
        review: &ReviewPath,
        copies_and_seal: Plan,
    ) -> Outcome<Step> {
        let mut plan = step::plan_temp_cleanup(self.view, &state.id)?;
        let public = public_changes(self.view, chain, &state.id, Some(review));
        plan.changes.extend(public.changes);
        plan.changes.extend(copies_and_seal.changes);

        let review_file = chain.require(DocumentKind::Review)?;
        copies::keep_own_review(self.view, &state.id, &review_file, &mut plan)?;

        let mut complete = state.clone();
        complete.destination = Some(review.clone());
        complete.status = Status::Complete {
            result: chain.require(DocumentKind::Result)?.digest(),
            ending: Ending::Published {
                review: review.clone(),
                digest: review_file.digest(),
            },
        };
        Ok(Step::advancing(self.run, complete, plan)?.remarking(self.findings))
    }
}
