//! What checking makes of one citation. Findings and counts derive from these values.

use std::borrow::Cow;
use std::rc::Rc;

use serde::Serialize;

use super::fold::Extent;
use super::search::Position;
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::{MARK, masked};
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::Span;
use crate::source::excerpt::Focus;
use crate::source::hits::Hits;
use crate::source::tree::SourceTree;
use crate::syntax::citation::{Citation, CitationKind, Reference};
use crate::syntax::document::Document;
use crate::syntax::place::{LineRange, Place};
use crate::syntax::rendering::renders_verbatim;

/// One citation of a document, and whether the source bears it out.
#[derive(Clone, Debug)]
pub struct Proof {
    /// Where it stands in the document, and how it is written.
    pub citation: Citation,
    /// What it cites. `None` if it names no file of any source.
    pub cited: Option<Cited>,
    /// The lines on which a quote really stands.
    pub found: Option<LineRange>,
    /// The page on which a quote really starts, in a file that has several.
    pub page: Option<u64>,
    /// The quote is a fenced code block, and `citation.quoted` has been cut down to its content.
    pub is_fenced: bool,
    /// What a search finds, if it could be run.
    pub hits: Option<Rc<Hits>>,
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

impl Verdict {
    /// As its JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::False => "false",
            Self::Skipped => "skipped",
            Self::Unchecked => "unchecked",
        }
    }
}

impl Proof {
    /// A citation that has not been looked up yet.
    pub(super) fn skipped(citation: Citation) -> Self {
        Self {
            citation,
            cited: None,
            found: None,
            page: None,
            is_fenced: false,
            hits: None,
            verdict: Verdict::Skipped,
            findings: Vec::new(),
        }
    }

    /// An anchor that stands in no document, and has not been looked up.
    pub fn of_anchor(tree: &SourceTree, place: Place) -> Self {
        let source = tree.locate(&place.path).map(|located| located.index);
        let mut proof = Self::skipped(Citation {
            kind: CitationKind::Anchor,
            span: 0..0,
            reference_span: 0..0,
            reference: Reference::InProse(place.clone()),
            quoted: None,
        });
        proof.cited = source.map(|source| Cited { source, place });
        proof
    }

    /// The lines that it vouches for: where a quote really is, and otherwise those cited. A false
    /// anchor vouches for none, and a whole file is too much to show.
    pub fn focus(&self) -> Option<Focus<'_>> {
        let mut place = self.cited.as_ref()?.place.clone();
        if let Some(found) = self.found {
            place.lines = vec![found];
        } else if self.verdict != Verdict::Proved || !place.is_partial() {
            return None;
        }

        let quote = self.citation.quoted.as_deref();
        Some(Focus { place, quote })
    }

    /// Its quote as it may be shown. Only the source tells that some lines are a key's.
    pub fn screened<'a>(&self, quote: &'a str) -> Cow<'a, str> {
        if self.findings.iter().any(|it| it.code == Code::Secret) {
            MARK.into()
        } else {
            masked(quote)
        }
    }

    /// The source has what it cites. That does not lift an earlier refusal.
    pub(super) fn bear_out(&mut self) {
        if self.verdict == Verdict::Skipped {
            self.verdict = Verdict::Proved;
        }
    }

    pub(super) fn found_at(&mut self, position: Position, extent: Extent) {
        self.found = Some(position.lines);
        self.page = (extent.pages > 1).then_some(position.page);
    }

    pub(super) fn conclude(&mut self, verdict: Verdict, finding: impl Into<Rc<Finding>>) {
        self.verdict = verdict;
        self.findings.push(finding.into());
    }

    /// A finding about the quoted words marks them. Any other marks what names the source.
    fn span_of(&self, finding: &Finding) -> Span {
        match finding.code {
            Code::QuoteNotFound | Code::QuoteCut => self.citation.span.clone(),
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

/// A note for each quote that a forge would show as other characters than were proved.
pub fn rendering_notes(document: &Document, proofs: &[Proof]) -> Findings {
    let mut notes = Findings::default();
    for proof in proofs {
        let Some(quoted) = &proof.citation.quoted else {
            continue;
        };
        if proof.verdict == Verdict::Proved && !proof.is_fenced && !renders_verbatim(quoted) {
            let message = "Markdown reads some of this quote as markup, so a reader will not see what was proved";
            let help = "paste what `aas source quote` prints, or put the text in a fenced code block inside the quotation";
            let note = Finding::new(Code::QuoteRendering, message, help);
            notes.push(document.text.locate(proof.citation.span.clone(), note));
        }
    }
    notes
}

/// How much some documents cite.
#[derive(Clone, Copy, Default, Debug)]
pub struct Tally {
    pub quotes: usize,
    /// Quotes that were not looked for, because their source or its object was not at hand.
    pub quotes_skipped: usize,
    /// Anchors, and links into the source.
    pub anchors: usize,
    /// Blockquotes that name no source.
    pub quotations_unchecked: usize,
}

impl Tally {
    pub fn of<'a>(proofs: impl IntoIterator<Item = &'a Proof>) -> Self {
        let mut tally = Self::default();
        for proof in proofs {
            if proof.citation.quoted.is_some() {
                tally.quotes += 1;
                tally.quotes_skipped += usize::from(proof.verdict == Verdict::Skipped);
            } else if proof.citation.kind == CitationKind::Quote {
                tally.quotations_unchecked += usize::from(proof.verdict == Verdict::Unchecked);
            } else if proof.cited.is_some() {
                tally.anchors += 1;
            }
        }
        tally
    }

    pub fn quotes_checked(&self) -> usize {
        self.quotes - self.quotes_skipped
    }
}
