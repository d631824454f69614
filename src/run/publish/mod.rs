//! Completes a run. `docs/publication.md` gives the order of the writes, and why it is safe.

mod again;
mod copies;
mod destination;
mod documents;
mod gates;
mod publisher;
mod seal;

pub use self::destination::expect_retainable;
use self::destination::recorded_or_given;
pub use self::documents::{check_documents, check_reviewed_result};
use self::publisher::Publisher;
use super::publication_progress::PublicationProgress;
use super::state::Run;
use super::step::{self, Step};
use super::verify;
use crate::check::chain::Chain;
use crate::check::gates::evaluation::Evaluation;
use crate::check::settings::Settings;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::view::View;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_state::{Expected, Status};

/// What the command line adds to the run state.
#[derive(Clone, Default)]
pub struct PublishRequest {
    /// The path of the review to publish, from the root.
    pub candidate: Option<BasePath>,
    pub review: Option<ReviewPath>,
    pub expect: Option<Expected>,
    /// Writes a complete run's publication again.
    pub again: bool,
    /// Paths in the source whose secrets are harmless, so that they may be sealed.
    pub allowed_secrets: Vec<String>,
    /// Takes every passage for supported, to see before an audit what else is in the way. Such a
    /// step is only ever rehearsed.
    pub presumes_audit: bool,
}

/// Plans the publication of `run`. `gates` receives their evaluation, even if it is refused.
pub fn plan(
    view: &View<'_>,
    run: &Run,
    options: &PublishRequest,
    gates: &mut Evaluation,
) -> Outcome<Step> {
    let id = &run.state.id;
    let settings = Settings::read(view)?;
    let mut findings = Findings::default();

    let mut state = run.state.clone();
    let review = options.review.clone();
    state.destination =
        recorded_or_given(run, "--review", state.destination, review, &mut findings);
    state.expected = recorded_or_given(
        run,
        "--expect",
        state.expected,
        options.expect,
        &mut findings,
    );

    if options.again {
        findings.into_result()?;
        let step = again::plan(view, run, &settings, &options.allowed_secrets)?;
        if step.takes_effect() {
            return Ok(step);
        }

        // Nothing public was missing, so the answer is that the run verifies.
        let verified = verify::check(&view.after(&step.plan), &settings.types, run);
        return Ok(step.remarking(verified.findings.deny_errors()?));
    }
    if let Status::Complete { .. } = state.status {
        return already_complete(view, run, &settings, findings);
    }
    run.expect_running()?;

    let candidate = match &options.candidate {
        Some(candidate) => candidate.clone(),
        None => id.document_path(DocumentKind::Review),
    };
    let publisher = Publisher {
        view,
        run,
        settings: &settings,
        candidate: &candidate,
        allowed_secrets: &options.allowed_secrets,
        presumes_audit: options.presumes_audit,
        findings,
    };

    let progress = PublicationProgress::with_candidate(view, &state, &candidate)?;
    match &progress {
        PublicationProgress::Unpublished => {
            match Chain::new(view, &state, None, &candidate).unpublished() {
                Some(disposition) => publisher.without_review(disposition),
                None => publisher.with_review(state, gates),
            }
        }
        PublicationProgress::Committed(review) => {
            publisher.finishing(state, review).map_err(|mut findings| {
                findings.add(progress.interruption(id));
                findings
            })
        }
        _ => Err(progress.interruption(id).into()),
    }
}

/// Publishing a complete run verifies it, and tidies up after a kill.
fn already_complete(
    view: &View<'_>,
    run: &Run,
    settings: &Settings,
    mut findings: Findings,
) -> Outcome<Step> {
    findings.add(verify::check(view, &settings.types, run).findings);
    let remarks = findings.deny_errors()?;

    let plan = step::plan_temp_cleanup(view, &run.state.id)?;
    Ok(Step::keeping(run, plan).remarking(remarks))
}
