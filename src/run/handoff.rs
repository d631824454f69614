//! What an operator needs to know about a finished run.

use super::state::Run;
use super::verify;
use crate::check::settings::Settings;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::wording::{code_span, counted};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{DocumentKind, INCUMBENT_REVIEW};
use crate::model::run_id::RunId;
use crate::model::run_state::{SourceKind, Status};

/// Verifies the run, and describes it in Markdown. The findings are warnings at worst.
pub fn handoff(base: &KnowledgeBase, id: &RunId) -> Outcome<(String, Findings)> {
    let view = base.view();
    let run = Run::read(&view, id)?;
    let verified = verify::check_complete(&view, &Settings::read(&view)?.types, &run);
    let (state, warnings) = (&run.state, verified.findings.deny_errors()?);
    let Status::Complete { result, .. } = &state.status else {
        return Err(warnings);
    };
    let mut lines = vec![
        format!(
            "**Result:** `{}` (SHA-256 `{result}`)",
            id.document_path(DocumentKind::Result)
        ),
        format!(
            "**System and disposition:** {}, {}",
            code_span(&state.system),
            state.status.disposition().unwrap_or_default()
        ),
    ];
    lines.push(
        state
            .source
            .as_ref()
            .map_or("**Source:** none was frozen".to_owned(), |source| {
                let digest = if let SourceKind::Capture(digest) = source.kind {
                    format!(" (a capture, SHA-256 `{digest}`)")
                } else {
                    String::new()
                };
                format!(
                    "**Source:** {} at {}{digest}",
                    code_span(source.identity.as_str()),
                    code_span(&source.revision)
                )
            }),
    );
    let mut closing = "Nothing public changed.";
    match state.status.review() {
        None => lines.push("**Review:** none".to_owned()),
        Some((review, digest)) => {
            lines.extend([
                format!("**Review:** `{review}` (SHA-256 `{digest}`)"),
                format!(
                    "**Retained result:** `{}`, the same bytes as the result",
                    id.retained()
                ),
            ]);
            lines.extend(view.exists(&id.file(INCUMBENT_REVIEW)).then(|| {
                format!(
                    "**Replaced review:** kept as `{}`",
                    id.file(INCUMBENT_REVIEW)
                )
            }));
            closing = "`aas` commits nothing: commit the review and the retained result together.";
        }
    }
    let checked = format!(
        "The identities, the digests and {} verify. That does not certify the analysis's judgments.",
        counted(verified.tally.quotes_checked(), "quote")
    );
    Ok((
        format!(
            "# {id}\n\n- {}\n\n{checked} {closing}\n",
            lines.join("\n- ")
        ),
        warnings,
    ))
}
