//! One published review against its retained result. This needs no run state and no source.

use std::rc::Rc;

use super::shared::Shared;
use crate::check::content::{self, Placed};
use crate::check::evidence::proof::Proof;
use crate::check::intact;
use crate::check::seal;
use crate::check::ties::{self, REPORT_LABEL, REVIEW_LABEL, STATE_LABEL};
use crate::check::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, ReviewPath, STATE};
use crate::publication::records;
use crate::publication::{Review, ReviewsByRun};
use crate::run::verify::VerifyReport;
use crate::seal::read::Seal;
use crate::source::tree::SourceTree;
use crate::supply::Published;

/// A checked publication, with what a page needs to show its citations.
#[derive(Default)]
pub struct ProvedPublication {
    pub verified: VerifyReport,
    pub tree: SourceTree,
    /// What the publication says of each source in the tree.
    pub declared: Vec<DeclaredSource>,
    pub seal: Option<Seal>,
    /// The citations of the result, then those of the review.
    pub proofs: Vec<(DocumentKind, Vec<Proof>)>,
}

/// Checks the generated review that was read from `path`, and the result that it pins.
pub fn examine(
    view: &View<'_>,
    shared: &Shared<'_>,
    path: &ReviewPath,
    file: &Rc<File>,
) -> ProvedPublication {
    let mut findings = Findings::default();
    findings.ok_or_record(view.refuse_symlinks(path.as_str()));

    let Some(review) = findings.ok_or_record(Review::parse(file)) else {
        return ProvedPublication {
            verified: findings.into(),
            ..ProvedPublication::default()
        };
    };

    findings.add(records::check_review(view, path, &review.run));

    let mut documents = Vec::new();
    if let Some(result) = findings.ok_or_record(review.result(view)) {
        findings.ok_or_record(expect_at_home(
            view,
            &shared.reviews,
            path,
            &review,
            &result,
        ));
        if let Err(foreign) = expect_own_paths(&review, &result) {
            findings.add(intact::without_edits(foreign, Some(path)));
        }
        documents.extend(placed(&shared.types, DocumentKind::Result, &result));
    }
    documents.extend(placed(&shared.types, DocumentKind::Review, file));

    let published = Published::Review(&review);
    let supplied = shared
        .sources
        .supply(view, published, shared.baseline, &mut findings);

    let mut checked = content::check(view, &review.run, &documents, &supplied.tree);
    let tally = checked.tally();
    if let Some(seal) = &supplied.seal {
        for (placed, (_, proofs)) in documents.iter().zip(&checked.proofs) {
            let lacking = seal::lacking(&seal.tree, &placed.document, proofs);
            checked.evidence.add(lacking);
        }
        checked.evidence = seal::blame_publication(checked.evidence);
    }

    let is_new = shared
        .baseline
        .is_some_and(|baseline| baseline.is_new_review(&review.run));
    let flaws = as_published(checked.form, checked.evidence, is_new);
    findings.add(intact::without_edits(flaws, Some(path)));
    ProvedPublication {
        verified: VerifyReport {
            findings,
            tally,
            missing_sources: checked.missing_sources,
            ..VerifyReport::default()
        },
        tree: supplied.tree,
        declared: supplied.declared,
        seal: supplied.seal,
        proofs: checked.proofs,
    }
}

/// Published bytes cannot be mended, so only what makes them untrue is an error. The rules on how
/// to cite are still held against a new review, since it can be published again before it is merged.
fn as_published(form: Findings, evidence: Findings, is_new: bool) -> Findings {
    let mut findings = form.map(|flaw| {
        if flaw.is_waivable || flaw.severity < Severity::Error {
            flaw
        } else {
            flaw.with_severity(Severity::Warning)
        }
    });
    findings.add(evidence);

    if is_new { findings } else { findings.waived() }
}

/// A published file, where it stands. `None` if it does not parse, which has been reported.
fn placed<'a>(types: &'a Types, kind: DocumentKind, file: &Rc<File>) -> Option<Placed<'a>> {
    let document = file.document().ok()?;

    Some(Placed {
        kind,
        document_type: types.of_published(kind, &document),
        stands_at: file.path.clone(),
        file: Rc::clone(file),
        document,
    })
}

/// A result that lacks one of these lines has a flaw of form, but one that names another run's
/// files is untrue.
fn expect_own_paths(review: &Review, result: &File) -> Outcome<()> {
    let result = result.document()?;
    let own_paths = [
        (STATE_LABEL, review.run.file(STATE)),
        (REPORT_LABEL, review.run.document_path(DocumentKind::Report)),
    ];

    let mut findings = Findings::default();
    for (label, path) in own_paths {
        if let Err(lacking) = ties::line(&result, label) {
            findings.add(lacking.at_most(Severity::Warning));
        } else {
            findings.ok_or_record(ties::expect_line(&result, label, &path, "that of its run"));
        }
    }
    findings.into_result()
}

/// A review that is not where its result says is a copy if its run has another, and otherwise was
/// only renamed.
fn expect_at_home(
    view: &View<'_>,
    reviews: &ReviewsByRun,
    path: &ReviewPath,
    review: &Review,
    result: &File,
) -> Outcome<()> {
    let result = result.document()?;
    let home = ties::line(&result, REVIEW_LABEL);
    if home.as_ref().is_ok_and(|home| home.value == path.as_str()) {
        return Ok(());
    }

    let of_same_run = reviews.of(view.base, &review.run)?;
    let finding = if let Some(twin) = of_same_run.iter().find(|other| *other != path) {
        let twin = quote_for_message(twin.as_str());
        Finding::new(
            Code::ReviewDuplicate,
            format!("{twin} is also a review of {}", review.run),
            "a run has one review; move the copy out of this folder",
        )
    } else {
        let home = home.map_err(|lacking| {
            intact::without_edits(lacking.at_most(Severity::Warning), Some(path))
        })?;
        let home = quote_for_message(home.value);
        Finding::new(
            Code::ReviewRenamed,
            format!("its result says that this review is {home}"),
            "rename it back, or publish the next run under this name",
        )
    };
    Err(review.document.at_key("analysis-run", finding).into())
}
