//! Which reviews have fallen behind their source, and whether that touches what they rest on.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::supply::SourceSupply;
use crate::check::evidence;
use crate::check::evidence::proof::Proof;
use crate::check::evidence::search::{self, Bounds, Found, Sought};
use crate::check::publication::{self, Review};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::git::{Commit, Kind, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{self, ReviewPath};
use crate::model::run_id::RunId;
use crate::source::file::SourceFile;
use crate::source::open;
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;

/// A count is nothing where the source, or enough of its history, is out of reach.
#[derive(Serialize)]
pub struct Lag {
    pub review: ReviewPath,
    pub run_id: RunId,
    pub system: String,
    pub source_identity: Identity,
    pub reviewed_revision: String,
    pub head: Option<String>,
    pub commits_behind: Option<usize>,
    pub cited_files_changed: Option<usize>,
    pub quotes_lost: Option<usize>,
    /// What `--git` would be given to analyse the source again.
    #[serde(skip)]
    pub location: Option<String>,
}

impl Lag {
    /// A history too shallow to count still shows that `HEAD` has moved.
    pub fn is_behind(&self) -> bool {
        self.commits_behind.map_or(
            self.head
                .as_ref()
                .is_some_and(|head| *head != self.reviewed_revision),
            |count| count > 0,
        )
    }
}

/// A review that cannot be read gets a warning, and hides no other.
pub fn survey(base: &KnowledgeBase, sources: &SourceSupply) -> Outcome<(Vec<Lag>, Findings)> {
    let measure = |path: &ReviewPath| {
        let mut findings = Findings::default();
        let lag = lag(base, path, sources, &mut findings);
        (findings.ok_or_record(lag).flatten(), findings)
    };
    let (lags, findings): (Vec<Option<Lag>>, Vec<Findings>) =
        base.view().reviews()?.par_iter().map(measure).unzip();
    Ok((
        lags.into_iter().flatten().collect(),
        findings
            .into_iter()
            .flatten()
            .collect::<Findings>()
            .at_most(Severity::Warning),
    ))
}

fn lag(
    base: &KnowledgeBase,
    path: &ReviewPath,
    sources: &SourceSupply,
    findings: &mut Findings,
) -> Outcome<Option<Lag>> {
    let view = base.view();
    let Some(file) = publication::generated(&view, path)? else {
        return Ok(None);
    };
    let review = Review::parse(&file)?;
    let result = findings.ok_or_record(review.result(&view).and_then(|result| result.document()));
    let mut lag = Lag {
        review: path.clone(),
        run_id: review.run.clone(),
        system: result
            .as_ref()
            .and_then(|result| result.value("system"))
            .unwrap_or(path.stem())
            .to_owned(),
        source_identity: review.identity.clone(),
        reviewed_revision: review.revision.clone(),
        head: None,
        commits_behind: None,
        cited_files_changed: None,
        quotes_lost: None,
        location: None,
    };
    let repository = is_commit_id(&review.revision)
        .then(|| {
            let source = DeclaredSource::inferred(&review.identity, &review.revision);
            sources.latest(&view, &review.run, &source)
        })
        .transpose();
    let Some(repository) = findings
        .ok_or_record(repository.map_err(|found| found.map(|finding| finding.at(path))))
        .flatten()
        .flatten()
    else {
        return Ok(Some(lag));
    };
    let Some(head) = findings
        .ok_or_record(repository.commit_at("HEAD"))
        .flatten()
    else {
        return Ok(Some(lag));
    };
    (lag.head, lag.location) = (Some(head.id.to_string()), location(&repository));
    let Ok(Some(reviewed)) = repository.commit(&review.revision) else {
        return Ok(Some(lag));
    };
    lag.commits_behind = repository.commits_between(&reviewed, &head);

    if let Some(result) = &result {
        let tree = open::commit(&repository, &review.identity, &review.revision)?.into();
        let proofs = evidence::prove(&[result, &review.document], &tree, &review.run).concat();
        (lag.cited_files_changed, lag.quotes_lost) = damage(&proofs, &reviewed, &head).ok().unzip();
    }
    Ok(Some(lag))
}

/// A clone in the cache is named by its URL, so that the next run fetches it again.
fn location(repository: &Repository) -> Option<String> {
    let is_cached = repository
        .path
        .parent()
        .is_some_and(|folder| folder.ends_with(layout::SOURCES));
    if is_cached {
        repository.origin()
    } else {
        repository.path.to_str().map(str::to_owned)
    }
}

/// How many cited files differ at `head`, and how many quotes are no longer in their file.
fn damage(proofs: &[Proof], reviewed: &Commit, head: &Commit) -> Outcome<(usize, usize)> {
    let mut quotes_by_file: BTreeMap<&str, Vec<Sought<'_>>> = BTreeMap::new();
    for proof in proofs {
        let Some(cited) = &proof.cited else { continue };
        let quotes = quotes_by_file.entry(&cited.place.path).or_default();
        if let Some(text) = &proof.citation.quoted {
            quotes.push(Sought {
                text,
                lines: &[],
                page: None,
            });
        }
    }

    let (mut changed, mut lost) = (0, 0);
    for (path, quotes) in quotes_by_file {
        let now = head.entry(path)?;
        if reviewed.entry(path)?.map(|entry| entry.id) == now.as_ref().map(|entry| entry.id) {
            continue;
        }
        let bytes = now
            .filter(|entry| entry.kind == Kind::File)
            .map(|entry| head.read(&entry, path))
            .transpose()?;
        let (_, found) = search::find(
            &SourceFile::InMemory(bytes.unwrap_or_default()),
            &quotes,
            Bounds::Any,
        )?;
        (changed, lost) = (
            changed + 1,
            lost + found
                .iter()
                .filter(|found| **found == Found::Nowhere)
                .count(),
        );
    }
    Ok((changed, lost))
}
