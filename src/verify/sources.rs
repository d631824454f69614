//! Holds a publication's sources to the rules by which a run would have frozen them.

use super::shared::Shared;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::publication::baseline::Baseline;
use crate::publication::{Ledger, Publication, admission};
use crate::source::resolved::check_identity;
use crate::supply::{Required, Supplied};

const NEW_RUN: &str = "no run could have published this; publish a new one in its place";

pub fn check(
    view: &View<'_>,
    shared: &Shared<'_>,
    publication: &Publication,
    supplied: &Supplied,
) -> Findings {
    let mut ledgers = vec![&shared.ledger];
    ledgers.extend(
        shared
            .baseline
            .into_iter()
            .flat_map(Baseline::pasts)
            .map(|past| &past.ledger),
    );

    let mut findings = Findings::default();
    for (position, source) in supplied.declared.iter().enumerate() {
        let mut refusals = admission::check_name(&supplied.tree, position, source);
        refusals.add(admission::check_label(&ledgers, &supplied.declared, source));
        refusals.add(check_identity(source.identity.as_str()));
        if position == 0
            && let Some(baseline) = shared.baseline
            && let Some(replaced) = replaced(&shared.ledger, baseline, publication)
        {
            refusals.add(check_replacement(
                baseline,
                &replaced,
                supplied,
                shared.sources.required,
            ));
        }

        for mut refusal in refusals {
            if refusal.severity == Severity::Error {
                NEW_RUN.clone_into(&mut refusal.help);
            }
            findings.push(publication.at_source(view, position, refusal));
        }
    }
    findings
}

/// The publication of the baseline whose place a new one has taken, unless that was withdrawn first.
fn replaced(today: &Ledger, baseline: &Baseline, publication: &Publication) -> Option<Publication> {
    if !publication.is_current() || !baseline.is_new_review(&publication.run) {
        return None;
    }

    let then = baseline.at_revision.ledger.base.view();
    let earlier = Publication::at(&then, &publication.review).ok()??;
    let is_withdrawn = matches!(
        baseline.withdrawal_from(today, &earlier.review, &earlier.run),
        Ok(Some(_))
    );
    let is_renamed = today
        .reviews_of(&earlier.run)
        .is_ok_and(|reviews| !reviews.is_empty());
    (!is_withdrawn && !is_renamed).then_some(earlier)
}

/// A review is replaced only by one of the same source. A repository with a new address is the same
/// if it holds the commit that was reviewed, which only a whole copy can tell.
fn check_replacement(
    baseline: &Baseline,
    replaced: &Publication,
    supplied: &Supplied,
    required: Required,
) -> Option<Finding> {
    let then = baseline.at_revision.ledger.base.view();
    let sources = replaced.sources(&then, &mut Findings::default());
    let (old, new) = (sources.first()?, supplied.declared.first()?);
    if let Some(refusal) = admission::check_kind(old, new) {
        return Some(refusal);
    }

    if old.identity == new.identity {
        return None;
    }

    let severity = match supplied.tree.first()?.knows_commit(&old.revision) {
        _ if !old.is_git() => Severity::Error,
        Some(false) => Severity::Error,
        None if required != Required::None => Severity::Warning,
        _ => Severity::Note,
    };

    let message = format!(
        "this takes the place of a review of another source, {}",
        quote_for_message(old.identity.as_str())
    );
    let finding = Finding::new(
        Code::IncumbentForeign,
        message,
        "see that the repository has really moved: any fork holds the old commit too",
    );
    Some(finding.with_severity(severity))
}
