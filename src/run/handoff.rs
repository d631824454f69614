//! What an operator needs to know about a finished run.

use super::state::Run;
use super::verify::{self, VerifyReport};
use crate::audit::published;
use crate::check::settings::Settings;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::wording::{code_span, counted};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::layout::{DocumentKind, INCUMBENT_REVIEW};
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, SourceRecord, Status};
use crate::run::audits;
use crate::seal::read::Seal;
use crate::seal::sealer::command_for_captures;

/// Verifies the run, and describes it in Markdown. The findings are warnings at worst.
pub fn handoff(base: &KnowledgeBase, id: &RunId) -> Outcome<(String, Findings)> {
    let view = base.view();
    let run = Run::read(&view, id)?;
    let types = Settings::read(&view)?.types;

    let verified = verify::check_complete(&view, &types, &run);
    let quotes = proved_quotes(&verified);
    let warnings = verified.findings.deny_errors()?;
    let seal = run.seal(&view)?;

    let mut facts = result_facts(&run.state);
    facts.extend(source_facts(&run.state));
    facts.extend(review_facts(&view, &run.state));
    if let Some(seal) = &seal {
        facts.extend(seal_facts(&run.state, seal));
    }
    facts.extend(audit_fact(&view, &run.state)?);
    let facts = facts.join("\n- ");

    let closing = match run.state.status.review() {
        Some(_) if seal.is_some() => {
            "`aas` commits nothing: commit the review, the retained result and the seal together."
        }
        Some(_) => "`aas` commits nothing: commit the review and the retained result together.",
        None => "Nothing public changed.",
    };
    let markdown = format!(
        "# {id}\n\n- {facts}\n\nThe identities, the digests and {quotes} verify. \
         That does not certify the analysis's judgments. {closing}\n"
    );
    Ok((markdown, warnings))
}

/// `aas verify` counts only the published quotes, so the report's share is given too.
fn proved_quotes(verified: &VerifyReport) -> String {
    let quotes = counted(verified.tally.quotes_checked(), "quote");
    match verified.in_report.quotes_checked() {
        0 => quotes,
        in_report => format!("{quotes} ({in_report} in the memory report, which is not published)"),
    }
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

fn audit_fact(view: &View<'_>, run: &RunState) -> Outcome<Option<String>> {
    let Some(publication) = audits::publication_of(view, run)? else {
        return Ok(None);
    };

    let fact = match published::standing(view, &publication)? {
        Some(standing) => format!(
            "`{}/`, to be committed too. {}",
            run.id.audits_folder(),
            standing.in_words()
        ),
        None => "none, so no second reader has judged its claims".to_owned(),
    };
    Ok(Some(format!("**Audit:** {fact}")))
}

fn seal_facts(run: &RunState, seal: &Seal) -> Vec<String> {
    let mut facts = vec![format!("**Seal:** `{}/`", run.id.seal_folder())];
    let Some((review, _)) = run.status.review() else {
        return facts;
    };

    for source in run.declared_sources() {
        if seal.source(source.name.as_deref()).is_some() {
            continue;
        }

        let name = code_span(source.cited_as().unwrap_or(source.identity.as_str()));
        let mut fact = format!("**Not sealed:** {name}, so a clone will skip its quotes");
        if !source.is_git() {
            let command = code_span(&command_for_captures(review));
            fact += &format!(". If its whole text is yours to republish, run {command}");
        }
        facts.push(fact);
    }
    facts
}
