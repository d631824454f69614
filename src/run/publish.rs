//! Completes a run. `docs/publication.md` gives the order of the writes, and why it is safe.

use std::fmt::Display;
use std::rc::Rc;

use serde_json::json;

use super::incumbent::{self, Incumbent};
use super::publication_progress::PublicationProgress;
use super::state::Run;
use super::step::{self, Step};
use super::{fail, verify};
use crate::check::chain::Chain;
use crate::check::evidence::proof::Tally;
use crate::check::gates::evaluation::{Evaluation, Facts, Truth};
use crate::check::settings::Settings;
use crate::check::types::Types;
use crate::check::{placeholders, publication};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, INCUMBENT_RESULT, INCUMBENT_REVIEW, ReviewPath};
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::{Disposition, Ending, Expected, RunState, Status};
use crate::syntax::paths;

#[derive(Clone, Default)]
pub struct Options {
    /// From the root.
    pub candidate: Option<String>,
    pub review: Option<ReviewPath>,
    pub expect: Option<Expected>,
}

pub fn plan(
    view: &View<'_>,
    run: &Run,
    options: &Options,
    gates: &mut Evaluation,
) -> Outcome<Step> {
    let (id, settings) = (&run.state.id, Settings::read(view)?);
    let mut findings = Findings::default();
    let destination = agreed(
        run,
        "--review",
        options.review.clone(),
        run.state.destination.clone(),
        &mut findings,
    );
    let expected = agreed(
        run,
        "--expect",
        options.expect,
        run.state.expected,
        &mut findings,
    );
    if let Status::Complete { .. } = run.state.status {
        findings.ok_or_record(
            verify::check(view, &settings.types, run)
                .findings
                .deny_errors(),
        );
        return findings.finish_with(Some(Step::keeping(run, step::plan_temp_cleanup(view, id)?)));
    }
    run.expect_running()?;
    let candidate = options
        .candidate
        .clone()
        .unwrap_or_else(|| id.document_path(DocumentKind::Review));
    let state = RunState {
        destination,
        expected,
        ..run.state.clone()
    };
    let publisher = Publisher {
        view,
        run,
        settings: &settings,
        candidate: &candidate,
        findings,
    };
    let standing = PublicationProgress::with_candidate(view, &state, &candidate)?;
    match (
        &standing,
        Chain::new(view, &state, None, &candidate).unpublished(),
    ) {
        (PublicationProgress::Unpublished, Some(disposition)) => {
            publisher.without_review(disposition)
        }
        (PublicationProgress::Unpublished, None) => publisher.with_review(state, gates),
        (PublicationProgress::Committed(review), _) => {
            publisher.finishing(state, review).map_err(|mut findings| {
                findings.add(standing.interruption(id));
                findings
            })
        }
        (PublicationProgress::Uncertain(..) | PublicationProgress::Moved(_), _) => {
            Err(standing.interruption(id).into())
        }
    }
}

/// The recorded value, which a flag may repeat or supply, but never override.
fn agreed<T: PartialEq + Display>(
    run: &Run,
    flag: &str,
    given: Option<T>,
    recorded: Option<T>,
    findings: &mut Findings,
) -> Option<T> {
    if let Some((given, recorded)) = given
        .as_ref()
        .zip(recorded.as_ref())
        .filter(|(given, recorded)| given != recorded)
    {
        let message = format!("`{flag}` says `{given}`, but the run has recorded `{recorded}`");
        let help = format!(
            "drop the flag, or record a new answer with `aas inspect {}`",
            run.state.id
        );
        findings.push(
            Finding::new(Code::FlagConflict, message, help)
                .comparing(recorded, given)
                .at(&run.file.path),
        );
    }
    recorded.or(given)
}

/// The public writes: the retained result, then the review, whose rename is the commit point.
fn public_changes(
    view: &View<'_>,
    chain: &Chain<'_>,
    id: &RunId,
    review: Option<&ReviewPath>,
) -> Plan {
    let existing = |path: &str| view.read(path).ok().flatten();
    // A document that is still to be written stands in as an empty file, so that links to it resolve.
    let written = |kind: DocumentKind| {
        Some(
            chain
                .require(kind)
                .unwrap_or_else(|_| File::new(chain.path(kind), "")),
        )
    };
    let mut plan = Plan::default();
    plan.change(
        Phase::Stage,
        id.retained(),
        existing(&id.retained()),
        written(DocumentKind::Result),
    );
    if let Some(review) = review {
        plan.change(
            Phase::Commit,
            review.as_str(),
            existing(review.as_str()),
            written(DocumentKind::Review),
        );
    }
    let candidate = chain.path(DocumentKind::Review);
    if review.is_none_or(|review| review.as_str() != candidate) {
        plan.change(Phase::Tidy, &candidate, existing(&candidate), None);
    }
    plan
}

/// Checks `kinds` as they will stand once they are published. Also gives what the result cites.
pub fn check_documents(
    view: &View<'_>,
    run: &Run,
    chain: &Chain<'_>,
    kinds: &[DocumentKind],
    types: &Types,
) -> (Findings, Option<Tally>) {
    let mut findings = chain.ties(kinds);
    let tree = run.source_tree(view.base, &mut findings);
    let plan = if chain.unpublished().is_some() {
        Plan::default()
    } else {
        public_changes(view, chain, &run.state.id, chain.destination())
    };
    let checked = chain.content(&view.after(&plan), kinds, types, &tree);
    let tally = checked.proofs_of(DocumentKind::Result).map(Tally::of);
    findings.add(checked.form);
    findings.add(checked.evidence);
    (placeholders::without_echoes(findings), tally)
}

struct Publisher<'a> {
    view: &'a View<'a>,
    run: &'a Run,
    settings: &'a Settings,
    candidate: &'a str,
    findings: Findings,
}

impl Publisher<'_> {
    fn check(&mut self, chain: &Chain<'_>) -> Option<Tally> {
        let (findings, tally) = check_documents(
            self.view,
            self.run,
            chain,
            chain.needed(),
            &self.settings.types,
        );
        self.findings.add(findings);
        tally
    }

    fn without_review(mut self, disposition: Disposition) -> Outcome<Step> {
        let (view, state) = (self.view, &self.run.state);
        let chain = Chain::new(view, state, None, self.candidate);
        self.check(&chain);
        self.findings.deny_warnings()?;
        let status = Status::Complete {
            result: chain.require(DocumentKind::Result)?.digest(),
            ending: Ending::Unpublished(disposition),
        };
        Step::advancing(
            self.run,
            RunState {
                status,
                ..state.clone()
            },
            fail::plan_rollback(view, &state.id)?,
        )
    }

    fn with_review(mut self, state: RunState, gates: &mut Evaluation) -> Outcome<Step> {
        let (view, id) = (self.view, &state.id);
        let chain = Chain::new(view, &state, state.destination.as_ref(), self.candidate);
        let tally = self.check(&chain);
        let incumbent = self.incumbent(&state);
        let incumbent = self.findings.ok_or_record(incumbent).flatten();
        if let Ok(result) = chain.require(DocumentKind::Result) {
            self.findings
                .ok_or_record(expect_retainable(view, id, &result));
        }
        *gates = self.gates(&state, &chain, tally);
        let findings = std::mem::take(&mut self.findings);
        let review = findings.finish_with(state.destination.clone())?;
        let mut plan = step::plan_temp_cleanup(view, id)?;
        let (old_review, old_result) = incumbent
            .map(|incumbent| (incumbent.review, incumbent.result))
            .unzip();
        for (name, copy) in [
            (INCUMBENT_REVIEW, old_review),
            (INCUMBENT_RESULT, old_result),
        ] {
            plan.change(
                Phase::Prepare,
                id.file(name),
                view.read(&id.file(name))?,
                copy,
            );
        }
        self.completing(&state, &chain, &review, plan)
    }

    /// The review is already public, so the incumbent and the gates have had their say.
    fn finishing(mut self, mut state: RunState, review: &ReviewPath) -> Outcome<Step> {
        let view = self.view;
        let copy = view.read(&state.id.file(INCUMBENT_REVIEW))?;
        // A run written by hand has recorded nothing yet, and then the recovery copy is the record.
        let replaced = self
            .run
            .state
            .expected
            .or(Some(Expected::of(copy.as_ref())));
        state.expected = agreed(
            self.run,
            "--expect",
            state.expected,
            replaced,
            &mut self.findings,
        );
        let chain = Chain::new(
            view,
            &state,
            Some(review),
            if view.exists(self.candidate) {
                self.candidate
            } else {
                review.as_str()
            },
        );
        self.check(&chain);
        self.findings.ok_or_record(
            view.refuse_symlinks(review.as_str())
                .and_then(|()| view.refuse_symlinks(&state.id.retained())),
        );
        std::mem::take(&mut self.findings).deny_warnings()?;
        self.completing(
            &state,
            &chain,
            review,
            step::plan_temp_cleanup(view, &state.id)?,
        )
    }

    fn completing(
        &self,
        state: &RunState,
        chain: &Chain<'_>,
        review: &ReviewPath,
        mut plan: Plan,
    ) -> Outcome<Step> {
        plan.changes
            .extend(public_changes(self.view, chain, &state.id, Some(review)).changes);
        let ending = Ending::Published {
            review: review.clone(),
            digest: chain.require(DocumentKind::Review)?.digest(),
        };
        let status = Status::Complete {
            result: chain.require(DocumentKind::Result)?.digest(),
            ending,
        };
        Step::advancing(
            self.run,
            RunState {
                status,
                destination: Some(review.clone()),
                ..state.clone()
            },
            plan,
        )
    }

    /// Inspects the destination again, and compares it with what inspection recorded. It never takes a fresh answer.
    fn incumbent(&self, state: &RunState) -> Outcome<Option<Incumbent>> {
        let (source, id) = (self.run.required_source()?, &state.id);
        let (Some(review), Some(expected)) = (&state.destination, state.expected) else {
            let message =
                "the run has not recorded its destination, or what it expects to replace there";
            let help = format!("run `aas inspect {id}`, or give both `--review` and `--expect`");
            return Err(Finding::new(Code::DestinationUnknown, message, help)
                .at(&self.run.file.path)
                .into());
        };
        let mut findings = Findings::default();
        let incumbent =
            findings.ok_or_record(incumbent::inspect(self.view, review, &source.identity));
        let actual = self
            .view
            .read(review.as_str())
            .ok()
            .map(|file| Expected::of(file.as_ref()));
        if let Some(actual) = actual.filter(|actual| *actual != expected) {
            let message = format!("inspection found `{expected}` here, but it is now `{actual}`");
            let help = format!(
                "if this run should still replace what is there now, say so with `aas inspect {id}`; otherwise `aas fail` it"
            );
            findings.push(
                Finding::new(Code::IncumbentChanged, message, help)
                    .comparing(expected, actual)
                    .at(review),
            );
        }
        findings.finish_with(incumbent)
    }

    fn gates(&mut self, state: &RunState, chain: &Chain<'_>, tally: Option<Tally>) -> Evaluation {
        if self.settings.gates.is_empty() {
            return Evaluation::none(Truth::Met);
        }
        // A document that cannot be read has its own finding, which a gate could only repeat.
        let documents = [
            DocumentKind::Result,
            DocumentKind::Report,
            DocumentKind::Review,
        ]
        .map(|kind| chain.document(kind).map(|document| document.values()));
        let ([Some(result), Some(report), Some(review)], Some(tally)) = (documents, tally) else {
            return Evaluation::none(Truth::NotEvaluated);
        };
        let run = self.run.document.values();
        let exists = state
            .destination
            .as_ref()
            .is_some_and(|review| self.view.exists(review.as_str()));
        let facts = Facts {
            state: json!({
                "source": run["source"], "run": run, "result": result, "report": report, "review": review,
                "incumbent": {"exists": exists}, "count": {"quotes": tally.quotes, "anchors": tally.anchors},
            }),
            action: json!({"review": state.destination, "candidate": paths::file_name(self.candidate), "expect": state.expected}),
        };
        let (evaluation, findings) = Evaluation::of(&self.settings.gates, &facts);
        self.findings.add(findings);
        evaluation
    }
}

/// A retained result that Git tracks or a review pins is never overwritten.
fn expect_retainable(view: &View<'_>, id: &RunId, result: &Rc<File>) -> Outcome<()> {
    let path = id.retained();
    view.refuse_symlinks(&path)?;
    let (existing, tracked) = (view.read(&path)?, incumbent::tracked(view, &path)?);
    let blob = view
        .base
        .repository()?
        .filter(|_| tracked.anywhere())
        .map(|repository| repository.blob_id(result.bytes()))
        .transpose()?;
    let is_same = match existing {
        Some(existing) => existing.digest() == result.digest(),
        None => [tracked.committed, tracked.staged]
            .into_iter()
            .flatten()
            .all(|id| Some(id) == blob),
    };
    if is_same || !(tracked.anywhere() || publication::is_pinned(view, &path)?) {
        return Ok(());
    }
    let message = "another result has this run's ID, and Git tracks it or a review pins it";
    let help = format!(
        "end this run with `aas fail {id} --reason TEXT`, and publish the analysis in a new one"
    );
    Err(Finding::new(Code::RetainedConflict, message, help)
        .at(path)
        .into())
}
