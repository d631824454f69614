//! What a revision may take on the word of the publication that it revises, and what it owes to it.

use std::cell::LazyCell;

use crate::audit::file::Audit;
use crate::audit::published;
use crate::check::chain::Chain;
use crate::check::content::ContentReport;
use crate::check::evidence::proof::Verdict;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::run_state::RunState;
use crate::publication::Publication;
use crate::source::tree::SourceTree;
use crate::syntax::search::{self, CitedSearch};

/// The publication that `run` revises, unless that has been purged.
fn earlier(view: &View<'_>, run: &RunState) -> Outcome<Option<Publication>> {
    match &run.revises {
        Some(id) => Publication::of_result(view, id),
        None => Ok(None),
    }
}

/// Its audits, with only their `wrong` verdicts. One may be added while the revision is under way.
pub fn objections(view: &View<'_>, run: &RunState) -> Outcome<Vec<Audit>> {
    let Some(earlier) = earlier(view, run)? else {
        return Ok(Vec::new());
    };
    published::objections(view, &earlier, &run.declared_sources())
}

/// An error for each search that is about to be published and has never been run. A seal cannot be
/// searched, so a revision from one may only keep those that were published of the same sources.
pub fn unproved_searches(
    view: &View<'_>,
    run: &RunState,
    chain: &Chain<'_>,
    checked: &ContentReport,
    tree: &SourceTree,
) -> Findings {
    // A source that is out of reach has a finding of its own.
    if !tree.sources().iter().all(|source| source.is_at_hand()) {
        return Findings::default();
    }
    let published = LazyCell::new(|| published_searches(view, run).unwrap_or_default());

    let mut findings = Findings::default();
    for kind in [DocumentKind::Review, DocumentKind::Result] {
        for proof in checked.proofs_of(kind).unwrap_or_default() {
            if proof.verdict == Verdict::Skipped
                && let Some(search) = proof.citation.search()
                && !published.contains(search)
                && let Some(document) = chain.document(kind)
            {
                let message = "this search is new, and cannot be run without the whole source";
                let help = "remove it, or copy your edits into a revision that has a whole clone: \
                            `aas revise REVIEW --source IDENTITY=PATH`";
                let finding = Finding::new(Code::SourceSkipped, message, help);
                let refusal = finding.with_severity(Severity::Error);
                findings.push(document.text.locate(proof.citation.span.clone(), refusal));
            }
        }
    }
    findings
}

fn published_searches(view: &View<'_>, run: &RunState) -> Outcome<Vec<CitedSearch>> {
    let earlier = earlier(view, run)?;
    let is_same =
        |it: &Publication| it.sources(view, &mut Findings::default()) == run.declared_sources();
    let Some(earlier) = earlier.filter(is_same) else {
        return Ok(Vec::new());
    };

    let mut files = vec![earlier.result_file(view)?];
    files.extend(view.read(&earlier.review)?);

    let mut searches = Vec::new();
    for file in files {
        let document = file.document()?;
        let blocks = document.outline.code.iter();
        let cited = blocks.filter(|block| block.language == search::LANGUAGE);
        searches.extend(cited.filter_map(|block| CitedSearch::parse(&block.content).ok()));
    }
    Ok(searches)
}
