//! A running run, shown as if it were published.

use crate::check::chain::Chain;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::publication::{Ledger, Lineage, Publication};
use crate::run::publication_progress;
use crate::run::state::Run;

/// The two documents that a run would publish.
pub struct DraftPublication {
    pub run: RunId,
    destination: ReviewPath,
    result: Vec<u8>,
    review: Vec<u8>,
}

impl DraftPublication {
    /// Its documents have to be written and tied to each other. What they say may still be wrong.
    pub fn read(view: &View<'_>, id: &RunId) -> Outcome<Self> {
        let run = Run::read(view, id)?;
        run.expect_running()?;

        let destination = publication_progress::destination(view, &run.state);
        let destination = destination.unwrap_or_else(|| id.default_review());
        let candidate = id.document_path(DocumentKind::Review);
        let chain = Chain::new(view, &run.state, Some(&destination), &candidate);
        if chain.unpublished().is_some() {
            let message = format!("the result of {id} is not complete, so it would get no page");
            let help = "read the result itself, or leave out `--run`";
            return Err(Finding::new(Code::Usage, message, help).into());
        }

        let ties = chain.ties(&[DocumentKind::Result, DocumentKind::Review]);
        ties.deny_errors()?;
        Ok(Self {
            run: id.clone(),
            result: chain.require(DocumentKind::Result)?.bytes().to_vec(),
            review: chain.require(DocumentKind::Review)?.bytes().to_vec(),
            destination,
        })
    }

    /// The files as they would be once it is published.
    pub fn laid_over<'a>(&self, mut view: View<'a>) -> View<'a> {
        for (path, bytes) in [
            (self.run.retained(), &self.result),
            (self.destination.path(), &self.review),
        ] {
            view = view.with(&path, Some(File::new(&path, bytes.as_slice())));
        }
        view
    }

    /// Makes it current, and supersedes what it would replace.
    pub fn join(&self, ledger: &Ledger, lineage: &mut Lineage) -> Outcome<()> {
        let view = self.laid_over(ledger.base.view());
        let mut draft = Publication::named(&view, &self.destination)?;
        draft.profile.extend_to(lineage.vocabulary.axis_names());

        let is_replaced = |other: &mut Publication| other.review == self.destination;
        for replaced in lineage.current.extract_if(.., is_replaced) {
            // After a publication that was interrupted, that is this very run.
            if replaced.run != self.run {
                lineage
                    .superseded
                    .splice(..0, ledger.superseded(&replaced.run)?);
            }
        }
        lineage.current.push(draft);
        Ok(())
    }
}
