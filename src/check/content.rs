//! Everything that can be checked in a document alone: its type, its links and its evidence.

use std::rc::Rc;

use super::evidence::{self, Against, Cited, Tally};
use super::types::Type;
use super::{links, placeholders};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, MAX_REVIEW_STEM};
use crate::model::run_id::RunId;
use crate::syntax::document::Document;
use crate::syntax::paths;
use crate::syntax::revision::is_commit_id;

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
    /// For each document, in the order given.
    pub tallies: Vec<(DocumentKind, Tally)>,
}

impl Checked {
    /// How many quotes were checked, and how many skipped.
    pub fn quotes(&self) -> (usize, usize) {
        self.tallies
            .iter()
            .fold((0, 0), |(checked, skipped), (_, tally)| {
                (
                    checked + tally.quotes - tally.skipped,
                    skipped + tally.skipped,
                )
            })
    }
}

pub fn check(
    view: &View<'_>,
    run: &RunId,
    documents: &[Placed<'_>],
    against: Against<'_>,
) -> Checked {
    let cited: Vec<Cited<'_>> = documents
        .iter()
        .map(|placed| Cited::new(&placed.document, against))
        .collect();
    let (evidence, tallies) = evidence::check(&cited, against, run);
    let mut form = Findings::default();
    for (placed, tally) in documents.iter().zip(&tallies) {
        let document = &placed.document;
        form.add(placeholders::check(&placed.file));
        form.add(
            placed
                .document_type
                .map(|document_type| document_type.check(document, Some(placed.kind)))
                .unwrap_or_default(),
        );
        form.add(links::check(view, document, &placed.stands_at));
        match placed.kind {
            DocumentKind::Review => form.add(review_names(document, &placed.stands_at)),
            // Without the capture's name, not every attribution to it can be recognised.
            _ if matches!(against, Against::Record { revision, .. } if !is_commit_id(revision)) => {
            }
            _ => form.add(required_quote(placed, tally, run)),
        }
    }
    Checked {
        form,
        evidence,
        tallies: documents
            .iter()
            .map(|placed| placed.kind)
            .zip(tallies)
            .collect(),
    }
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
