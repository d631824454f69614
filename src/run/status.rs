//! What each run has, what it lacks, and the command that leads on.

use serde::Serialize;

use super::publication_progress::{self, PublicationProgress};
use super::state::Run;
use crate::check::chain::Chain;
use crate::check::placeholders;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{counted, shell_word};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::{Expected, Status};

#[derive(Serialize)]
pub struct RunStatus {
    pub run_id: RunId,
    pub run_dir: String,
    pub system: Option<String>,
    /// `unreadable` if the run state is not valid.
    pub status: &'static str,
    pub disposition: Option<&'static str>,
    pub failure: Option<String>,
    pub review: Option<ReviewPath>,
    pub superseded: bool,
    pub interrupted: bool,
    pub missing: Vec<&'static str>,
    pub checklist: Vec<Item>,
    pub next: String,
}

#[derive(Serialize)]
pub struct Item {
    pub name: &'static str,
    pub done: bool,
    pub detail: String,
}

/// Every run here. One whose state cannot be read is listed too, and the findings say why.
pub fn all(base: &KnowledgeBase) -> Outcome<(Vec<RunStatus>, Findings)> {
    let mut findings = Findings::default();
    let status = |id: RunId| {
        findings
            .ok_or_record(one(base, &id))
            .unwrap_or_else(|| RunStatus::unreadable(&id))
    };
    let runs = base.view().runs()?.into_iter().map(status).collect();
    Ok((runs, findings.at_most(Severity::Warning)))
}

pub fn one(base: &KnowledgeBase, id: &RunId) -> Outcome<RunStatus> {
    let view = base.view();
    let run = Run::read(&view, id)?;
    let state = &run.state;
    let mut status = RunStatus {
        system: Some(state.system.clone()),
        status: state.status.name(),
        disposition: state.status.disposition(),
        review: publication_progress::destination(&view, state)
            .filter(|_| state.status == Status::Running || state.status.review().is_some()),
        superseded: publication_progress::superseded(&view, state).is_some(),
        ..RunStatus::unreadable(id)
    };
    status.next = match &state.status {
        Status::Running => status.follow(&view, &run)?,
        Status::Complete { .. } if status.superseded => "aas verify".to_owned(),
        Status::Complete { .. } => format!("aas handoff {id}"),
        Status::Failed { reason } => {
            status.failure = Some(reason.clone());
            format!(
                "aas start --slug {} -- {}",
                id.slug(),
                shell_word(&state.system)
            )
        }
    };
    Ok(status)
}

impl RunStatus {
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
            missing: Vec::new(),
            checklist: Vec::new(),
            next: format!("aas verify {id}"),
        }
    }

    /// Adds a line to the checklist, and passes on the command that it still needs.
    fn item(
        &mut self,
        name: &'static str,
        detail: impl Into<String>,
        needs: Option<String>,
    ) -> Option<String> {
        self.checklist.push(Item {
            name,
            done: needs.is_none(),
            detail: detail.into(),
        });
        needs
    }

    /// Fills in the checklist of a running run, and returns the first command that it needs.
    fn follow(&mut self, view: &View<'_>, run: &Run) -> Outcome<String> {
        let (state, id) = (&run.state, &run.state.id);
        let recovery = match PublicationProgress::of(view, state)? {
            PublicationProgress::Unpublished => None,
            PublicationProgress::Committed(_) => self.item(
                "publication",
                "interrupted after the review was put in place",
                Some(format!("aas publish {id}")),
            ),
            PublicationProgress::Moved(review) => self.item(
                "publication",
                format!("its review has been moved to {review}"),
                Some(format!("aas verify {id}")),
            ),
            PublicationProgress::Uncertain(_, doubt) => self.item(
                "publication",
                format!("a review names this run, but {doubt}"),
                Some(format!("aas restore {id}")),
            ),
        };
        if let Some(recovery) = recovery {
            self.interrupted = true;
            return Ok(recovery);
        }
        let chain = Chain::new(
            view,
            state,
            state.destination.as_ref(),
            &id.document_path(DocumentKind::Review),
        );
        let mut needs = Vec::new();
        if chain.unpublished().is_none() {
            needs.push(match &state.source {
                Some(source) => self.item(
                    "source",
                    format!("{} at {}", source.identity, source.revision),
                    None,
                ),
                None => self.item(
                    "source",
                    "not frozen",
                    Some(format!("aas freeze {id} --git <path or URL>")),
                ),
            });
            needs.push(self.destination(view, run));
        }
        needs.extend(
            chain
                .needed()
                .iter()
                .map(|kind| self.document(&chain, id, *kind)),
        );
        if view.exists(&id.retained()) {
            needs.push(self.item(
                "publication",
                "an attempt stopped before it changed the review",
                Some(format!("aas publish {id}")),
            ));
        }
        Ok(needs
            .into_iter()
            .flatten()
            .next()
            .unwrap_or_else(|| format!("aas publish {id}")))
    }

    fn destination(&mut self, view: &View<'_>, run: &Run) -> Option<String> {
        let inspect = Some(format!("aas inspect {}", run.state.id));
        let (Some(review), Some(expected)) = (&run.state.destination, run.state.expected) else {
            return self.item("destination", "not inspected", inspect);
        };
        match view
            .read(review.as_str())
            .map(|file| Expected::of(file.as_ref()))
        {
            Ok(Expected(None)) if expected.0.is_none() => {
                self.item("destination", format!("{review}, which is free"), None)
            }
            Ok(actual) if actual == expected => self.item(
                "destination",
                format!("{review}, whose review will be replaced"),
                None,
            ),
            // Whether to replace somebody else's review is a decision, which the refusal of `prepare` lays out.
            _ => self.item(
                "destination",
                format!("{review} has changed since it was inspected"),
                Some(format!("aas prepare {}", run.state.id)),
            ),
        }
    }

    fn document(&mut self, chain: &Chain<'_>, id: &RunId, kind: DocumentKind) -> Option<String> {
        let (name, command) = (kind.file_name(), |verb: &str| {
            Some(format!("aas {verb} {id} {}", kind.name()))
        });
        let file = match chain.require(kind) {
            Ok(file) => file,
            Err(findings) if findings.has(Code::DocumentMissing) => {
                self.missing.push(name);
                return self.item(name, "not written", command("draft"));
            }
            Err(findings) => return self.item(name, findings.worst_message(), command("check")),
        };
        let (unfilled, ties) = (placeholders::check(&file).iter().len(), chain.ties(&[kind]));
        match ties
            .iter()
            .find(|finding| finding.code != Code::DocumentMissing)
        {
            _ if unfilled > 0 => self.item(
                name,
                format!("{} to fill in", counted(unfilled, "placeholder")),
                command("check"),
            ),
            Some(stale) if stale.code == Code::PinMismatch && kind != DocumentKind::Report => self
                .item(
                    name,
                    "pins an earlier version of the document before it",
                    command("pin"),
                ),
            Some(finding) => self.item(name, &finding.message, command("check")),
            None => self.item(name, "written", None),
        }
    }
}
