//! Compares what a document says of itself with what it has to say.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{quote_for_message, without_credentials};
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::syntax::document::{Document, Labelled};
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::revision::is_same_revision;

pub const STATE_LABEL: &str = "Run state";
pub const REVIEW_LABEL: &str = "Generated review";
pub const REPORT_LABEL: &str = "Memory analysis report";
pub const REPORT_PIN_LABEL: &str = "Memory analysis report SHA-256";
pub const NOT_APPLICABLE: &str = "not applicable";

pub const INPUT_PIN_KEY: &str = "canonical-register-sha256";
pub const RESULT_PIN_KEY: &str = "analysis-result-sha256";

/// `whose` completes "but … is": "the run's ID", say.
fn mismatch(name: &str, actual: Option<&str>, expected: &str, whose: &str) -> Finding {
    let message = format!(
        "`{name}` is {}, but {whose} is {}",
        actual.map_or("missing".to_owned(), quote_for_message),
        quote_for_message(expected)
    );
    let help = format!(
        "set it to {}, if the document is really about that",
        quote_for_message(expected)
    );
    Finding::new(Code::IdentityMismatch, message, help)
        .comparing(expected, actual.unwrap_or("missing"))
}

pub fn key(document: &Document, key: &str, expected: &str, whose: &str) -> Option<Finding> {
    let actual = document.value(key);
    if actual.is_some_and(|actual| without_credentials(actual) != actual) {
        let finding = Finding::new(
            Code::Credential,
            format!("`{key}` holds credentials"),
            format!("set it to {}", quote_for_message(expected)),
        );
        return Some(document.at_key(key, finding));
    }
    let agrees = actual.is_some_and(|actual| match key {
        "source-identity" => Identity::new(actual) == Identity::new(expected),
        _ => is_same_revision(actual, expected),
    });
    (!agrees).then(|| document.at_key(key, mismatch(key, actual, expected, whose)))
}

/// The one line of a result's Run identity that has this label.
pub fn line<'a>(result: &'a Document, label: &str) -> Outcome<Labelled<'a>> {
    let section = result
        .section("Run identity")
        .unwrap_or(result.body.clone());
    let refuse = |span, problem: &str, help: String| {
        Err(result
            .text
            .locate(
                span,
                Finding::new(
                    Code::IdentityMismatch,
                    format!("Run identity {problem} `{label}` line"),
                    help,
                ),
            )
            .into())
    };
    match &result.labelled(section.clone(), label)[..] {
        [line] => Ok(line.clone()),
        [] => refuse(
            section.start.saturating_sub(1)..section.start,
            "has no",
            format!("add a line `**{label}:** <value>` under `## Run identity`"),
        ),
        [_, second, ..] => refuse(
            second.span.clone(),
            "has more than one",
            "keep one".to_owned(),
        ),
    }
}

pub fn is_not_applicable(line: &Labelled<'_>) -> bool {
    line.value
        .trim_end_matches('.')
        .eq_ignore_ascii_case(NOT_APPLICABLE)
}

pub fn expect_line(result: &Document, label: &str, expected: &str, whose: &str) -> Outcome<()> {
    let line = line(result, label)?;
    if line.value == expected || (expected == NOT_APPLICABLE && is_not_applicable(&line)) {
        return Ok(());
    }
    Err(result
        .text
        .locate(
            line.span,
            mismatch(label, Some(line.value), expected, whose),
        )
        .into())
}

/// Compares a pin with the file that it pins. The caller gives the finding its place.
pub fn pin(holder: &str, pinned: Option<&str>, file: &File, help: &str) -> Option<Finding> {
    let (actual, digest) = (file.digest(), pinned.and_then(Digest::parse));
    if digest == Some(actual) {
        return None;
    }
    let cause = digest
        .and_then(|digest| file.drift_from(digest))
        .map_or_else(String::new, |drift| format!("; {drift}"));
    let (name, pinned) = (paths::file_name(&file.path), pinned.unwrap_or("nothing"));
    let message = format!(
        "{holder} pins {name} as {}, but its digest is `{actual}`{cause}",
        quote_for_message(pinned)
    );
    Some(Finding::new(Code::PinMismatch, message, help).comparing(pinned, actual))
}
