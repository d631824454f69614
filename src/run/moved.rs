//! A repository that has a new address. Its review may be replaced, if it is the same repository.

use super::namesakes;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::publication::Publication;
use crate::source::open;
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;

/// The identity that the review at `destination` must name to be replaced: `moved_from` if it
/// names that, and otherwise the source's own.
///
/// The move is proved each time, since the review may have changed since the run started.
pub fn incumbent_identity<'a>(
    view: &View<'_>,
    destination: &ReviewPath,
    source: &'a SourceRecord,
    moved_from: Option<&'a Identity>,
) -> Outcome<&'a Identity> {
    let Some(old) = moved_from else {
        return Ok(&source.identity);
    };
    let Some(review) = review_at(view, destination).filter(|review| review.identity == *old) else {
        return Ok(&source.identity);
    };
    if holds_reviewed_commit(view, source, &review) {
        return Ok(old);
    }

    let message = format!(
        "{} does not hold the commit of {} that this review is about",
        quote_for_message(source.identity.as_str()),
        quote_for_message(old.as_str())
    );
    let help = "give a clone with the whole history; another repository needs its own `aas start --review`";
    let finding = Finding::new(Code::MoveUnproved, message, help);
    Err(finding.at(destination).into())
}

/// Refuses `--moved-from` where it would replace nothing, and so leave the old review standing.
pub fn expect_review_of(view: &View<'_>, destination: &ReviewPath, old: &Identity) -> Outcome<()> {
    if review_at(view, destination).is_some_and(|review| review.identity == *old) {
        return Ok(());
    }

    let help = match namesakes::reviews_of(view, old).first() {
        Some(review) => format!("give `--review {}`", shell_word(review.file_name())),
        None => "give the address as the review has it, or leave out `--moved-from`".to_owned(),
    };
    let old = quote_for_message(old.as_str());
    let message = format!("no review of {old} stands here");
    let finding = Finding::new(Code::MoveUnproved, message, help);
    Err(finding.at(destination).into())
}

/// Names `--moved-from` in a refusal to replace another source's review, where it would work.
pub fn suggest(
    view: &View<'_>,
    destination: &ReviewPath,
    source: &SourceRecord,
    refusal: Findings,
) -> Findings {
    let Some(review) = review_at(view, destination) else {
        return refusal;
    };
    // An identity with a space in it could be prose of the review, which the analyst must not see.
    let old = review.identity.as_str();
    if old.contains(' ') || !holds_reviewed_commit(view, source, &review) {
        return refusal;
    }

    let old = shell_word(old);
    refusal.map(|mut finding| {
        if finding.code == Code::IncumbentForeign {
            finding.help +=
                &format!("; if the repository has moved, use `aas start --moved-from {old}`");
        }
        finding
    })
}

/// Whatever is wrong with a file that is no intact generated review, inspection says.
fn review_at(view: &View<'_>, destination: &ReviewPath) -> Option<Publication> {
    Publication::at(view, destination).ok()?
}

fn holds_reviewed_commit(view: &View<'_>, source: &SourceRecord, review: &Publication) -> bool {
    let reviewed = SourceRecord {
        revision: review.revision.clone(),
        ..source.clone()
    };

    source.kind == SourceKind::Git
        && is_commit_id(&review.revision)
        && open::recorded(view.base, &reviewed).is_ok()
}
