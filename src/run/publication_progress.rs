//! Where a run stands, as the bytes on disk tell it. There is no journal to ask.

use std::rc::Rc;

use super::state::Run;
use crate::check::chain::Chain;
use crate::check::publication::{self, Review, ReviewsByRun};
use crate::check::settings::Settings;
use crate::check::ties::{self, REVIEW_LABEL};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, INCUMBENT_REVIEW, RESTORED_REVIEW, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::RunState;
use crate::source::open;
use crate::source::tree::SourceTree;

/// How far the publication of a running run has got.
pub enum PublicationProgress {
    /// No review names the run. Its retained result may already be there.
    Unpublished,
    /// The review is in place, and only the run state is behind.
    Committed(ReviewPath),
    /// A review names the run, but its bytes fit no step of a publication.
    Uncertain(ReviewPath, &'static str),
    /// A review names the run, but it is not at the run's destination.
    Moved(ReviewPath),
}

/// Where the run publishes: as its state records it, or else as its result says.
pub fn destination(view: &View<'_>, run: &RunState) -> Option<ReviewPath> {
    let in_result = || {
        let result = view
            .read(&run.id.document_path(DocumentKind::Result))
            .ok()??
            .document()
            .ok()?;
        ReviewPath::parse(ties::line(&result, REVIEW_LABEL).ok()?.value)
    };
    run.status
        .review()
        .map(|(review, _)| review)
        .or(run.destination.as_ref())
        .cloned()
        .or_else(in_result)
}

/// The review at `path`, if it names this run.
pub fn own_review(view: &View<'_>, path: &ReviewPath, run: &RunId) -> Outcome<Option<Rc<File>>> {
    Ok(publication::generated(view, path)?
        .filter(|file| publication::run_of(file).as_ref() == Some(run)))
}

impl PublicationProgress {
    pub fn of(view: &View<'_>, run: &RunState) -> Outcome<Self> {
        Self::with_candidate(view, run, &run.id.document_path(DocumentKind::Review))
    }

    pub fn with_candidate(view: &View<'_>, run: &RunState, candidate: &str) -> Outcome<Self> {
        let id = &run.id;
        let published = match destination(view, run) {
            Some(path) => own_review(view, &path, id)?.map(|review| (path, review)),
            None => None,
        };
        let Some((path, review)) = published else {
            // A review is written after its result, so without a result there is none to look for.
            let moved = if view.exists(&id.retained()) {
                ReviewsByRun::default().of(view.base, id)?.first().cloned()
            } else {
                None
            };
            return Ok(moved.map_or(Self::Unpublished, Self::Moved));
        };
        let digest = |path: &str| view.read(path).ok().flatten().map(|file| file.digest());
        let doubt = match digest(candidate) {
            _ if digest(&id.retained()).is_none() => "its retained result is missing",
            _ if digest(&id.retained()) != digest(&id.document_path(DocumentKind::Result)) => {
                "its retained result differs from the run's result.md"
            }
            Some(candidate) if candidate != review.digest() => "it differs from the candidate",
            None if !passes_chain(view, run, &path) => "it does not pass the run's checks",
            _ => return Ok(Self::Committed(path)),
        };
        Ok(Self::Uncertain(path, doubt))
    }

    /// The finding that stops every step which would leave a half-done publication as it is.
    pub fn interruption(&self, run: &RunId) -> Option<Finding> {
        match self {
            Self::Unpublished => None,
            Self::Committed(review) => Some(interrupted(run).at(review)),
            Self::Moved(review) => {
                let message = format!(
                    "this review names the running run {run}, but is not at its destination"
                );
                let help = format!(
                    "move it back and run `aas publish {run}`, or keep every file with `aas fail {run} --reason TEXT`"
                );
                Some(Finding::new(Code::PublicationUncertain, message, help).at(review))
            }
            Self::Uncertain(review, doubt) => {
                let message = format!("this review names the running run {run}, but {doubt}");
                let help = format!(
                    "put back what was there with `aas restore {run}`, or keep every file and end the run with `aas fail {run} --reason TEXT`"
                );
                Some(Finding::new(Code::PublicationUncertain, message, help).at(review))
            }
        }
    }
}

/// The whole chain, as far as it can be checked without the source, which `fail` and `restore` never read.
fn passes_chain(view: &View<'_>, run: &RunState, review: &ReviewPath) -> bool {
    let chain = Chain::new(view, run, Some(review), review.as_str());
    // Broken settings must not keep a run from being failed, so the built-in types then stand in.
    let types = Settings::read(view).unwrap_or_default().types;
    let tree = run
        .source
        .as_ref()
        .map(open::unopened)
        .map(SourceTree::from)
        .unwrap_or_default();

    let content = chain.content(view, &DocumentKind::ALL, &types, &tree);
    let mut findings = chain.ties(&DocumentKind::ALL);
    findings.add(content.form);
    findings.add(content.evidence);
    !findings.reach(Severity::Warning)
}

/// Refuses a run that may no longer be changed: it has ended, or its publication is past the commit point.
pub fn expect_open(view: &View<'_>, run: &Run) -> Outcome<()> {
    run.expect_running()?;
    Findings::from(PublicationProgress::of(view, &run.state)?.interruption(&run.state.id))
        .into_result()
}

pub fn interrupted(run: &RunId) -> Finding {
    let help = format!("finish it with `aas publish {run}`, or undo it with `aas restore {run}`");
    Finding::new(
        Code::PublicationInterrupted,
        format!("the review of {run} is in place, but its publication has not finished"),
        help,
    )
}

/// Why a complete run's review is no longer the public one, though nothing is damaged.
pub fn superseded(view: &View<'_>, run: &RunState) -> Option<Finding> {
    let (path, digest) = run.status.review()?;
    let current = view.read(path.as_str()).ok()?;
    if current.as_ref().is_some_and(|file| {
        file.digest() == digest || publication::run_of(file).as_ref() == Some(&run.id)
    }) {
        return None;
    }
    let current = current?;
    let incumbent = view
        .read(&run.id.file(INCUMBENT_REVIEW))
        .ok()
        .flatten()
        .filter(|_| view.exists(&run.id.file(RESTORED_REVIEW)));
    let is_restored = incumbent.is_some_and(|incumbent| incumbent.digest() == current.digest());
    let intact = Review::parse(&current)
        .ok()
        .filter(|_| publication::is_generated(&current));
    let successor = intact
        .filter(|review| review.result(view).is_ok())
        .map(|review| review.run);
    let how = match (is_restored, &successor) {
        (true, Some(successor)) => {
            format!("its review was restored away, and that of {successor} stands here")
        }
        (true, None) => "its review was restored away".to_owned(),
        (false, Some(successor)) => format!("{successor} replaced its review"),
        (false, None) => return None,
    };
    let help = successor.map_or("nothing needs mending".to_owned(), |successor| {
        format!("nothing needs mending; the current run is {successor}")
    });
    Some(
        Finding::new(
            Code::RunSuperseded,
            format!("{} is superseded: {how}", run.id),
            help,
        )
        .at(path),
    )
}
