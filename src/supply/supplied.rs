//! Gathers all the sources of one publication into a tree.

use super::options::{Required, SourceSupply};
use super::search::Search;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Findings;
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::publication::Publication;
use crate::publication::baseline::Baseline;
use crate::seal::read::Seal;
use crate::source::declared;
use crate::source::tree::SourceTree;

/// The sources of one publication.
#[derive(Default)]
pub struct Supplied {
    pub tree: SourceTree,
    /// What the publication says of them, in the order of the tree.
    pub declared: Vec<DeclaredSource>,
    /// What the search for each had to say.
    pub remarks: Vec<Findings>,
    /// Its seal, even where another copy of a source has outranked it.
    pub seal: Option<Seal>,
    /// `--require-sources` covers this publication.
    is_demanded: bool,
}

impl Supplied {
    /// A source that is at hand does not meet the demand for it while a quote of it is skipped.
    pub fn hold_to_demand(&self, evidence: Findings) -> Findings {
        evidence.map(|finding| {
            if self.is_demanded && finding.code == Code::ExtractorDiffers {
                finding.with_severity(Severity::Error)
            } else {
                finding
            }
        })
    }
}

impl SourceSupply {
    /// All the sources of a publication. One that is out of reach stands in the tree as such, and
    /// what there is to say of that, or of the seal, goes into `findings`.
    pub fn tree(
        &self,
        view: &View<'_>,
        publication: &Publication,
        findings: &mut Findings,
    ) -> SourceTree {
        self.supply(view, publication, None, findings).tree
    }

    /// Like [`Self::tree`], with the stricter rules for what is new since `baseline`.
    pub fn supply(
        &self,
        view: &View<'_>,
        publication: &Publication,
        baseline: Option<&Baseline>,
        findings: &mut Findings,
    ) -> Supplied {
        let run = &publication.run;
        let sources = publication.sources(view, findings);
        let seal = publication.seal(view, &sources, findings);
        self.given.record_wanted(&sources);

        // Only a review that is new can bring a commit that is.
        let baseline = baseline.filter(|baseline| baseline.is_new_review(run));
        let is_demanded = match self.required {
            Required::None => false,
            Required::Changed => baseline.is_some(),
            Required::All => true,
        };

        let mut remarks = Vec::new();
        let tree = declared::tree_of(&sources, |position, source| {
            // A pull request can force a run state in, so none may turn its commit into a capture.
            let recorded = self.recorded(view, run, source).filter(|record| {
                baseline.is_none() || !source.is_git() || record.kind == SourceKind::Git
            });
            let refined = refined(source, recorded.as_ref());
            // Nothing can fetch a capture, so only a demand for all sources asks for one.
            let is_required = is_demanded && (refined.is_git() || self.required == Required::All);

            let mut search = Search {
                supply: self,
                view,
                source: &refined,
                siblings: &sources,
                recorded,
                sealed: seal
                    .as_ref()
                    .and_then(|seal| seal.source(source.name.as_deref())),
                is_required,
                is_new: baseline.is_some_and(|it| it.is_new_commit(source)),
                reason: None,
                findings: Findings::default(),
            };
            let mut found = search.find();

            // Anyone can seal a text of their own and name another extractor, so where a new
            // publication's sources are required, its original has the last word.
            let is_new_and_required = baseline.is_some() && is_demanded;
            if !is_new_and_required {
                found = found.map(|found| search.or_frozen_text(found));
            }

            let placed = |finding| publication.at_source(view, position, finding);
            findings.add(search.findings.clone().map(placed));
            remarks.push(search.findings);
            found.unwrap_or_else(|| declared::unopened(&refined))
        });

        Supplied {
            tree,
            declared: sources,
            remarks,
            is_demanded,
            seal,
        }
    }
}

/// Where a publication does not name a capture's file, its local run knows more of the source.
fn refined(source: &DeclaredSource, recorded: Option<&SourceRecord>) -> DeclaredSource {
    let is_complete = source.capture().is_some_and(|it| it.file.is_some());
    match recorded {
        Some(record) if !is_complete => record.declared(source.name.as_deref()),
        _ => source.clone(),
    }
}
