//! Each passage with all that it cites. This knows nothing of runs or publications.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::opening;
use crate::check::evidence::proof::{self, Proof, Verdict};
use crate::check::flags;
use crate::check::passage::Passage;
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::source::excerpt::{Excerpt, Framing};
use crate::source::tree::SourceTree;
use crate::syntax::citation::CitationKind;
use crate::syntax::document::Document;

/// How much a reader who is to judge a passage is shown of each citation.
pub const FOR_JUDGING: Framing = Framing {
    context: 3,
    most_lines: 200,
    width: 400,
};

/// A document with the proofs of its citations.
pub struct ProvedDocument {
    pub document: Rc<Document>,
    pub passages: Vec<Passage>,
    pub proofs: Vec<Proof>,
}

/// One citation, with the lines that it cites.
#[derive(Clone)]
pub struct Exhibit {
    pub proof: Proof,
    /// Its context includes the line that opens the enclosing function or section.
    pub excerpt: Excerpt,
}

/// A passage, with all that a reader needs to judge it.
pub struct Claim {
    /// Any secret in its text is masked.
    pub passage: Passage,
    pub exhibits: Vec<Exhibit>,
    /// The quotes and searches just before it, which belong to the passage before.
    pub lead_in: Vec<Exhibit>,
    /// Its phrases, names and code that no source has.
    pub flags: Findings,
}

/// All that one document claims and cites, in order.
pub struct Claims {
    pub document: Rc<Document>,
    pub claims: Vec<Claim>,
    /// The citations of a document that has no passage to give them to.
    pub unclaimed: Vec<Exhibit>,
}

impl Claims {
    /// Looks up the lines of each document's proofs, which were made against `tree`.
    pub fn of_each(
        documents: Vec<ProvedDocument>,
        tree: &SourceTree,
        framing: Framing,
    ) -> Outcome<Vec<Self>> {
        let proofs = documents.iter().flat_map(|proved| &proved.proofs);
        let mut excerpts = Excerpt::of_each(tree, proofs.clone().map(Proof::focus), framing)?;
        opening::add(tree, proofs.zip(&mut excerpts), framing.width)?;

        let writings = documents
            .iter()
            .map(|it| (&*it.document, &it.passages[..], &it.proofs[..]));
        let flags = flags::check(&Vec::from_iter(writings), tree, flags::Scrutiny::All);

        let mut excerpts = excerpts.into_iter();
        let mut all = Vec::new();
        for (proved, flags) in documents.into_iter().zip(flags) {
            let pairs = proved.proofs.into_iter().zip(&mut excerpts);
            let exhibits = pairs.map(|(proof, excerpt)| Exhibit { proof, excerpt });
            let flagged = proved.passages.into_iter().zip(flags);
            all.push(Self::sharing_out(
                proved.document,
                flagged,
                exhibits.collect(),
            ));
        }
        Ok(all)
    }

    fn sharing_out(
        document: Rc<Document>,
        passages: impl Iterator<Item = (Passage, Findings)>,
        exhibits: Vec<Exhibit>,
    ) -> Self {
        let before = |offset| exhibits.partition_point(|it| it.proof.citation.span.start < offset);

        let mut claims = Vec::new();
        let mut previous_end = document.body.start;
        for (mut passage, flags) in passages {
            passage.block.text = masked(&passage.block.text).into_owned();
            passage.block.heading = masked(&passage.block.heading).into_owned();
            passage.block.columns = masked(&passage.block.columns).into_owned();

            let span = &passage.block.span;
            let since_previous = before(previous_end.min(span.start))..before(span.start);
            let is_lead_in = |it: &&Exhibit| {
                let citation = &it.proof.citation;
                matches!(citation.kind, CitationKind::Quote | CitationKind::Search)
                    && !passage.reach.contains(&citation.span.start)
            };
            previous_end = previous_end.max(span.end);

            let own = before(passage.reach.start)..before(passage.reach.end);
            claims.push(Claim {
                exhibits: exhibits[own].to_vec(),
                lead_in: Vec::from_iter(
                    exhibits[since_previous].iter().filter(is_lead_in).cloned(),
                ),
                flags,
                passage,
            });
        }

        let is_shared_out = claims.iter().any(|claim| !claim.exhibits.is_empty());
        Self {
            document,
            claims,
            unclaimed: if is_shared_out { Vec::new() } else { exhibits },
        }
    }

    /// Every citation, with the passage that it belongs to.
    pub fn exhibits(&self) -> impl Iterator<Item = (Option<&Passage>, &Exhibit)> {
        let claimed = self.claims.iter().flat_map(|claim| {
            let exhibits = claim.exhibits.iter();
            exhibits.map(|exhibit| (Some(&claim.passage), exhibit))
        });
        claimed.chain(self.unclaimed.iter().map(|exhibit| (None, exhibit)))
    }

    /// A false citation is an error, and nothing else is. An unchecked one says so itself.
    pub fn findings(&self) -> Findings {
        let mut all = Findings::default();
        for (_, Exhibit { proof, .. }) in self.exhibits() {
            let findings = proof::findings(&self.document, std::slice::from_ref(proof));
            all.add(match proof.verdict {
                Verdict::False => findings.map(|finding| finding.with_severity(Severity::Error)),
                Verdict::Proved | Verdict::Skipped => findings.at_most(Severity::Warning),
                Verdict::Unchecked => Findings::default(),
            });
        }

        for claim in &self.claims {
            all.add(claim.flags.clone().at_most(Severity::Note));
        }
        all
    }
}

impl Claim {
    /// The codes of its flags, each once.
    pub fn flag_codes(&self) -> Vec<Code> {
        let codes: BTreeSet<Code> = self.flags.iter().map(|flag| flag.code).collect();
        codes.into_iter().collect()
    }
}

impl Exhibit {
    /// What it cites, such as `src/agent.py:6`. Empty if it names no file, and is no search.
    pub fn place(&self) -> String {
        if let Some(search) = self.proof.citation.search() {
            return masked(&search.to_string()).into_owned();
        }
        let Some(cited) = &self.proof.cited else {
            return String::new();
        };

        let mut place = cited.place.clone();
        if !place.is_partial() {
            place.lines.extend(self.proof.found);
        }
        if place.path.is_empty() {
            place.path = "the whole repository".to_owned();
        }
        place.to_string()
    }

    /// The cited lines without their context, or the hits, and `…` for any that are left out.
    pub fn text(&self) -> String {
        if let Some(hits) = &self.proof.hits {
            return hits.lines(usize::MAX).join("\n");
        }

        let cited = self.excerpt.lines.iter().filter(|line| !line.is_context);
        let mut lines: Vec<&str> = cited.map(|line| line.text()).collect();
        if self.excerpt.lines_left_out > 0 {
            lines.push("…");
        }
        lines.join("\n")
    }
}
