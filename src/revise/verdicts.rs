//! The verdicts that a revision takes over. Whether one still stands is decided as for any edit.

use super::follow::Follower;
use crate::audit::grounds::{Grounds, proofs_of};
use crate::audit::published;
use crate::audit::sitting::Sitting;
use crate::audit::verdict::PassageVerdict;
use crate::check::evidence::proof::Proof;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::publication::Publication;
use crate::source::tree::SourceTree;
use crate::syntax::place::Place;

/// A sitting for each reader of `earlier`, whose sources are `reviewed`.
pub fn carry(
    view: &View<'_>,
    earlier: &Publication,
    reviewed: &SourceTree,
    follower: &Follower<'_>,
) -> Outcome<Vec<Sitting>> {
    let mut sittings = Vec::new();
    for audit in published::in_force(view, earlier, reviewed)? {
        Sitting::resume(&mut sittings, audit);
    }
    for verdict in sittings.iter_mut().flat_map(|it| &mut it.audit.verdicts) {
        verdict.carried_from.get_or_insert(earlier.run.clone());
    }
    if sittings.is_empty() || !follower.has_moved() {
        return Ok(sittings);
    }

    let documents = published::documents(view, earlier)?;
    let proofs = proofs_of(&documents, reviewed, &earlier.run);
    let grounds = Grounds::of(&documents, &proofs, reviewed);

    for sitting in &mut sittings {
        let mut carried = Vec::new();
        for mut verdict in std::mem::take(&mut sitting.audit.verdicts) {
            // Any change to the source may bear on a passage that cites nothing itself.
            let is_anchored = grounds
                .get(&verdict.passage)
                .is_some_and(|it| it.is_anchored);
            let has_its_lines = follow(&mut verdict, reviewed, follower);

            if is_anchored && has_its_lines {
                carried.push(verdict);
            } else if verdict.is_wrong() {
                verdict.cited_sha256 = None;
                carried.push(verdict);
            }
        }
        sitting.audit.verdicts = carried;
    }
    Ok(sittings)
}

/// Moves each place of `at` along with its text, and says whether all of that is unchanged. A place
/// that cannot be followed, as one that the seal lacks, is dropped.
fn follow(verdict: &mut PassageVerdict, reviewed: &SourceTree, follower: &Follower<'_>) -> bool {
    let mut is_unchanged = verdict.at.is_empty() || verdict.at_sha256.is_some();

    for place in std::mem::take(&mut verdict.at) {
        let anchor = Proof::of_anchor(reviewed, Place::parse(&place));
        let mut courses = follower.follow(&[anchor]).unwrap_or_default();
        let course = courses.pop().flatten();

        is_unchanged &= course.as_ref().is_some_and(|it| it.state.is_carried());
        let later = course.and_then(|course| course.later);
        verdict.at.extend(later.map(|place| place.to_string()));
    }
    is_unchanged
}
