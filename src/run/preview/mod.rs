//! A step's plan, printed in place of being applied.

mod continuation;
mod response;

use std::path::Path;

pub use self::response::Response;
use self::response::Transition;
use super::leases::Leases;
use super::request::StepRequest;
use super::state::Run;
use super::step::Step;
use crate::check::gates::evaluation::{Evaluation, Truth};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::{Exit, Severity};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::run_id::RunId;
use crate::source::request::{ResolvedSource, SourceRequest};

/// What came of planning a step.
pub struct Preview {
    /// Whatever would stop the step, the preview itself has worked, unless it found nothing to
    /// preview.
    pub exit: Exit,
    pub findings: Findings,
    pub response: Response,
}

/// Resolves a source without cloning, which would be a side effect.
pub fn resolve(
    base: &KnowledgeBase,
    from: &Path,
    wanted: &SourceRequest,
) -> Outcome<ResolvedSource> {
    let Some(url) = wanted.url(from) else {
        return wanted.rehearse(base, from);
    };

    let message = format!(
        "freezing {} means cloning it, and a preview touches nothing",
        quote_for_message(url)
    );
    let help = "clone it yourself and preview that path, or run `aas freeze` directly";
    Err(Finding::new(Code::PreviewNeedsClone, message, help).into())
}

impl Preview {
    /// `elsewhere` makes the continuation name the knowledge base, for a caller whose working
    /// directory is not in it.
    pub fn of(
        base: &KnowledgeBase,
        leases: &dyn Leases,
        id: &RunId,
        request: Outcome<StepRequest>,
        elsewhere: bool,
    ) -> Self {
        let view = base.view();
        let run = match Run::read(&view, id) {
            Ok(run) => run,
            Err(findings) => return Self::unreadable(findings),
        };

        let mut gates = Evaluation::none(Truth::NotEvaluated);
        let planned = request.and_then(|request| {
            let step = request.plan(&view, leases, &run, &mut gates)?;
            Ok((request, step))
        });

        let mut preview = match planned {
            Ok((request, step)) => {
                gates.accept();
                let mut command = program(base, elsewhere);
                command.extend(continuation::arguments(&request, &step));
                Self::accepted(&view, &run, step, command)
            }
            Err(findings) if findings.has(Code::Usage) => return Self::unreadable(findings),
            Err(findings) => {
                let mut refused = Self::rejected(Exit::Refused, findings);
                refused.response.public_projection = run.document.values();
                refused
            }
        };

        preview.response.valid = true;
        preview.response.participant_observation = run.document.values();
        preview.response.chosen_action_preconditions = gates;
        preview
    }

    /// The preview when the request or the run state cannot be read.
    pub fn unreadable(findings: Findings) -> Self {
        let exit = findings.exit(Severity::Error);
        Self::rejected(exit.clamp(Exit::Refused, Exit::CouldNotRun), findings)
    }

    fn accepted(view: &View<'_>, run: &Run, step: Step, command: Vec<String>) -> Self {
        let transition = Transition {
            from: run.state.status.name(),
            to: step.run.status.name(),
        };
        let mut response = Response::accepted(transition, &step.plan, command);

        if let Ok(future) = Run::read(&view.after(&step.plan), &run.state.id) {
            response.public_projection = future.document.values();
        }
        Self {
            exit: Exit::Done,
            findings: step.remarks,
            response,
        }
    }

    fn rejected(exit: Exit, findings: Findings) -> Self {
        let findings = findings.sorted();
        Self {
            exit,
            response: Response::rejected(findings.clone()),
            findings,
        }
    }
}

/// The start of a continuation's command line.
fn program(base: &KnowledgeBase, elsewhere: bool) -> Vec<String> {
    let mut words = vec!["aas".to_owned()];
    if elsewhere {
        words.push("-C".to_owned());
        words.push(base.root.to_string_lossy().into_owned());
    }
    words
}
