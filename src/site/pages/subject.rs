//! A proved result, with the review that rests on it: what both of their pages are made from.

use std::collections::HashMap;

use serde::Serialize;

use super::counts::CitationCounts;
use crate::audit::standing::Standing;
use crate::check::evidence::proof::Proof;
use crate::check::passage;
use crate::compare::earlier_reviews::EarlierReviews;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::publication::{Lineage, Publication};
use crate::site::address::{LinkResolver, SiteMap, from_document, result_page};
use crate::site::evidence::{self, Panel};
use crate::site::folder::SiteFolder;
use crate::site::landmarks::Landmarks;
use crate::site::markdown::{self, Annotated, RecordLinks, Rendered};
use crate::site::passages::PagePassage;
use crate::site::templates::Templates;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

/// What the pages of every result and review have in common.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub lineage: &'a Lineage,
    pub earlier_reviews: &'a EarlierReviews,
    pub map: &'a SiteMap,
    pub templates: &'a Templates,
    pub view: &'a View<'a>,
    pub folder: &'a SiteFolder,
}

/// A document and the proofs of its citations.
pub type WithProofs<'a> = (&'a Document, &'a [Proof]);

/// One analysis, ready to be written.
pub struct PageSubject<'a> {
    pub site: Surroundings<'a>,
    pub publication: &'a Publication,
    pub tree: &'a SourceTree,
    /// `None` unless it has been audited.
    pub audit: Option<Standing>,
    pub records: RecordLinks,
    /// The URL of the result's page from another.
    pub result_url: String,
    result: PageDocument<'a>,
    /// `None` for a superseded result.
    review: Option<PageDocument<'a>>,
}

struct PageDocument<'a> {
    document: &'a Document,
    kind: DocumentKind,
    proofs: &'a [Proof],
    landmarks: Landmarks,
    evidence: Vec<Panel>,
    citation_ids: Vec<String>,
    passages: Vec<PagePassage>,
}

/// Says that an analysis was carried over from another.
#[derive(Serialize)]
pub struct Revises<'a> {
    run: &'a str,
    url: Option<String>,
    note: Option<&'a str>,
}

impl<'a> PageSubject<'a> {
    pub fn new(
        site: Surroundings<'a>,
        publication: &'a Publication,
        tree: &'a SourceTree,
        result: WithProofs<'a>,
        review: Option<WithProofs<'a>>,
        audit: Option<Standing>,
    ) -> Outcome<Self> {
        let judged = audit.iter().flat_map(|standing| &standing.passages);
        let states: HashMap<_, _> = judged.map(|it| (&it.passage.id, it.state())).collect();

        let documents: Vec<WithProofs<'a>> = [result].into_iter().chain(review).collect();
        let mut gathered = evidence::gather(tree, &documents)?.into_iter();
        let mut prepare = |(document, proofs): WithProofs<'a>, kind: DocumentKind| {
            let evidence = gathered.next().unwrap_or_default();
            let mut passages = Vec::new();
            for passage in passage::passages(document, Some(kind)) {
                let state = states.get(&passage.id).copied();
                passages.push(PagePassage::of(passage, state));
            }
            PageDocument {
                document,
                kind,
                proofs,
                landmarks: Landmarks::of(document, kind),
                citation_ids: evidence::citation_ids(proofs, &evidence, &passages),
                evidence,
                passages,
            }
        };

        let result = prepare(result, DocumentKind::Result);
        let review = review.map(|review| prepare(review, DocumentKind::Review));
        Ok(Self {
            site,
            publication,
            tree,
            audit,
            records: RecordLinks::of(result.document, &result.landmarks),
            result_url: from_document(&result_page(&publication.run)),
            result,
            review,
        })
    }

    pub fn result(&self) -> Annotated<'_> {
        self.annotated(&self.result, "")
    }

    pub fn review(&self) -> Option<Annotated<'_>> {
        Some(self.annotated(self.review.as_ref()?, &self.result_url))
    }

    fn annotated<'s>(
        &'s self,
        prepared: &'s PageDocument<'_>,
        result_url: &'s str,
    ) -> Annotated<'s> {
        Annotated {
            document: prepared.document,
            kind: prepared.kind,
            landmarks: &prepared.landmarks,
            proofs: prepared.proofs,
            evidence: &prepared.evidence,
            citation_ids: &prepared.citation_ids,
            passages: &prepared.passages,
            records: &self.records,
            result_url,
        }
    }

    /// The citations of both documents.
    pub fn counts(&self) -> CitationCounts {
        let of_review = self.review.iter().flat_map(|review| &review.evidence);
        CitationCounts::of(self.result.evidence.iter().chain(of_review))
    }

    /// The body of the result or of the review. Its images are copied into the site.
    pub fn render<'s>(&'s self, annotated: Annotated<'s>) -> Outcome<Rendered<'s>> {
        let map = self.site.map;
        let links = LinkResolver::new(map, self.site.view, annotated.document.path());
        let rendered = markdown::render(annotated, links, self.site.templates)?;
        for (path, image) in &rendered.images {
            self.site.folder.write(path, image.file.bytes())?;
        }
        Ok(rendered)
    }

    /// What it was carried over from, if it is no fresh analysis.
    pub fn revises(&self) -> Option<Revises<'a>> {
        let publication = self.publication;
        let run = publication.revises.as_deref()?;
        let map = self.site.map;
        Some(Revises {
            run,
            url: RunId::parse(run).and_then(|run| map.result_url(&run)),
            note: publication.revision_note.as_deref(),
        })
    }
}
