//! Whether what stands at a destination may be replaced.
//!
//! An analyst who reads the earlier review has spoiled the run, so no finding here shows any of its
//! text.

use std::rc::Rc;

use super::state::Run;
use super::taken;
use crate::check::content::stem_length;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::Tracked;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{REVIEWS, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::publication::{self, Publication};
use crate::syntax::conflict::TAKE_ONE_SIDE;
use crate::syntax::identity::Identity;

const ELSEWHERE: &str =
    "publish under another name, as in `aas start --review NAME` or `aas inspect --review NAME`";

/// The publication that stands at a destination.
pub struct Incumbent {
    pub review: Rc<File>,
    pub result: Rc<File>,
}

/// Checks the destination's name and the way to it, whatever stands there.
pub fn check_path(view: &View<'_>, destination: &ReviewPath) -> Outcome<()> {
    let mut findings = Findings::default();
    findings.add(stem_length(destination.as_str()).map(|finding| finding.at(destination)));
    findings.ok_or_record(view.refuse_symlinks(destination));

    let name = destination.file_name();
    let folded: String = lower_case(name).collect();
    let is_twin = |other: &&String| *other != name && lower_case(other).eq(folded.chars());
    if let Some(twin) = view.list(REVIEWS)?.iter().find(is_twin) {
        let message = format!(
            "this name differs from {} by letter case alone, so some checkouts would hold only one",
            quote_for_message(twin)
        );
        let help = "give `aas start --review` that name exactly, or quite another";
        findings.push(Finding::new(Code::DestinationInvalid, message, help).at(destination));
    }
    findings.into_result()
}

fn lower_case(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase)
}

/// The review that a publication of `source` would replace, or `None` if the destination is free.
pub fn inspect(
    view: &View<'_>,
    destination: &ReviewPath,
    source: &Identity,
) -> Outcome<Option<Incumbent>> {
    check_path(view, destination)?;
    let refuse = |finding: Finding| Err(finding.at(destination).into());

    let Some(file) = view.read(destination)? else {
        let tracked = view.tracked(destination)?;
        if tracked.anywhere() && !is_withdrawn(view, destination)? {
            return refuse(deleted(destination, tracked));
        }
        return Ok(None);
    };
    if !publication::is_generated(&file) {
        let message = "this review is a person's, and is never replaced";
        return refuse(Finding::new(Code::IncumbentForeign, message, ELSEWHERE));
    }

    let broken = |findings: Findings| findings.map(unquoted);
    let review = Publication::of_review(view, destination, &file).map_err(broken)?;
    review.review_file(view).map_err(broken)?;
    if review.identity != *source {
        return refuse(of_another_source(&review.identity, source));
    }

    let publisher = local_status(view, &review.run)?;
    if publisher == Some(Status::Running) {
        return refuse(interrupted(&review.run));
    }
    let result = review.result_file(view).map_err(broken)?;

    let pinned = publisher.as_ref().and_then(Status::review);
    if pinned != Some((destination, file.digest())) && !is_committed(view, destination, &file)? {
        return refuse(modified(
            view,
            destination,
            &review.run,
            publisher.is_some(),
        )?);
    }
    Ok(Some(Incumbent {
        review: file,
        result,
    }))
}

/// The status of the local run that published under this ID. One whose ID is taken did not.
fn local_status(view: &View<'_>, id: &RunId) -> Outcome<Option<Status>> {
    match Run::read(view, id) {
        Ok(run) if !taken::is_taken(view, &run.state)? => Ok(Some(run.state.status)),
        _ => Ok(None),
    }
}

/// Whether both `HEAD` and the index have these bytes at `path`.
fn is_committed(view: &View<'_>, path: &ReviewPath, file: &File) -> Outcome<bool> {
    let Some(repository) = view.base.repository()? else {
        return Ok(false);
    };

    let blob = Some(repository.blob_id(file.bytes())?);
    let tracked = view.tracked(path)?;
    Ok(tracked.committed == blob && tracked.staged == blob)
}

/// Whether all that Git tracks at `destination` is a committed review that has since been withdrawn.
fn is_withdrawn(view: &View<'_>, destination: &ReviewPath) -> Outcome<bool> {
    let tracked = view.tracked(destination)?;
    if tracked.staged.is_some() && tracked.staged != tracked.committed {
        return Ok(false);
    }
    let Some(repository) = view.base.repository()? else {
        return Ok(false);
    };
    let Some(head) = repository.commit_at("HEAD")? else {
        return Ok(false);
    };

    let committed = view.base.at_commit(&head)?;
    let review = committed.view().read(destination)?;
    let run = review.and_then(|file| publication::run_of(&file));
    Ok(run.is_some_and(|run| view.exists(&run.withdrawal())))
}

/// The command that brings back a deleted review. The index may hold the only copy of an edit.
pub fn checkout_command(review: &ReviewPath, tracked: Tracked) -> String {
    let path = shell_word(review.as_str());
    if tracked.staged.is_some() && tracked.staged != tracked.committed {
        format!("git checkout -- {path}")
    } else {
        format!("git checkout HEAD -- {path}")
    }
}

fn deleted(destination: &ReviewPath, tracked: Tracked) -> Finding {
    let message = "Git tracks this review, but the working tree lacks it";
    let help = format!(
        "bring it back with `{}`, or commit its deletion",
        checkout_command(destination, tracked)
    );
    Finding::new(Code::IncumbentModified, message, help)
}

fn of_another_source(reviewed: &Identity, source: &Identity) -> Finding {
    // An identity with a space in it could be prose.
    let reviewed = if reviewed.as_str().contains(' ') {
        "another source".to_owned()
    } else {
        quote_for_message(reviewed.as_str())
    };

    let source = quote_for_message(source.as_str());
    let message = format!("this is a review of {reviewed}, not of {source}");
    Finding::new(Code::IncumbentForeign, message, ELSEWHERE)
}

fn interrupted(run: &RunId) -> Finding {
    let message = format!("the publication of this review by {run} was interrupted");
    let help = format!("finish it with `aas publish {run}`, or undo it with `aas restore {run}`");
    Finding::new(Code::IncumbentInterrupted, message, help)
}

/// Each way out that this names keeps the changes somewhere.
fn modified(view: &View<'_>, path: &ReviewPath, run: &RunId, is_local: bool) -> Outcome<Finding> {
    if let Some(repository) = view.base.repository()?
        && repository
            .unmerged_paths()?
            .contains(&view.base.tracked_as(path.as_str()))
    {
        let message = "Git has not merged this review";
        return Ok(Finding::new(Code::MergeConflict, message, TAKE_ONE_SIDE));
    }

    let message = "this review has changes that are neither committed nor pinned by a complete \
                   run, and replacing it could lose them";
    let mut help = format!(
        "commit the review as it is, or set the changes aside with `git stash push -u -- {}`",
        shell_word(path.as_str())
    );
    if is_local {
        help += &format!(" or `aas restore {run}`");
    }
    Ok(Finding::new(Code::IncumbentModified, message, help))
}

/// A finding on the incumbent, without its excerpt, and without any value that could be prose.
fn unquoted(finding: Finding) -> Finding {
    let is_one_word =
        |value: &Option<String>| value.as_ref().is_some_and(|value| !value.contains(' '));
    let compares_words = is_one_word(&finding.expected) && is_one_word(&finding.actual);

    let cause = match finding.code {
        Code::Io => return finding,
        Code::DocumentMissing | Code::Symlink | Code::Encoding | Code::MergeConflict => {
            &finding.message
        }
        Code::PinMismatch | Code::IdentityMismatch if compares_words => &finding.message,
        Code::PinMismatch | Code::IdentityMismatch => {
            "a key that ties the review to its result is missing or malformed"
        }
        _ => "its front matter cannot be read",
    };
    let help = match finding.code {
        Code::MergeConflict => format!("have an operator {TAKE_ONE_SIDE}"),
        _ => format!(
            "have an operator run `aas verify`, which says whether Git or a run's folder has the \
             intact bytes; or {ELSEWHERE}"
        ),
    };

    let message = format!("the incumbent is not intact: {cause}");
    Finding {
        path: finding.path,
        line: finding.line,
        ..Finding::new(Code::IncumbentBroken, message, help)
    }
}
