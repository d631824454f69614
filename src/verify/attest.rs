//! An in-toto statement about one published review. `docs/ci.md` documents the predicate.

use serde::Serialize;
use serde_json::Value as Json;

use super::published::Examination;
use super::{Shared, local_run};
use crate::audit::published;
use crate::audit::standing::AuditSummary;
use crate::check::frozen_sources;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::digest::Digest;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::supply::SourceSupply;
use crate::syntax::identity::Identity;

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:aas:attestation:publication:v1";

/// The envelope that in-toto's schema dictates.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    #[serde(rename = "_type")]
    statement_type: &'static str,
    subject: Vec<AttestedFile>,
    predicate_type: &'static str,
    predicate: Predicate,
}

#[derive(Serialize)]
struct AttestedFile {
    name: String,
    digest: DigestSet,
}

#[derive(Serialize)]
struct DigestSet {
    sha256: Digest,
}

/// What was verified, and by whom.
#[derive(Serialize)]
struct Predicate {
    verifier: Verifier,
    run: RunId,
    /// The first source, which the review names.
    source: AttestedSource,
    sources: Vec<CheckedSource>,
    sealed: bool,
    quotes: Quotes,
    /// As its readers report it.
    audit: Option<AuditSummary>,
    warnings: usize,
}

#[derive(Serialize)]
struct Verifier {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct AttestedSource {
    identity: Identity,
    revision: String,
}

/// One of all the publication's sources, and whether its citations were checked.
#[derive(Serialize)]
struct CheckedSource {
    #[serde(flatten)]
    declared: Json,
    checked: bool,
}

#[derive(Serialize)]
struct Quotes {
    checked: usize,
    skipped: usize,
}

/// Verifies a review, and gives its statement with the warnings and notes. The digests in the
/// statement are those of the very bytes that were verified.
pub fn attest(
    base: &KnowledgeBase,
    path: &ReviewPath,
    sources: &SourceSupply,
) -> Outcome<(Statement, Findings)> {
    let view = base.view();
    let publication = Publication::named(&view, path)?;
    let shared = Shared::new(base, sources)?;
    let Examination {
        report, supplied, ..
    } = local_run::examine_with_run(&view, &shared, &publication)?;

    let files = [
        publication.review_file(&view)?,
        publication.result_file(&view)?,
    ];
    let subject = files.map(|file| AttestedFile {
        name: file.path.to_string(),
        digest: DigestSet {
            sha256: file.digest(),
        },
    });

    let pairs = supplied.declared.iter().zip(supplied.tree.sources());
    let sources = pairs
        .map(|(declared, found)| CheckedSource {
            declared: frozen_sources::row_of(declared),
            checked: found.is_at_hand(),
        })
        .collect();

    let audit = published::standing(&view, &publication)?;
    let predicate = Predicate {
        verifier: Verifier {
            name: "aas",
            version: env!("CARGO_PKG_VERSION"),
        },
        run: publication.run,
        source: AttestedSource {
            identity: publication.identity,
            revision: publication.revision,
        },
        sources,
        sealed: supplied.seal.is_some(),
        quotes: Quotes {
            checked: report.tally.quotes_checked(),
            skipped: report.tally.quotes_skipped,
        },
        audit: audit.map(|standing| standing.summary()),
        warnings: report.findings.count(Severity::Warning),
    };

    let statement = Statement {
        statement_type: STATEMENT_TYPE,
        subject: subject.into(),
        predicate_type: PREDICATE_TYPE,
        predicate,
    };
    Ok((statement, report.findings))
}
