//! The JSON of a preview. Its keys follow a foreign schema, so they stay in this file.

use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::check::gates::evaluation::{Evaluation, Truth};
use crate::diagnostic::finding::Findings;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::path::BasePath;
use crate::model::plan::Plan;

/// What a step would do, or why it would be refused.
#[derive(Serialize)]
pub struct Response {
    /// The request and the run state could be read.
    pub valid: bool,
    stored: bool,
    side_effects: bool,
    side_effects_scope: &'static str,
    accepted: bool,
    rejected: bool,
    rejected_action_findings: Findings,
    pub chosen_action_preconditions: Evaluation,
    /// The front matter of the run state as it is.
    pub participant_observation: Json,
    /// The same as it would be.
    pub public_projection: Json,
    public_transition: Option<Transition>,
    public_delta: Delta,
    continuation: Continuation,
    rendering: Rendering,
    certification: Certification,
}

/// The run's status before and after the step.
#[derive(Serialize)]
pub struct Transition {
    pub from: &'static str,
    pub to: &'static str,
}

#[derive(Default, Serialize)]
struct Delta {
    changes: Vec<PlannedFile>,
}

#[derive(Serialize)]
struct PlannedFile {
    path: BasePath,
    before: Option<Digest>,
    after: Option<Digest>,
}

#[derive(Default, Serialize)]
struct Continuation {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    command: Vec<String>,
}

#[derive(Serialize)]
struct Rendering {
    renderer_execution: bool,
    visual_verification: bool,
    note: &'static str,
}

#[derive(Serialize)]
struct Certification {
    #[serde(rename = "P2")]
    p2: bool,
    #[serde(rename = "P3")]
    p3: bool,
    #[serde(rename = "P4")]
    p4: bool,
    ranking_evidence: bool,
    note: &'static str,
}

impl Response {
    /// The response to a request that `findings` stop.
    pub fn rejected(findings: Findings) -> Self {
        Self {
            valid: false,
            stored: false,
            side_effects: false,
            side_effects_scope: "None. No file, folder, lock, lease or clone was made or changed, \
                                 and no verdict was kept.",
            accepted: false,
            rejected: true,
            rejected_action_findings: findings,
            chosen_action_preconditions: Evaluation::none(Truth::NotEvaluated),
            participant_observation: Json::Object(Map::new()),
            public_projection: Json::Object(Map::new()),
            public_transition: None,
            public_delta: Delta::default(),
            continuation: Continuation::default(),
            rendering: Rendering {
                renderer_execution: false,
                visual_verification: false,
                note: "Data only: nothing was rendered or looked at.",
            },
            certification: Certification {
                p2: false,
                p3: false,
                p4: false,
                ranking_evidence: false,
                note: "A preview certifies nothing. The real step checks everything again, and no \
                       check says that an analysis is right.",
            },
        }
    }

    /// The response to a request that has this plan, and that `command` performs.
    pub fn accepted(transition: Transition, plan: &Plan, command: Vec<String>) -> Self {
        let mut changes = Vec::new();
        for change in plan.changes.iter().filter(|change| !change.is_done()) {
            changes.push(PlannedFile {
                path: change.path.clone(),
                before: change.before.as_deref().map(File::digest),
                after: change.after.as_deref().map(File::digest),
            });
        }

        Self {
            accepted: true,
            rejected: false,
            public_transition: Some(transition),
            public_delta: Delta { changes },
            continuation: Continuation { command },
            ..Self::rejected(Findings::default())
        }
    }
}
