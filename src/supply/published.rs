//! What a publication says of its sources, and the seal that it keeps of them.

use std::rc::Rc;

use crate::check::frozen_sources;
use crate::check::ties::RESULT_PIN_KEY;
use crate::diagnostic::finding::{Finding, Findings};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::publication::Review;
use crate::seal::read::Seal;
use crate::syntax::identity::Identity;

/// The publication whose sources are wanted.
#[derive(Clone, Copy)]
pub enum Published<'a> {
    /// A review, with the result that it pins.
    Review(&'a Review),
    /// A result whose review has been replaced. `identity` is that of its first source, for a
    /// result that does not give it.
    Result {
        run: &'a RunId,
        identity: &'a Identity,
    },
}

impl<'a> Published<'a> {
    pub fn run(self) -> &'a RunId {
        match self {
            Self::Review(review) => &review.run,
            Self::Result { run, .. } => run,
        }
    }

    /// Its sources, the first one first. Without a sound `frozen-sources` there is only that one.
    pub fn sources(self, view: &View<'_>, findings: &mut Findings) -> Vec<DeclaredSource> {
        let result = self.result(view).and_then(|file| file.document().ok());
        let first = match self {
            Self::Review(review) => DeclaredSource::inferred(&review.identity, &review.revision),
            Self::Result { identity, .. } => {
                let revision = result.as_ref().and_then(|it| it.value("reviewed-boundary"));
                DeclaredSource::inferred(identity, revision.unwrap_or_default())
            }
        };
        let Some(result) = &result else {
            return vec![first];
        };

        let listed = match self {
            Self::Review(_) => frozen_sources::read_starting_with(result, &first),
            Self::Result { .. } => frozen_sources::read(result),
        };
        match listed {
            Ok(listed) => listed.unwrap_or_else(|| vec![first]),
            Err(unsound) => {
                findings.add(frozen_sources::unmendable(unsound));
                vec![first]
            }
        }
    }

    /// Its seal, if it has one that is whole and its own.
    pub(super) fn seal(
        self,
        view: &View<'_>,
        sources: &[DeclaredSource],
        findings: &mut Findings,
    ) -> Option<Seal> {
        let seal = findings.ok_or_record(Seal::open(view, self.run(), sources))??;

        // A result that is not the pinned one has its own finding, which the seal need not repeat.
        let actual = self.result(view).map(|result| result.digest());
        if Some(seal.manifest.result_sha256) != self.pinned_result() {
            findings.ok_or_record(seal.expect_result(actual?))?;
        }

        if let Self::Review(review) = self
            && let Ok(Some(file)) = view.read(review.document.path())
        {
            findings.ok_or_record(seal.expect_review(&file));
        }
        findings.add(seal.strays(view));
        Some(seal)
    }

    /// Places a finding about its source at `position`. A review names only the first.
    pub fn at_source(self, view: &View<'_>, position: usize, finding: Finding) -> Finding {
        if position > 0
            && let Some(file) = self.result(view)
            && let Ok(result) = file.document()
        {
            return frozen_sources::at_entry(&result, position, finding);
        }

        match self {
            Self::Review(review) => review.document.at_key("source-identity", finding),
            Self::Result { run, .. } => finding.at(run.retained()),
        }
    }

    fn result(self, view: &View<'_>) -> Option<Rc<File>> {
        view.read(&self.run().retained()).unwrap_or_default()
    }

    fn pinned_result(self) -> Option<Digest> {
        match self {
            Self::Review(review) => Digest::parse(review.document.value(RESULT_PIN_KEY)?),
            Self::Result { .. } => None,
        }
    }
}
