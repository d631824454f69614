//! The documents of one run, and the identities and digests that tie them together.
//!
//! ```text
//! memory-input.md <-digest- memory-report.md <-digest- result.md <-digest- review
//! ```

use std::rc::Rc;

use super::content::{self, Checked, Placed};
use super::placeholders;
use super::ties::{
    self, INPUT_PIN_KEY, NOT_APPLICABLE, REPORT_LABEL, REPORT_PIN_LABEL, RESULT_PIN_KEY,
    REVIEW_LABEL, STATE_LABEL,
};
use super::types::Types;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{self, DocumentKind, GENERATOR, ReviewPath};
use crate::model::run_state::{Disposition, RunState, Status};
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

pub struct Chain<'a> {
    view: &'a View<'a>,
    run: &'a RunState,
    destination: Option<&'a ReviewPath>,
    /// Where the review's bytes are now: the candidate, or the destination itself.
    review: String,
}

impl<'a> Chain<'a> {
    pub fn new(
        view: &'a View<'a>,
        run: &'a RunState,
        destination: Option<&'a ReviewPath>,
        review: &str,
    ) -> Self {
        Self {
            view,
            run,
            destination,
            review: review.to_owned(),
        }
    }

    pub fn destination(&self) -> Option<&ReviewPath> {
        self.destination
    }

    pub fn path(&self, kind: DocumentKind) -> String {
        if kind == DocumentKind::Review {
            self.review.clone()
        } else {
            self.run.id.document_path(kind)
        }
    }

    pub fn require(&self, kind: DocumentKind) -> Outcome<Rc<File>> {
        self.view
            .require(&self.path(kind), || match self.run.status {
                Status::Running => format!("write it: aas draft {} {}", self.run.id, kind.name()),
                _ => "put it back from Git or a backup".to_owned(),
            })
    }

    pub fn document(&self, kind: DocumentKind) -> Option<Rc<Document>> {
        self.require(kind).and_then(|file| file.document()).ok()
    }

    /// Why the result says that there is to be no review, if it does.
    pub fn unpublished(&self) -> Option<Disposition> {
        Disposition::parse(
            self.document(DocumentKind::Result)?
                .value("result-disposition")?,
        )
    }

    /// The documents that completion needs, which the result decides.
    pub fn needed(&self) -> &'static [DocumentKind] {
        let names_report = |result: Rc<Document>| {
            ties::line(&result, REPORT_LABEL).is_ok_and(|line| !ties::is_not_applicable(&line))
        };
        match self.unpublished() {
            None => &DocumentKind::ALL,
            Some(_)
                if self
                    .document(DocumentKind::Result)
                    .is_some_and(names_report) =>
            {
                &DocumentKind::ALL[..3]
            }
            Some(_) => &[DocumentKind::Result],
        }
    }

    /// Checks that each of `kinds` is there, names this run and its source, and pins the one before it.
    pub fn ties(&self, kinds: &[DocumentKind]) -> Findings {
        let mut findings = Findings::default();
        for kind in kinds.iter().copied() {
            let Some(file) = findings.ok_or_record(self.require(kind)) else {
                continue;
            };
            let document = if kind == DocumentKind::Input {
                None
            } else {
                findings.ok_or_record(file.document())
            };
            match (kind, document) {
                (DocumentKind::Report, Some(report)) => self.report(&report, &mut findings),
                (DocumentKind::Result, Some(result)) => self.result(&result, &mut findings),
                (DocumentKind::Review, Some(review)) => self.review(&review, &mut findings),
                _ => {}
            }
        }
        findings
    }

    fn source_keys(
        &self,
        document: &Document,
        identity_key: Option<&str>,
        revision_key: &str,
        findings: &mut Findings,
    ) {
        let Some(source) = &self.run.source else {
            let finding = Finding::new(
                Code::SourceNotFrozen,
                "this document is about a source, but the run has frozen none",
                format!("aas freeze {} --git <path or URL>", self.run.id),
            );
            return findings.push(document.at_key(revision_key, finding));
        };
        findings.add(identity_key.and_then(|key| {
            ties::key(document, key, source.identity.as_str(), "the frozen source")
        }));
        findings.add(ties::key(
            document,
            revision_key,
            &source.revision,
            "the frozen revision",
        ));
    }

    /// Compares the pin that `holder` has with the document before it. The caller gives the finding its place.
    fn pin(
        &self,
        holder: DocumentKind,
        pinned: Option<&str>,
        findings: &mut Findings,
    ) -> Option<Finding> {
        let file = findings.ok_or_record(self.require(holder.pinned()?))?;
        let id = &self.run.id;
        let help = match (&self.run.status, holder) {
            (Status::Running, DocumentKind::Report) => format!(
                "a report answers one exact input: undo the change to the input, or move the report away and write a new one with `aas draft {id} memory-report`"
            ),
            (Status::Running, _) => {
                format!(
                    "see that the {0} still holds for the changed document, then: aas pin {id} {0}",
                    holder.name()
                )
            }
            _ => "the run has ended, so put the pinned bytes back".to_owned(),
        };
        ties::pin(&format!("the {}", holder.name()), pinned, &file, &help)
    }

    fn report(&self, report: &Document, findings: &mut Findings) {
        findings.add(ties::key(
            report,
            "analysis-run",
            self.run.id.as_str(),
            "this run",
        ));
        self.source_keys(
            report,
            Some("source-identity"),
            "reviewed-boundary",
            findings,
        );
        let stale = self.pin(DocumentKind::Report, report.value(INPUT_PIN_KEY), findings);
        findings.add(stale.map(|finding| report.at_key(INPUT_PIN_KEY, finding)));
        let status = report.value("report-status").unwrap_or("missing");
        if status != "complete" && (status != "blocked" || self.unpublished().is_none()) {
            let message = format!(
                "`report-status` is {}, but a review needs a `complete` report",
                quote_for_message(status)
            );
            let help = format!(
                "finish the report, or end the run without a review: aas draft {} result --disposition blocked --reason TEXT",
                self.run.id
            );
            findings.push(report.at_key(
                "report-status",
                Finding::new(Code::ReportIncomplete, message, help).comparing("complete", status),
            ));
        }
    }

    fn result(&self, result: &Document, findings: &mut Findings) {
        let (id, is_published) = (&self.run.id, self.unpublished().is_none());
        findings.add(ties::key(result, "run-id", id.as_str(), "this run"));
        findings.add(ties::key(
            result,
            "system",
            &self.run.system,
            "the run's system",
        ));
        findings.add(self.disposition(result));
        if is_published || result.value("reviewed-boundary").is_some() {
            self.source_keys(result, None, "reviewed-boundary", findings);
        }
        findings.ok_or_record(ties::expect_line(
            result,
            STATE_LABEL,
            &id.file(layout::STATE),
            "this run's state",
        ));
        findings.ok_or_record(match self.destination {
            _ if !is_published => ties::expect_line(
                result,
                REVIEW_LABEL,
                NOT_APPLICABLE,
                "for a result without a review it",
            ),
            Some(destination) => ties::expect_line(
                result,
                REVIEW_LABEL,
                destination.as_str(),
                "this run's destination",
            ),
            None => ties::line(result, REVIEW_LABEL).map(drop),
        });
        if !self.needed().contains(&DocumentKind::Report) {
            findings.ok_or_record(ties::line(result, REPORT_LABEL));
            findings.ok_or_record(ties::expect_line(
                result,
                REPORT_PIN_LABEL,
                NOT_APPLICABLE,
                "for a result without a report it",
            ));
            return;
        }
        findings.ok_or_record(ties::expect_line(
            result,
            REPORT_LABEL,
            &id.document_path(DocumentKind::Report),
            "this run's report",
        ));
        if let Some(line) = findings.ok_or_record(ties::line(result, REPORT_PIN_LABEL)) {
            let stale = self.pin(DocumentKind::Result, Some(line.value), findings);
            findings.add(stale.map(|finding| result.text.locate(line.span, finding)));
        }
    }

    fn disposition(&self, result: &Document) -> Option<Finding> {
        const KEY: &str = "result-disposition";
        match self.run.status.disposition() {
            Some(recorded) => ties::key(result, KEY, recorded, "the run's"),
            None if self.unpublished().is_some() || result.value(KEY) == Some("complete") => None,
            None => {
                let message = format!(
                    "`{KEY}` is {}, but must be `complete`, `blocked` or `out-of-scope`",
                    result
                        .value(KEY)
                        .map_or("missing".to_owned(), quote_for_message)
                );
                Some(result.at_key(
                    KEY,
                    Finding::new(Code::Schema, message, "choose one of those"),
                ))
            }
        }
    }

    fn review(&self, review: &Document, findings: &mut Findings) {
        let id = &self.run.id;
        findings.add(ties::key(
            review,
            "generated-by",
            GENERATOR,
            "the mark of a generated review",
        ));
        findings.add(ties::key(review, "analysis-run", id.as_str(), "this run"));
        findings.add(ties::key(
            review,
            "analysis-result",
            &id.retained(),
            "this run's retained result",
        ));
        self.source_keys(
            review,
            Some("source-identity"),
            "reviewed-revision",
            findings,
        );
        let stale = self.pin(DocumentKind::Review, review.value(RESULT_PIN_KEY), findings);
        findings.add(stale.map(|finding| review.at_key(RESULT_PIN_KEY, finding)));
    }

    /// Checks the types, links and evidence of those of `kinds` that can be read, each where it will stand in `future`.
    pub fn content(
        &self,
        future: &View<'_>,
        kinds: &[DocumentKind],
        types: &Types,
        tree: &SourceTree,
    ) -> Checked {
        let placed = |kind: DocumentKind| {
            let (file, document) = (self.require(kind).ok()?, self.document(kind)?);
            let stands_at = match (kind, self.destination) {
                (DocumentKind::Result, _) if self.unpublished().is_none() => self.run.id.retained(),
                (DocumentKind::Review, Some(destination)) => destination.to_string(),
                (DocumentKind::Review, None) => self.run.id.default_review().to_string(),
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
        };
        let documents: Vec<Placed<'_>> = kinds
            .iter()
            .copied()
            .filter(|kind| *kind != DocumentKind::Input)
            .filter_map(placed)
            .collect();
        let mut checked = content::check(future, &self.run.id, &documents, tree);
        if let Some(input) = self
            .require(DocumentKind::Input)
            .ok()
            .filter(|_| kinds.contains(&DocumentKind::Input))
        {
            checked.form.add(placeholders::check(&input));
        }
        checked
    }
}
