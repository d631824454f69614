//! The order of one run's jobs.

use std::path::Path;

use serde::Serialize;

use super::agent::Agent;
use super::auditor;
use super::author::{self, Author, CORRECTED};
use super::folder::JobScope;
use super::launch::{JobBounds, JobSubject, Launch, Launcher, objections};
use crate::audit::standing::{AuditSummary, Standing};
use crate::batch::leases::TeamLeases;
use crate::check::chain::Chain;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, shell_word};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::judging::{self, Hearing};
use crate::model::layout::{AUDITS_IN_PROGRESS, DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, Status};
use crate::run::publish::PublishRequest;
use crate::run::request::StepRequest;
use crate::run::state::Run;
use crate::run::{audits, publication_progress};
use crate::source::tree::SourceTree;
use crate::supply::analysis::Analysis;

/// Who does a run's jobs, and how far it is taken.
pub struct Commission {
    pub author: Agent,
    /// `None` leaves out both audit and correction.
    pub auditor: Option<Agent>,
    pub bounds: JobBounds,
    /// The most corrections.
    pub rounds: u32,
    pub publishes: bool,
    pub publishes_disputed: bool,
}

impl Commission {
    /// The flags without which carrying on would ask somebody else, or go further.
    fn flags(&self) -> String {
        let mut flags = format!("--agent {}", named(&self.author));
        match &self.auditor {
            None => flags += " --no-audit",
            Some(auditor) if auditor.is_same(&self.author) => {}
            Some(auditor) => flags += &format!(" --auditor {}", named(auditor)),
        }
        if !self.publishes {
            flags += " --no-publish";
        }
        flags
    }
}

/// A command line may hold a key, so it is not repeated.
fn named(agent: &Agent) -> String {
    shell_word(agent.preset().unwrap_or("COMMAND")).into_owned()
}

/// What came of driving one run.
#[derive(Serialize)]
pub struct Driven {
    pub run_id: RunId,
    pub published: bool,
    pub review: Option<ReviewPath>,
    /// `None` while the run is running.
    pub disposition: Option<&'static str>,
    pub audit: Option<AuditSummary>,
    pub jobs: Vec<Launch>,
    /// What stopped it, or else notes.
    #[serde(skip)]
    pub findings: Findings,
    #[serde(skip)]
    pub has_stopped: bool,
    /// Agents were launched, and none changed a file.
    #[serde(skip)]
    pub was_idle: bool,
}

impl Driven {
    fn new(
        launcher: Launcher<'_>,
        outcome: Outcome<Findings>,
        standing: Outcome<Standing>,
    ) -> Self {
        let standing = standing.ok().filter(|it| !it.audits.is_empty());
        Self {
            run_id: launcher.subject.scope.run,
            published: false,
            review: launcher.subject.review,
            disposition: None,
            audit: standing.map(|it| it.summary()),
            was_idle: !launcher.launches.is_empty() && !launcher.has_seen_work,
            jobs: launcher.launches,
            has_stopped: outcome.is_err(),
            findings: outcome.unwrap_or_else(|findings| findings),
        }
    }
}

/// Does all that is left of a run. It is an error only if no job could be begun.
pub fn analyse(base: &KnowledgeBase, id: &RunId, commission: &Commission) -> Outcome<Driven> {
    let run = Run::read(&base.view(), id)?;
    let carry_on = format!("aas analyse --run {id} {}", commission.flags());
    let subject = subject_of(base, &run.state, carry_on);
    let mut driver = RunDriver {
        launcher: Launcher::new(base, subject, commission.bounds)?,
        commission,
        tree: run.source_tree(base, &mut Findings::default()),
        run,
    };
    let outcome = driver.complete();

    let now = Run::read(&base.view(), id).unwrap_or(driver.run);
    let status = now.state.status.clone();
    let standing = judging::standing(&base.view(), &Analysis::Run(Box::new(now)), &driver.tree);
    Ok(Driven {
        published: status.review().is_some(),
        disposition: status.disposition(),
        ..Driven::new(driver.launcher, outcome, standing)
    })
}

/// What `aas audit run` is asked for.
pub struct AuditOrder<'a> {
    pub analysis: &'a Analysis,
    pub tree: &'a SourceTree,
    /// The values of `--source`, and where their paths start.
    pub given_sources: &'a [String],
    pub cwd: &'a Path,
    pub auditor: &'a Agent,
    pub bounds: JobBounds,
}

/// Has a running run or a published review audited, and does nothing else.
pub fn audit(base: &KnowledgeBase, order: &AuditOrder<'_>) -> Outcome<Driven> {
    let hearing = Hearing::open(base, order.analysis, order.tree)?;
    let id = order.analysis.run();
    let auditor = named(order.auditor);
    let carry_on = format!("aas audit run {} --auditor {auditor}", hearing.name());

    let mut subject = match order.analysis {
        Analysis::Run(run) => subject_of(base, &run.state, carry_on),
        Analysis::Published(publication) => JobSubject {
            scope: JobScope::of(id, base),
            system: publication.system.clone(),
            review: Some(publication.review.clone()),
            sources: publication
                .sources(&base.view(), &mut Findings::default())
                .to_vec(),
            home: id.folder(),
            carry_on,
        },
    };
    let is_running =
        matches!(order.analysis, Analysis::Run(run) if run.state.status == Status::Running);
    if !is_running {
        // A clone has no folder for the run, and one would take the run's ID.
        Store::lock(base)?.ignore(&base.root, AUDITS_IN_PROGRESS)?;
        subject.home = AUDITS_IN_PROGRESS.join(id.as_str());
        subject.scope.review = subject.review.as_ref().map(|it| it.stem().to_owned());
    }
    subject.scope.given_sources = Some((order.given_sources.to_vec(), order.cwd.to_owned()));

    let mut launcher = Launcher::new(base, subject, order.bounds)?;
    let outcome = auditor::audit(&mut launcher, &hearing, order.auditor, None);
    let standing = judging::standing(&base.view(), order.analysis, order.tree);
    Ok(Driven {
        published: !is_running,
        disposition: (!is_running).then_some("complete"),
        ..Driven::new(launcher, outcome.map(|()| Findings::default()), standing)
    })
}

fn subject_of(base: &KnowledgeBase, run: &RunState, carry_on: String) -> JobSubject {
    JobSubject {
        scope: JobScope::of(&run.id, base),
        system: run.system.clone(),
        review: run.destination.clone(),
        sources: run.declared_sources(),
        home: run.id.folder(),
        carry_on,
    }
}

struct RunDriver<'a> {
    launcher: Launcher<'a>,
    commission: &'a Commission,
    run: Run,
    tree: SourceTree,
}

impl<'a> RunDriver<'a> {
    /// Returns the notes of the publication.
    fn complete(&mut self) -> Outcome<Findings> {
        for kind in DocumentKind::ALL {
            if self.awaits_review()? {
                self.author().write(kind)?;
            }
        }
        if let Some(auditor) = &self.commission.auditor
            && self.awaits_review()?
        {
            self.audit_and_correct(auditor)?;
        }

        if !self.commission.publishes {
            // Whoever asks for neither an audit nor a publication will see to both later.
            return self.rehearse(self.commission.auditor.is_none());
        }
        if self.awaits_review()? && !self.commission.publishes_disputed {
            self.expect_no_dispute()?;
        }
        self.launcher.expect_uninterrupted()?;

        let request = StepRequest::Publish(PublishRequest::default());
        let step = request.perform(self.launcher.base, &TeamLeases, &self.run.state.id)?;
        Ok(step.remarks)
    }

    /// Does what `aas prepare` does, and returns its notes.
    fn rehearse(&self, presumes_audit: bool) -> Outcome<Findings> {
        let request = StepRequest::Publish(PublishRequest {
            presumes_audit,
            ..PublishRequest::default()
        });
        let step = request.rehearse(self.launcher.base, &TeamLeases, &self.run.state.id)?;
        Ok(step.remarks)
    }

    /// False once only `publish` has anything to do or to say: the run has ended, is half published,
    /// or has a result that needs no review.
    fn awaits_review(&self) -> Outcome<bool> {
        let view = self.launcher.base.view();
        let run = Run::read(&view, &self.run.state.id)?;
        let candidate = run.state.id.document_path(DocumentKind::Review);
        let chain = Chain::new(&view, &run.state, None, &candidate);

        Ok(publication_progress::expect_open(&view, &run).is_ok() && chain.unpublished().is_none())
    }

    fn audit_and_correct(&mut self, auditor: &Agent) -> Outcome<()> {
        for round in 0.. {
            let is_last = round == self.commission.rounds;

            // No audit is paid for until only its verdicts could keep the run from being published.
            let mut findings = self.prepare(true)?;
            let mut wrong = Findings::default();
            let mut verdicts = String::new();
            let mut doubts = Vec::new();
            if findings.is_empty() {
                let standing = self.audit(auditor)?;
                wrong = audits::refusals(&standing, &self.run.state.id, true);
                if wrong.is_empty() {
                    findings = self.prepare(false)?;
                }

                doubts = auditor::new_doubts(&standing);
                if wrong.is_empty() && findings.is_empty() && (is_last || doubts.is_empty()) {
                    break;
                }
                verdicts = auditor::verdicts_to_answer(&standing, &self.tree);
            }

            if is_last || wrong.has(Code::AuditRequired) {
                let corrections = counted(round, "correction");
                let cause = format!("it cannot be published after {corrections}");
                findings.add(wrong);
                findings.add(self.launcher.stop(Code::JobFailed, &cause));
                return Err(findings);
            }
            self.author().correct(&verdicts, findings)?;
            auditor::note_as_put(self.launcher.base, &self.run.state.id, &doubts)?;
        }
        Ok(())
    }

    /// Has all judged that is not yet.
    fn audit(&mut self, auditor: &Agent) -> Outcome<Standing> {
        let before = self.standing()?;
        if !auditor::needs_reader(&before) {
            return Ok(before);
        }

        let base = self.launcher.base;
        let analysis = Analysis::of_run(&base.view(), &self.run.state.id)?;
        let hearing = Hearing::open(base, &analysis, &self.tree)?;
        let same_agent = auditor.is_same(&self.commission.author);
        auditor::audit(&mut self.launcher, &hearing, auditor, Some(same_agent))?;
        self.standing()
    }

    /// What `prepare` holds against the result and the review. Anything else that it finds is an error.
    fn prepare(&self, presumes_audit: bool) -> Outcome<Findings> {
        let findings = self.rehearse(presumes_audit).err().unwrap_or_default();
        author::expect_mendable(&findings, &self.run.state, &CORRECTED)?;
        Ok(objections(findings))
    }

    fn expect_no_dispute(&self) -> Outcome<()> {
        let id = &self.run.state.id;
        let disputed = self.standing()?.summary().disputed;
        if disputed == 0 {
            return Ok(());
        }

        let message = format!(
            "the author disputes the verdict on {}",
            counted(disputed, "passage")
        );
        let help = format!(
            "read both sides with `aas audit show {id}`, and mend them or: aas publish {id}"
        );
        Err(Finding::new(Code::ClaimDisputed, message, help).into())
    }

    fn standing(&self) -> Outcome<Standing> {
        audits::standing(&self.launcher.base.view(), &self.run.state.id, &self.tree)
    }

    fn author(&mut self) -> Author<'_, 'a> {
        Author {
            launcher: &mut self.launcher,
            agent: &self.commission.author,
            run: &self.run,
        }
    }
}
