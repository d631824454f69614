//! Many publications, read on every core.

use std::collections::HashMap;

use rayon::prelude::*;

use super::value::Publication;
use crate::check::settings::Settings;
use crate::check::types::vocabulary::Vocabulary;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;

/// The publications that can be read.
#[derive(Default)]
pub struct Catalogue {
    pub publications: Vec<Publication>,
    /// The axes on which they are compared.
    pub vocabulary: Vocabulary,
    /// Why any others were left out.
    pub findings: Findings,
}

impl Catalogue {
    /// The publications among `reviews`, in that order.
    pub fn of_reviews(base: &KnowledgeBase, reviews: &[ReviewPath]) -> Self {
        let mut catalogue = Self::read(base, reviews, Publication::standing_at);
        catalogue.leave_out_copies(&base.view());

        let vocabulary = catalogue
            .findings
            .ok_or_record(Settings::vocabulary(&base.view()));
        catalogue.vocabulary = vocabulary.unwrap_or_default();
        let axes = catalogue.vocabulary.axis_names();
        for publication in &mut catalogue.publications {
            publication.profile.extend_to(axes.iter().copied());
        }
        catalogue
    }

    pub(super) fn read<T: Sync>(
        base: &KnowledgeBase,
        items: &[T],
        read: impl Fn(&View<'_>, &T) -> Outcome<Option<Publication>> + Sync,
    ) -> Self {
        // A view keeps what it reads, so each publication gets its own.
        let outcomes: Vec<_> = items
            .par_iter()
            .map(|item| read(&base.view(), item))
            .collect();

        let mut catalogue = Self::default();
        for outcome in outcomes {
            let publication = catalogue.findings.ok_or_record(outcome);
            catalogue.publications.extend(publication.flatten());
        }
        catalogue
    }

    /// A copy of a review would count one analysis twice.
    fn leave_out_copies(&mut self, view: &View<'_>) {
        let is_named_by_result = |run, review: &ReviewPath| matches!(Publication::of_result(view, run), Ok(Some(result)) if result.review == *review);

        let mut originals: HashMap<RunId, ReviewPath> = HashMap::new();
        for Publication { run, review, .. } in &self.publications {
            if !originals.contains_key(run) || is_named_by_result(run, review) {
                originals.insert(run.clone(), review.clone());
            }
        }

        self.publications.retain(|Publication { run, review, .. }| {
            let original = &originals[run];
            if original != review {
                self.findings.push(duplicate(original, run).at(review));
            }
            original == review
        });
    }
}

/// The finding for a second review of `run`, beside `twin`.
pub fn duplicate(twin: &ReviewPath, run: &RunId) -> Finding {
    let twin = quote_for_message(twin.as_str());
    Finding::new(
        Code::ReviewDuplicate,
        format!("{twin} is also a review of {run}"),
        "a run has one review; move the copy out of this folder",
    )
}
