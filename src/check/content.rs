//! Everything that can be checked in a document alone: its type, its links and its evidence.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::evidence;
use super::evidence::proof::{self, Proof, Tally, Verdict};
use super::rendered;
use super::types::Type;
use super::types::records::{self, Records};
use super::{links, placeholders};
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::secrets;
use crate::diagnostic::text::Text;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::{DocumentKind, MAX_REVIEW_STEM};
use crate::model::path::BasePath;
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
    pub stands_at: BasePath,
    pub document_type: Option<&'a Type>,
}

/// What checking some documents came to. The two kinds of findings stay apart, because only those
/// of evidence condemn bytes that are already published.
#[derive(Default)]
pub struct ContentReport {
    pub form: Findings,
    pub evidence: Findings,
    /// The citations of each document, in the order given.
    pub proofs: Vec<(DocumentKind, Vec<Proof>)>,
    /// The identities of the sources for want of which a quote was skipped.
    pub missing_sources: BTreeSet<String>,
}

impl ContentReport {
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
pub fn check(
    view: &View<'_>,
    run: &RunId,
    documents: &[Placed<'_>],
    tree: &SourceTree,
) -> ContentReport {
    let parsed: Vec<&Document> = documents.iter().map(|placed| &*placed.document).collect();
    let proofs = evidence::prove(&parsed, tree, run);
    let knows_attributions = !tree.first().is_some_and(FrozenSource::is_unnamed_file);

    let mut checked = ContentReport::default();
    let mut result_records = None;
    let mut review_records = None;
    for (placed, proofs) in documents.iter().zip(proofs) {
        let records = Records::of(&placed.document, placed.kind);
        checked.form.add(form(view, placed, &records));
        let declares_records = placed.document_type.is_some_and(|own| own.has_records);
        match placed.kind {
            DocumentKind::Result if declares_records => result_records = Some(records),
            DocumentKind::Review => review_records = Some(records),
            _ => {}
        }

        if placed.kind != DocumentKind::Review && knows_attributions {
            checked
                .form
                .add(required_quote(placed, &Tally::of(&proofs), run));
        }

        checked
            .evidence
            .add(proof::findings(&placed.document, &proofs));
        if placed.kind != DocumentKind::Report {
            checked.evidence.add(secrets_in(&placed.document));
            checked.evidence.add(rendered::check(
                view,
                &placed.document,
                &placed.stands_at,
                &proofs,
            ));
        }
        checked
            .missing_sources
            .extend(missing_sources(tree, &proofs));
        checked.proofs.push((placed.kind, proofs));
    }

    if let (Some(review), Some(result)) = (review_records, result_records) {
        checked.form.add(records::check_review(&review, &result));
    }
    checked
}

/// The identities of the sources that are not at hand, and that a skipped quote may be from.
fn missing_sources(tree: &SourceTree, proofs: &[Proof]) -> Vec<String> {
    let mut missing = Vec::new();
    for (position, source) in tree.sources().iter().enumerate() {
        let needs_it = |proof: &Proof| {
            proof.verdict == Verdict::Skipped
                && proof.citation.quoted.is_some()
                && proof
                    .cited
                    .as_ref()
                    .is_none_or(|cited| cited.source == position)
        };
        if !source.is_at_hand() && proofs.iter().any(needs_it) {
            missing.push(source.identity.to_string());
        }
    }
    missing
}

fn form(view: &View<'_>, placed: &Placed<'_>, records: &Records<'_>) -> Findings {
    let document = &placed.document;
    let mut findings = placeholders::check(&placed.file);
    if let Some(document_type) = placed.document_type {
        findings.add(document_type.check(document, Some(records)));
    }
    findings.add(links::check(view, document, &placed.stands_at));

    if placed.kind == DocumentKind::Review {
        findings.add(stem_length(&placed.stands_at).map(|finding| finding.at(document.path())));
        findings.add(title_length(document));
    }
    findings
}

fn secrets_in(document: &Document) -> Findings {
    let text = &document.text;

    let mut findings = Findings::default();
    // Markdown shows `ghp\_` as `ghp_`. No line break is touched, so the lines keep their numbers.
    let unescaped;
    let shown = if text.content.contains("\\_") {
        unescaped = Text::new(&text.path, text.content.replace("\\_", "_"));
        &unescaped
    } else {
        &**text
    };
    for secret in secrets::find(shown.content.as_bytes()) {
        findings.push(secret_at(shown, secret.span.start, secret.kind));
    }
    findings
}

/// An error for each line that holds a URL's password, in a quote or in the author's own words.
pub fn url_passwords(document: &Document) -> Findings {
    let text = &document.text;

    let mut findings = Findings::default();
    for (start, line) in text.lines(0..text.content.len()) {
        if let Some(secret) = credentials::url_password(line.as_bytes()) {
            findings.push(secret_at(text, start, secret.kind));
        }
    }
    findings
}

/// It has a line and no excerpt, so that it cannot repeat any part of the secret.
fn secret_at(text: &Text, offset: usize, kind: &str) -> Finding {
    let message = format!("this line holds what looks like {kind}");
    let help = "remove it, and point to its line in the source with an anchor if it matters";
    Finding {
        line: Some(text.line_of(offset)),
        ..Finding::new(Code::Secret, message, help).at(&text.path)
    }
}

fn required_quote(placed: &Placed<'_>, tally: &Tally, run: &RunId) -> Option<Finding> {
    let status = match placed.kind {
        DocumentKind::Report => "report-status",
        _ => keys::RESULT_DISPOSITION,
    };
    if tally.quotes > 0 || placed.document.value(status) != Some("complete") {
        return None;
    }

    let message = format!(
        "a complete {} needs at least one quote from the source",
        placed.kind.name()
    );
    let help = format!("paste what this prints: aas source quote {run} PATH:A-B");
    Some(
        placed
            .document
            .at_key(status, Finding::new(Code::QuoteRequired, message, help)),
    )
}

fn title_length(review: &Document) -> Option<Finding> {
    let title = review
        .outline
        .headings
        .iter()
        .find(|heading| heading.level == 1)?;
    let length = title.text.chars().count();
    if length <= MAX_REVIEW_TITLE {
        return None;
    }

    let message =
        format!("the title has {length} characters, but may have at most {MAX_REVIEW_TITLE}");
    let finding = Finding::new(Code::NameTooLong, message, "shorten it");
    Some(review.text.locate(title.span.clone(), finding))
}

/// Refuses a review's path whose file name is too long.
pub fn stem_length(review: &str) -> Option<Finding> {
    let length = paths::stem(review).chars().count();
    if length <= MAX_REVIEW_STEM {
        return None;
    }

    let message = format!(
        "the review's file name has {length} characters before `.md`, but may have at most {MAX_REVIEW_STEM}"
    );
    Some(Finding::new(
        Code::NameTooLong,
        message,
        "choose a shorter one, as in `aas start --review NAME` or `aas publish --review NAME`",
    ))
}
