//! One published review against its retained result. This needs no run state and no source.

use std::rc::Rc;

use super::shared::Shared;
use super::{audits, sources};
use crate::check::content::{self, Placed};
use crate::check::evidence::proof::Proof;
use crate::check::intact;
use crate::check::seal;
use crate::check::ties::{self, REPORT_LABEL, REVIEW_LABEL, STATE_LABEL};
use crate::check::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::{DocumentKind, STATE};
use crate::model::run_id::RunId;
use crate::publication::catalogue::duplicate;
use crate::publication::{Ledger, Publication};
use crate::run::verify::{VerifyReport, as_published};
use crate::supply::Supplied;
use crate::syntax::document::Document;

/// What checking a publication came to, with all that a page or a seal is made from.
#[derive(Default)]
pub struct Examination {
    pub report: VerifyReport,
    pub supplied: Supplied,
    /// The citations of the result, then those of the review.
    pub proofs: Vec<(DocumentKind, Vec<Proof>)>,
}

impl Examination {
    /// The citations of one document.
    pub fn proofs_of(&self, kind: DocumentKind) -> &[Proof] {
        let found = self.proofs.iter().find(|(checked, _)| *checked == kind);
        found.map_or(&[], |(_, proofs)| proofs)
    }
}

/// Checks a publication's result, and its review unless that has been replaced.
pub fn examine(view: &View<'_>, shared: &Shared<'_>, publication: &Publication) -> Examination {
    let run = &publication.run;
    let path = publication.is_current().then_some(&publication.review);

    let mut findings = Findings::default();
    let mut review = None;
    if let Some(path) = path {
        findings.ok_or_record(view.refuse_symlinks(path));
        review = findings.ok_or_record(publication.review_file(view));
        if review.is_none() {
            return Examination {
                report: findings.into(),
                ..Examination::default()
            };
        }
    }

    let mut documents = Vec::new();
    if let Some(file) = findings.ok_or_record(publication.result_file(view))
        && let Some(result) = placed(&shared.types, DocumentKind::Result, &file)
    {
        if let Some(review) = &review {
            findings.ok_or_record(expect_at_home(
                &shared.ledger,
                publication,
                review,
                &result.document,
            ));
        }
        if let Err(foreign) = expect_own_paths(run, &result.document) {
            findings.add(intact::without_edits(foreign, path));
        }
        documents.push(result);
    }
    documents
        .extend(review.and_then(|review| placed(&shared.types, DocumentKind::Review, &review)));

    let supplied = shared
        .sources
        .supply(view, publication, shared.baseline, &mut findings);
    findings.add(sources::check(view, shared, publication, &supplied));

    let mut checked = content::check(view, run, &documents, &supplied.tree);
    let tally = checked.tally();
    if let Some(seal) = &supplied.seal {
        for (placed, (_, proofs)) in documents.iter().zip(&checked.proofs) {
            let lacking = seal::lacking(&seal.tree, &placed.document, proofs);
            checked.evidence.add(lacking);
        }
        checked.evidence = seal::blame_publication(checked.evidence);
    }

    // Published bytes cannot be mended, so only what makes them untrue is an error.
    let mut flaws = checked.form.at_most(Severity::Warning);
    flaws.add(supplied.hold_to_demand(as_published(checked.evidence)));
    findings.add(intact::without_edits(flaws, path));

    let audited = audits::check(view, shared.baseline, publication, &supplied.tree);
    findings.add(audited.unwrap_or_else(|errors| errors));

    // This comes last, so that whatever a withdrawal under way has removed is reported with it.
    findings.add(withdrawn_but_here(view, publication));
    Examination {
        report: VerifyReport {
            findings,
            tally,
            missing_sources: checked.missing_sources,
            ..VerifyReport::default()
        },
        supplied,
        proofs: checked.proofs,
    }
}

fn withdrawn_but_here(view: &View<'_>, publication: &Publication) -> Option<Finding> {
    let Publication { run, review, .. } = publication;
    if !publication.is_current() || !view.exists(&run.withdrawal()) {
        return None;
    }

    let name = shell_word(review.file_name());
    let finding = Finding::new(
        Code::WithdrawalUnfinished,
        format!("{run} was withdrawn, but its review is still here"),
        format!("finish that with `aas withdraw {name} --reason TEXT`"),
    );
    Some(finding.at(review))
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
fn expect_own_paths(run: &RunId, result: &Document) -> Outcome<()> {
    let own_paths = [
        (STATE_LABEL, run.file(STATE)),
        (REPORT_LABEL, run.document_path(DocumentKind::Report)),
    ];

    let mut findings = Findings::default();
    for (label, path) in own_paths {
        if let Err(lacking) = ties::line(result, label) {
            findings.add(lacking.at_most(Severity::Warning));
        } else {
            findings.ok_or_record(ties::expect_line(result, label, &path, "that of its run"));
        }
    }
    findings.into_result()
}

/// A review that is not where its result says is a copy if its run has another, and otherwise was
/// only renamed.
fn expect_at_home(
    ledger: &Ledger,
    publication: &Publication,
    review: &File,
    result: &Document,
) -> Outcome<()> {
    let Publication {
        run, review: path, ..
    } = publication;
    let home = ties::line(result, REVIEW_LABEL);
    if home.as_ref().is_ok_and(|home| home.value == path.as_str()) {
        return Ok(());
    }

    let finding = if let Some(twin) = ledger.reviews_of(run)?.iter().find(|other| *other != path) {
        duplicate(twin, run)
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
    Err(review.head()?.at_key(keys::ANALYSIS_RUN, finding).into())
}
