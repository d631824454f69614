//! The command line that performs exactly a previewed step.

use crate::diagnostic::credentials::masked;
use crate::run::request::StepRequest;
use crate::run::step::Step;

/// The arguments of `aas`, with every default that could move spelt out.
pub fn arguments(request: &StepRequest, step: &Step) -> Vec<String> {
    let destination = step.run.destination.as_ref();
    let review_flag = destination.map(|review| format!("--review={review}"));

    let mut flags = Vec::new();
    let verb = match request {
        StepRequest::Publish(options) => {
            if options.again {
                flags.push("--again".to_owned());
            }
            if let Some(candidate) = &options.candidate {
                flags.push(format!("--candidate={candidate}"));
            }
            for path in &options.allowed_secrets {
                flags.push(format!("--allow-secret={path}"));
            }
            flags.extend(review_flag);
            if let Some(expected) = step.run.expected {
                flags.push(format!("--expect={expected}"));
            }
            "publish"
        }
        StepRequest::Freeze { source, .. } => {
            flags.extend(source.flags());
            flags.extend(review_flag);
            "freeze"
        }
        StepRequest::Inspect { .. } => {
            flags.extend(review_flag);
            "inspect"
        }
        StepRequest::Fail { reason } => {
            flags.push(format!("--reason={}", masked(reason)));
            "fail"
        }
        StepRequest::Restore => "restore",
    };

    [vec![verb.to_owned(), step.run.id.to_string()], flags].concat()
}
