//! A running run or a published review, opened for its readers.

use std::rc::Rc;

use crate::audit::file::{Audit, LONGEST_LABEL};
use crate::audit::grounds::{Grounds, proofs_of};
use crate::audit::published;
use crate::audit::sitting::Sitting;
use crate::audit::standing::{AuditedDocuments, Standing};
use crate::audit::verdict::unfit_text;
use crate::browse::evidence::{Claim, Claims, FOR_JUDGING, ProvedDocument};
use crate::check::chain::Chain;
use crate::check::evidence::proof::{self, Proof};
use crate::check::intact;
use crate::check::settings::Settings;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{is_unprintable, quote_for_message, shell_word};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::{self, Store};
use crate::io::view::View;
use crate::model::layout::{AUDITS_IN_PROGRESS, DocumentKind};
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::run::state::Run;
use crate::run::{audits, publication_progress, publish};
use crate::source::tree::SourceTree;
use crate::supply::analysis::Analysis;

/// Who judges, by its own account.
pub struct SecondReader {
    pub(super) by: String,
    /// Whether the author was the same agent, where that is known.
    pub same_agent: Option<bool>,
}

impl SecondReader {
    pub fn labelled(by: &str) -> Outcome<Self> {
        Findings::from(unfit_text("the label", by, LONGEST_LABEL, Code::Usage)).into_result()?;
        if by.contains(is_unprintable) {
            let message = "the label holds a control character";
            return Err(Finding::new(Code::Usage, message, "give a name on one line").into());
        }

        Ok(Self {
            by: by.trim().to_owned(),
            same_agent: None,
        })
    }
}

/// The passages of a review and its result, as they stood when it was opened.
pub struct Hearing<'a> {
    pub(super) base: &'a KnowledgeBase,
    pub(super) run: RunId,
    /// `None` while the run is running.
    pub(super) publication: Option<Publication>,
    pub(super) grounds: Grounds<'a>,
    /// One for each of the passages of `grounds`.
    pub(super) claims: Vec<Claim>,
    /// The path of the document of each.
    pub(super) paths: Vec<String>,
    /// What is wrong with the documents themselves.
    pub(super) flaws: Findings,
    /// A repository is there only as a seal, which cannot be searched.
    pub(super) seal_only: bool,
    tree: &'a SourceTree,
}

/// All that readers have said so far, read under the lock.
pub(super) struct Proceedings<'a> {
    pub store: Store,
    pub view: View<'a>,
    pub sittings: Vec<Sitting>,
    pub published: Vec<Audit>,
}

impl Proceedings<'_> {
    /// Takes the reader's sitting out, or begins one.
    pub fn take_sitting(&mut self, reader: &SecondReader) -> Sitting {
        let own = self.sittings.iter().position(|it| it.audit.by == reader.by);
        let mut sitting = match own {
            Some(position) => self.sittings.remove(position),
            None => Sitting::new(&reader.by),
        };

        // A reader that has passed on this very publication is not tested again.
        let mut earlier = self.published.iter();
        if own.is_none()
            && let Some(passed) = earlier.find(|it| it.by == reader.by && it.counts())
        {
            sitting.audit.controls = passed.controls;
            sitting.audit.restarts = passed.restarts;
        }

        sitting.audit.same_agent = sitting.audit.same_agent.max(reader.same_agent);
        sitting
    }
}

impl<'a> Hearing<'a> {
    /// `tree` holds the sources of `analysis`.
    pub fn open(
        base: &'a KnowledgeBase,
        analysis: &Analysis,
        tree: &'a SourceTree,
    ) -> Outcome<Self> {
        let view = base.view();
        let run = analysis.run().clone();
        let publication = publication_of(&view, analysis)?;
        expect_open(&view, &run, publication.as_ref())?;
        expect_at_hand(tree)?;

        let (documents, proofs, flaws) = match &publication {
            Some(publication) => read_publication(&view, publication, tree)?,
            None => read_run(&view, &run)?,
        };
        let grounds = Grounds::of(&documents, &proofs, tree);

        let passages_of = |kind: DocumentKind| {
            let all = grounds.each_passage();
            Vec::from_iter(all.filter(|it| it.document == Some(kind)).cloned())
        };
        let pairs = documents.iter().zip(proofs);
        let proved = pairs.map(|((kind, document), proofs)| ProvedDocument {
            passages: passages_of(*kind),
            document: Rc::clone(document),
            proofs,
        });
        let claims = Claims::of_each(proved.collect(), tree, FOR_JUDGING)?;

        let mut repositories = tree.sources().iter().filter(|it| it.commit().is_some());
        Ok(Self {
            seal_only: repositories.any(|source| source.is_sealed()),
            paths: claims
                .iter()
                .flat_map(|it| vec![it.document.path().to_owned(); it.claims.len()])
                .collect(),
            flaws,
            claims: claims.into_iter().flat_map(|it| it.claims).collect(),
            base,
            run,
            publication,
            grounds,
            tree,
        })
    }

    /// What a command calls it.
    pub fn name(&self) -> String {
        match &self.publication {
            Some(publication) => shell_word(publication.review.file_name()).into_owned(),
            None => self.run.to_string(),
        }
    }

    /// Takes the lock. The run may have ended, or the review have been replaced, while it waited.
    pub(super) fn proceedings(&self) -> Outcome<Proceedings<'a>> {
        let store = Store::lock(self.base)?;
        let view = self.base.view();
        expect_open(&view, &self.run, self.publication.as_ref())?;

        let (mut sittings, published) = match &self.publication {
            Some(publication) => {
                store.ignore(&self.base.root, AUDITS_IN_PROGRESS)?;
                let sittings = Sitting::all_in(&view, &self.folder())?;
                (sittings, published::audits(&view, publication, self.tree)?)
            }
            None => (audits::in_progress(&view, &self.run)?, Vec::new()),
        };

        // A kill may have left a sitting behind once its audit was published.
        sittings.retain(|sitting| published.iter().all(|it| it.id != sitting.audit.id));
        Ok(Proceedings {
            store,
            view,
            sittings,
            published,
        })
    }

    /// Where its sittings are. A clone has no folder for the run, and one would take the run's ID.
    pub(super) fn folder(&self) -> BasePath {
        match self.publication {
            Some(_) => AUDITS_IN_PROGRESS.join(self.run.as_str()),
            None => self.run.sittings_folder(),
        }
    }

    /// Writes the sittings.
    pub(super) fn save(&self, now: &Proceedings<'_>, sittings: &[&Sitting]) -> Outcome<()> {
        let mut plan = Plan::default();
        store::sweep(&now.view, &self.folder(), &mut plan)?;
        for sitting in sittings {
            sitting.save(&now.view, &self.folder(), Phase::Commit, &mut plan)?;
        }

        now.store.apply(&self.base.root, &plan)?;
        Ok(())
    }
}

/// The documents, the proofs of each, and their flaws.
type ProvedPair = (AuditedDocuments, Vec<Vec<Proof>>, Findings);

fn read_publication(
    view: &View<'_>,
    publication: &Publication,
    tree: &SourceTree,
) -> Outcome<ProvedPair> {
    let documents = published::documents(view, publication)?;
    let proofs = proofs_of(&documents, tree, &publication.run);

    let pairs = documents.iter().zip(&proofs);
    let flaws = pairs.flat_map(|((_, document), proofs)| proof::findings(document, proofs));
    let flaws = intact::without_edits(flaws.collect(), Some(&publication.review));
    Ok((documents, proofs, flaws))
}

fn read_run(view: &View<'_>, id: &RunId) -> Outcome<ProvedPair> {
    let run = Run::read(view, id)?;
    let candidate = id.document_path(DocumentKind::Review);
    let chain = Chain::new(view, &run.state, run.state.destination.as_ref(), &candidate);
    if let Some(disposition) = chain.unpublished() {
        let message = format!(
            "the result is {}, so no claim is published",
            disposition.name()
        );
        let help = format!("complete the run with `aas publish {id}`");
        return Err(Finding::new(Code::Usage, message, help).into());
    }

    let types = Settings::read(view)?.types;
    let (flaws, evidence) = publish::check_documents(view, &run, &chain, chain.needed(), &types);
    let documents = audits::documents(view, id)?;
    let proofs = documents
        .iter()
        .map(|(kind, _)| evidence.checked.proofs_of(*kind));
    let proofs = proofs
        .map(|proofs| proofs.unwrap_or_default().to_vec())
        .collect();
    Ok((documents, proofs, flaws))
}

/// How the audit of a run or a review stands. Only a run that has published nothing needs `tree`.
pub fn standing(view: &View<'_>, analysis: &Analysis, tree: &SourceTree) -> Outcome<Standing> {
    let Some(publication) = publication_of(view, analysis)? else {
        expect_at_hand(tree)?;
        return audits::standing(view, analysis.run(), tree);
    };
    let audits = published::in_force(view, &publication, tree)?;
    let documents = published::documents(view, &publication)?;
    Ok(Standing::of(&documents, audits))
}

fn publication_of(view: &View<'_>, analysis: &Analysis) -> Outcome<Option<Publication>> {
    match analysis {
        Analysis::Published(publication) => Ok(Some(Publication::clone(publication))),
        Analysis::Run(run) => audits::publication_of(view, &run.state),
    }
}

fn expect_open(view: &View<'_>, run: &RunId, publication: Option<&Publication>) -> Outcome<()> {
    let Some(opened) = publication else {
        return publication_progress::expect_open(view, &Run::read(view, run)?);
    };

    let standing = Publication::standing_at(view, &opened.review)?;
    if standing.is_some_and(|now| now.review_digest == opened.review_digest) {
        return Ok(());
    }
    let message = "the review of this run has been replaced or withdrawn";
    let finding = Finding::new(
        Code::FileChanged,
        message,
        "`aas list` lists those that stand",
    );
    Err(finding.at(&opened.review).into())
}

fn expect_at_hand(tree: &SourceTree) -> Outcome<()> {
    let Some(source) = tree.sources().iter().find(|source| !source.is_at_hand()) else {
        return Ok(());
    };

    let identity = source.identity.as_str();
    let message = format!(
        "{} is neither at hand nor sealed, so nothing can be judged against it",
        quote_for_message(identity)
    );
    let help = format!(
        "say where it is with `aas source bind {} PATH`; a published review takes `--fetch` too",
        shell_word(identity)
    );
    Err(Finding::new(Code::SourceUnreachable, message, help).into())
}
