//! Whether what stands at a destination may be replaced.
//!
//! An analyst who reads the earlier review has spoiled the run, so no finding here shows any of its text.

use std::rc::Rc;

use super::state::Run;
use crate::check::content::stem_length;
use crate::check::publication::{self, Review};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::Tracked;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{REVIEWS, ReviewPath};
use crate::model::run_state::Status;
use crate::syntax::identity::Identity;

const ELSEWHERE: &str = "publish under another name, with `--review`";

pub struct Incumbent {
    pub review: Rc<File>,
    pub result: Rc<File>,
}

/// Checks the destination's name and the way to it, whatever stands there.
pub fn check_path(view: &View<'_>, destination: &ReviewPath) -> Outcome<()> {
    let mut findings =
        Findings::from(stem_length(destination.as_str()).map(|finding| finding.at(destination)));
    findings.ok_or_record(view.refuse_symlinks(destination.as_str()));
    let (name, lower) = (
        destination.file_name(),
        destination
            .file_name()
            .chars()
            .flat_map(char::to_lowercase)
            .collect::<String>(),
    );
    if let Some(twin) = view.list(REVIEWS)?.iter().find(|other| {
        *other != name && other.chars().flat_map(char::to_lowercase).eq(lower.chars())
    }) {
        let message = format!(
            "this name differs from {} by letter case alone, so some checkouts would hold only one",
            quote_for_message(twin)
        );
        findings.push(
            Finding::new(
                Code::DestinationInvalid,
                message,
                "give `--review` that name exactly, or quite another",
            )
            .at(destination),
        );
    }
    findings.into_result()
}

/// What Git holds at a path from the root. Outside Git, that is nothing.
pub fn tracked(view: &View<'_>, path: &str) -> Outcome<Tracked> {
    view.base
        .repository()?
        .map_or(Ok(Tracked::default()), |repository| {
            repository.tracked(&view.base.tracked_as(path))
        })
}

/// The review that a publication of `source` would replace, or nothing if the destination is free.
pub fn inspect(
    view: &View<'_>,
    destination: &ReviewPath,
    source: &Identity,
) -> Outcome<Option<Incumbent>> {
    check_path(view, destination)?;
    let refuse = |code: Code, message: &str, help: &str| {
        Err(Finding::new(code, message, help).at(destination).into())
    };
    let tracked = tracked(view, destination.as_str())?;
    let from_git = format!(
        "`git checkout HEAD -- {}`",
        shell_word(destination.as_str())
    );
    let Some(file) = view.read(destination.as_str())? else {
        let help = format!("bring it back with {from_git}, or commit its deletion");
        return if tracked.anywhere() {
            refuse(
                Code::IncumbentModified,
                "Git tracks this review, but the working tree lacks it",
                &help,
            )
        } else {
            Ok(None)
        };
    };
    if !publication::is_generated(&file) {
        return refuse(
            Code::IncumbentForeign,
            "this review is a person's, and is never replaced",
            ELSEWHERE,
        );
    }
    let broken = |findings: Findings| findings.map(|finding| unquoted(finding, &from_git));
    let review = Review::parse(&file).map_err(broken)?;
    if review.identity != *source {
        let other = Some(review.identity.as_str())
            .filter(|other| !other.contains(' '))
            .map_or("another source".to_owned(), quote_for_message);
        return refuse(
            Code::IncumbentForeign,
            &format!(
                "this is a review of {other}, not of {}",
                quote_for_message(source.as_str())
            ),
            ELSEWHERE,
        );
    }
    let own_status = Run::read(view, &review.run)
        .ok()
        .map(|run| run.state.status);
    if own_status == Some(Status::Running) {
        let help = format!(
            "finish it with `aas publish {0}`, or undo it with `aas restore {0}`",
            review.run
        );
        return refuse(
            Code::IncumbentInterrupted,
            &format!(
                "the publication of this review by {} was interrupted",
                review.run
            ),
            &help,
        );
    }
    let result = review.result(view).map_err(broken)?;
    let blob = view
        .base
        .repository()?
        .map(|repository| repository.blob_id(file.bytes()))
        .transpose()?;
    let is_committed = blob.is_some() && tracked.committed == blob && tracked.staged == blob;
    if !is_committed
        && own_status.as_ref().and_then(Status::review) != Some((destination, file.digest()))
    {
        let undo = if own_status.is_some() {
            format!("{from_git} or `aas restore {}`", review.run)
        } else {
            from_git
        };
        let message = "this review has changes that are neither committed nor pinned by a complete run, and replacing it could lose them";
        return refuse(
            Code::IncumbentModified,
            message,
            &format!("commit the review as it is, or undo the changes with {undo}"),
        );
    }
    Ok(Some(Incumbent {
        review: file,
        result,
    }))
}

/// A finding on the incumbent, without its excerpt, and without any value that could be prose.
fn unquoted(finding: Finding, from_git: &str) -> Finding {
    let is_one_word =
        |value: &Option<String>| value.as_ref().is_some_and(|value| !value.contains(' '));
    let cause = match finding.code {
        Code::Io => return finding,
        Code::DocumentMissing | Code::Symlink | Code::Encoding | Code::MergeConflict => {
            finding.message
        }
        Code::PinMismatch | Code::IdentityMismatch
            if is_one_word(&finding.expected) && is_one_word(&finding.actual) =>
        {
            finding.message
        }
        Code::PinMismatch | Code::IdentityMismatch => {
            "a key that ties the review to its result is missing or malformed".to_owned()
        }
        _ => "its front matter cannot be read".to_owned(),
    };
    let help = format!(
        "have an operator take the review and its result from Git, as with {from_git}; or {ELSEWHERE}"
    );
    Finding {
        path: finding.path,
        line: finding.line,
        ..Finding::new(
            Code::IncumbentBroken,
            format!("the incumbent is not intact: {cause}"),
            help,
        )
    }
}
