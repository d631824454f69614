//! Where publication puts a run's documents, and their check as they will stand there.

use crate::check::chain::Chain;
use crate::check::content::ContentReport;
use crate::check::flags::{self, Scrutiny};
use crate::check::settings::{Sealing, Settings};
use crate::check::types::{Types, check_answers};
use crate::check::{agreement, frozen_sources, passage, placeholders};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Findings;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::run::revised;
use crate::run::state::Run;
use crate::source::tree::SourceTree;

/// What the documents cite, and the sources in which that was looked up.
pub struct CheckedDocuments {
    /// Holds the proofs. Its findings have been taken out.
    pub checked: ContentReport,
    pub tree: SourceTree,
}

impl CheckedDocuments {
    /// The phrases, names and code of each document that no source has.
    pub fn flags(&self, chain: &Chain<'_>, scrutiny: Scrutiny) -> Vec<(DocumentKind, Findings)> {
        let mut read = Vec::new();
        for (kind, proofs) in &self.checked.proofs {
            if *kind != DocumentKind::Input
                && let Some(document) = chain.document(*kind)
                && (scrutiny == Scrutiny::All || flags::may_have_phrases(&document, proofs))
            {
                let passages = passage::passages(&document, Some(*kind));
                read.push((*kind, document, passages, proofs));
            }
        }

        let writings = read
            .iter()
            .map(|(_, document, passages, proofs)| (&**document, &passages[..], &proofs[..]));
        let flags = flags::check(&Vec::from_iter(writings), &self.tree, scrutiny);

        let mut all = Vec::new();
        for ((kind, ..), flags) in read.iter().zip(flags) {
            // The words of a placeholder are the draft's, and not the author's.
            let file = chain.require(*kind);
            let mut found = file.map(|it| placeholders::check(&it)).unwrap_or_default();
            flags.into_iter().for_each(|flags| found.add(flags));

            let found = placeholders::without_echoes(found).into_iter();
            let flags = found.filter(|finding| finding.code != Code::Placeholder);
            all.push((*kind, flags.collect()));
        }
        all
    }
}

/// Checks `kinds` as they will stand once they are published.
pub fn check_documents(
    view: &View<'_>,
    run: &Run,
    chain: &Chain<'_>,
    kinds: &[DocumentKind],
    types: &Types,
) -> (Findings, CheckedDocuments) {
    let mut findings = chain.ties(kinds);
    let tree = run.source_tree(view.base, &mut findings);

    let plan = match chain.unpublished() {
        Some(_) => Plan::default(),
        None => public_changes(view, chain, &run.state.id, chain.destination()),
    };
    let mut checked = chain.content(&view.after(&plan), kinds, types, &tree);
    findings.add(std::mem::take(&mut checked.form));
    findings.add(std::mem::take(&mut checked.evidence));
    if run.state.status == Status::Running {
        let unproved = revised::unproved_searches(view, &run.state, chain, &checked, &tree);
        findings.add(unproved);
    }

    let findings = placeholders::without_echoes(findings);
    (findings, CheckedDocuments { checked, tree })
}

/// What the result has to give if it is to have a review, beyond what its type asks.
pub fn check_reviewed_result(run: &RunState, chain: &Chain<'_>, settings: &Settings) -> Findings {
    let mut findings = check_digests_published(run, chain, settings.seal);
    if let Some(result) = chain.document(DocumentKind::Result)
        && chain.unpublished().is_none()
    {
        findings.add(agreement::check_assessed(&result));
        findings.add(check_answers(&result, &settings.questions));
    }
    findings
}

/// A capture's text is sealed only under a digest that the result publishes.
pub fn check_digests_published(run: &RunState, chain: &Chain<'_>, sealing: Sealing) -> Findings {
    let sources = run.declared_sources();
    let seals_capture = sources
        .iter()
        .any(|source| !source.is_git() && sealing.covers(source));

    match chain.document(DocumentKind::Result) {
        Some(result) if seals_capture && chain.unpublished().is_none() => {
            frozen_sources::require(&result, run).into()
        }
        _ => Findings::default(),
    }
}

/// The public writes: the retained result, then the review, whose rename is the commit point.
pub fn public_changes(
    view: &View<'_>,
    chain: &Chain<'_>,
    id: &RunId,
    review: Option<&ReviewPath>,
) -> Plan {
    let existing = |path: &BasePath| view.read(path).unwrap_or_default();
    // A document that is still to be written stands in as an empty file, so that links to it
    // resolve.
    let written = |kind: DocumentKind| match chain.require(kind) {
        Ok(file) => file,
        Err(_) => File::new(chain.path(kind), ""),
    };
    let mut plan = Plan::default();

    let retained = id.retained();
    let result = written(DocumentKind::Result);
    plan.change(Phase::Stage, &retained, existing(&retained), Some(result));

    let destination = review.map(ReviewPath::path);
    if let Some(path) = &destination {
        let review = written(DocumentKind::Review);
        plan.change(Phase::Commit, path, existing(path), Some(review));
    }

    let candidate = chain.path(DocumentKind::Review);
    if destination.as_ref() != Some(&candidate) {
        plan.change(Phase::Tidy, &candidate, existing(&candidate), None);
    }
    plan
}
