//! Sets one review beside the latest commit of each of its Git sources.

use std::collections::HashSet;
use std::rc::Rc;

use super::lag::{FollowedCitation, Lag, Reason, SourceLag};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::git::{Commit, Repository};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::publication::Publication;
use crate::revise::follow::{Course, Follower};
use crate::seal::read::Seal;
use crate::source::frozen::FrozenSource;
use crate::source::{cache, declared};
use crate::supply::SourceSupply;
use crate::syntax::document::Document;

/// One source as it was reviewed and as it is, each as far as it could be had.
struct Compared {
    lag: SourceLag,
    reviewed: Option<FrozenSource>,
    latest: Option<FrozenSource>,
}

/// A lag that lacks only its counts of commits. `None` for a file that is no generated review.
pub fn measure(
    view: &View<'_>,
    path: &ReviewPath,
    supply: &SourceSupply,
    findings: &mut Findings,
) -> Outcome<Option<Lag>> {
    let Some(review) = Publication::at(view, path)? else {
        return Ok(None);
    };
    let document = review.review_file(view)?.document()?;
    let result = findings.ok_or_record(review.result_file(view).and_then(|file| file.document()));
    let sources = review.sources(view, findings);

    let mut compared = Vec::new();
    for source in &sources {
        let mut about_source = Findings::default();
        compared.push(compare(view, &review, source, supply, &mut about_source));
        findings.add(about_source.map(|finding| finding.at(path)));
    }

    // A seal has no history to count, but it has all that was cited. `verify` reports a damaged one.
    for source in compared.iter_mut().filter(|it| it.latest.is_some()) {
        if source.reviewed.is_none()
            && let Ok(Some(seal)) = Seal::open(view, &review.run, &sources)
        {
            source.reviewed = seal.source(source.lag.name.as_deref()).cloned();
        }
        source.lag.is_compared = source.reviewed.is_some();
    }

    let mut citations = None;
    if compared.iter().any(|source| source.reviewed.is_some()) {
        let followed = result.map(|it| follow(&review, [it, document], &sources, &compared));
        citations = followed.and_then(|it| findings.ok_or_record(it));
        if citations.is_none() {
            compared[0].lag.reason.get_or_insert(Reason::Unreadable);
        }
    }

    let mut lags = Vec::from_iter(compared.into_iter().map(|source| source.lag));
    let count = |is_counted: fn(&Course) -> bool| {
        let courses = citations.as_ref()?.iter().map(|it| &it.course);
        Some(courses.filter(|it| is_counted(it)).count())
    };
    Ok(Some(Lag {
        review: path.clone(),
        run_id: review.run.clone(),
        system: review.system,
        first: lags.remove(0),
        further_sources: lags,
        cited_files_changed: citations.as_deref().map(files_changed),
        quotes_lost: count(|course| course.is_quote_lost),
        citations_outdated: count(|course| !course.state.is_carried()),
        citations: Some(citations.unwrap_or_default()),
    }))
}

fn compare(
    view: &View<'_>,
    review: &Publication,
    source: &DeclaredSource,
    supply: &SourceSupply,
    findings: &mut Findings,
) -> Compared {
    let mut compared = Compared {
        lag: SourceLag {
            name: source.name.clone(),
            source_identity: source.identity.clone(),
            reviewed_revision: source.revision.clone(),
            head: None,
            commits_behind: None,
            reason: None,
            fetched: false,
            is_compared: false,
            repository: None,
        },
        reviewed: None,
        latest: None,
    };
    if !source.is_git() {
        compared.lag.reason = Some(Reason::Capture);
        return compared;
    }

    let head = head_of(view, review, source, supply);
    let Some((repository, head)) = findings.ok_or_record(head).flatten() else {
        compared.lag.reason = Some(Reason::OutOfReach);
        return compared;
    };

    let head_id = head.id.to_string();
    compared.latest = Some(FrozenSource::of_commit(head, &source.identity, &head_id));
    compared.lag.head = Some(head_id);
    compared.lag.fetched = supply.fetch && cache::holds(&repository.path);

    match repository.commit(&source.revision) {
        Ok(Some(commit)) => {
            let reviewed = FrozenSource::of_commit(commit, &source.identity, &source.revision);
            compared.reviewed = Some(reviewed);
        }
        Ok(None) => compared.lag.reason = Some(Reason::CommitMissing),
        Err(_) => compared.lag.reason = Some(Reason::Unreadable),
    }
    compared.lag.repository = Some(repository);
    compared
}

fn head_of(
    view: &View<'_>,
    review: &Publication,
    source: &DeclaredSource,
    supply: &SourceSupply,
) -> Outcome<Option<(Repository, Commit)>> {
    let Some(repository) = supply.latest(view, &review.run, source)? else {
        return Ok(None);
    };
    let head = repository.commit_at("HEAD")?;
    Ok(head.map(|head| (repository, head)))
}

fn follow(
    review: &Publication,
    documents: [Rc<Document>; 2],
    sources: &[DeclaredSource],
    compared: &[Compared],
) -> Outcome<Vec<FollowedCitation>> {
    let tree_of = |version: fn(&Compared) -> Option<FrozenSource>| {
        declared::tree_of(sources, |position, source| {
            version(&compared[position]).unwrap_or_else(|| declared::unopened(source))
        })
    };
    let reviewed = tree_of(|source| source.reviewed.clone());
    let latest = tree_of(|source| source.latest.clone());
    let followed = Follower::new(&reviewed, &latest).follow_documents(documents, &review.run)?;

    let mut citations = Vec::new();
    for (kind, followed) in [DocumentKind::Result, DocumentKind::Review]
        .iter()
        .zip(followed)
    {
        for (proof, course) in followed.citations() {
            let line = followed.document.text.line_of(proof.citation.span.start);
            citations
                .extend(course.map(|it| FollowedCitation::new(proof, *kind, line, it.clone())));
        }
    }
    Ok(citations)
}

/// A file that was only renamed counts too.
fn files_changed(citations: &[FollowedCitation]) -> usize {
    let mut paths = HashSet::new();
    for FollowedCitation { course, .. } in citations {
        let path = &course.earlier.path;
        let is_renamed = course.later.as_ref().is_some_and(|it| it.path != *path);
        if course.is_file_changed || is_renamed {
            paths.insert(path);
        }
    }
    paths.len()
}
