//! Everything that can be checked in a document alone: its type, its links and its evidence.

use std::rc::Rc;

use super::evidence;
use super::evidence::proof::{self, Proof, Tally};
use super::types::Type;
use super::{links, placeholders};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, MAX_REVIEW_STEM};
use crate::model::run_id::RunId;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;
use crate::syntax::paths;

const MAX_REVIEW_TITLE: usize = 100;

/// A document, with the path at which it is to be read.
pub struct Placed<'a> {
    pub kind: DocumentKind,
    pub file: Rc<File>,
    pub document: Rc<Document>,
    pub stands_at: String,
    pub document_type: Option<&'a Type>,
}

/// The two kinds of findings stay apart, because only one of them condemns bytes that are already published.
#[derive(Default)]
pub struct Checked {
    pub form: Findings,
    pub evidence: Findings,
    /// The citations of each document, in the order given.
    pub proofs: Vec<(DocumentKind, Vec<Proof>)>,
}

impl Checked {
    /// What all the documents cite.
    pub fn tally(&self) -> Tally {
        Tally::of(self.proofs.iter().flat_map(|(_, proofs)| proofs))
    }

    /// The citations of one document, if it was checked.
    pub fn proofs_of(&self, kind: DocumentKind) -> Option<&[Proof]> {
        let (_, proofs) = self.proofs.iter().find(|(checked, _)| *checked == kind)?;
        Some(proofs)
    }
}

/// Checks each document's type, links and evidence.
pub fn check(view: &View<'_>, run: &RunId, documents: &[Placed<'_>], tree: &SourceTree) -> Checked {
    let parsed: Vec<&Document> = documents.iter().map(|placed| &*placed.document).collect();
    let proofs = evidence::prove(&parsed, tree, run);
    let knows_attributions = !tree.first().is_some_and(FrozenSource::is_unnamed_file);

    let mut checked = Checked::default();
    for (placed, proofs) in documents.iter().zip(proofs) {
        let document = &placed.document;
        checked.form.add(placeholders::check(&placed.file));
        if let Some(document_type) = placed.document_type {
            checked
                .form
                .add(document_type.check(document, Some(placed.kind)));
        }
        checked
            .form
            .add(links::check(view, document, &placed.stands_at));

        if placed.kind == DocumentKind::Review {
            checked.form.add(review_names(document, &placed.stands_at));
        } else if knows_attributions {
            checked
                .form
                .add(required_quote(placed, &Tally::of(&proofs), run));
        }

        checked.evidence.add(proof::findings(document, &proofs));
        checked.proofs.push((placed.kind, proofs));
    }
    checked
}

fn required_quote(placed: &Placed<'_>, tally: &Tally, run: &RunId) -> Option<Finding> {
    let status = if placed.kind == DocumentKind::Report {
        "report-status"
    } else {
        "result-disposition"
    };
    let message = format!(
        "a complete {} needs at least one quote from the source",
        placed.kind.name()
    );
    let finding = || {
        Finding::new(
            Code::QuoteRequired,
            message,
            format!("paste what this prints: aas source quote {run} PATH:A-B"),
        )
    };
    (tally.quotes == 0 && placed.document.value(status) == Some("complete"))
        .then(|| placed.document.at_key(status, finding()))
}

fn review_names(review: &Document, stands_at: &str) -> Findings {
    let mut findings =
        Findings::from(stem_length(stands_at).map(|finding| finding.at(review.path())));
    for title in review
        .outline
        .headings
        .iter()
        .filter(|heading| heading.level == 1)
        .take(1)
    {
        let length = title.text.chars().count();
        if length > MAX_REVIEW_TITLE {
            let message = format!(
                "the title has {length} characters, but may have at most {MAX_REVIEW_TITLE}"
            );
            findings.push(review.text.locate(
                title.span.clone(),
                Finding::new(Code::NameTooLong, message, "shorten it"),
            ));
        }
    }
    findings
}

pub fn stem_length(review: &str) -> Option<Finding> {
    let length = paths::stem(review).chars().count();
    let message = || {
        format!(
            "the review's file name has {length} characters before `.md`, but may have at most {MAX_REVIEW_STEM}"
        )
    };
    (length > MAX_REVIEW_STEM).then(|| {
        Finding::new(
            Code::NameTooLong,
            message(),
            "choose a shorter one with `--review`",
        )
    })
}
