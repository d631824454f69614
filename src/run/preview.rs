//! A step's plan, printed in place of being applied.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::leases::Leases;
use super::request::Request;
use super::state::Run;
use super::step::Step;
use crate::check::gates::evaluation::{Evaluation, Truth};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::{Exit, Severity};
use crate::diagnostic::wording::{quote_for_message, without_credentials};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::run_id::RunId;
use crate::model::run_state::SourceKind;
use crate::source::request::{ResolvedSource, SourceRequest};

pub struct Preview {
    /// Whatever would stop the step, the preview itself has worked, unless it found nothing to preview.
    pub exit: Exit,
    pub findings: Findings,
    /// The rest of the response.
    pub response: Json,
}

/// Resolves a source without cloning, which would be a side effect.
pub fn resolve(
    base: &KnowledgeBase,
    from: &Path,
    wanted: &SourceRequest,
) -> Outcome<ResolvedSource> {
    let Some(url) = wanted.url(from) else {
        return wanted.resolve(base, from);
    };
    let message = format!(
        "freezing {} means cloning it, and a preview touches nothing",
        quote_for_message(url)
    );
    Err(Finding::new(
        Code::PreviewNeedsClone,
        message,
        "clone it yourself and preview that path, or run `aas freeze` directly",
    )
    .into())
}

impl Preview {
    /// `elsewhere` makes the continuation name the knowledge base, for a caller whose working directory is not in it.
    pub fn of(
        base: &KnowledgeBase,
        leases: &dyn Leases,
        id: &RunId,
        request: Outcome<Request>,
        elsewhere: bool,
    ) -> Self {
        let view = base.view();
        let run = match Run::read(&view, id) {
            Ok(run) => run,
            Err(findings) => return Self::unreadable(findings),
        };
        let (mut gates, now) = (Evaluation::none(Truth::NotEvaluated), run.document.values());
        let preview = match request
            .and_then(|request| Ok((request.plan(&view, leases, &run, &mut gates)?, request)))
        {
            Err(findings) if findings.has(Code::Usage) => return Self::unreadable(findings),
            Err(findings) => {
                Self::new(Exit::Refused, findings).with(json!({"public_projection": now}))
            }
            Ok((step, request)) => {
                gates.accept();
                let mut command = vec!["aas".to_owned()];
                command.extend(
                    elsewhere
                        .then(|| ["-C".to_owned(), base.root.to_string_lossy().into_owned()])
                        .into_iter()
                        .flatten(),
                );
                command.extend(arguments(&request, &step));
                Self::new(Exit::Done, step.remarks.clone()).with(json!({
                    "public_projection": Run::read(&view.after(&step.plan), id).map(|future| future.document.values()).ok(),
                    "public_transition": {"from": run.state.status.name(), "to": step.run.status.name()},
                    "public_delta": {"changes": changes(&step)},
                    "continuation": {"command": command},
                }))
            }
        };
        preview.with(json!({"valid": true, "participant_observation": now, "chosen_action_preconditions": gates}))
    }

    /// The response when the request or the run state cannot be read.
    pub fn unreadable(findings: Findings) -> Self {
        Self::new(
            findings
                .exit(Severity::Error)
                .clamp(Exit::Refused, Exit::CouldNotRun),
            findings,
        )
    }

    fn with(mut self, keys: Json) -> Self {
        for (key, value) in keys.as_object().into_iter().flatten() {
            self.response[key] = value.clone();
        }
        self
    }

    fn new(exit: Exit, findings: Findings) -> Self {
        let (accepted, findings) = (exit == Exit::Done, findings.sorted());
        let response = json!({
            "valid": false,
            "stored": false,
            "side_effects": false,
            "side_effects_scope": "None. No file, folder, lock, lease or clone was made or changed, and no verdict was kept.",
            "accepted": accepted,
            "rejected": !accepted,
            "rejected_action_findings": if accepted { json!([]) } else { json!(findings) },
            "chosen_action_preconditions": Evaluation::none(Truth::NotEvaluated),
            "participant_observation": {},
            "public_projection": {},
            "public_transition": null,
            "public_delta": {"changes": []},
            "continuation": {},
            "rendering": {
                "renderer_execution": false, "visual_verification": false,
                "note": "Data only: nothing was rendered or looked at.",
            },
            "certification": {
                "P2": false, "P3": false, "P4": false, "ranking_evidence": false,
                "note": "A preview certifies nothing. The real step checks everything again, and no check says that an analysis is right.",
            },
        });
        Self {
            exit,
            findings,
            response,
        }
    }
}

fn changes(step: &Step) -> Vec<Json> {
    let changes = step.plan.changes.iter().filter(|change| !change.is_done());
    changes
        .map(|change| (&change.path, change.digests()))
        .map(|(path, (before, after))| json!({"path": path, "before": before, "after": after}))
        .collect()
}

/// The arguments that perform exactly this step, with every default that could move spelt out.
fn arguments(request: &Request, step: &Step) -> Vec<String> {
    let review = step
        .run
        .destination
        .as_ref()
        .map(|review| format!("--review={review}"));
    let (verb, flags): (&str, Vec<Option<String>>) = match request {
        Request::Publish(options) => {
            let candidate = options
                .candidate
                .as_ref()
                .map(|candidate| format!("--candidate={candidate}"));
            (
                "publish",
                vec![
                    candidate,
                    review,
                    step.run
                        .expected
                        .map(|expected| format!("--expect={expected}")),
                ],
            )
        }
        Request::Freeze {
            source: ResolvedSource { source, .. },
            ..
        } => {
            let (place, version) = if source.kind == SourceKind::Git {
                ("git", "rev")
            } else {
                ("capture", "label")
            };
            let flags = [
                format!("--{place}={}", source.path.display()),
                format!("--{version}={}", source.revision),
                format!("--identity={}", source.identity),
            ];
            (
                "freeze",
                flags.map(Some).into_iter().chain([review]).collect(),
            )
        }
        Request::Inspect { .. } => ("inspect", vec![review]),
        Request::Fail { reason } => (
            "fail",
            vec![Some(format!("--reason={}", without_credentials(reason)))],
        ),
        Request::Restore => ("restore", Vec::new()),
    };
    [verb.to_owned(), step.run.id.to_string()]
        .into_iter()
        .chain(flags.into_iter().flatten())
        .collect()
}
