//! Where each run stands, and the command that leads on.

mod checklist;

use serde::Serialize;

pub use self::checklist::ChecklistItem;
use super::fate::{Fate, Supersession};
use super::publication_progress::{self, PublicationProgress};
use super::state::Run;
use super::taken;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::shell_word;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};

/// What `status` says of one run.
#[derive(Serialize)]
pub struct RunStatus {
    pub run_id: RunId,
    pub run_dir: BasePath,
    pub system: Option<String>,
    /// `unreadable` if the run state is not valid.
    pub status: &'static str,
    pub disposition: Option<&'static str>,
    pub failure: Option<String>,
    pub review: Option<ReviewPath>,
    pub superseded: bool,
    pub interrupted: bool,
    /// Git's `HEAD` holds another result under its ID.
    pub taken: bool,
    /// Its publication was taken away before it was committed.
    pub lost: bool,
    /// The file names of the documents that are still to be written.
    pub missing: Vec<&'static str>,
    pub checklist: Vec<ChecklistItem>,
    pub next: String,
    /// What is worth a warning beside the status.
    #[serde(skip)]
    pub warnings: Findings,
}

/// Every run here. One whose state cannot be read is listed too, and its warnings say why.
pub fn all(base: &KnowledgeBase) -> Outcome<Vec<RunStatus>> {
    let mut runs = Vec::new();

    for id in base.view().runs()? {
        runs.push(one(base, &id).unwrap_or_else(|findings| RunStatus {
            warnings: findings.at_most(Severity::Warning),
            ..RunStatus::unreadable(&id)
        }));
    }
    Ok(runs)
}

/// The status of one run. The caller must not hold the lock.
pub fn one(base: &KnowledgeBase, id: &RunId) -> Outcome<RunStatus> {
    let status = RunStatus::read(&base.view(), id)?;

    // A publication that is under way looks interrupted, until it lets go of the lock.
    if status.interrupted
        && let Ok(_lock) = Store::lock(base)
    {
        return RunStatus::read(&base.view(), id);
    }
    Ok(status)
}

impl RunStatus {
    fn read(view: &View<'_>, id: &RunId) -> Outcome<Self> {
        let local = Run::read(view, id)?;
        let run = &local.state;

        let mut status = Self::unreadable(id);
        status.system = Some(run.system.clone());
        status.status = run.status.name();
        status.disposition = run.status.disposition();

        match &run.status {
            Status::Running => status.describe_running(view, &local)?,
            Status::Complete { .. } => status.describe_complete(view, run)?,
            Status::Failed { reason } => status.describe_failed(view, run, reason),
        }

        let missing = status.checklist.iter().filter(|item| item.is_missing);
        status.missing = missing.map(|item| item.name).collect();
        if let Some(command) = status
            .checklist
            .iter()
            .find_map(|item| item.command.clone())
        {
            status.next = command;
        }
        Ok(status)
    }

    fn unreadable(id: &RunId) -> Self {
        Self {
            run_id: id.clone(),
            run_dir: id.folder(),
            system: None,
            status: "unreadable",
            disposition: None,
            failure: None,
            review: None,
            superseded: false,
            interrupted: false,
            taken: false,
            lost: false,
            missing: Vec::new(),
            checklist: Vec::new(),
            next: format!("aas verify {id}"),
            warnings: Findings::default(),
        }
    }

    fn describe_running(&mut self, view: &View<'_>, local: &Run) -> Outcome<()> {
        let run = &local.state;
        let id = &run.id;
        self.review = publication_progress::destination(view, run);
        self.next = format!("aas publish {id}");

        match PublicationProgress::of(view, run)? {
            PublicationProgress::Unpublished => self.checklist = checklist::of(view, local),
            PublicationProgress::Taken => self.mark_taken(),
            PublicationProgress::Committed(_) => {
                self.mark_interrupted("interrupted after the review was put in place", "publish");
            }
            PublicationProgress::Moved(review) => {
                self.mark_interrupted(&format!("its review has been moved to {review}"), "verify");
            }
            PublicationProgress::Uncertain(_, doubt) => {
                self.mark_interrupted(&format!("a review names this run, but {doubt}"), "restore");
            }
        }
        Ok(())
    }

    fn describe_complete(&mut self, view: &View<'_>, run: &RunState) -> Outcome<()> {
        let id = &run.id;
        self.review = run.status.review().map(|(review, _)| review.clone());

        let fate = Fate::of(view, run)?;
        self.superseded = matches!(fate, Fate::Superseded(_));
        match &fate {
            Fate::Current => self.next = format!("aas handoff {id}"),
            Fate::Taken => self.mark_taken(),
            Fate::Superseded(Supersession::RenumberedTo(next)) => {
                self.next = format!("aas status {next}");
            }
            Fate::Superseded(_) | Fate::Absent { .. } => self.next = "aas verify".to_owned(),
            Fate::ResultLost => self.mark_lost(id, fate.finding(run)),
            Fate::ReviewLost { first } => self.mark_lost(first, fate.finding(run)),
        }
        Ok(())
    }

    fn describe_failed(&mut self, view: &View<'_>, run: &RunState, reason: &str) {
        self.failure = Some(reason.to_owned());

        self.next = match taken::successor(view, &run.id) {
            Some(next) => format!("aas status {next}"),
            None => {
                let system = shell_word(&run.system);
                format!("aas start --slug {} -- {system}", run.id.plain_slug())
            }
        };
    }

    fn mark_interrupted(&mut self, detail: &str, verb: &str) {
        let command = format!("aas {verb} {}", self.run_id);

        self.interrupted = true;
        self.checklist
            .push(ChecklistItem::open("publication", detail, command));
    }

    fn mark_taken(&mut self) {
        let detail = "Git's HEAD holds another result under it";
        let command = format!("aas renumber {}", self.run_id);

        self.taken = true;
        self.checklist
            .push(ChecklistItem::open("ID", detail, command));
    }

    /// `first` is the run to publish again first.
    fn mark_lost(&mut self, first: &RunId, finding: impl Into<Findings>) {
        let detail = "taken away, and on no branch";
        let command = format!("aas publish {first} --again");

        self.lost = true;
        self.checklist
            .push(ChecklistItem::open("publication", detail, command));
        self.warnings = finding.into().at_most(Severity::Warning);
    }
}
