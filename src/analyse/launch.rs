//! One attempt at a job, from its folder to its line in the report.

use std::fs;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;

use super::agent::Agent;
use super::folder::{BRIEF, JobFolder, JobScope, PROMPT};
use super::process::{self, AgentExit};
use super::prompt;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;
use crate::io::disk;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::lock::Lock;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::path::BasePath;

const JOBS: &str = "jobs";

/// An agent is told no more findings than this. `aas check` has them all.
const MOST_FINDINGS: usize = 50;

/// The most that one run may cost.
#[derive(Clone, Copy)]
pub struct JobBounds {
    pub attempts: u32,
    pub max_jobs: u32,
    pub timeout: Duration,
}

/// What all the jobs of one run are about.
pub struct JobSubject {
    pub scope: JobScope,
    pub system: String,
    pub review: Option<ReviewPath>,
    pub sources: Vec<DeclaredSource>,
    /// The folder whose `jobs/` keeps the logs. Whoever has locked it is the only driver.
    pub home: BasePath,
    /// The command that carries on.
    pub carry_on: String,
}

/// One attempt that is to be made.
pub struct JobAttempt<'a> {
    pub name: &'static str,
    pub attempt: u32,
    pub agent: &'a Agent,
    /// Without its heading and its findings.
    pub prompt: String,
    /// Why the last attempt was refused.
    pub findings: &'a Findings,
    pub files: Vec<Rc<File>>,
    /// The documents among the files that it writes.
    pub documents: &'a [DocumentKind],
    /// What else it may write.
    pub answer: Option<&'static str>,
}

/// One attempt that was made.
#[derive(Serialize)]
pub struct Launch {
    pub job: &'static str,
    pub attempt: u32,
    pub outcome: &'static str,
    pub seconds: f64,
    pub log: BasePath,
}

/// Launches the jobs of one run, as its only driver.
pub struct Launcher<'a> {
    pub base: &'a KnowledgeBase,
    pub subject: JobSubject,
    pub bounds: JobBounds,
    pub launches: Vec<Launch>,
    /// Whether any agent has changed a file that it was to write.
    pub has_seen_work: bool,
    _lock: Lock,
}

impl<'a> Launcher<'a> {
    pub fn new(base: &'a KnowledgeBase, subject: JobSubject, bounds: JobBounds) -> Outcome<Self> {
        let home = base.root.join(&subject.home);
        fs::create_dir_all(&home)
            .map_err(|error| disk::failure("make the folder", &subject.home, &error))?;

        let Some(lock) = Lock::try_acquire(&home)? else {
            let message = format!("another `aas` is running the jobs of {}", subject.scope.run);
            return Err(
                Finding::new(Code::RunBusy, message, "wait for it, or interrupt it").into(),
            );
        };
        Ok(Self {
            base,
            subject,
            bounds,
            launches: Vec::new(),
            has_seen_work: false,
            _lock: lock,
        })
    }

    /// Makes the attempt, and returns why it was refused, which is nothing if it passed. `take_back`
    /// checks and keeps its files however it ended, and is told whether it exited 0.
    pub fn launch(
        &mut self,
        job: JobAttempt<'_>,
        take_back: impl FnOnce(&JobScope, bool) -> Outcome<Findings>,
    ) -> Outcome<Findings> {
        self.expect_within_bounds(&job)?;

        let label = format!(
            "{}: {}, attempt {}",
            self.subject.scope.run, job.name, job.attempt
        );
        let kept = self.next_log_folder(&job)?;
        let began = Instant::now();
        let clock = self.base.progress.clock(&label);
        let ran = self.run(&job, &self.base.root.join(&kept));
        let (folder, exit) = ran.map_err(|error| disk::failure("run the agent", &kept, &error))?;
        let seconds = began.elapsed().as_millis() as f64 / 1000.0;
        drop(clock);

        let log = kept.join("output.log");
        let failure = self.failure(&exit).map(|finding| finding.at(&log));
        let taken_back = take_back(&folder.scope, failure.is_none());
        let mut findings = Findings::from(failure);
        let outcome = match (exit, &taken_back) {
            (AgentExit::Interrupted, _) => "interrupted",
            (AgentExit::TimedOut, _) => "timed-out",
            _ if !findings.is_empty() => "failed",
            (_, Ok(found)) if !found.reach(Severity::Warning) => "passed",
            _ => "refused",
        };

        self.base
            .progress
            .say(&format!("{label}: {outcome} after {seconds:.0} s"));
        self.launches.push(Launch {
            job: job.name,
            attempt: job.attempt,
            outcome,
            seconds,
            log,
        });
        findings.add(objections(taken_back?));
        self.expect_uninterrupted()?;
        Ok(findings)
    }

    fn run(&mut self, job: &JobAttempt<'_>, kept: &Path) -> io::Result<(JobFolder, AgentExit)> {
        let mut scope = self.subject.scope.clone();
        scope.documents = Vec::from_iter(job.documents.iter().map(|it| it.file_name().to_owned()));

        let findings = scope.localised(job.findings.clone());
        let heading = prompt::heading(&scope, &self.subject.system, &self.subject.sources);
        let prompt = heading + &job.prompt + &prompt::findings(&findings);
        let brief = format!("{:#}\n", self.brief(job, &findings));
        let mut files = job.files.clone();
        files.extend([File::new(PROMPT, prompt.as_str()), File::new(BRIEF, brief)]);
        let folder = JobFolder::create(self.base, scope, &files)?;

        fs::create_dir_all(kept)?;
        fs::write(kept.join(PROMPT), prompt)?;
        let log = fs::File::create(kept.join("output.log"))?;
        let exit = process::run(folder.command(job.agent)?, self.bounds.timeout, log)?;

        // What is not taken back has been paid for all the same.
        let documents = job.documents.iter().map(|it| it.file_name());
        for name in documents.chain(job.answer) {
            if let Ok(Some(file)) = folder.scope.read(name)
                && !job.files.iter().any(|given| given.bytes() == file.bytes())
            {
                self.has_seen_work = true;
                fs::write(kept.join(name), file.bytes())?;
            }
        }
        Ok((folder, exit))
    }

    fn brief(&self, job: &JobAttempt<'_>, findings: &Findings) -> serde_json::Value {
        let subject = &self.subject;
        let source = |it: &DeclaredSource| json!({"name": it.cited_as(), "identity": it.identity, "revision": it.revision});

        json!({
            "job": job.name,
            "attempt": job.attempt,
            "run_id": subject.scope.run,
            "system": subject.system,
            "review": subject.review,
            "sources": Vec::from_iter(subject.sources.iter().map(source)),
            "findings": findings,
        })
    }

    fn next_log_folder(&self, job: &JobAttempt<'_>) -> Outcome<BasePath> {
        let jobs = self.subject.home.join(JOBS);
        let view = self.base.view();
        view.refuse_symlinks(&jobs)?;

        let number_of = |name: &String| name.split('-').next()?.parse::<u32>().ok();
        let last = view.list(&jobs)?.iter().filter_map(number_of).max();
        let number = last.unwrap_or(0).saturating_add(1);
        Ok(jobs.join(&format!("{number:03}-{}", job.name)))
    }

    fn failure(&self, exit: &AgentExit) -> Option<Finding> {
        let message = match exit {
            AgentExit::Exited(status) if status.success() => return None,
            AgentExit::Exited(status) => format!("the agent ended with {status}"),
            AgentExit::TimedOut => {
                let limit = counted(self.bounds.timeout.as_secs(), "second");
                format!("the agent was stopped after {limit}")
            }
            AgentExit::Interrupted => "the agent was interrupted".to_owned(),
        };
        let help = "a job is done only once its agent exits 0";
        Some(Finding::new(Code::JobFailed, message, help))
    }

    pub fn expect_uninterrupted(&self) -> Outcome<()> {
        if process::is_interrupted() {
            return Err(self.stop(Code::Interrupted, "it was interrupted"));
        }
        Ok(())
    }

    fn expect_within_bounds(&self, job: &JobAttempt<'_>) -> Outcome<()> {
        if job.attempt > self.bounds.attempts {
            let attempts = counted(self.bounds.attempts, "attempt");
            let cause = format!("the job `{}` did not pass in {attempts}", job.name);
            let mut stop = self.stop(Code::JobFailed, &cause);
            stop.add(job.findings.iter().take(5).cloned().collect::<Findings>());
            return Err(stop);
        }

        self.expect_uninterrupted()?;
        if self.launches.len() >= self.bounds.max_jobs as usize {
            let launches = counted(self.bounds.max_jobs, "job");
            let cause = format!("`--max-jobs` allows only {launches}");
            return Err(self.stop(Code::JobFailed, &cause));
        }
        Ok(())
    }

    /// The finding that ends the work for now, at the logs and with the command that carries on.
    pub fn stop(&self, code: Code, cause: &str) -> Findings {
        let JobSubject {
            scope, carry_on, ..
        } = &self.subject;
        let message = format!("the work on {} has stopped: {cause}", scope.run);
        let finding = Finding::new(code, message, format!("carry on with: {carry_on}"));
        finding.at(self.subject.home.join(JOBS)).into()
    }
}

/// The first of those findings that refuse something.
pub fn objections(findings: Findings) -> Findings {
    let sorted = findings.sorted().into_iter();
    let grave = sorted.filter(|finding| finding.severity >= Severity::Warning);
    grave.take(MOST_FINDINGS).collect()
}

/// Why an agent's answer was refused is the agent's to mend, unless it is an error of the disk.
pub fn refusal(findings: Findings) -> Outcome<Findings> {
    if findings.has(Code::Io) {
        Err(findings)
    } else {
        Ok(findings)
    }
}
