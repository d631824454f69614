//! One published review against its retained result. This needs no run state and no source.

use std::rc::Rc;

use super::Shared;
use crate::check::content::{self, Placed};
use crate::check::publication::{Review, ReviewsByRun};
use crate::check::ties::{self, REPORT_LABEL, REVIEW_LABEL, STATE_LABEL};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, ReviewPath, STATE};
use crate::run::verify::Verified;
use crate::source::frozen::FrozenSource;

pub fn not_generated(path: &ReviewPath) -> Finding {
    Finding::new(
        Code::NotFound,
        "there is no generated review here",
        "name one that `aas publish` wrote",
    )
    .at(path)
}

pub fn check(view: &View<'_>, shared: &Shared<'_>, path: &ReviewPath, file: &Rc<File>) -> Verified {
    let Shared {
        types,
        sources,
        reviews,
    } = shared;
    let mut findings = Findings::default();
    findings.ok_or_record(view.refuse_symlinks(path.as_str()));
    let Some(review) = findings.ok_or_record(Review::parse(file)) else {
        return findings.into();
    };
    let result = findings.ok_or_record(review.result(view));
    if let Some(result) = &result {
        findings.ok_or_record(expect_at_home(view, reviews, path, &review, result));
        findings.ok_or_record(expect_own_paths(&review, result));
    }
    let placed = |kind: DocumentKind, file: &Rc<File>| {
        let document = file.document().ok()?;
        Some(Placed {
            kind,
            document_type: types.of_published(kind, &document),
            stands_at: file.path.clone(),
            file: Rc::clone(file),
            document,
        })
    };
    let documents: Vec<Placed<'_>> = result
        .iter()
        .filter_map(|result| placed(DocumentKind::Result, result))
        .chain(placed(DocumentKind::Review, file))
        .collect();
    let source = sources.open(view, &review, &mut findings);
    let source = source
        .unwrap_or_else(|| FrozenSource::out_of_reach(&review.identity, &review.revision, None));
    let checked = content::check(view, &review.run, &documents, &source.into());
    let tally = checked.tally();
    // Published bytes cannot be mended, so only what makes them untrue is an error.
    findings.add(checked.form.at_most(Severity::Warning));
    findings.add(checked.evidence);
    Verified { findings, tally }
}

/// A result that lacks one of these lines has a flaw of form, but one that names another run's files is untrue.
fn expect_own_paths(review: &Review, result: &File) -> Outcome<()> {
    let (result, mut findings) = (result.document()?, Findings::default());
    for (label, path) in [
        (STATE_LABEL, review.run.file(STATE)),
        (REPORT_LABEL, review.run.document_path(DocumentKind::Report)),
    ] {
        match ties::line(&result, label) {
            Ok(_) => drop(findings.ok_or_record(ties::expect_line(
                &result,
                label,
                &path,
                "that of its run",
            ))),
            Err(lacking) => findings.add(lacking.at_most(Severity::Warning)),
        }
    }
    findings.into_result()
}

/// A review that is not where its result says is a copy if its run has another, and otherwise was only renamed.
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
    let twin = reviews
        .of(view.base, &review.run)?
        .iter()
        .find(|other| *other != path);
    let finding = match (twin, home) {
        (Some(twin), _) => Finding::new(
            Code::ReviewDuplicate,
            format!(
                "{} is also a review of {}",
                quote_for_message(twin.as_str()),
                review.run
            ),
            "a run has one review; remove the copy",
        ),
        (None, Ok(home)) => Finding::new(
            Code::ReviewRenamed,
            format!(
                "its result says that this review is {}",
                quote_for_message(home.value)
            ),
            "rename it back, or publish the next run under this name",
        ),
        (None, Err(findings)) => return Err(findings.at_most(Severity::Warning)),
    };
    Err(review.document.at_key("analysis-run", finding).into())
}
