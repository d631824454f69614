//! The audits beside a result: whether they are its own, and what they hold against it.

use rayon::prelude::*;

use super::shard::Shard;
use super::shared::Shared;
use crate::audit::published;
use crate::audit::standing::Standing;
use crate::check::settings::Settings;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::shell_word;
use crate::io::view::View;
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::publication::Publication;
use crate::publication::baseline::Baseline;
use crate::run::audits;
use crate::run::state::Run;
use crate::source::tree::SourceTree;

/// `tree` holds as much of the publication's sources as is at hand.
pub fn check(
    view: &View<'_>,
    baseline: Option<&Baseline>,
    publication: &Publication,
    tree: &SourceTree,
) -> Outcome<Findings> {
    let baseline = baseline.filter(|_| publication.is_current());
    let new_since = baseline.filter(|baseline| baseline.is_new_review(&publication.run));
    // The setting of the base counts, or a pull request could switch it off.
    let is_required =
        new_since.is_some_and(|it| Settings::requires_audit(&it.at_revision.ledger.base.view()));

    let mut audits = published::in_force(view, publication, tree)?;
    // Otherwise a pull request could be rid of a `wrong` by purging the run that it revises.
    if let Some(baseline) = new_since {
        let then = baseline.at_revision.ledger.base.view();
        audits = published::with_unanswered(view, &then, publication, audits)?;
    }
    if audits.is_empty() && !is_required {
        return Ok(Findings::default());
    }
    let standing = Standing::of(&published::documents(view, publication)?, audits);

    if !publication.is_current() {
        let help = "nothing needs mending, since no review rests on this result any more";
        let findings = standing.wrong_claims(|_| help.to_owned());
        return Ok(findings.at_most(Severity::Note));
    }

    let review = shell_word(publication.review.file_name());
    let mut findings =
        standing.wrong_claims(|_| format!("mend or dispute it in a revision: aas revise {review}"));
    if new_since.is_none() {
        findings = findings.at_most(Severity::Warning);
    }

    if is_required {
        let help = format!("have a second reader judge them: aas audit next {review} --by READER");
        findings.add(standing.incomplete(&help));
    }
    Ok(findings)
}

/// [`check`] for a complete run by itself, without its source.
pub fn check_run(view: &View<'_>, run: &RunState) -> Outcome<Findings> {
    if !view.exists(&run.id.audits_folder()) {
        return Ok(Findings::default());
    }
    match audits::publication_of(view, run)? {
        Some(publication) => check(view, None, &publication, &SourceTree::default()),
        None => Ok(Findings::default()),
    }
}

/// The same for each result that no review pins, without its source.
pub fn check_superseded(shared: &Shared<'_>, shard: Shard) -> Outcome<Findings> {
    let ledger = &shared.ledger;
    let mut runs = Vec::new();
    for run in shard.share_of(ledger.retained_runs()?) {
        if ledger.base.view().exists(&run.audits_folder()) && ledger.reviews_of(&run)?.is_empty() {
            runs.push(run);
        }
    }

    let check_one = |run: &RunId| {
        let view = ledger.base.view();

        // What an interrupted publication has left is its run's to replace.
        if Run::read(&view, run).is_ok_and(|it| it.state.status == Status::Running) {
            return Ok(Findings::default());
        }
        match Publication::of_result(&view, run)? {
            Some(old) => check(&view, None, &old, &SourceTree::default()),
            None => Ok(Findings::default()),
        }
    };
    let checked: Vec<_> = runs.par_iter().map(check_one).collect();
    Ok(checked
        .into_iter()
        .flat_map(|it| it.unwrap_or_else(|errors| errors))
        .collect())
}
