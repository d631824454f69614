//! The four documents of a revision, each pinned by the next.

use std::rc::Rc;

use serde_json::Value as Json;

use super::carry::Carrier;
use super::follow::{FollowedDocument, Follower, State};
use super::sources::Sources;
use super::{input, marks, report};
use crate::check::settings::Settings;
use crate::check::types::questions;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::DocumentKind;
use crate::model::run_state::RunState;
use crate::publication::Publication;
use crate::run::authoring::tie::tie;
use crate::syntax::document::Document;
use crate::syntax::yaml::edit;

/// A publication whose citations have been followed. That is all the reading of sources that a
/// revision needs, and it needs neither the new run's ID nor the lock.
pub struct Followed<'a> {
    earlier: &'a Publication,
    follower: &'a Follower<'a>,
    carrier: Carrier<'a>,
    result: FollowedDocument,
    review: FollowedDocument,
    /// The published result and review.
    pub files: [Rc<File>; 2],
    /// One for the report.
    quote: Option<String>,
    absences: Vec<(Span, String)>,
}

impl<'a> Followed<'a> {
    pub fn new(
        view: &View<'_>,
        earlier: &'a Publication,
        sources: &Sources,
        follower: &'a Follower<'a>,
    ) -> Outcome<Self> {
        let files = [earlier.result_file(view)?, earlier.review_file(view)?];
        let documents = [files[0].document()?, files[1].document()?];
        let [result, review] = follower.follow_documents(documents, &earlier.run)?;

        let mut absences = Vec::new();
        if follower.has_moved() {
            absences = marks::beside_absences(&result);
        }
        Ok(Self {
            carrier: Carrier::new(follower)?,
            quote: report::first_quote(&sources.frozen, &earlier.run, &result),
            files,
            earlier,
            follower,
            result,
            review,
            absences,
        })
    }

    /// What became of each citation of the result and the review.
    pub fn states(&self) -> Vec<State> {
        let citations = self.result.citations().chain(self.review.citations());
        citations.filter_map(|(_, it)| Some(it?.state)).collect()
    }

    /// The documents of `run`, in the order of the chain.
    pub fn carry(mut self, view: &View<'_>, run: &RunState) -> Outcome<[Rc<File>; 4]> {
        let settings = Settings::read(view)?;
        let finish = |kind: DocumentKind, text: String, keys: &[(&str, Json)], pinned: &File| {
            let draft = File::new(run.id.document_path(kind), text);
            let Some(document_type) = settings.types.of(kind) else {
                return Ok(draft);
            };

            let mut document = edit::set(&*draft.document()?, keys)?;
            if kind == DocumentKind::Result {
                document = questions::with_forms(&document, &settings.questions)?;
            }
            let tied = tie(&document, run, document_type, kind, Some(pinned.digest()))?;
            Outcome::Ok(File::new(&draft.path, tied))
        };
        let earlier_run = &self.earlier.run;
        let has_moved = self.follower.has_moved();

        let input = input::text(run, earlier_run, self.follower)?;
        let input = File::new(run.id.document_path(DocumentKind::Input), input);

        let basis = report::Basis {
            run: earlier_run,
            result: &self.result.document,
            quote: self.quote,
            has_moved,
        };
        let report = report::text(view, run, &settings.types, &basis)?;
        let report = finish(DocumentKind::Report, report, &[], &input)?;

        self.carrier.rename(earlier_run.as_str(), run.id.as_str());
        let result = self.carrier.carry(&self.result, self.absences);
        let dates = dates(&self.result.document, run, has_moved);
        let result = finish(DocumentKind::Result, result, &dates, &report)?;

        let old_pin = self.files[0].digest().to_string();
        self.carrier.rename(&old_pin, &result.digest().to_string());
        let review = self.carrier.carry(&self.review, Vec::new());
        let review = finish(DocumentKind::Review, review, &[], &result)?;
        Ok([input, report, result, review])
    }
}

/// Those of the result's dates that become today's. Mending a typo does not make an analysis new,
/// so they move only with its sources. The revision's own date is in its run's ID.
fn dates(result: &Document, run: &RunState, has_moved: bool) -> Vec<(&'static str, Json)> {
    let mut keys = vec![keys::RUN_DATE, "analysis-cutoff"];
    keys.retain(|key| has_moved && result.value(key).is_some());

    let dated = keys.into_iter().map(|key| (key, run.id.date().into()));
    dated.collect()
}
