//! Proves each publication once, and writes its pages from those proofs.

use std::path::Path;

use rayon::prelude::*;

use super::address::{SiteMap, from_root, result_page, review_page, search_script};
use super::draft::DraftPublication;
use super::folder::SiteFolder;
pub use super::pages::counts::VerdictCounts;
use super::pages::index::Checks;
use super::pages::subject::{PageSubject, Surroundings};
use super::pages::{compare, index, result, review};
use super::search::{SearchedPage, SearchedPublication};
use super::templates::{ASSETS, Templates};
use crate::audit;
use crate::audit::file::Audit;
use crate::check::evidence;
use crate::check::settings::{Settings, SiteSettings};
use crate::compare::earlier_reviews::EarlierReviews;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::secrets;
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::progress::Counter;
use crate::model::keys;
use crate::model::layout::{DocumentKind, SITE};
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::publication::{Ledger, Lineage, Publication};
use crate::run::audits;
use crate::run::state::Run;
use crate::supply::{Reach, SourceSupply};
use crate::verify::published;
use crate::verify::shared::Shared;

/// What a site holds.
pub struct Built {
    pub reviews: usize,
    pub results: usize,
    /// The citations of the reviews, and of the results that they rest on.
    pub citations: VerdictCounts,
    /// Why a source or a superseded result is not shown.
    pub remarks: Findings,
}

/// Builds the site in `out`, with the running run `draft` if there is one. If a publication has an
/// error, `out` stays as it was.
pub fn build(
    base: &KnowledgeBase,
    out: &Path,
    mut sources: SourceSupply,
    draft: Option<&RunId>,
) -> Outcome<Built> {
    sources.reach = Reach::SealedOrGiven;
    let shared = Shared::new(base, &sources)?;
    let settings = Settings::read(&base.view())?.site;
    let templates = Templates::compile(&settings.title, draft)?;

    let mut lineage = shown(base)?;
    let mut findings = lineage.findings.clone().deny_errors()?;
    let draft = draft.map(|run| DraftPublication::read(&base.view(), run));
    let draft = draft.transpose()?;
    if let Some(draft) = &draft {
        draft.join(&Ledger::of(base), &mut lineage)?;
    }

    let earlier_reviews = EarlierReviews::find(base, &lineage);
    recall_revisions(&mut lineage, &earlier_reviews);

    let total = lineage.current.len() + lineage.superseded.len();
    let builder = Builder {
        base,
        sources: &sources,
        shared,
        draft,
        site: Surroundings {
            map: SiteMap::of(&lineage),
            folder: SiteFolder::open(out, &*base.progress)?,
            lineage,
            earlier_reviews,
            templates,
        },
        counter: Counter::new(&*base.progress, "building pages", total),
    };

    let checks = builder.write_publications(&mut findings);
    let mut remarks = findings.deny_errors()?;
    remarks.add(builder.write_history()?);
    remarks.add(sources.unused());
    builder.write_overviews(&checks, &settings)?;
    builder.site.folder.finish()?;

    Ok(Built {
        reviews: checks.len(),
        results: total,
        citations: VerdictCounts::of(checks.iter().map(|it| &it.citations)),
        remarks,
    })
}

/// Builds the default site again, if there is one, so that no page keeps what has been purged. One
/// that cannot be built is emptied.
pub fn refresh_default(base: &KnowledgeBase) -> Outcome<()> {
    let out = base.root.join(SITE);
    base.view().refuse_symlinks(SITE)?;
    if !out.exists() {
        return Ok(());
    }

    let built = SourceSupply::new(base, &base.root, &[])
        .and_then(|sources| build(base, &out, sources, None));
    if built.is_err() {
        SiteFolder::open(&out, &*base.progress)?.finish()?;
    }
    Ok(())
}

/// What gets a page.
fn shown(base: &KnowledgeBase) -> Outcome<Lineage> {
    let mut lineage = Ledger::of(base).lineage()?;

    lineage.superseded.retain(|old| {
        let view = base.view();
        let run = &old.run;

        // A publication that was killed before its commit point has left a result, and published nothing.
        if Run::read(&view, run).is_ok_and(|local| local.state.status == Status::Running) {
            return false;
        }

        let holds_secret = old
            .result_file(&view)
            .is_ok_and(|file| secrets::find(file.bytes()).next().is_some());
        if holds_secret {
            let message =
                "this superseded result holds what looks like a secret, so it gets no page";
            let help = format!("remove it: aas withdraw {run} --purge --reason TEXT");
            let finding =
                Finding::new(Code::Secret, message, help).with_severity(Severity::Warning);
            lineage.findings.push(finding.at(run.retained()));
        }
        !holds_secret
    });
    Ok(lineage)
}

/// Only its review says that an analysis was a revision, and a superseded one has none in the tree.
fn recall_revisions(lineage: &mut Lineage, earlier_reviews: &EarlierReviews) {
    for old in &mut lineage.superseded {
        if let Some(review) = earlier_reviews.of(old) {
            old.revises = review.value(keys::REVISES).map(str::to_owned);
            old.revision_note = review.value(keys::REVISION_NOTE).map(str::to_owned);
        }
    }
}

/// Each analysis is read, proved, written and dropped on its own, so memory does not grow with
/// their text.
struct Builder<'a> {
    base: &'a KnowledgeBase,
    sources: &'a SourceSupply,
    shared: Shared<'a>,
    draft: Option<DraftPublication>,
    site: Surroundings,
    counter: Counter<'a>,
}

impl Builder<'_> {
    /// Returns what was checked of each publication that had no error.
    fn write_publications(&self, findings: &mut Findings) -> Vec<Checks> {
        let write = |publication: &Publication| match &self.draft {
            Some(draft) if draft.run == publication.run => self.write_draft(draft, publication),
            _ => self.write_publication(publication),
        };
        let outcomes = self.site.lineage.current.par_iter().map(write);
        let outcomes: Vec<_> = outcomes.inspect(|_| self.counter.tick()).collect();

        let mut all = Vec::new();
        for outcome in outcomes {
            if let Some((checks, remarks)) = findings.ok_or_record(outcome) {
                all.push(checks);
                findings.add(remarks);
            }
        }
        all
    }

    fn write_publication(&self, publication: &Publication) -> Outcome<(Checks, Findings)> {
        let view = self.base.view();
        let examination = published::examine(&view, &self.shared, publication);
        let remarks = about_sources(examination.report.findings.clone())?;

        let result = publication.result_file(&view)?.document()?;
        let review = publication.review_file(&view)?.document()?;
        let result_proofs = examination.proofs_of(DocumentKind::Result);
        let review_proofs = examination.proofs_of(DocumentKind::Review);

        let subject = PageSubject::new(
            &self.site,
            &view,
            publication,
            &examination.supplied.tree,
            (&result, result_proofs),
            Some((&review, review_proofs)),
            audit::published::standing(&view, publication)?,
        )?;
        Ok((self.write_pages(&subject)?, remarks))
    }

    /// Its author wants to see a false citation, so that is shown as false and refuses nothing.
    fn write_draft(
        &self,
        draft: &DraftPublication,
        publication: &Publication,
    ) -> Outcome<(Checks, Findings)> {
        let view = draft.laid_over(self.base.view());
        let result = publication.result_file(&view)?.document()?;
        let review = publication.review_file(&view)?.document()?;

        let mut findings = Findings::default();
        let tree = Run::read(&view, &publication.run)?.source_tree(self.base, &mut findings);
        let proofs = evidence::prove(&[&result, &review], &tree, &publication.run);

        let mut standing = audits::standing(&view, &publication.run, &tree)?;
        standing.audits.retain(Audit::is_publishable);

        let subject = PageSubject::new(
            &self.site,
            &view,
            publication,
            &tree,
            (&result, &proofs[0]),
            Some((&review, &proofs[1])),
            (!standing.audits.is_empty()).then_some(standing),
        )?;
        let checks = self.write_pages(&subject)?;
        Ok((checks, findings.at_most(Severity::Warning)))
    }

    /// The result, the review, and the text of both for the search.
    fn write_pages(&self, subject: &PageSubject<'_>) -> Outcome<Checks> {
        let folder = &self.site.folder;
        let publication = subject.publication;
        let checks = Checks::of(subject);

        let result_path = result_page(&publication.run);
        let (html, result_text) = result::render(subject, Some(publication))?;
        folder.write(&result_path, &html)?;

        let Some(annotated) = &subject.review else {
            return Ok(checks);
        };
        let review_path = review_page(&publication.review);
        let (html, review_text) = review::render(subject, annotated)?;
        folder.write(&review_path, &html)?;

        let searched = SearchedPublication {
            system: &publication.system,
            url: from_root(&review_path),
            pages: [
                SearchedPage::new("Review", from_root(&review_path), review_text),
                SearchedPage::new("Analysis", from_root(&result_path), result_text),
            ],
        };
        folder.write(&search_script(&publication.run), searched.script())?;
        Ok(checks)
    }

    fn write_history(&self) -> Outcome<Findings> {
        let results = self.site.lineage.superseded.par_iter();
        let remarks: Vec<Findings> = results
            .map(|result| self.write_superseded(result))
            .inspect(|_| self.counter.tick())
            .collect::<Outcome<_>>()?;
        Ok(remarks.into_iter().flatten().collect())
    }

    /// No review rests on it, so a false citation is shown as false and refuses nothing.
    fn write_superseded(&self, old: &Publication) -> Outcome<Findings> {
        let view = self.base.view();
        let result = old.result_file(&view)?.document()?;
        let successor = self.site.lineage.successor(old);

        let mut findings = Findings::default();
        let tree = self.sources.tree(&view, old, &mut findings);
        let proofs = evidence::prove(&[&result], &tree, &old.run).concat();

        let standing = audit::published::standing(&view, old);
        let standing = findings.ok_or_record(standing).flatten();

        let site = &self.site;
        let result = (&*result, &*proofs);
        let subject = PageSubject::new(site, &view, old, &tree, result, None, standing)?;
        let (html, _) = result::render(&subject, successor)?;
        site.folder.write(&result_page(&old.run), &html)?;

        Ok(findings.at_most(Severity::Warning))
    }

    fn write_overviews(&self, checks: &[Checks], settings: &SiteSettings) -> Outcome<()> {
        let site = &self.site;
        let lineage = &site.lineage;

        let index = index::render(lineage, checks, &settings.introduction, &site.templates)?;
        site.folder.write("index.html", &index)?;

        let comparison = compare::render(lineage, checks, &site.templates)?;
        site.folder.write("compare.html", &comparison)?;
        site.folder.write("compare.csv", compare::csv(lineage))?;

        for (path, content) in ASSETS {
            site.folder.write(path, content)?;
        }
        Ok(())
    }
}

/// Fails on an error. Of the rest it keeps what says why a source is not shown, and leaves flaws
/// of form to `verify`.
fn about_sources(findings: Findings) -> Outcome<Findings> {
    let is_refused = findings.reach(Severity::Error);
    let kept = findings.into_iter().filter(|finding| {
        finding.severity == Severity::Error || (!is_refused && finding.code == Code::SourceSkipped)
    });
    kept.collect::<Findings>().deny_errors()
}
