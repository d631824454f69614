//! A proved result, with the review that rests on it: what both of their pages are made from.

use std::collections::HashMap;

use serde::Serialize;

use super::audit::PageAudit;
use super::counts::{CitationCounts, CountLine};
use super::memory::Memory;
use super::sources::{self, SourceLine};
use crate::audit::standing::Standing;
use crate::check::evidence::proof::Proof;
use crate::check::passage::{self, BlockKind, Passage};
use crate::compare::earlier_reviews::EarlierReviews;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::publication::{Lineage, Publication};
use crate::site::address::{LinkResolver, SiteMap, TO_ROOT, from_document, result_page};
use crate::site::evidence;
use crate::site::folder::SiteFolder;
use crate::site::landmarks::Landmarks;
use crate::site::markdown::{self, Annotated, RecordLinks, Rendered};
use crate::site::passages::PagePassage;
use crate::site::templates::Templates;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

/// What all pages have in common.
pub struct Surroundings {
    pub lineage: Lineage,
    pub earlier_reviews: EarlierReviews,
    pub map: SiteMap,
    pub templates: Templates,
    pub folder: SiteFolder,
}

/// A document and the proofs of its citations.
pub type WithProofs<'a> = (&'a Document, &'a [Proof]);

/// One analysis, ready to be written.
pub struct PageSubject<'a> {
    pub site: &'a Surroundings,
    pub view: &'a View<'a>,
    pub publication: &'a Publication,
    pub tree: &'a SourceTree,
    /// `None` unless it has been audited.
    pub audit: Option<Standing>,
    /// The URL of the result's page from another.
    pub result_url: String,
    pub result: Annotated<'a>,
    /// `None` for a superseded result.
    pub review: Option<Annotated<'a>>,
}

/// What the page of a review and that of a result both show.
#[derive(Serialize)]
pub struct DocumentPage<'a> {
    root: &'static str,
    run: &'a RunId,
    system: &'a str,
    description: Option<&'a str>,
    pub lede: Option<&'a PagePassage>,
    audit: Option<PageAudit<'a>>,
    revises: Option<Revises<'a>>,
    sources: Vec<SourceLine<'a>>,
    counts: Vec<CountLine>,
    pub document: Rendered<'a>,
    pub memory: Option<Memory<'a>>,
}

/// Says that an analysis was carried over from another.
#[derive(Serialize)]
struct Revises<'a> {
    run: &'a str,
    url: Option<String>,
    note: Option<&'a str>,
}

impl<'a> PageSubject<'a> {
    pub fn new(
        site: &'a Surroundings,
        view: &'a View<'a>,
        publication: &'a Publication,
        tree: &'a SourceTree,
        result: WithProofs<'a>,
        review: Option<WithProofs<'a>>,
        audit: Option<Standing>,
    ) -> Outcome<Self> {
        let judged = audit.iter().flat_map(|standing| &standing.passages);
        let states: HashMap<_, _> = judged.map(|it| (&it.passage.id, it.state())).collect();
        let declared = Landmarks::of(result.0, DocumentKind::Result);

        let documents: Vec<WithProofs<'a>> = [result].into_iter().chain(review).collect();
        let mut gathered = evidence::gather(tree, &documents)?.into_iter();
        let mut annotate = |(document, proofs): WithProofs<'a>, kind, result_url: &str| {
            let evidence = gathered.next().unwrap_or_default();
            let mut passages = Vec::new();
            for passage in passage::passages(document, Some(kind)) {
                let state = states.get(&passage.id).copied();
                passages.push(PagePassage::of(passage, state));
            }
            Annotated {
                document,
                kind,
                proofs,
                landmarks: Landmarks::of(document, kind),
                citation_ids: evidence::citation_ids(proofs, &evidence, &passages),
                evidence,
                passages,
                records: RecordLinks::of(result.0, &declared, result_url),
            }
        };

        let result_url = from_document(&result_page(&publication.run));
        Ok(Self {
            result: annotate(result, DocumentKind::Result, ""),
            review: review.map(|it| annotate(it, DocumentKind::Review, &result_url)),
            site,
            view,
            publication,
            tree,
            audit,
            result_url,
        })
    }

    /// The citations of both documents.
    pub fn counts(&self) -> CitationCounts {
        let of_review = self.review.iter().flat_map(|review| &review.evidence);
        CitationCounts::of(self.result.evidence.iter().chain(of_review))
    }

    /// The page of the result or of the review, where the other is at `other_url`. Its images are
    /// copied into the site.
    pub fn page<'s>(
        &'s self,
        own: &'s Annotated<'s>,
        other_url: &str,
    ) -> Outcome<DocumentPage<'s>> {
        let Self {
            site, publication, ..
        } = self;

        let links = LinkResolver::new(&site.map, self.view, own.document.path());
        let document = markdown::render(own, links, &site.templates)?;
        for (path, image) in &document.images {
            site.folder.write(path, image.file.bytes())?;
        }

        // The axes are the result's, but stand on both pages.
        let is_here = |passage: &Passage| {
            passage.document == Some(own.kind)
                || matches!(passage.block.kind, BlockKind::Scope | BlockKind::Axis)
        };
        let audit = self.audit.as_ref();
        let revises = publication.revises.as_deref().map(|run| Revises {
            run,
            url: RunId::parse(run).and_then(|run| site.map.result_url(&run)),
            note: publication.revision_note.as_deref(),
        });

        Ok(DocumentPage {
            root: TO_ROOT,
            run: &publication.run,
            system: &publication.system,
            description: own.document.value("description"),
            lede: PagePassage::of_kind(&own.passages, BlockKind::Description),
            audit: audit.map(|it| PageAudit::of(it, self.tree, is_here, other_url)),
            revises,
            sources: sources::lines(self.tree),
            counts: CitationCounts::of(&own.evidence).lines(),
            document,
            memory: Memory::of(&publication.profile, &self.result.passages, &own.records),
        })
    }
}
