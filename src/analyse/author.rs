//! The jobs that write documents: one for each of the four, and the correction of the last two.

use std::rc::Rc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::agent::Agent;
use super::folder::JobScope;
use super::launch::{JobAttempt, Launcher, objections, refusal};
use super::prompt;
use super::work::{Work, earlier_than, pinned_by};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::{Exit, Severity};
use crate::io::json_file;
use crate::io::store::Store;
use crate::io::view::View;
use crate::judging::{self, Hearing};
use crate::model::digest::Digest;
use crate::model::layout::DocumentKind;
use crate::model::plan::{Phase, Plan};
use crate::model::run_state::{Disposition, RunState};
use crate::run::authoring::draft::{self, DraftRequest};
use crate::run::authoring::{check, pin, pinned_copy};
use crate::run::publication_progress;
use crate::run::state::Run;
use crate::supply::analysis::Analysis;

const ENDING: &str = "ending.json";
const DISPUTES: &str = "disputes.json";

pub const CORRECTED: [DocumentKind; 2] = [DocumentKind::Result, DocumentKind::Review];

#[derive(Deserialize)]
struct AgentEnding {
    disposition: String,
    reason: String,
}

#[derive(Deserialize)]
struct AgentDispute {
    passage: String,
    reason: String,
}

/// The agent that writes one run's documents.
pub struct Author<'a, 'base> {
    pub launcher: &'a mut Launcher<'base>,
    pub agent: &'a Agent,
    pub run: &'a Run,
}

/// What a job starts from.
struct Assignment<'a> {
    /// The run as it was then. A view reads each file once, so it tells what was edited meanwhile.
    view: View<'a>,
    work: Work,
    findings: Findings,
    /// The pin that the first document has in the run, if the one before it has changed since.
    stale_pin: Option<Digest>,
}

impl<'base> Author<'_, 'base> {
    /// Has the document written, unless it passes as it is.
    pub fn write(&mut self, kind: DocumentKind) -> Outcome<()> {
        let state = &self.run.state;
        let view = self.launcher.base.view();
        if view.exists(&state.id.document_path(kind)) {
            let (_, findings) = check::check(&view, &state.id, Some(kind))?;
            if !findings.reach(Severity::Warning) {
                return Ok(());
            }
        }

        let start = self.assignment(&[kind])?;
        let mut later = DocumentKind::ALL.into_iter().skip(1);
        let may_end = kind == DocumentKind::Input
            && !later.any(|later| start.view.exists(&state.id.document_path(later)));
        let prompt = |start: &Assignment<'_>| {
            let change = start.change(state, kind);
            prompt::document(&start.view, state, kind, may_end, change.as_deref())
        };
        self.attempt(kind.name(), start, may_end.then_some(ENDING), prompt)
    }

    /// Has the result and the review corrected, for these verdicts or these findings of `prepare`.
    pub fn correct(&mut self, verdicts: &str, findings: Findings) -> Outcome<()> {
        let state = &self.run.state;
        let mut start = self.assignment(&CORRECTED)?;
        start.findings = findings;
        let prompt = |start: &Assignment<'_>| prompt::correction(&start.view, state, verdicts);
        self.attempt("correct", start, Some(DISPUTES), prompt)
    }

    /// The run's documents of these kinds, with a draft for one that it lacks.
    fn assignment(&self, kinds: &[DocumentKind]) -> Outcome<Assignment<'base>> {
        let state = &self.run.state;
        let view = self.launcher.base.view();

        let mut documents = Vec::new();
        let mut is_draft = false;
        let stale_pin = stale_pin(&view, state, kinds[0]);
        for &kind in kinds {
            // A report answers one exact input, so a changed input needs a new one.
            let is_void = kind == DocumentKind::Report && stale_pin.is_some();
            let file = match view.read(&state.id.document_path(kind))? {
                Some(file) if !is_void => file,
                _ => {
                    is_draft = true;
                    draft::for_model(&view, self.run, kind, self.agent.preset())?
                }
            };
            documents.push((kind, file));
        }

        let work = Work(documents).pinned(&view, state);
        let mut findings = objections(work.check(&view, state)?);
        expect_mendable(&findings, state, kinds)?;
        if is_draft {
            findings = Findings::default();
        }
        Ok(Assignment {
            view,
            work,
            findings,
            stale_pin: stale_pin.filter(|_| !is_draft),
        })
    }

    fn attempt(
        &mut self,
        name: &'static str,
        mut start: Assignment<'base>,
        answer: Option<&'static str>,
        prompt: impl Fn(&Assignment<'_>) -> Outcome<String>,
    ) -> Outcome<()> {
        let state = &self.run.state;
        let kinds = Vec::from_iter(start.work.kinds());
        let mut unrecorded = None;

        for attempt in 1.. {
            let mut files = Vec::from_iter(start.work.0.iter().map(|(_, file)| Rc::clone(file)));
            if let [kind] = kinds[..] {
                for earlier in earlier_than(kind) {
                    files.extend(start.view.read(&state.id.document_path(earlier))?);
                }
            }
            files.extend(unrecorded.take());

            let job = JobAttempt {
                name,
                attempt,
                agent: self.agent,
                prompt: prompt(&start)?,
                findings: &start.findings,
                files,
                documents: &kinds,
                answer,
            };
            let mut work = start.work.clone();
            let mut is_overtaken = false;
            let findings = self.launcher.launch(job, |scope, has_exited| {
                is_overtaken = start.is_overtaken(state);
                if is_overtaken {
                    return Ok(overtaken().into());
                }
                // A dispute is part of its work so far.
                if answer == Some(DISPUTES) {
                    unrecorded = scope.read(DISPUTES).unwrap_or_default();
                }
                start.take_back(scope, state, answer, has_exited, &mut work)
            })?;
            if findings.is_empty() {
                return Ok(());
            }

            start = self.assignment(&kinds)?;
            if !is_overtaken {
                start.work = work;
                start.findings = findings;
            } else if start.stale_pin.is_none() && start.has_passing_work(state)? {
                return Ok(());
            } else {
                start.findings.add(findings);
            }
        }
        Ok(())
    }
}

impl Assignment<'_> {
    /// What has changed in the document that the job's first one pins.
    fn change(&self, run: &RunState, kind: DocumentKind) -> Option<String> {
        let pinned = pinned_by(&self.view, run, kind)?;
        let change = pinned_copy::change_since(&self.view, &pinned, self.stale_pin?);
        Some(change.unwrap_or_else(|| "What changed is not known, so read it whole.".to_owned()))
    }

    /// Whether somebody has edited the job's documents in the run, or the one that they pin.
    fn is_overtaken(&self, run: &RunState) -> bool {
        let now = self.view.base.view();
        let kinds = self.work.kinds().flat_map(|it| [it.pinned(), Some(it)]);

        kinds.flatten().any(|kind| {
            let path = run.id.document_path(kind);
            let digest = |view: &View<'_>| Some(view.read(&path).ok()??.digest());
            digest(&self.view) != digest(&now)
        })
    }

    /// Keeps what is worth keeping of a job's files, and returns what is wrong with them. `work`
    /// becomes what a next attempt starts from.
    fn take_back(
        &self,
        scope: &JobScope,
        run: &RunState,
        answer: Option<&str>,
        has_exited: bool,
        work: &mut Work,
    ) -> Outcome<Findings> {
        let answer = answer.filter(|name| has_exited && scope.folder.join(name).exists());
        if answer == Some(ENDING) {
            return self.end(scope).or_else(refusal);
        }

        let read = match Work::read(scope) {
            Ok(read) => read.pinned(&self.view, run),
            Err(findings) => return Ok(findings),
        };
        let mut findings = read.check(&self.view, run)?;
        let passes = !findings.reach(Severity::Warning);
        if !passes && let Some(ruined) = read.ruined() {
            findings.push(ruined);
            return Ok(findings);
        }

        *work = read;
        if passes || !self.has_passing_work(run)? {
            self.keep(work, run, passes && has_exited)?;
        }

        if passes && answer == Some(DISPUTES) {
            return self.dispute(scope).or_else(refusal);
        }
        Ok(findings)
    }

    fn has_passing_work(&self, run: &RunState) -> Outcome<bool> {
        let mut documents = Vec::new();
        for (kind, given) in &self.work.0 {
            let Some(file) = self.view.read(&given.path)? else {
                return Ok(false);
            };
            documents.push((*kind, file));
        }

        let work = Work(documents).pinned(&self.view, run);
        Ok(!work.check(&self.view, run)?.reach(Severity::Warning))
    }

    /// Writes the work to the run. A moved pin says that somebody has looked at the change, so it
    /// moves only with a job that `is_done`.
    fn keep(&self, work: &Work, run: &RunState, is_done: bool) -> Outcome<()> {
        let base = self.view.base;
        let store = Store::lock(base)?;
        let now = base.view();
        publication_progress::expect_open(&now, &Run::read(&now, &run.id)?)?;

        let mut plan = Plan::default();
        let future = work.laid_over(self.view.clone(), run);
        let mut stale_pin = self.stale_pin.filter(|_| !is_done);
        for (kind, file) in &work.0 {
            let mut file = Rc::clone(file);
            if let Some(old) = stale_pin.take() {
                file = pin::repinned(&file, *kind, run, old).map_or(file, |it| it.file);
            } else if *kind != DocumentKind::Report
                && let Some(pinned) = pinned_by(&future, run, *kind)
            {
                pinned_copy::plan_copy(&now, &pinned, &mut plan)?;
            }
            let path = file.path.clone();
            plan.change(Phase::Commit, &path, self.view.read(&path)?, Some(file));
        }

        plan.changes.sort_by_key(|change| change.phase);
        store.apply(&base.root, &plan)?;
        Ok(())
    }

    fn end(&self, scope: &JobScope) -> Outcome<Findings> {
        const SHAPE: &str =
            r#"write {"disposition": "out-of-scope", "reason": "…"}, or do the job instead"#;
        let ending: AgentEnding = read_answer(scope, ENDING, SHAPE)?;

        let disposition = Disposition::OutOfScope;
        if ending.disposition != disposition.name() || ending.reason.trim().is_empty() {
            let message = "an agent may end a run only as `out-of-scope`, and with a reason";
            return Err(Finding::new(Code::JobFailed, message, SHAPE)
                .at(ENDING)
                .into());
        }
        let request = DraftRequest::Ending(disposition, &ending.reason);
        Ok(draft::draft(self.view.base, &scope.run, &request)?.notes)
    }

    fn dispute(&self, scope: &JobScope) -> Outcome<Findings> {
        const SHAPE: &str = r#"write [{"passage": "…", "reason": "…"}]"#;

        let disputes: Vec<AgentDispute> = read_answer(scope, DISPUTES, SHAPE)?;

        let base = self.view.base;
        let mut findings = Findings::default();
        let run = Run::read(&base.view(), &scope.run)?;
        let tree = run.source_tree(base, &mut findings);
        let hearing = Hearing::open(base, &Analysis::Run(Box::new(run)), &tree)?;
        for AgentDispute { passage, reason } in disputes {
            let disputed = hearing.dispute(&passage, &reason).map_err(|refusal| {
                refusal.map(|finding| Finding {
                    help: format!("mend its entry in {DISPUTES}, or remove that if you have changed the passage"),
                    ..finding
                })
            });
            findings.ok_or_record(disputed);
        }
        findings.deny_warnings()
    }
}

/// The pin that a document has, unless that is the digest of the one before it.
fn stale_pin(view: &View<'_>, run: &RunState, kind: DocumentKind) -> Option<Digest> {
    let file = view.read(&run.id.document_path(kind)).ok()??;
    let pinned = pinned_by(view, run, kind)?;
    let old = pin::repinned(&file, kind, run, pinned.digest()).ok()?.old?;
    Digest::parse(&old).filter(|old| *old != pinned.digest())
}

/// Stops for the operator at anything that no edit of these documents can mend.
pub fn expect_mendable(findings: &Findings, run: &RunState, kinds: &[DocumentKind]) -> Outcome<()> {
    let is_mendable = |finding: &Finding| match finding.code {
        Code::GateUnmet | Code::GateNotEvaluated => true,
        Code::SealSecret
        | Code::SourceUnreachable
        | Code::ObjectUnavailable
        | Code::SourceNotFrozen => false,
        code if code.exit() != Exit::Refused => false,
        _ => kinds
            .iter()
            .any(|kind| finding.path.as_deref() == Some(&run.id.document_path(*kind))),
    };

    let obstacles = findings.iter().filter(|finding| !is_mendable(finding));
    obstacles.cloned().collect::<Findings>().into_result()
}

fn read_answer<T: DeserializeOwned>(scope: &JobScope, name: &str, shape: &str) -> Outcome<T> {
    let mut text = String::new();
    if let Some(file) = scope.read(name)? {
        text = judging::without_fence(&*file.text()?)?;
    }

    // An agent with nothing to list may leave the file empty.
    let json = if text.trim().is_empty() { "[]" } else { &text };
    json_file::parse(json.as_bytes(), name).map_err(|findings| {
        findings.map(|finding| Finding {
            code: Code::JobFailed,
            help: shape.to_owned(),
            ..finding
        })
    })
}

fn overtaken() -> Finding {
    let message = "the run's documents were edited during the job, so its work was not taken";
    let help = "it is kept beside the job's log";
    Finding::new(Code::FileChanged, message, help)
}
