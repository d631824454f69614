//! What a revision may take on the word of the publication that it revises, and what it owes to it.

use crate::audit::file::Audit;
use crate::audit::published;
use crate::audit::verdict::PassageVerdict;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::view::View;
use crate::model::run_state::RunState;
use crate::publication::Publication;
use crate::source::tree::SourceTree;

/// The publication that `run` revises, unless that has been purged.
fn earlier(view: &View<'_>, run: &RunState) -> Outcome<Option<Publication>> {
    match &run.revises {
        Some(id) => Publication::of_result(view, id),
        None => Ok(None),
    }
}

fn has_same_sources(view: &View<'_>, run: &RunState, earlier: &Publication) -> bool {
    earlier.sources(view, &mut Findings::default()) == run.declared_sources()
}

/// Its audits, with only their `wrong` verdicts. One may be added while the revision is under way.
pub fn objections(view: &View<'_>, run: &RunState) -> Outcome<Vec<Audit>> {
    let Some(earlier) = earlier(view, run)? else {
        return Ok(Vec::new());
    };
    let has_moved = !has_same_sources(view, run, &earlier);

    let mut audits = published::audits(view, &earlier, &SourceTree::default())?;
    for audit in &mut audits {
        audit.verdicts.retain(PassageVerdict::is_wrong);
        for wrong in &mut audit.verdicts {
            wrong.carried_from.get_or_insert(earlier.run.clone());
            if has_moved {
                wrong.at.clear();
                wrong.cited_sha256 = None;
            }
        }
    }
    audits.retain(|audit| !audit.verdicts.is_empty());
    Ok(audits)
}
