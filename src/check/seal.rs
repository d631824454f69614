//! What a seal has to hold: every file that the result or the review cites.

use std::collections::BTreeSet;

use super::evidence::proof::{Proof, Verdict};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::model::layout::DocumentKind;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

/// The documents that are published, and whose evidence is therefore sealed.
pub const SEALED_DOCUMENTS: [DocumentKind; 2] = [DocumentKind::Result, DocumentKind::Review];

/// The paths that `proofs` cite in the source at `position`, as that source knows them.
pub fn cited_paths(tree: &SourceTree, position: usize, proofs: &[&Proof]) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for cited in proofs.iter().filter_map(|proof| proof.cited.as_ref()) {
        if let Some(located) = tree.locate(&cited.place.path)
            && located.index == position
        {
            paths.insert(located.path.to_owned());
        }
    }
    paths
}

/// Finds each proved citation whose file the seal lacks. Proving does not show that for a file
/// that only has to exist, nor for any file when a given source has outranked the seal.
pub fn lacking(sealed: &SourceTree, document: &Document, proofs: &[Proof]) -> Findings {
    let mut findings = Findings::default();
    for proof in proofs
        .iter()
        .filter(|proof| proof.verdict == Verdict::Proved)
    {
        if let Some(cited) = &proof.cited
            && let Some(located) = sealed.locate(&cited.place.path)
            && let Err(lacking) = located.source.expect_bytes(located.path)
        {
            let span = &proof.citation.reference_span;
            findings.add(lacking.map(|finding| document.text.locate(span.clone(), finding)));
        }
    }
    findings
}

/// A seal is not meant to hold a file that only the memory report at `report` cites, so that
/// citation is skipped without a finding.
pub fn excuse_report(findings: Findings, report: &str) -> Findings {
    let is_excused = |finding: &Finding| {
        finding.code == Code::SealIncomplete && finding.path.as_deref() == Some(report)
    };
    let others = findings.into_iter().filter(|finding| !is_excused(finding));
    blame_publication(others.collect())
}

/// Where a published document cites a file that its seal lacks, no other copy is the repair.
pub fn blame_publication(findings: Findings) -> Findings {
    findings.map(|mut finding| {
        if finding.code == Code::SealIncomplete {
            "the citation or the seal was changed after publication; take both from Git"
                .clone_into(&mut finding.help);
        }
        finding
    })
}
