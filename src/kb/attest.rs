//! An in-toto statement about one published review. `docs/ci.md` documents the predicate.

use serde::Serialize;

use super::supply::SourceSupply;
use super::verify::{Shared, local_run, published};
use crate::check::publication::{self, Review};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::digest::Digest;
use crate::model::layout::{ReviewPath, STATE};
use crate::model::run_id::RunId;
use crate::syntax::identity::Identity;

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:aas:attestation:publication:v1";

/// The envelope that in-toto's schema dictates.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    #[serde(rename = "_type")]
    statement_type: &'static str,
    subject: Vec<Subject>,
    predicate_type: &'static str,
    predicate: Predicate,
}

#[derive(Serialize)]
struct Subject {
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
    source: Source,
    quotes: Quotes,
    warnings: usize,
}

#[derive(Serialize)]
struct Verifier {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct Source {
    identity: Identity,
    revision: String,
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
    let Some(file) = publication::generated(&view, path)? else {
        return Err(published::not_generated(path).into());
    };

    let shared = Shared::new(base, sources)?;
    let mut verified = published::check(&view, &shared, path, &file);
    if let Some(id) = publication::run_of(&file)
        && view.exists(&id.file(STATE))
    {
        verified.findings.add(local_run::check(&view, &shared, &id));
    }
    let remarks = verified.findings.deny_errors()?;

    let review = Review::parse(&file)?;
    let result = review.result(&view)?;
    let subject = [&file, &result].map(|file| Subject {
        name: file.path.clone(),
        digest: DigestSet {
            sha256: file.digest(),
        },
    });

    let predicate = Predicate {
        verifier: Verifier {
            name: "aas",
            version: env!("CARGO_PKG_VERSION"),
        },
        run: review.run,
        source: Source {
            identity: review.identity,
            revision: review.revision,
        },
        quotes: Quotes {
            checked: verified.tally.quotes_checked(),
            skipped: verified.tally.quotes_skipped,
        },
        warnings: remarks.count(Severity::Warning),
    };

    let statement = Statement {
        statement_type: STATEMENT_TYPE,
        subject: subject.into(),
        predicate_type: PREDICATE_TYPE,
        predicate,
    };
    Ok((statement, remarks))
}
