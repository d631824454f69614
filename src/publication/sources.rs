//! What a publication says of its sources, and the seal that it keeps of them.

use std::rc::Rc;

use super::generated::pinned_result;
use super::value::Publication;
use crate::check::frozen_sources;
use crate::diagnostic::finding::{Finding, Findings};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::keys;
use crate::seal::read::Seal;

impl Publication {
    /// Its sources, the first one first. Without a sound `frozen-sources` there is only that one.
    pub fn sources(&self, view: &View<'_>, findings: &mut Findings) -> Vec<DeclaredSource> {
        let first = DeclaredSource::inferred(&self.identity, &self.revision);
        let Some(result) = self.retained(view).and_then(|file| file.head().ok()) else {
            return vec![first];
        };

        let listed = frozen_sources::read_starting_with(&result, &first);
        let listed = findings.ok_or_record(listed.map_err(frozen_sources::unmendable));
        listed.flatten().unwrap_or_else(|| vec![first])
    }

    /// Its seal, if it has one that is whole and its own.
    pub fn seal(
        &self,
        view: &View<'_>,
        sources: &[DeclaredSource],
        findings: &mut Findings,
    ) -> Option<Seal> {
        let seal = findings.ok_or_record(Seal::open(view, &self.run, sources))??;
        let review = self.review_file(view).ok();

        // A result that is not the pinned one has its own finding, which the seal need not repeat.
        if Some(seal.manifest.result_sha256) != review.as_deref().and_then(pinned_result) {
            findings.ok_or_record(seal.expect_result(self.retained(view)?.digest()))?;
        }
        if let Some(review) = review {
            findings.ok_or_record(seal.expect_review(&review));
        }

        findings.add(seal.strays(view));
        Some(seal)
    }

    /// Places a finding about its source at `position`. A review names only the first.
    pub fn at_source(&self, view: &View<'_>, position: usize, finding: Finding) -> Finding {
        let head = |file: Option<Rc<File>>| file?.head().ok();

        if position == 0
            && let Some(review) = head(self.review_file(view).ok())
        {
            return review.at_key(keys::SOURCE_IDENTITY, finding);
        }
        match head(self.retained(view)) {
            Some(result) => frozen_sources::at_entry(&result, position, finding),
            None => finding.at(self.run.retained()),
        }
    }

    /// Whatever stands in its result's place, pinned or not.
    fn retained(&self, view: &View<'_>) -> Option<Rc<File>> {
        view.read(&self.run.retained()).unwrap_or_default()
    }
}
