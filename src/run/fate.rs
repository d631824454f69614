//! What has become of a complete run's publication. It is read from the files and from Git, and is
//! never recorded.

use std::collections::HashSet;

use super::state::Run;
use super::taken;
use crate::check::intact;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{INCUMBENT_REVIEW, PUBLISHED_REVIEW, RESTORED_REVIEW, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, RunState, Status};
use crate::publication::{self, Ledger};

/// Where a complete run stands in its knowledge base.
pub enum Fate {
    /// Its review is the public one, though it may be damaged. Or it has published none.
    Current,
    /// Git's `HEAD` holds another result under its ID.
    Taken,
    Superseded(Supersession),
    /// Its review is in place, but its result was taken away before it was committed.
    ResultLost,
    /// Its review was taken away before it was committed. `first` is the run to publish again
    /// first: itself, or an earlier one that went with it.
    ReviewLost {
        first: RunId,
    },
    /// Its review is not at the destination, and neither is another. It was renamed or deleted, or
    /// is on the branch that is named.
    Absent {
        branch: Option<String>,
    },
}

/// Why a run's review is no longer the public one, though nothing is damaged.
pub enum Supersession {
    ReplacedBy(RunId),
    /// With the run whose review stands in its place, if that can be told.
    Restored(Option<RunId>),
    /// Its own publication was withdrawn, or that of the run which replaced it.
    Withdrawn(RunId),
    RenumberedTo(RunId),
    /// It was published on this branch, and the one that is checked out has the earlier review.
    OnBranch(String),
}

/// Where Git has a publication that the working tree lacks.
enum Commitment {
    Nowhere,
    /// A later commit has undone it.
    InHistory,
    OnBranch(String),
}

impl Fate {
    /// The fate of a run. One that is not complete has published nothing, and so is current.
    pub fn of(view: &View<'_>, run: &RunState) -> Outcome<Self> {
        let id = &run.id;
        if !matches!(run.status, Status::Complete { .. }) {
            return Ok(Self::Current);
        }
        if let Some(next) = taken::successor(view, id) {
            return Ok(Self::Superseded(Supersession::RenumberedTo(next)));
        }
        if taken::is_taken(view, run)? {
            return Ok(Self::Taken);
        }
        let Some((path, digest)) = run.status.review() else {
            return Ok(Self::Current);
        };
        if view.exists(&id.withdrawal()) {
            return Ok(Self::Superseded(Supersession::Withdrawn(id.clone())));
        }

        match view.read(path) {
            Ok(Some(own)) if own.digest() == digest => Self::with_own_review(view, id),
            Ok(Some(other)) => Self::with_other_review(view, run, &other),
            Ok(None) => Self::without_review(view, run, path),
            // The check of its pin says why it cannot be read.
            Err(_) => Ok(Self::Current),
        }
    }

    fn with_own_review(view: &View<'_>, id: &RunId) -> Outcome<Self> {
        if view.exists(&id.retained()) || view.committed(&id.retained())?.is_some() {
            return Ok(Self::Current);
        }
        Ok(Self::ResultLost)
    }

    fn with_other_review(view: &View<'_>, run: &RunState, review: &File) -> Outcome<Self> {
        let id = &run.id;
        if publication::run_of(review).as_ref() == Some(id) {
            return Ok(Self::Current);
        }
        let owner = publication::owner_of(review);

        let is_put_back = intact::has_digest(view, &id.file(INCUMBENT_REVIEW), review.digest());
        let was_restored = view.exists(&id.file(RESTORED_REVIEW));
        if is_put_back && was_restored {
            return Ok(Self::Superseded(Supersession::Restored(owner)));
        }

        if let Some(first) = first_undone(view, run, Expected(Some(review.digest())))? {
            return Ok(match commitment(view, run)? {
                Commitment::OnBranch(branch) => Self::Superseded(Supersession::OnBranch(branch)),
                Commitment::Nowhere if !was_restored => Self::ReviewLost { first },
                // A commit undid it, or it was restored, and then so was the run that it had replaced.
                _ => Self::Superseded(Supersession::Restored(owner)),
            });
        }

        Ok(match owner {
            Some(owner) => Self::Superseded(Supersession::ReplacedBy(owner)),
            None => Self::Current,
        })
    }

    fn without_review(view: &View<'_>, run: &RunState, path: &ReviewPath) -> Outcome<Self> {
        // A withdrawal leaves the earlier results, so if this one is gone, something else was at work.
        let ledger = Ledger::of(view.base);
        if view.exists(&run.id.retained())
            && let Some(later) = ledger.later_withdrawal(path, &run.id)?
        {
            return Ok(Self::Superseded(Supersession::Withdrawn(later.run.clone())));
        }

        match commitment(view, run)? {
            Commitment::OnBranch(branch) => {
                return Ok(Self::Absent {
                    branch: Some(branch),
                });
            }
            Commitment::InHistory => {}
            Commitment::Nowhere => {
                if let Some(first) = first_undone(view, run, Expected(None))?
                    && ledger.reviews_of(&run.id)?.is_empty()
                {
                    return Ok(Self::ReviewLost { first });
                }
            }
        }
        Ok(Self::Absent { branch: None })
    }

    /// What there is to say of this fate, beside any damage to the run's files.
    pub fn finding(&self, run: &RunState) -> Option<Finding> {
        let id = &run.id;
        let place = match run.status.review() {
            Some((review, _)) => review.path(),
            None => id.folder(),
        };

        match self {
            Self::Current | Self::Absent { .. } => None,
            Self::ResultLost => Some(lost("result", id, id).at(id.retained())),
            Self::Taken => Some(taken::finding(id)),
            Self::Superseded(supersession) => Some(supersession.finding(id).at(place)),
            Self::ReviewLost { first } => Some(lost("review", id, first).at(place)),
        }
    }
}

impl Supersession {
    fn finding(&self, id: &RunId) -> Finding {
        let (how, current) = match self {
            Self::ReplacedBy(next) => (format!("{next} replaced its review"), Some(next)),
            Self::Restored(None) => ("its review was restored away".to_owned(), None),
            Self::Restored(Some(earlier)) => (
                format!("its review was restored away, and that of {earlier} stands here"),
                Some(earlier),
            ),
            Self::Withdrawn(run) if run == id => ("its publication was withdrawn".to_owned(), None),
            Self::Withdrawn(next) => (format!("{next} replaced it, and was withdrawn"), None),
            Self::RenumberedTo(next) => (format!("it was renumbered as {next}"), Some(next)),
            Self::OnBranch(branch) => {
                let branch = quote_for_message(branch);
                (
                    format!("its review is on {branch}, and the earlier one stands here"),
                    None,
                )
            }
        };

        let mut help = "nothing needs mending".to_owned();
        if let Some(current) = current {
            help += &format!("; the current run is {current}");
        }
        Finding::new(
            Code::RunSuperseded,
            format!("{id} is superseded: {how}"),
            help,
        )
    }
}

fn lost(document: &str, id: &RunId, first: &RunId) -> Finding {
    let message = format!(
        "the {document} of {id} was taken away, as by `git reset` or `git clean`, and no branch \
         has it"
    );

    let mut commands = format!("`aas publish {id} --again`");
    if first != id {
        commands = format!("`aas publish {first} --again`, each later run's, and {commands}");
    }
    let help = format!("its bytes are kept; write them again with {commands}, and commit");
    Finding::new(Code::PublicationLost, message, help)
}

/// If the destination has gone back to what it held before `run`, the first run since then. That
/// is `run` itself, unless it replaced other publications that were not committed either.
fn first_undone(view: &View<'_>, run: &RunState, now: Expected) -> Outcome<Option<RunId>> {
    // Without its own copy of the review, a run has nothing to write again.
    if !view.exists(&run.id.file(PUBLISHED_REVIEW)) {
        return Ok(None);
    }

    let mut run = run.clone();
    let mut visited = HashSet::new();
    while run.expected != Some(now) {
        if view.committed(&run.id.retained())?.is_some() || !visited.insert(run.id.clone()) {
            return Ok(None);
        }
        match replaced_run(view, &run.id) {
            Some(earlier) => run = earlier,
            None => return Ok(None),
        }
    }
    Ok(Some(run.id))
}

/// The local run whose review `id` replaced.
fn replaced_run(view: &View<'_>, id: &RunId) -> Option<RunState> {
    let incumbent = view.read(&id.file(INCUMBENT_REVIEW)).ok()??;
    let earlier = Run::read(view, &publication::run_of(&incumbent)?)
        .ok()?
        .state;

    let (_, digest) = earlier.status.review()?;
    (digest == incumbent.digest()).then_some(earlier)
}

fn commitment(view: &View<'_>, run: &RunState) -> Outcome<Commitment> {
    let (Some(repository), Some((path, _))) = (view.base.repository()?, run.status.review()) else {
        return Ok(Commitment::Nowhere);
    };
    let Ok(Some(review)) = view.read(&run.id.file(PUBLISHED_REVIEW)) else {
        return Ok(Commitment::Nowhere);
    };
    let path = view.base.tracked_as(path.as_str());
    let blob = repository.blob_id(review.bytes())?;

    if let Some(head) = repository.commit_at("HEAD")?
        && repository.ever_held(&head, &path, blob)?
    {
        return Ok(Commitment::InHistory);
    }

    // A result is never removed, so a branch that lacks it has not published the review.
    let retained = view.base.tracked_as(&run.id.retained());
    for branch in repository.branches()? {
        if let Ok(Some(tip)) = repository.commit(&branch.tip)
            && let Ok(Some(_)) = tip.entry(&retained)
            && repository.ever_held(&tip, &path, blob)?
        {
            return Ok(Commitment::OnBranch(branch.name));
        }
    }
    Ok(Commitment::Nowhere)
}
