//! How far a running run's publication has got, as the bytes on disk tell it. There is no journal
//! to ask.

use std::rc::Rc;

use super::state::Run;
use super::taken;
use crate::check::chain::Chain;
use crate::check::settings::Settings;
use crate::check::ties::{self, REVIEW_LABEL};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::model::run_state::RunState;
use crate::publication::{self, Ledger};
use crate::source::open;

/// How far the publication of a running run has got.
pub enum PublicationProgress {
    /// No review names the run. Its retained result may already be there.
    Unpublished,
    /// Whatever is public under its ID is another clone's.
    Taken,
    /// The review is in place, and only the run state is behind.
    Committed(ReviewPath),
    /// A review names the run, but its bytes fit no step of a publication. The text says why not.
    Uncertain(ReviewPath, &'static str),
    /// A review names the run, but it is not at the run's destination.
    Moved(ReviewPath),
}

impl PublicationProgress {
    pub fn of(view: &View<'_>, run: &RunState) -> Outcome<Self> {
        Self::with_candidate(view, run, &run.id.document_path(DocumentKind::Review))
    }

    /// Like [`Self::of`], for a candidate at another path than the usual one.
    pub fn with_candidate(view: &View<'_>, run: &RunState, candidate: &BasePath) -> Outcome<Self> {
        let id = &run.id;
        if taken::is_taken(view, run)? {
            return Ok(Self::Taken);
        }

        if let Some(path) = destination(view, run)
            && let Some(review) = own_review(view, &path, id)?
        {
            return Ok(match doubt(view, run, &path, &review, candidate) {
                Some(doubt) => Self::Uncertain(path, doubt),
                None => Self::Committed(path),
            });
        }

        // A review is written after its result, so without a result there is none to look for.
        if view.exists(&id.retained())
            && let [moved, ..] = Ledger::of(view.base).reviews_of(id)?
        {
            return Ok(Self::Moved(moved.clone()));
        }
        Ok(Self::Unpublished)
    }

    /// The finding that stops every step but the one which leads on from here.
    pub fn interruption(&self, run: &RunId) -> Option<Finding> {
        let uncertain = |problem: &str, way_on: String| {
            let message = format!("this review names the running run {run}, but {problem}");
            let help = format!(
                "{way_on}, or keep every file and end the run with `aas fail {run} --reason TEXT`"
            );
            Finding::new(Code::PublicationUncertain, message, help)
        };

        match self {
            Self::Unpublished => None,
            Self::Taken => Some(taken::finding(run)),
            Self::Committed(review) => Some(interrupted(run).at(review)),
            Self::Moved(review) => {
                let way_on = format!("move it back and run `aas publish {run}`");
                Some(uncertain("is not at its destination", way_on).at(review))
            }
            Self::Uncertain(review, doubt) => {
                let way_on = format!("put back what was there with `aas restore {run}`");
                Some(uncertain(doubt, way_on).at(review))
            }
        }
    }
}

/// Where the run publishes: as its state records it, or else as its result says.
pub fn destination(view: &View<'_>, run: &RunState) -> Option<ReviewPath> {
    if let Some((published, _)) = run.status.review() {
        return Some(published.clone());
    }
    if let Some(recorded) = &run.destination {
        return Some(recorded.clone());
    }

    let result = view
        .read(&run.id.document_path(DocumentKind::Result))
        .ok()??;
    let result = result.document().ok()?;
    ReviewPath::parse(ties::line(&result, REVIEW_LABEL).ok()?.value)
}

/// The review at `path`, if it names this run.
pub fn own_review(view: &View<'_>, path: &ReviewPath, run: &RunId) -> Outcome<Option<Rc<File>>> {
    let review = publication::generated(view, path)?;
    Ok(review.filter(|file| publication::run_of(file).as_ref() == Some(run)))
}

/// Why `review`, which names the run, is not simply what an interrupted publication left.
fn doubt(
    view: &View<'_>,
    run: &RunState,
    path: &ReviewPath,
    review: &File,
    candidate: &BasePath,
) -> Option<&'static str> {
    let digest_at = |path: &BasePath| Some(view.read(path).ok()??.digest());

    let Some(retained) = digest_at(&run.id.retained()) else {
        return Some("its retained result is missing");
    };
    if Some(retained) != digest_at(&run.id.document_path(DocumentKind::Result)) {
        return Some("its retained result differs from the run's result.md");
    }

    match digest_at(candidate) {
        Some(candidate) if candidate != review.digest() => Some("it differs from the candidate"),
        None if !passes_chain(view, run, path) => Some("it does not pass the run's checks"),
        _ => None,
    }
}

/// Checks the whole chain as far as that goes without the source, which `fail` and `restore` never
/// read.
fn passes_chain(view: &View<'_>, run: &RunState, review: &ReviewPath) -> bool {
    let chain = Chain::new(view, run, Some(review), review);
    // Broken settings must not keep a run from being failed, so the built-in types then stand in.
    let types = Settings::read(view).unwrap_or_default().types;

    let mut findings = chain.ties(&DocumentKind::ALL);
    let content = chain.content(view, &DocumentKind::ALL, &types, &open::unopened_tree(run));
    findings.add(content.form);
    findings.add(content.evidence);

    !findings.reach(Severity::Warning)
}

/// Refuses a run that may no longer be changed: it has ended, its ID is taken, or its publication
/// is past the commit point.
pub fn expect_open(view: &View<'_>, run: &Run) -> Outcome<()> {
    run.expect_running()?;

    match PublicationProgress::of(view, &run.state)?.interruption(&run.state.id) {
        Some(obstacle) => Err(obstacle.into()),
        None => Ok(()),
    }
}

/// The finding for a publication that only lacks its run state.
pub fn interrupted(run: &RunId) -> Finding {
    let message = format!("the review of {run} is in place, but its publication has not finished");
    let help = format!("finish it with `aas publish {run}`, or undo it with `aas restore {run}`");
    Finding::new(Code::PublicationInterrupted, message, help)
}

/// The candidate, or the run's published review once the candidate has been tidied away.
pub fn review_location(view: &View<'_>, run: &RunState) -> BasePath {
    let candidate = run.id.document_path(DocumentKind::Review);
    if !view.exists(&candidate)
        && let Some(path) = destination(view, run)
        && let Ok(Some(_)) = own_review(view, &path, &run.id)
    {
        return path.path();
    }
    candidate
}
