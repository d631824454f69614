//! What the commands that launch agents share: their flags, and what they say of a run.

use std::time::Duration;

use clap::{Args, value_parser};
use serde::Serialize;

use super::context::Context;
use super::render::inert::inert;
use super::report::{Answer, Report};
use crate::analyse::agent::Agent;
use crate::analyse::driver::Driven;
use crate::analyse::launch::JobBounds;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;

#[derive(Args)]
#[command(next_help_heading = "Jobs")]
pub struct JobOptions {
    /// Who audits: a preset or a command line [default: $AAS_AUDITOR, or else the agent]
    #[arg(long, value_name = "AGENT")]
    auditor: Option<String>,

    /// How often one job may be launched
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    attempts: u32,

    /// How many launches one run may have in all
    #[arg(long, value_name = "N", default_value_t = 40)]
    max_jobs: u32,

    /// How long one launch may take
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, value_parser = value_parser!(u64).range(1..))]
    timeout: u64,

    /// Print the agents' command lines, and do nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl JobOptions {
    pub fn bounds(&self) -> JobBounds {
        JobBounds {
            attempts: self.attempts,
            max_jobs: self.max_jobs,
            timeout: Duration::from_secs(self.timeout),
        }
    }

    /// `agent` is the value of `--agent`.
    pub fn author(&self, context: &Context, agent: Option<&str>) -> Outcome<Agent> {
        self.agent(context, "--agent", agent)
    }

    pub fn auditor(&self, context: &Context, agent: Option<&str>) -> Outcome<Agent> {
        let own = self.auditor.clone().or_else(|| variable("AAS_AUDITOR"));
        self.agent(context, "--auditor", own.as_deref().or(agent))
    }

    fn agent(&self, context: &Context, flag: &str, named: Option<&str>) -> Outcome<Agent> {
        let Some(named) = named.map(str::to_owned).or_else(|| variable("AAS_AGENT")) else {
            let help = format!(
                "add `{flag} claude`, another preset or a command line, or set `AAS_AGENT`"
            );
            return Err(Finding::new(Code::Usage, "no agent is named", help).into());
        };

        let mut agent = Agent::parse(flag, &named)?;
        if !self.dry_run {
            agent.locate(&context.cwd)?;
        }
        Ok(agent)
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The answer to `--dry-run`.
#[derive(Serialize)]
pub struct CommandLines {
    pub agent: Option<String>,
    pub auditor: Option<String>,
}

impl Answer for CommandLines {
    fn text(&self) -> String {
        let lines = [("agent:  ", &self.agent), ("auditor:", &self.auditor)].into_iter();
        let named =
            lines.filter_map(|(role, line)| Some(format!("{role} {}\n", inert(line.as_ref()?))));
        named.collect()
    }
}

/// The report of one run, with `aside` unless the work on it has stopped.
pub fn report(driven: &Driven, aside: String) -> Report {
    let report = Report::of(driven);
    let findings = driven.findings.clone();
    if driven.has_stopped {
        return report.judged(findings, Severity::Warning);
    }
    report.remarking(findings).with_aside(aside)
}

impl Answer for Driven {
    fn text(&self) -> String {
        let jobs = counted(self.jobs.len(), "job");
        let mut text = format!(
            "Ran {jobs} for {}, which is {}.\n",
            self.run_id,
            state_of(self)
        );
        if let Some(review) = self.review.as_ref().filter(|_| self.published) {
            text += &format!("Review: {}\n", inert(review));
        }
        if let Some(audit) = &self.audit {
            text += &format!("Audit of {}\n", audit.in_words());
        }
        text
    }
}

pub fn state_of(driven: &Driven) -> &'static str {
    match driven.disposition {
        _ if driven.published => "published",
        Some(disposition) => disposition,
        None if driven.has_stopped => "unfinished",
        None => "still to be published",
    }
}
