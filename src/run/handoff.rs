//! What an operator needs to know about a finished run.

use super::state::Run;
use super::verify;
use crate::check::settings::Settings;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::wording::{code_span, counted};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::{DocumentKind, INCUMBENT_REVIEW};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, SourceRecord, Status};

/// Verifies the run, and describes it in Markdown. The findings are warnings at worst.
pub fn handoff(base: &KnowledgeBase, id: &RunId) -> Outcome<(String, Findings)> {
    let view = base.view();
    let run = Run::read(&view, id)?;
    let types = Settings::read(&view)?.types;

    let verified = verify::check_complete(&view, &types, &run);
    let warnings = verified.findings.deny_errors()?;

    let mut facts = result_facts(&run.state);
    facts.extend(source_facts(&run.state));
    facts.extend(review_facts(&view, &run.state));
    let facts = facts.join("\n- ");

    let quotes = counted(verified.tally.quotes_checked(), "quote");
    let closing = match run.state.status.review() {
        Some(_) => "`aas` commits nothing: commit the review and the retained result together.",
        None => "Nothing public changed.",
    };
    let markdown = format!(
        "# {id}\n\n- {facts}\n\nThe identities, the digests and {quotes} verify. \
         That does not certify the analysis's judgments. {closing}\n"
    );
    Ok((markdown, warnings))
}

fn result_facts(run: &RunState) -> Vec<String> {
    let mut facts = Vec::new();
    if let Status::Complete { result, .. } = &run.status {
        let path = run.id.document_path(DocumentKind::Result);
        facts.push(format!("**Result:** `{path}` (SHA-256 `{result}`)"));
    }

    let system = code_span(&run.system);
    let disposition = run.status.disposition().unwrap_or_default();
    facts.push(format!(
        "**System and disposition:** {system}, {disposition}"
    ));
    facts
}

fn source_facts(run: &RunState) -> Vec<String> {
    if run.source.is_none() {
        return vec!["**Source:** none was frozen".to_owned()];
    }

    let sources = run.sources();
    let mut facts: Vec<String> = sources
        .map(|(name, source)| source_fact(name, source))
        .collect();
    if let Some(old) = &run.moved_from {
        facts.insert(1, format!("**Moved from:** {}", code_span(old.as_str())));
    }
    facts
}

fn source_fact(name: Option<&str>, source: &SourceRecord) -> String {
    let label = match name {
        None => "**Source:**".to_owned(),
        Some(name) => format!("**Further source:** {} is", code_span(name)),
    };
    let identity = code_span(source.identity.as_str());
    let fact = format!("{label} {identity} at {}", code_span(&source.revision));

    match (source.kind.digest(), &source.original) {
        (None, _) => fact,
        (Some(digest), None) => format!("{fact} (a capture, SHA-256 `{digest}`)"),
        (Some(digest), Some(original)) => format!(
            "{fact} (a capture, SHA-256 `{digest}`, extracted by {} from {}, SHA-256 `{}`)",
            code_span(&original.extractor),
            code_span(&original.name),
            original.digest
        ),
    }
}

fn review_facts(view: &View<'_>, run: &RunState) -> Vec<String> {
    let Some((review, digest)) = run.status.review() else {
        return vec!["**Review:** none".to_owned()];
    };

    let retained = run.id.retained();
    let mut facts = vec![
        format!("**Review:** `{review}` (SHA-256 `{digest}`)"),
        format!("**Retained result:** `{retained}`, the same bytes as the result"),
    ];

    let replaced = run.id.file(INCUMBENT_REVIEW);
    if view.exists(&replaced) {
        facts.push(format!("**Replaced review:** kept as `{replaced}`"));
    }
    facts
}
