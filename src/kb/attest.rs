//! An in-toto statement about one published review. `docs/ci.md` documents the predicate.

use serde_json::{Value as Json, json};

use super::supply::SourceSupply;
use super::verify::{Shared, local_run, published};
use crate::check::publication::{self, Review};
use crate::check::ties::RESULT_PIN_KEY;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{ReviewPath, STATE};

const PREDICATE_TYPE: &str = "urn:aas:attestation:publication:v1";

/// The digests in the statement are those of the very bytes that were verified.
pub fn attest(
    base: &KnowledgeBase,
    path: &ReviewPath,
    sources: &SourceSupply,
) -> Outcome<(Json, Findings)> {
    let view = base.view();
    let file =
        publication::generated(&view, path)?.ok_or_else(|| published::not_generated(path))?;
    let shared = Shared::new(base, sources)?;
    let mut verified = published::check(&view, &shared, path, &file);
    if let Some(id) = publication::run_of(&file).filter(|id| view.exists(&id.file(STATE))) {
        verified.findings.add(local_run::check(&view, &shared, &id));
    }
    let (warnings, review) = (verified.findings.deny_errors()?, Review::parse(&file)?);
    let statement = json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [
            {"name": path, "digest": {"sha256": file.digest()}},
            {"name": review.run.retained(), "digest": {"sha256": review.document.value(RESULT_PIN_KEY)}},
        ],
        "predicateType": PREDICATE_TYPE,
        "predicate": {
            "verifier": {"name": "aas", "version": env!("CARGO_PKG_VERSION")},
            "run": review.run,
            "source": {"identity": review.identity, "revision": review.revision},
            "quotes": {"checked": verified.tally.quotes_checked(), "skipped": verified.tally.quotes_skipped},
            "warnings": warnings.count(Severity::Warning),
        },
    });
    Ok((statement, warnings))
}
