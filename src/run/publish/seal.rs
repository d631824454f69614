//! The seal as a part of publication's plan.

use super::documents::CheckedDocuments;
use crate::check::chain::Chain;
use crate::check::frozen_sources;
use crate::check::settings::Sealing;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::git::pack::PackRoom;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::plan::Plan;
use crate::model::run_state::RunState;
use crate::seal::manifest::Manifest;
use crate::seal::sealer::{Sealer, capture_left_out, plan_seal};
use crate::syntax::document::Document;

/// Plans the seal of documents that have passed every check. The findings are notes.
pub fn plan(
    view: &View<'_>,
    run: &RunState,
    chain: &Chain<'_>,
    evidence: &CheckedDocuments,
    sealing: Sealing,
    allowed_secrets: &[String],
) -> Outcome<(Plan, Findings)> {
    if sealing == Sealing::Off {
        return Ok((plan_seal(view, &run.id, &[])?, Findings::default()));
    }

    let result = chain.require(DocumentKind::Result)?;
    let review = chain.require(DocumentKind::Review)?;
    let manifest = Manifest::new(run.id.as_str(), review.digest(), result.digest());

    let sources = run.declared_sources();
    let wanted: Vec<_> = sources
        .iter()
        .enumerate()
        .filter(|(_, source)| sealing.covers(source))
        .collect();

    let sealer = Sealer {
        run: &run.id,
        tree: &evidence.tree,
        proofs: &evidence.checked.proofs,
        allowed_secrets,
        room: PackRoom::default(),
    };
    let seal = sealer.add(manifest, &wanted)?;

    let mut notes = seal.notes;
    notes.add(left_out(run, &*result.document()?, sealing));
    Ok((plan_seal(view, &run.id, &seal.files)?, notes))
}

/// A note for each capture that `sealing` does not keep.
fn left_out(run: &RunState, result: &Document, sealing: Sealing) -> Findings {
    let mut notes = Findings::default();
    for (position, source) in run.declared_sources().iter().enumerate() {
        if let Some(review) = &run.destination
            && !sealing.covers(source)
        {
            let note = capture_left_out(source, review);
            notes.push(frozen_sources::at_entry(result, position, note));
        }
    }
    notes
}
