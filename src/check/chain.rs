//! The documents of one run, and the identities and digests that tie them together.
//!
//! ```text
//! memory-input.md <-digest- memory-report.md <-digest- result.md <-digest- review
//! ```

use std::rc::Rc;

use super::content::{self, ContentReport, Placed};
use super::evidence::proof;
use super::frozen_sources;
use super::placeholders;
use super::revision_marks;
use super::seal;
use super::ties::{
    self, NOT_APPLICABLE, REPORT_LABEL, REPORT_PIN_LABEL, REVIEW_LABEL, STATE_LABEL,
};
use super::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::{self, DocumentKind, GENERATOR, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_state::{Disposition, RunState, Status};
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

/// One run's documents, wherever their bytes are at present.
pub struct Chain<'a> {
    view: &'a View<'a>,
    run: &'a RunState,
    destination: Option<&'a ReviewPath>,
    /// Where the review's bytes are now: the candidate, or the destination itself.
    review: BasePath,
}

impl<'a> Chain<'a> {
    /// `review` is the path from which the review's bytes are read.
    pub fn new(
        view: &'a View<'a>,
        run: &'a RunState,
        destination: Option<&'a ReviewPath>,
        review: &BasePath,
    ) -> Self {
        Self {
            view,
            run,
            destination,
            review: review.clone(),
        }
    }

    pub fn destination(&self) -> Option<&ReviewPath> {
        self.destination
    }

    /// Where a document's bytes are.
    pub fn path(&self, kind: DocumentKind) -> BasePath {
        if kind == DocumentKind::Review {
            self.review.clone()
        } else {
            self.run.id.document_path(kind)
        }
    }

    /// A document's file, which has to be there.
    pub fn require(&self, kind: DocumentKind) -> Outcome<Rc<File>> {
        let help = || match self.run.status {
            Status::Running => format!("write it: aas draft {} {}", self.run.id, kind.name()),
            _ => "put it back from Git or a backup".to_owned(),
        };
        self.view.require(&self.path(kind), help)
    }

    /// `None` if the document is missing, or does not parse.
    pub fn document(&self, kind: DocumentKind) -> Option<Rc<Document>> {
        self.require(kind).ok()?.document().ok()
    }

    /// Why the result says that there is to be no review, if it does.
    pub fn unpublished(&self) -> Option<Disposition> {
        let result = self.document(DocumentKind::Result)?;
        Disposition::parse(result.value(keys::RESULT_DISPOSITION)?)
    }

    /// The documents that completion needs, which the result decides.
    pub fn needed(&self) -> &'static [DocumentKind] {
        if self.unpublished().is_none() {
            &DocumentKind::ALL
        } else if self.result_names_a_report() {
            &[
                DocumentKind::Input,
                DocumentKind::Report,
                DocumentKind::Result,
            ]
        } else {
            &[DocumentKind::Result]
        }
    }

    fn result_names_a_report(&self) -> bool {
        let Some(result) = self.document(DocumentKind::Result) else {
            return false;
        };
        ties::line(&result, REPORT_LABEL).is_ok_and(|line| !ties::is_not_applicable(&line))
    }

    /// Checks that each of `kinds` is there, names this run and its source, and pins the one before
    /// it.
    pub fn ties(&self, kinds: &[DocumentKind]) -> Findings {
        let mut findings = Findings::default();

        for kind in kinds.iter().copied() {
            let Some(file) = findings.ok_or_record(self.require(kind)) else {
                continue;
            };
            let check = match kind {
                // The input is free text, which only has to be there.
                DocumentKind::Input => continue,
                DocumentKind::Report => Self::report,
                DocumentKind::Result => Self::result,
                DocumentKind::Review => Self::review,
            };
            if let Some(document) = findings.ok_or_record(file.document()) {
                check(self, &document, &mut findings);
            }
        }
        findings
    }

    fn report(&self, report: &Document, findings: &mut Findings) {
        let id = &self.run.id;
        findings.add(ties::key(
            report,
            keys::ANALYSIS_RUN,
            id.as_str(),
            "this run",
        ));
        findings.add(self.source_identity(report));
        findings.add(self.source_revision(report, keys::REVIEWED_BOUNDARY));

        let stale = self.pin(
            DocumentKind::Report,
            report.value(keys::INPUT_PIN),
            findings,
        );
        findings.add(stale.map(|finding| report.at_key(keys::INPUT_PIN, finding)));
        findings.add(self.report_status(report));
    }

    /// A review needs a complete report. A result without one may rest on a blocked report.
    fn report_status(&self, report: &Document) -> Option<Finding> {
        const KEY: &str = "report-status";
        let status = report.value(KEY).unwrap_or("missing");
        if status == "complete" || (status == "blocked" && self.unpublished().is_some()) {
            return None;
        }

        let message = format!(
            "`{KEY}` is {}, but a review needs a `complete` report",
            quote_for_message(status)
        );
        let help = format!(
            "finish the report, or end the run without a review: \
             aas draft {} result --disposition blocked --reason TEXT",
            self.run.id
        );
        let finding = Finding::new(Code::ReportIncomplete, message, help);
        Some(report.at_key(KEY, finding.comparing("complete", status)))
    }

    fn result(&self, result: &Document, findings: &mut Findings) {
        let RunState { id, system, .. } = self.run;
        findings.add(ties::key(result, keys::RUN_ID, id.as_str(), "this run"));
        findings.add(ties::key(result, "system", system, "the run's system"));
        findings.add(self.disposition(result));
        if self.unpublished().is_none() || result.value(keys::REVIEWED_BOUNDARY).is_some() {
            findings.add(self.source_revision(result, keys::REVIEWED_BOUNDARY));
        }

        findings.add(frozen_sources::check(result, self.run));
        if !self.run.further.is_empty() && self.unpublished().is_none() {
            findings.add(frozen_sources::require(result, self.run));
        }

        let state = id.file(layout::STATE);
        findings.ok_or_record(ties::expect_line(
            result,
            STATE_LABEL,
            &state,
            "this run's state",
        ));
        findings.ok_or_record(self.review_line(result));
        self.report_lines(result, findings);
    }

    fn disposition(&self, result: &Document) -> Option<Finding> {
        const KEY: &str = keys::RESULT_DISPOSITION;
        if let Some(recorded) = self.run.status.disposition() {
            return ties::key(result, KEY, recorded, "the run's");
        }

        let disposition = result.value(KEY);
        if disposition == Some("complete") || self.unpublished().is_some() {
            return None;
        }
        let message = format!(
            "`{KEY}` is {}, but must be `complete`, `blocked` or `out-of-scope`",
            disposition.map_or("missing".to_owned(), quote_for_message)
        );
        Some(result.at_key(
            KEY,
            Finding::new(Code::Schema, message, "choose one of those"),
        ))
    }

    /// The line of the result that names its review.
    fn review_line(&self, result: &Document) -> Outcome<()> {
        if self.unpublished().is_some() {
            let whose = "for a result without a review it";
            return ties::expect_line(result, REVIEW_LABEL, NOT_APPLICABLE, whose);
        }

        match self.destination {
            Some(path) => ties::expect_line(
                result,
                REVIEW_LABEL,
                path.as_str(),
                "this run's destination",
            ),
            None => ties::line(result, REVIEW_LABEL).map(drop),
        }
    }

    /// The two lines of the result that name its report, and pin it.
    fn report_lines(&self, result: &Document, findings: &mut Findings) {
        if !self.needed().contains(&DocumentKind::Report) {
            let whose = "for a result without a report it";
            findings.ok_or_record(ties::line(result, REPORT_LABEL));
            findings.ok_or_record(ties::expect_line(
                result,
                REPORT_PIN_LABEL,
                NOT_APPLICABLE,
                whose,
            ));
            return;
        }

        let report = self.path(DocumentKind::Report);
        findings.ok_or_record(ties::expect_line(
            result,
            REPORT_LABEL,
            &report,
            "this run's report",
        ));

        if let Some(line) = findings.ok_or_record(ties::line(result, REPORT_PIN_LABEL)) {
            let stale = self.pin(DocumentKind::Result, Some(line.value), findings);
            findings.add(stale.map(|finding| result.text.locate(line.span, finding)));
        }
    }

    fn review(&self, review: &Document, findings: &mut Findings) {
        let id = &self.run.id;
        let retained = id.retained();
        let keys = [
            (
                keys::GENERATED_BY,
                GENERATOR,
                "the mark of a generated review",
            ),
            (keys::ANALYSIS_RUN, id.as_str(), "this run"),
            (
                keys::ANALYSIS_RESULT,
                &retained,
                "this run's retained result",
            ),
        ];
        for (key, expected, whose) in keys {
            findings.add(ties::key(review, key, expected, whose));
        }
        findings.add(self.source_identity(review));
        findings.add(self.source_revision(review, keys::REVIEWED_REVISION));
        findings.add(revision_marks::check(review, self.run.revises.as_ref()));

        let stale = self.pin(
            DocumentKind::Review,
            review.value(keys::RESULT_PIN),
            findings,
        );
        findings.add(stale.map(|finding| review.at_key(keys::RESULT_PIN, finding)));
    }

    /// A run without a source gets its finding from [`Self::source_revision`].
    fn source_identity(&self, document: &Document) -> Option<Finding> {
        let identity = self.run.source.as_ref()?.identity.as_str();
        ties::key(
            document,
            keys::SOURCE_IDENTITY,
            identity,
            "the frozen source",
        )
    }

    fn source_revision(&self, document: &Document, key: &str) -> Option<Finding> {
        let Some(source) = &self.run.source else {
            let message = "this document is about a source, but the run has frozen none";
            let help = format!("aas freeze {} --git <path or URL>", self.run.id);
            return Some(document.at_key(key, Finding::new(Code::SourceNotFrozen, message, help)));
        };
        ties::key(document, key, &source.revision, "the frozen revision")
    }

    /// Compares the pin that `holder` has with the document before it. The caller gives the finding
    /// its place.
    fn pin(
        &self,
        holder: DocumentKind,
        pinned: Option<&str>,
        findings: &mut Findings,
    ) -> Option<Finding> {
        let file = findings.ok_or_record(self.require(holder.pinned()?))?;

        let id = &self.run.id;
        let name = holder.name();
        let help = if self.run.status != Status::Running {
            "the run has ended, so put the pinned bytes back".to_owned()
        } else if holder == DocumentKind::Report {
            format!(
                "a report answers one exact input: undo the change to the input, or move the \
                 report away and write a new one with `aas draft {id} memory-report`"
            )
        } else {
            format!(
                "see that the {name} still holds for the changed document, then: aas pin {id} {name}"
            )
        };
        ties::pin(&format!("the {name}"), pinned, &file, &help)
    }

    /// Checks the types, links and evidence of those of `kinds` that can be read, each where it
    /// will stand in `future`.
    pub fn content(
        &self,
        future: &View<'_>,
        kinds: &[DocumentKind],
        types: &Types,
        tree: &SourceTree,
    ) -> ContentReport {
        let documents: Vec<Placed<'_>> = kinds
            .iter()
            .filter(|kind| **kind != DocumentKind::Input)
            .filter_map(|kind| self.placed(*kind, types))
            .collect();
        let mut checked = content::check(future, &self.run.id, &documents, tree);
        checked.evidence = seal::excuse_report(checked.evidence, &self.path(DocumentKind::Report));

        // These are worth saying only while the document can still be changed.
        if self.run.status == Status::Running {
            for (placed, (_, proofs)) in documents.iter().zip(&checked.proofs) {
                checked
                    .form
                    .add(proof::rendering_notes(&placed.document, proofs));
                if placed.kind != DocumentKind::Report {
                    checked
                        .evidence
                        .add(content::url_passwords(&placed.document));
                }
            }
        }

        if kinds.contains(&DocumentKind::Input)
            && let Ok(input) = self.require(DocumentKind::Input)
        {
            checked.form.add(placeholders::check(&input));
        }
        checked
    }

    fn placed<'t>(&self, kind: DocumentKind, types: &'t Types) -> Option<Placed<'t>> {
        let file = self.require(kind).ok()?;
        let document = file.document().ok()?;

        let stands_at = match (kind, self.destination) {
            (DocumentKind::Result, _) if self.unpublished().is_none() => self.run.id.retained(),
            (DocumentKind::Review, Some(destination)) => destination.path(),
            (DocumentKind::Review, None) => self.run.id.default_review().path(),
            _ => self.path(kind),
        };
        let document_type = if self.run.status == Status::Running {
            types.of(kind)
        } else {
            types.of_published(kind, &document)
        };

        Some(Placed {
            kind,
            file,
            document,
            stands_at,
            document_type,
        })
    }
}
