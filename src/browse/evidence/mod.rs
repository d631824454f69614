//! Sets each citation beside the claim that it supports and the lines that it cites.

mod claim;

use std::rc::Rc;

use crate::check::evidence::proof::{self, Proof, Verdict};
use crate::check::evidence::prove;
use crate::check::intact;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::path::BasePath;
use crate::model::run_state::Status;
use crate::run::publication_progress;
use crate::run::state::Run;
use crate::source::excerpt::{Excerpt, Framing};
use crate::source::tree::SourceTree;
use crate::supply::analysis::Analysis;
use crate::syntax::document::Document;

/// One citation, with all that a reader needs to judge it.
pub struct Exhibit {
    pub document: Rc<Document>,
    pub proof: Proof,
    /// The sentence that makes the citation, or that leads up to a quote. Empty if none does.
    pub claim: String,
    pub excerpt: Excerpt,
}

/// The citations of a run or a review.
pub struct Exhibits {
    /// The paths of the documents that were read.
    pub documents: Vec<String>,
    /// Document by document, in the order in which they stand.
    pub exhibits: Vec<Exhibit>,
    /// The errors are false citations, and documents that cannot be read.
    pub findings: Findings,
}

/// Proves the analysis's citations against `tree`, and looks up their lines.
pub fn gather(
    view: &View<'_>,
    analysis: &Analysis,
    tree: &SourceTree,
    framing: Framing,
) -> Outcome<Exhibits> {
    let mut findings = Findings::default();
    let documents = documents(view, analysis, &mut findings);

    let parsed: Vec<&Document> = documents.iter().map(Rc::as_ref).collect();
    let proofs = prove(&parsed, tree, analysis.run());
    let foci = proofs.iter().flatten().map(Proof::focus);
    let mut excerpts = Excerpt::of_each(tree, foci, framing)?.into_iter();

    let mut exhibits = Vec::new();
    for (document, proofs) in documents.iter().zip(proofs) {
        for (proof, excerpt) in proofs.into_iter().zip(&mut excerpts) {
            findings.add(findings_of(document, &proof));
            exhibits.push(Exhibit {
                document: Rc::clone(document),
                claim: claim::of(document, &proof.citation),
                proof,
                excerpt,
            });
        }
    }

    Ok(Exhibits {
        documents: parsed.iter().map(|it| it.path().to_owned()).collect(),
        exhibits,
        findings: with_fitting_help(findings, analysis),
    })
}

/// Only the documents of a running run may be mended where they are.
fn with_fitting_help(findings: Findings, analysis: &Analysis) -> Findings {
    match analysis {
        Analysis::Published(publication) => {
            intact::without_edits(findings, Some(&publication.review))
        }
        Analysis::Run(run) if run.state.status == Status::Running => findings,
        Analysis::Run(run) => {
            let path = run.state.status.review().map(|(path, _)| path);
            intact::without_edits(findings, path)
        }
    }
}

/// A false citation is an error, and nothing else is. An unchecked one says so itself.
fn findings_of(document: &Document, proof: &Proof) -> Findings {
    let findings = proof::findings(document, std::slice::from_ref(proof));
    match proof.verdict {
        Verdict::False => findings.map(|finding| finding.with_severity(Severity::Error)),
        Verdict::Proved | Verdict::Skipped => findings.at_most(Severity::Warning),
        Verdict::Unchecked => Findings::default(),
    }
}

/// The documents that can be read. Why another cannot goes into `findings`.
fn documents(view: &View<'_>, analysis: &Analysis, findings: &mut Findings) -> Vec<Rc<Document>> {
    let mut documents = Vec::new();
    match analysis {
        Analysis::Published(publication) => {
            for file in [publication.result_file(view), publication.review_file(view)] {
                documents.extend(findings.ok_or_record(file.and_then(|file| file.document())));
            }
        }
        Analysis::Run(run) => {
            for path in paths_of_run(view, run) {
                if let Some(Some(file)) = findings.ok_or_record(view.read(&path)) {
                    documents.extend(findings.ok_or_record(file.document()));
                }
            }
        }
    }
    documents
}

/// Where the run's report, result and review are, if they are written.
fn paths_of_run(view: &View<'_>, run: &Run) -> [BasePath; 3] {
    let id = &run.state.id;

    // Publication moves the candidate to its destination, where a later run may replace it.
    let mut review = id.document_path(DocumentKind::Review);
    if !view.exists(&review)
        && let Some(destination) = publication_progress::destination(view, &run.state)
        && let Ok(Some(published)) = publication_progress::own_review(view, &destination, id)
    {
        review.clone_from(&published.path);
    }

    [
        id.document_path(DocumentKind::Report),
        id.document_path(DocumentKind::Result),
        review,
    ]
}
