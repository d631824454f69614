//! A run or a published review, opened with its sources for reading.

use super::SourceSupply;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::STATE;
use crate::model::run_id::RunId;
use crate::model::run_state::RunState;
use crate::publication::{Ledger, Publication};
use crate::run::state::Run;
use crate::source::tree::SourceTree;

/// What `aas source` and `aas evidence` are asked about: an analysis under way, or a published one.
pub enum Analysis {
    Run(Box<Run>),
    Published(Box<Publication>),
}

impl Analysis {
    /// The run with this ID. A clone has no run states, so there it means the run's review.
    pub fn of_run(view: &View<'_>, id: &RunId) -> Outcome<Self> {
        if !view.exists(&id.file(STATE))
            && let [review] = Ledger::of(view.base).reviews_of(id)?
        {
            return Ok(Self::Published(Box::new(Publication::named(view, review)?)));
        }
        Ok(Self::Run(Box::new(Run::read(view, id)?)))
    }

    /// The run, or the one that published the review.
    pub fn run(&self) -> &RunId {
        match self {
            Self::Run(run) => &run.state.id,
            Self::Published(publication) => &publication.run,
        }
    }

    /// Its sources. Why one is out of reach goes into `findings`.
    pub fn tree(
        &self,
        base: &KnowledgeBase,
        supply: &SourceSupply,
        findings: &mut Findings,
    ) -> Outcome<SourceTree> {
        let view = base.view();
        let publication = match self {
            Self::Published(publication) => publication,
            Self::Run(run) if supply.is_given() => &publication_of(&view, &run.state)?,
            Self::Run(run) => return Ok(run.source_tree(base, findings)),
        };
        Ok(supply.tree(&view, publication, findings))
    }
}

fn publication_of(view: &View<'_>, run: &RunState) -> Outcome<Publication> {
    if let Some(source) = &run.source
        && run.status.review().is_some()
        && let Some(mut publication) = Publication::of_result(view, &run.id)?
    {
        publication.identity = source.identity.clone();
        return Ok(publication);
    }

    let id = &run.id;
    let message = format!("`--source` and `--fetch` are for publications, and {id} has made none");
    let help = "a run reads its sources where it froze them; `aas source bind` names a new place";
    Err(Finding::new(Code::Usage, message, help).into())
}
