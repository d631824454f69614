//! What checking makes of one citation. Findings and counts derive from these values.

use std::rc::Rc;

use serde::Serialize;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::Span;
use crate::syntax::citation::{Citation, CitationKind};
use crate::syntax::document::Document;
use crate::syntax::place::{LineRange, Place};

/// One citation of a document, and whether the source bears it out.
#[derive(Clone, Debug)]
pub struct Proof {
    /// Where it stands in the document, and how it is written.
    pub citation: Citation,
    /// What it cites. `None` if it names no file of any source.
    pub cited: Option<Cited>,
    /// The lines on which a quote really stands.
    pub found: Option<LineRange>,
    pub verdict: Verdict,
    /// What there is to say about it, without a place. Many citations of one file may share one.
    pub(super) findings: Vec<Rc<Finding>>,
}

/// A place in the source tree.
#[derive(Clone, Debug)]
pub struct Cited {
    /// The position of its source in the tree.
    pub source: usize,
    /// By its path in the tree, which starts with the name of a further source.
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The source has that file, those lines and that text.
    Proved,
    /// It does not, or the citation is written so that it cannot be checked.
    False,
    /// The source was not at hand.
    Skipped,
    /// It cites nothing that any source could settle.
    Unchecked,
}

impl Proof {
    /// A citation that has not been looked up yet.
    pub(super) fn skipped(citation: Citation, cited: Option<Cited>) -> Self {
        Self {
            citation,
            cited,
            found: None,
            verdict: Verdict::Skipped,
            findings: Vec::new(),
        }
    }

    pub(super) fn conclude(&mut self, verdict: Verdict, finding: impl Into<Rc<Finding>>) {
        self.verdict = verdict;
        self.findings.push(finding.into());
    }

    /// A finding about the quoted words marks them. Any other marks what names the source.
    fn span_of(&self, finding: &Finding) -> Span {
        match finding.code {
            Code::QuoteNotFound => self.citation.span.clone(),
            _ => self.citation.reference_span.clone(),
        }
    }
}

/// What is wrong with the citations of `document`, each finding at its place.
pub fn findings(document: &Document, proofs: &[Proof]) -> Findings {
    let mut findings = Findings::default();
    for proof in proofs {
        for finding in &proof.findings {
            let span = proof.span_of(finding);
            findings.push(document.text.locate(span, Finding::clone(finding)));
        }
    }
    findings
}

/// How much some documents cite.
#[derive(Clone, Copy, Default, Debug)]
pub struct Tally {
    pub quotes: usize,
    /// Quotes that were not looked for, because their source or its object was not at hand.
    pub quotes_skipped: usize,
    /// Anchors, and links into the source.
    pub anchors: usize,
}

impl Tally {
    pub fn of<'a>(proofs: impl IntoIterator<Item = &'a Proof>) -> Self {
        let mut tally = Self::default();
        for proof in proofs {
            if proof.citation.quoted.is_some() {
                tally.quotes += 1;
                tally.quotes_skipped += usize::from(proof.verdict == Verdict::Skipped);
            } else if proof.citation.kind != CitationKind::Quote && proof.cited.is_some() {
                tally.anchors += 1;
            }
        }
        tally
    }

    pub fn quotes_checked(&self) -> usize {
        self.quotes - self.quotes_skipped
    }
}
