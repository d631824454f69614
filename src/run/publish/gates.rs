//! The facts about a publication that a knowledge base's gates can name.

use serde::Serialize;
use serde_json::Value as Json;

use crate::audit::standing::AuditSummary;
use crate::check::chain::Chain;
use crate::check::content::ContentReport;
use crate::check::evidence::proof::Tally;
use crate::check::gates::evaluation::Facts;
use crate::io::view::View;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_state::{Expected, RunState};
use crate::run::state::Run;
use crate::syntax::paths;

/// What a gate reaches through `state`.
#[derive(Serialize)]
struct StateFacts {
    source: Json,
    run: Json,
    result: Json,
    report: Json,
    review: Json,
    incumbent: IncumbentFacts,
    count: CitationFacts,
}

#[derive(Serialize)]
struct IncumbentFacts {
    exists: bool,
}

#[derive(Serialize)]
struct CitationFacts {
    quotes: usize,
    anchors: usize,
    /// Blockquotes that name no source, in all that is to be published.
    unchecked: usize,
    /// Phrases, names and code that no source has, in the same.
    flags: usize,
    /// Passages of the same, by their state.
    unjudged: usize,
    unshown: usize,
    disputed: usize,
}

/// What a gate reaches through `action`.
#[derive(Serialize)]
struct ActionFacts<'a> {
    review: Option<&'a ReviewPath>,
    candidate: &'a str,
    expect: Option<Expected>,
}

/// `None` if a document cannot be read. That has its own finding, which a gate could only repeat.
pub fn facts(
    view: &View<'_>,
    run: &Run,
    state: &RunState,
    chain: &Chain<'_>,
    checked: &ContentReport,
    flags: usize,
    audit: AuditSummary,
) -> Option<Facts> {
    let tally = Tally::of(checked.proofs_of(DocumentKind::Result)?);
    let in_review = Tally::of(checked.proofs_of(DocumentKind::Review)?);
    let destination = state.destination.as_ref();
    let recorded = run.document.values();

    let state_facts = StateFacts {
        source: recorded["source"].clone(),
        run: recorded,
        result: chain.document(DocumentKind::Result)?.values(),
        report: chain.document(DocumentKind::Report)?.values(),
        review: chain.document(DocumentKind::Review)?.values(),
        incumbent: IncumbentFacts {
            exists: destination.is_some_and(|review| view.exists(review)),
        },
        count: CitationFacts {
            quotes: tally.quotes,
            anchors: tally.anchors,
            unchecked: tally.quotations_unchecked + in_review.quotations_unchecked,
            flags,
            unjudged: audit.unjudged,
            unshown: audit.unshown,
            disputed: audit.disputed,
        },
    };

    let candidate = chain.path(DocumentKind::Review);
    let action_facts = ActionFacts {
        review: destination,
        candidate: paths::file_name(&candidate),
        expect: state.expected,
    };

    Some(Facts {
        state: serde_json::to_value(state_facts).ok()?,
        action: serde_json::to_value(action_facts).ok()?,
    })
}
